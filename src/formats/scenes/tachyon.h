/* The parts of the reader of Tachyon's scene files. Each function reads what follows its keyword. */
#ifndef ORBRAY_FORMATS_SCENES_TACHYON_H
#define ORBRAY_FORMATS_SCENES_TACHYON_H

#include "formats/scenes/staging.h"

/* Where a texture lies. A point is at ((point - center) . axes) * scale + shift within its image. */
typedef struct TexturePlace {
    Triple center, shift, scale, axes[3];
} TexturePlace;

typedef struct TachyonTexture {
    SceneryPaint paint;
    uint32_t volume; /* the image that fills space, from 1; or 0 */
    TexturePlace place;
} TachyonTexture;

/* An image that stands in the file itself. */
typedef struct InlineImage {
    int size[3];
    uint8_t (*texels)[3];
} InlineImage;

typedef struct Tachyon {
    Staging staging;
    Labels texture_names, image_names;
    Labels source_names;      /* by image of the scenery */
    TachyonTexture *textures; /* by name */
    InlineImage *images;      /* by name */
    size_t texture_room, image_room, source_room;
    int include_depth, include_count;
} Tachyon;

/* tachyon_textures.c */
TachyonTexture tachyon_default_texture(Tachyon *file);
TachyonTexture tachyon_texture_body(Tachyon *file);
TachyonTexture tachyon_texture(Tachyon *file); /* a body after TEXTURE, or a name */
void tachyon_texdef(Tachyon *file);
void tachyon_texalias(Tachyon *file);
void tachyon_imagedef(Tachyon *file);
void tachyon_free_textures(Tachyon *file);

/* A volume image is looked up once for each vertex, sphere or cylinder. */
SceneryPaint tachyon_paint_at(const Tachyon *file, const TachyonTexture *texture, Triple point);

/* tachyon_setting.c */
void tachyon_camera(Tachyon *file);
void tachyon_shader_mode(Tachyon *file);
void tachyon_light(Tachyon *file);
void tachyon_spotlight(Tachyon *file);
void tachyon_directional_light(Tachyon *file);
void tachyon_sky_light(Tachyon *file);
void tachyon_fog(Tachyon *file);
void tachyon_background(Tachyon *file);
void tachyon_background_gradient(Tachyon *file);

#endif
