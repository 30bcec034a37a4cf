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
                 &(Encoding){(image->shown ? image->shown : image)->pixels, (uint8_t(*)[4])pixels});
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

static uint32_t get_big_endian(const char *bytes) {
    uint32_t number = 0;
    for (int i = 0; i < 4; i++) {
        number = number << 8 | (uint8_t)bytes[i];
    }
    return number;
}

/* A chunk is a length, a type, that many bytes, and a checksum of the type and the bytes. */
Span png_find_record(const char *file, size_t size) {
    Span record = {0};
    for (size_t at = 8; at + 12 <= size;) {
        size_t length = get_big_endian(file + at);
        const char *type = file + at + 4;
        if (length > size - at - 12 ||
            libdeflate_crc32(0, type, 4 + length) != get_big_endian(type + 4 + length)) {
            break;
        }
        if (memcmp(type, "IEND", 4) == 0) {
            return record;
        }
        if (4 + length >= sizeof RECORD_HEAD && memcmp(type, RECORD_HEAD, sizeof RECORD_HEAD) == 0) {
            record = (Span){type + sizeof RECORD_HEAD, type + 4 + length};
        }
        at += 12 + length;
    }
    return (Span){0};
}

bool png_has_record(const char *path, const char *record) {
    orbray_error unused;
    size_t size;
    char *file = file_read(path, &size, &unused);
    Span found = file ? png_find_record(file, size) : (Span){0};
    bool has = found.begin && span_length(found) == strlen(record) &&
               memcmp(found.begin, record, strlen(record)) == 0;
    free(file);
    return has;
}
