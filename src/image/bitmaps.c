/* Writes TARGA, BMP and PPM files: uncompressed, 24 bits a pixel, and so laid over white. */
#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"
#include "image/image.h"

/* Colours are mixed as sRGB, so the result is what a viewer shows of the PNG on a white page. */
uint8_t *image_bytes_over_white(const orbray_image *image, orbray_error *error) {
    size_t count = (size_t)image->width * image->height;
    uint8_t(*pixels)[4] = array_new(count, 4, error);
    if (pixels) {
        orbray_image_bytes(image, *pixels);
    }
    for (size_t i = 0; pixels && i < count; i++) {
        for (int channel = 0; channel < 3; channel++) {
            pixels[i][channel] = (uint8_t)(255 - ((255 - pixels[i][channel]) * pixels[i][3] + 127) / 255);
        }
    }
    return (uint8_t *)pixels;
}

static void put_little(uint8_t *at, uint32_t value, int size) {
    for (int i = 0; i < size; i++) {
        at[i] = (uint8_t)(value >> 8 * i);
    }
}

/* TARGA and BMP have the bottom row first, and blue first. */
static bool append_rows(const orbray_image *image, bool is_reversed, size_t stride, Output *output,
                        orbray_error *error) {
    uint8_t *pixels = image_bytes_over_white(image, error);
    uint8_t *rows = pixels ? array_zeroed(image->height, stride, error) : NULL;
    for (size_t y = 0; rows && y < image->height; y++) {
        const uint8_t *from = pixels + 4 * (is_reversed ? image->height - 1 - y : y) * image->width;
        for (size_t i = 0; i < 3 * (size_t)image->width; i++) {
            rows[y * stride + i] = from[i / 3 * 4 + (is_reversed ? 2 - i % 3 : i % 3)];
        }
    }
    bool ok = rows && output_append(output, rows, image->height * stride, error);
    free(pixels);
    free(rows);
    return ok;
}

bool targa_write(const orbray_image *image, Output *output, orbray_error *error) {
    uint8_t head[18] = {[2] = 2, [16] = 24};
    put_little(head + 12, image->width, 2);
    put_little(head + 14, image->height, 2);
    return output_append(output, head, sizeof head, error) &&
           append_rows(image, true, 3 * (size_t)image->width, output, error);
}

bool bmp_write(const orbray_image *image, Output *output, orbray_error *error) {
    uint8_t head[54] = {'B', 'M', [10] = 54, [14] = 40, [26] = 1, [28] = 24};
    uint32_t stride = (3 * image->width + 3) / 4 * 4;
    put_little(head + 2, (uint32_t)sizeof head + stride * image->height, 4);
    put_little(head + 18, image->width, 4);
    put_little(head + 22, image->height, 4);
    put_little(head + 34, stride * image->height, 4);
    return output_append(output, head, sizeof head, error) && append_rows(image, true, stride, output, error);
}

bool ppm_write(const orbray_image *image, Output *output, orbray_error *error) {
    char head[48];
    int size = snprintf(head, sizeof head, "P6\n%u %u\n255\n", image->width, image->height);
    return output_append(output, head, (size_t)size, error) &&
           append_rows(image, false, 3 * (size_t)image->width, output, error);
}
