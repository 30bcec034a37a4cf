#include "represent/textures.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/digest.h"
#include "base/memory.h"
#include "kernel/texture.h"

_Static_assert((int)WRAP_REPEAT == IMAGE_REPEATS && (int)WRAP_CLAMP == IMAGE_CLAMPS &&
                   (int)WRAP_MIRROR == IMAGE_MIRRORS,
               "a file's ways to wrap are the kernel's");

/* Where a texture lies, in the user's coordinates. */
typedef struct Pose {
    Triple origin;
    Triple normal; /* of its plane; NaN for none */
    double size;   /* NaN for the usual one */
    double rotation;
} Pose;

typedef struct TextureDraft {
    Texture texture; /* but for what follows from the pose */
    Pose pose;
} TextureDraft;

static const Pose USUAL_POSE = {.normal = {.at = {NAN, 0, 0}}, .size = NAN};

TextureKind texture_kind(const TextureSettings *settings) {
    const char *pattern = settings->pattern;
    return !pattern                          ? TEXTURE_NONE
           : strcmp(pattern, "checker") == 0 ? TEXTURE_CHECKER
           : strcmp(pattern, "noise") == 0   ? TEXTURE_NOISE
           : strcmp(pattern, "marble") == 0  ? TEXTURE_MARBLE
                                             : TEXTURE_IMAGE;
}

/* `source` is NULL for a pattern. */
static bool add_draft(Textures *textures, Texture texture, Pose pose, const ImageSource *source,
                      uint32_t *number, orbray_error *error) {
    StoredImage image = {0};
    if (source && !texel_store_find(textures->store, source, &image, error)) {
        return false;
    }
    texture.first_texel = image.first_texel;
    texture.width = image.width;
    texture.height = image.height;
    char key[32];
    snprintf(key, sizeof key, "%" PRIx64,
             digest_bytes(digest_bytes(0, &texture, sizeof texture, 1), &pose, sizeof pose, 1));
    if (!array_reserve(&textures->drafts, &textures->capacity, textures->digests.count + 1,
                       sizeof(TextureDraft), error) ||
        !labels_intern(&textures->digests, span_of(key), number, error)) {
        return false;
    }
    textures->drafts[(*number)++] = (TextureDraft){texture, pose};
    return true;
}

bool textures_find(Textures *textures, const MaterialSettings *material, const PlaneSettings *plane,
                   uint32_t *number, orbray_error *error) {
    const TextureSettings *given = &material->texture;
    TextureKind kind = texture_kind(given);
    if (kind == TEXTURE_NONE) {
        *number = 0;
        return true;
    }
    Pose pose = plane ? (Pose){plane->point, plane->normal, 1, 0} : USUAL_POSE;
    pose.size = or_else(given->size, pose.size);
    pose.rotation = or_else(given->rotation, 0);
    bool is_image = kind == TEXTURE_IMAGE;
    bool has_color = is_set(given->color.x);
    Triple color = has_color ? given->color : triple(is_image, is_image, is_image);
    Texture texture = {.kind = kind,
                       .color = narrow(triple_scale(color, or_else(material->strength, 1))),
                       .own_share = has_color || is_image ? 0.0f : (float)SECOND_COLOR_SHARE,
                       .turns = (float)(pose.rotation / 360),
                       .lies_flat = is_set(given->size),
                       .has_alpha = is_image};
    return add_draft(textures, texture, pose, is_image ? &(ImageSource){.name = given->pattern} : NULL,
                     number, error) ||
           blame_scene(given->place, error);
}

bool textures_find_of_file(Textures *textures, const Mesh *mesh, const FaceTexture *given, uint32_t *number,
                           orbray_error *error) {
    Texture texture = {.kind = TEXTURE_IMAGE,
                       .own_share = 1.0f,
                       .wraps = {(uint8_t)given->wraps[0], (uint8_t)given->wraps[1]},
                       .is_sharp = given->is_sharp};
    if (add_draft(textures, texture, USUAL_POSE, &mesh->images[given->image - 1], number, error)) {
        return true;
    }
    if (error->status != ORBRAY_ERROR_MEMORY) {
        const orbray_error cause = *error;
        error_set_at(error, (Place){.file = cause.file}, "%s; --color draws the mesh without its textures",
                     cause.message);
        error->status = cause.status;
    }
    return false;
}

bool textures_find_placed(Textures *textures, Texture texture, const ImageSource *source, uint32_t *number,
                          orbray_error *error) {
    return add_draft(textures, texture, USUAL_POSE, source, number, error);
}

Axes image_axes(Triple normal, Triple up) {
    Axes axes = axes_around(normal);
    Triple level = triple_cross(triple_unit(up), axes.up);
    if (triple_length(level) > 1e-6) {
        axes.right = triple_unit(level);
        axes.forward = triple_cross(axes.up, axes.right);
    }
    return axes;
}

/* The cells at a point that lies `away` from the texture's origin. That can be far, so whole periods are
 * taken off in double precision. */
static Vec3 offset_of(Triple away, Axes axes, double size, double period) {
    const Triple directions[3] = {axes.right, axes.forward, axes.up};
    Triple cells;
    for (int i = 0; i < 3; i++) {
        cells.at[i] = remainder(triple_dot(away, directions[i]), period * size) / size;
        cells.at[i] = isfinite(cells.at[i]) ? cells.at[i] : 0;
    }
    return narrow(cells);
}

bool textures_finish(const Textures *textures, World *world, const Space *space, Triple up, double usual_size,
                     orbray_error *error) {
    size_t count = textures->digests.count;
    Texture *placed = count ? array_new(count, sizeof *placed, error) : NULL;
    for (size_t i = 0; placed && i < count; i++) {
        world->features |= FEATURE_TEXTURES;
        if (textures->drafts[i].texture.cells_per_unit > 0.0f) { /* it is placed already */
            placed[world->texture_count++] = textures->drafts[i].texture;
            continue;
        }
        Pose pose = textures->drafts[i].pose;
        Axes axes = axes_turned(image_axes(is_set(pose.normal.x) ? pose.normal : up, up), pose.rotation);
        Triple away = triple_sub(space->origin, pose.origin);
        double size = or_else(pose.size, usual_size * space->unit);
        Texture texture = textures->drafts[i].texture;
        texture.frame = axes_frame(axes);
        texture.cells_per_unit = (float)fmin(space->unit / size, SPACE_REACH);
        texture.offset = offset_of(away, axes, size, texture.kind == TEXTURE_IMAGE ? 1 : TEXTURE_PERIOD);
        if (texture.kind == TEXTURE_IMAGE) {
            texture.upward_offset = offset_of(away, axes, size, (double)texture.height / texture.width);
        }
        placed[world->texture_count++] = texture;
    }
    world->textures = placed;
    return placed || count == 0;
}

void textures_free(Textures *textures) {
    free(textures->drafts);
    labels_free(&textures->digests);
    *textures = (Textures){0};
}
