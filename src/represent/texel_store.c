#include "represent/texel_store.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/color.h"
#include "base/digest.h"
#include "base/memory.h"
#include "base/paths.h"
#include "formats/image_file.h"

static bool look_up(const TexelStore *store, const char *key, StoredImage *image) {
    uint32_t index;
    if (labels_find(&store->keys, key, &index)) {
        *image = store->images[index];
        return true;
    }
    return store->survey && look_up(store->survey, key, image);
}

static bool remember(TexelStore *store, const char *key, StoredImage image, orbray_error *error) {
    uint32_t index;
    if (!array_reserve(&store->images, &store->image_capacity, store->keys.count + 1, sizeof image, error) ||
        !labels_intern(&store->keys, span_of(key), &index, error)) {
        return false;
    }
    store->images[index] = image;
    return true;
}

static bool decode(TexelStore *store, Span file, const char *name, StoredImage *image, orbray_error *error) {
    const Texels before = texel_store_texels(store);
    const bool is_first = !store->texels;
    ImageSize size;
    if (!image_file_measure(file, name, &size, error)) {
        return false;
    }
    size_t count = before.count + (size_t)size.width * size.height;
    if (count > MAX_TEXELS) {
        return fail_at(error, (Place){.file = name},
                       "with this image the textures pass the limit of %zu pixels in all", MAX_TEXELS);
    }
    if (!array_resize(&store->texels, count, sizeof *store->texels, error)) {
        return false;
    }
    if (is_first && before.items) {
        memcpy(store->texels, before.items, before.count * sizeof *store->texels);
    }
    for (int byte = 0; is_first && byte < 256; byte++) {
        store->levels[byte] = (float)srgb_decode(byte / 255.0);
    }
    store->texel_count = count;
    *image = (StoredImage){(uint32_t)before.count, size.width, size.height};
    return image_file_decode(file, name, store->texels + before.count, error);
}

static bool find_by_digest(TexelStore *store, Span file, uint64_t digest, const char *name,
                           StoredImage *image, orbray_error *error) {
    char key[32];
    snprintf(key, sizeof key, "\n%016" PRIx64, digest);
    return look_up(store, key, image) ||
           (decode(store, file, name, image, error) && remember(store, key, *image, error));
}

static bool read_file(TexelStore *store, const char *path, StoredImage *image, orbray_error *error) {
    struct stat status;
    if (stat(path, &status) == 0 && status.st_size > MAX_IMAGE_BYTES) {
        return fail_at(error, (Place){.file = path}, "the image is larger than the limit of %d MiB",
                       MAX_IMAGE_BYTES >> 20);
    }
    size_t size;
    char *bytes = file_read(path, &size, error);
    bool ok = bytes &&
              find_by_digest(store, (Span){bytes, bytes + size}, digest_bytes(0, bytes, size, 1), path, image,
                             error) &&
              remember(store, path, *image, error);
    free(bytes);
    return ok;
}

bool texel_store_find(TexelStore *store, const ImageSource *source, StoredImage *image, orbray_error *error) {
    if (source->bytes) {
        return find_by_digest(store, (Span){source->bytes, source->bytes + source->size}, source->digest,
                              source->name, image, error);
    }
    return look_up(store, source->name, image) || read_file(store, source->name, image, error);
}

Texels texel_store_texels(const TexelStore *store) {
    store = store->texels || !store->survey ? store : store->survey;
    return (Texels){store->texels, store->texels ? store->levels : NULL, store->texel_count};
}

void texel_store_free(TexelStore *store) {
    labels_free(&store->keys);
    free(store->images);
    free(store->texels);
    *store = (TexelStore){0};
}
