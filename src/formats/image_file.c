#include "formats/image_file.h"

#include <endian.h>
#include <string.h>

#define STB_IMAGE_STATIC
#define STBI_ONLY_PNG
#define STBI_ONLY_JPEG
#define STBI_NO_STDIO
#define STBI_NO_LINEAR
#ifndef __clang_analyzer__ /* which would report on stb's own code */
#define STB_IMAGE_IMPLEMENTATION
#endif
#include <stb/stb_image.h>

/* Deflate packs at most 1,032 bytes into one, each of eight pixels. JPEG needs a bit for each block of 64. */
enum { MOST_PNG_PIXELS_A_BYTE = 8 * 1032, MOST_JPEG_PIXELS_A_BYTE = 8 * 64 };

enum { PNG_SIZE_AT = 16 };

static bool begins_with(Span file, const char *signature) {
    return span_length(file) >= strlen(signature) && memcmp(file.begin, signature, strlen(signature)) == 0;
}

/* stb would call a PNG of more than 2^28 pixels unknown, and not give its size. */
static bool read_size(Span file, bool is_png, ImageSize *size) {
    if (is_png && span_length(file) >= PNG_SIZE_AT + sizeof *size) {
        memcpy(size, file.begin + PNG_SIZE_AT, sizeof *size);
        *size = (ImageSize){be32toh(size->width), be32toh(size->height)};
        return size->width > 0 && size->height > 0;
    }
    int width = 0;
    int height = 0;
    stbi_info_from_memory((const stbi_uc *)file.begin, (int)span_length(file), &width, &height, NULL);
    *size = (ImageSize){(uint32_t)width, (uint32_t)height};
    return width > 0 && height > 0;
}

bool image_file_measure(Span file, const char *name, ImageSize *size, orbray_error *error) {
    const Place place = {.file = name};
    bool is_png = begins_with(file, "\x89PNG");
    if (!is_png && !begins_with(file, "\xff\xd8\xff")) {
        return fail_at(error, place, "a texture must be a PNG or JPEG image; convert it to one");
    }
    if (span_length(file) > MAX_IMAGE_BYTES) {
        return fail_at(error, place, "the image is larger than the limit of %d MiB", MAX_IMAGE_BYTES >> 20);
    }
    if (!read_size(file, is_png, size)) {
        return fail_at(error, place, "the image's header is damaged%s",
                       is_png ? "" : ", or it is a JPEG with 12 bits or arithmetic coding");
    }
    if (size->width > MAX_IMAGE_SIDE || size->height > MAX_IMAGE_SIDE) {
        return fail_at(error, place, "the image is %ux%u, and the limit is %d pixels a side", size->width,
                       size->height, MAX_IMAGE_SIDE);
    }
    size_t most = is_png ? MOST_PNG_PIXELS_A_BYTE : MOST_JPEG_PIXELS_A_BYTE;
    return (size_t)size->width * size->height / most <= span_length(file) ||
           fail_at(error, place, "truncated: the file is too short for %ux%u pixels", size->width,
                   size->height);
}

bool image_file_decode(Span file, const char *name, ImageSize size, uint32_t *texels, orbray_error *error) {
    int width = 0;
    int height = 0;
    stbi_uc *bytes =
        stbi_load_from_memory((const stbi_uc *)file.begin, (int)span_length(file), &width, &height, NULL, 4);
    const char *reason = bytes || !stbi_failure_reason() ? "" : stbi_failure_reason();
    bool ok = bytes && (uint32_t)width == size.width && (uint32_t)height == size.height;
    for (size_t i = 0; ok && i < (size_t)size.width * size.height; i++) {
        memcpy(&texels[i], bytes + 4 * i, 4);
        texels[i] = le32toh(texels[i]);
    }
    stbi_image_free(bytes);
    return ok || (strcmp(reason, "outofmem") == 0
                      ? fail_memory(error)
                      : fail_at(error, (Place){.file = name}, "the image is damaged or truncated"));
}
