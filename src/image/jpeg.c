/* Writes JPEG files. They have no alpha, so the picture is laid over white. */
#include <stdlib.h>

#include "base/memory.h"
#include "image/image.h"
#include "image/stb_encoders.h"

enum {
    DENSITY_AT = 13,     /* in the JFIF segment: a unit, then the dots across and down */
    HEADER_SIZE = 20,    /* the start of the image, and that segment */
    MOST_COMMENT = 65533 /* bytes in one segment */
};

typedef struct Bytes {
    uint8_t *items;
    size_t count, capacity;
    bool ok;
    orbray_error *error;
} Bytes;

static void take_bytes(void *context, void *bytes, int size) {
    Bytes *file = context;
    file->ok =
        file->ok && array_reserve(&file->items, &file->capacity, file->count + (size_t)size, 1, file->error);
    if (file->ok) {
        memcpy(file->items + file->count, bytes, (size_t)size);
        file->count += (size_t)size;
    }
}

static bool append_comments(Output *output, const char *text, orbray_error *error) {
    bool ok = true;
    for (size_t size; ok && (size = strnlen(text, MOST_COMMENT)); text += size) {
        const uint8_t head[] = {0xff, 0xfe, (uint8_t)((size + 2) >> 8), (uint8_t)(size + 2)};
        ok = output_append(output, head, sizeof head, error) && output_append(output, text, size, error);
    }
    return ok;
}

bool jpeg_write(const orbray_image *image, Output *output, orbray_error *error) {
    uint8_t *pixels = image_bytes_over_white(image, error);
    if (!pixels) {
        return false;
    }
    Bytes file = {.ok = true, .error = error};
    jpeg_encode(pixels, image->width, image->height, take_bytes, &file);
    free(pixels);
    if (file.ok && file.items && image->dpi > 0) {
        long dots = lround(fmin(image->dpi, UINT16_MAX));
        const uint8_t density[] = {1, (uint8_t)(dots >> 8), (uint8_t)dots, (uint8_t)(dots >> 8),
                                   (uint8_t)dots};
        memcpy(file.items + DENSITY_AT, density, sizeof density);
    }
    bool ok = file.ok && output_append(output, file.items, HEADER_SIZE, error) &&
              append_comments(output, image->record ? image->record : "", error) &&
              output_append(output, file.items + HEADER_SIZE, file.count - HEADER_SIZE, error);
    free(file.items);
    return ok;
}
