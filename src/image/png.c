/* Writes PNG files, in 8-bit sRGB with straight alpha. */
#include <libdeflate.h>
#include <pthread.h>
#include <stdlib.h>

#include "base/color.h"
#include "base/memory.h"
#include "base/paths.h"
#include "base/threads.h"
#include "image/image.h"
#include "image/png_encoder.h"

enum {
    CODE_STEPS = 1 << 16, /* entries in the sRGB table; at worst a twentieth of a level apart */
    HEADER_SIZE = 33      /* the signature and the IHDR chunk */
};

static const char RECORD_HEAD[] = "iTXtorbray\0\0\0\0";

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

static void put_big_endian(uint8_t *bytes, uint32_t number) {
    for (int i = 0; i < 4; i++) {
        bytes[i] = (uint8_t)(number >> (24 - 8 * i));
    }
}

/* `head` is the chunk's type and the start of its data, and `rest` the remainder. */
static bool append_chunk(Output *output, const void *head, size_t head_size, const char *rest,
                         orbray_error *error) {
    uint8_t length[4];
    uint8_t check[4];
    put_big_endian(length, (uint32_t)(head_size - 4 + strlen(rest)));
    put_big_endian(check, libdeflate_crc32(libdeflate_crc32(0, head, head_size), rest, strlen(rest)));
    return output_append(output, length, 4, error) && output_append(output, head, head_size, error) &&
           output_append(output, rest, strlen(rest), error) && output_append(output, check, 4, error);
}

/* Appends the chunks for the colour space, the pixels per metre, and the record. The record is uncompressed
 * UTF-8 under the keyword "orbray". */
static bool append_description(const orbray_image *image, Output *output, orbray_error *error) {
    static const char space[] = "sRGB";
    uint8_t density[13] = {'p', 'H', 'Y', 's', [12] = 1};
    put_big_endian(density + 4, (uint32_t)lround(image->dpi / 0.0254));
    memcpy(density + 8, density + 4, 4);
    return append_chunk(output, space, sizeof space, "", error) &&
           (image->dpi == 0 || append_chunk(output, density, sizeof density, "", error)) &&
           (!image->record || append_chunk(output, RECORD_HEAD, sizeof RECORD_HEAD, image->record, error));
}

void orbray_image_bytes(const orbray_image *image, uint8_t *pixels) {
    if (!image || !pixels) {
        return;
    }
    static pthread_once_t codes_filled = PTHREAD_ONCE_INIT;
    pthread_once(&codes_filled, fill_codes);
    parallel_for(image->threads, (size_t)image->width * image->height, 1 << 16, encode_pixels,
                 &(Encoding){image->pixels, (uint8_t(*)[4])pixels});
}

bool png_write(const orbray_image *image, Output *output, orbray_error *error) {
    uint8_t *bytes = array_new((size_t)image->width * image->height, 4, error);
    if (!bytes) {
        return false;
    }
    orbray_image_bytes(image, bytes);
    size_t size;
    uint8_t *file = png_encode(bytes, image->width, image->height, &size);
    free(bytes);
    bool ok = (file || fail_memory(error)) && output_append(output, file, HEADER_SIZE, error) &&
              append_description(image, output, error) &&
              output_append(output, file + HEADER_SIZE, size - HEADER_SIZE, error);
    free(file);
    return ok;
}

/* A whole file has the record, then its checksum and the pixels, and ends with the IEND chunk. */
bool png_has_record(const char *path, const char *record) {
    orbray_error unused;
    size_t size;
    size_t length = strlen(record);
    uint8_t chunk_length[4];
    char *file = file_read(path, &size, &unused);
    char *head = file ? memmem(file, size, RECORD_HEAD, sizeof RECORD_HEAD) : NULL;
    put_big_endian(chunk_length, (uint32_t)(sizeof RECORD_HEAD - 4 + length));
    bool has =
        head && head - file > HEADER_SIZE && (size_t)(file + size - head) > sizeof RECORD_HEAD + length &&
        memcmp(head - 4, chunk_length, 4) == 0 && memcmp(head + sizeof RECORD_HEAD, record, length) == 0 &&
        memcmp(file + size - 8, "IEND", 4) == 0;
    free(file);
    return has;
}
