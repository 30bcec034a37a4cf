/* The decoded images of a picture, one after another in one array, which all its panels share. Each is there
 * once, under however many names. */
#ifndef ORBRAY_REPRESENT_TEXEL_STORE_H
#define ORBRAY_REPRESENT_TEXEL_STORE_H

#include "base/labels.h"
#include "kernel/world.h"
#include "model/mesh.h"

#define MAX_TEXELS ((size_t)1 << 29)

typedef struct StoredImage {
    uint32_t first_texel, width, height;
} StoredImage;

/* Starts zeroed, but for `survey`. */
typedef struct TexelStore {
    /* For a picture of a movie. It uses the survey's array, and copies that only to add an image. */
    const struct TexelStore *survey;
    Labels keys;         /* paths, and digests of files' bytes */
    StoredImage *images; /* by key */
    size_t image_capacity;
    uint32_t *texels;
    size_t texel_count;
    float levels[256];
} TexelStore;

/* Reads and decodes the image, unless it is there already. */
bool texel_store_find(TexelStore *store, const ImageSource *source, StoredImage *image, orbray_error *error);

/* They last until the next image is added. */
Texels texel_store_texels(const TexelStore *store);

void texel_store_free(TexelStore *store);

#endif
