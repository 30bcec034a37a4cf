/* 8-bit sRGB with straight alpha. */
#include <libdeflate.h>
#include <pthread.h>
#include <stdlib.h>

#include "base/color.h"
#include "base/memory.h"
#include "base/threads.h"
#include "image/image.h"
#include "image/png_encoder.h"

enum {
    CODE_STEPS = 1 << 16, /* a twentieth of a level apart where the curve is steepest */
    HEADER_SIZE = 33      /* the signature and the IHDR chunk */
};

static uint8_t codes[CODE_STEPS + 1];

static void fill_codes(void) {
    for (int step = 0; step <= CODE_STEPS; step++) {
        codes[step] = (uint8_t)lround(255 * srgb_encode((double)step / CODE_STEPS));
    }
}

static uint8_t code_of(float linear) {
    return codes[(int)(clamped(linear, 0.0f, 1.0f) * CODE_STEPS +
                       0.5f)]; // NOLINT(bugprone-incorrect-roundings)
}

typedef struct Encoding {
    const Rgba *pixels;
    uint8_t (*bytes)[4];
} Encoding;

/* Alpha is divided out in linear light, or edges would be fringed. */
static void encode_pixels(void *context, size_t begin, size_t end) {
    const Encoding *encoding = context;
    for (size_t i = begin; i < end; i++) {
        Rgba pixel = encoding->pixels[i];
        Vec3 color = scale(pixel.color, pixel.alpha > 0.0f ? 1.0f / pixel.alpha : 0.0f);
        encoding->bytes[i][0] = code_of(color.x);
        encoding->bytes[i][1] = code_of(color.y);
        encoding->bytes[i][2] = code_of(color.z);
        encoding->bytes[i][3] = (uint8_t)mad(clamped(pixel.alpha, 0.0f, 1.0f), 255.0f, 0.5f);
    }
}

static bool append_big_endian(Output *output, uint32_t number, orbray_error *error) {
    uint8_t bytes[4] = {(uint8_t)(number >> 24), (uint8_t)(number >> 16), (uint8_t)(number >> 8),
                        (uint8_t)number};
    return output_append(output, bytes, sizeof bytes, error);
}

static bool append_chunk(Output *output, const char *type, const void *data, size_t size,
                         orbray_error *error) {
    return append_big_endian(output, (uint32_t)size, error) && output_append(output, type, 4, error) &&
           output_append(output, data, size, error) &&
           append_big_endian(output, libdeflate_crc32(libdeflate_crc32(0, type, 4), data, size), error);
}

bool png_write(const orbray_image *image, Output *output, orbray_error *error) {
    static pthread_once_t codes_filled = PTHREAD_ONCE_INIT;
    static const uint8_t perceptual_intent = 0;
    size_t count = (size_t)image->width * image->height;
    Encoding encoding = {image->pixels, array_new(count, 4, error)};
    if (!encoding.bytes) {
        return false;
    }
    pthread_once(&codes_filled, fill_codes);
    parallel_for(image->threads, count, 1 << 16, encode_pixels, &encoding);
    size_t size;
    uint8_t *file = png_encode(encoding.bytes[0], image->width, image->height, &size);
    free(encoding.bytes);
    bool ok = (file || fail_memory(error)) && output_append(output, file, HEADER_SIZE, error) &&
              append_chunk(output, "sRGB", &perceptual_intent, 1, error) &&
              output_append(output, file + HEADER_SIZE, size - HEADER_SIZE, error);
    free(file);
    return ok;
}
