/* The scene's distinct textures, from its settings and from the materials of mesh files. They are collected
 * while the geometry is made, and placed afterwards, when the scene's up and its size are known. */
#ifndef ORBRAY_REPRESENT_TEXTURES_H
#define ORBRAY_REPRESENT_TEXTURES_H

#include "represent/space.h"
#include "represent/texel_store.h"
#include "settings/settings.h"

/* Starts zeroed, but for `store`, which gets the images. */
typedef struct Textures {
    TexelStore *store;
    struct TextureDraft *drafts;
    size_t capacity;
    Labels digests; /* by draft */
} Textures;

TextureKind texture_kind(const TextureSettings *settings);

/* These two give a value for Material.texture. `plane` is the one that has the material, or NULL. */
bool textures_find(Textures *textures, const MaterialSettings *material, const PlaneSettings *plane,
                   uint32_t *number, orbray_error *error);

/* A file's image multiplies the surface's colour. */
bool textures_find_of_file(Textures *textures, const Mesh *mesh, const FaceTexture *given, uint32_t *number,
                           orbray_error *error);

/* For a texture that is placed already, in the tracer's coordinates. `source` is NULL for a pattern. */
bool textures_find_placed(Textures *textures, Texture texture, const ImageSource *source, uint32_t *number,
                          orbray_error *error);

/* The right and top of an image that stands upright on a plane, and the plane's normal. */
Axes image_axes(Triple normal, Triple up);

/* Hands them to the world. `usual_size` is in the tracer's unit, and serves those that are given none. */
bool textures_finish(const Textures *textures, World *world, const Space *space, Triple up, double usual_size,
                     orbray_error *error);

void textures_free(Textures *textures);

#endif
