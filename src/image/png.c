/* Writes PNG files, in 8-bit sRGB with straight alpha. Threads encode strips of rows apart, and each strip
 * becomes one chunk. The strips depend only on the picture's size, so the file does not depend on the
 * threads. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <zlib.h>

#include "base/color.h"
#include "base/memory.h"
#include "base/paths.h"
#include "base/threads.h"
#include "image/deflate_piece.h"
#include "image/image.h"

enum {
    CODE_STEPS = 1 << 16,  /* entries in the sRGB table; at worst a twentieth of a level apart */
    STRIP_BYTES = 1 << 17, /* before compression; smaller strips make larger files */
    /* On rendered pictures, higher levels and trying every filter cost several times as much for a few
       percent. */
    DEFLATE_LEVEL = 1,
    FILTER_SUB = 1,
    CHUNK_HEAD = 8, /* the length and the type */
    CHUNK_TAIL = 4  /* the checksum */
};

static const char RECORD_HEAD[] = "iTXtorbray\0\0\0\0";

static uint8_t codes[CODE_STEPS + 1];
static pthread_once_t codes_filled = PTHREAD_ONCE_INIT;

/* Each code runs up to the light that lies halfway to the next. */
static void fill_codes(void) {
    for (int code = 0, step = 0; code <= UINT8_MAX; code++) {
        double end = fmin(CODE_STEPS * srgb_decode((code + 0.5) / UINT8_MAX), CODE_STEPS + 1);
        for (; step < end; step++) {
            codes[step] = (uint8_t)code;
        }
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
    pthread_once(&codes_filled, fill_codes);
    parallel_for(image->threads, (size_t)image->width * image->height, 1 << 13, encode_pixels,
                 &(Encoding){(image->shown ? image->shown : image)->pixels, (uint8_t(*)[4])pixels});
}

typedef struct Strip {
    size_t row_bytes, chunk_bytes; /* before and after compression; the second is 0 until it is encoded */
    uint32_t adler;                /* zlib's checksum of the rows */
} Strip;

typedef struct Strips {
    const orbray_image *image;
    size_t count, rows; /* of each but the last */
    size_t stride;      /* the bytes of a row, with the one that names its filter */
    size_t room;        /* for each of the chunks */
    Strip *items;
    uint8_t *chunks;
    atomic_size_t next;
} Strips;

/* Each byte becomes its difference from the same channel of the pixel to its left. */
static void filter_row(const Rgba *pixels, size_t width, uint8_t *row) {
    typedef uint8_t Channels __attribute__((vector_size(4), aligned(1), may_alias));
    Channels *bytes = (Channels *)(row + 1);
    row[0] = FILTER_SUB;
    encode_pixels(&(Encoding){pixels, (uint8_t(*)[4])bytes}, 0, width);
    for (size_t x = width - 1; x > 0; x--) {
        bytes[x] -= bytes[x - 1];
    }
}

static void encode_strip(const Strips *strips, size_t index, struct libdeflate_compressor *compressor,
                         uint8_t *rows) {
    const orbray_image *image = strips->image;
    Strip *strip = &strips->items[index];
    for (size_t y = index * strips->rows; y < (index + 1) * strips->rows && y < image->height; y++) {
        filter_row(&image->pixels[y * image->width], image->width, rows + strip->row_bytes);
        strip->row_bytes += strips->stride;
    }
    strip->adler = libdeflate_adler32(1, rows, strip->row_bytes);
    uint8_t *chunk = strips->chunks + index * strips->room;
    size_t size = deflate_piece(compressor, rows, strip->row_bytes, chunk + CHUNK_HEAD);
    put_big_endian(chunk, (uint32_t)size);
    memcpy(chunk + 4, (uint8_t[]){'I', 'D', 'A', 'T'}, 4);
    put_big_endian(chunk + CHUNK_HEAD + size, libdeflate_crc32(0, chunk + 4, 4 + size));
    strip->chunk_bytes = size ? CHUNK_HEAD + size + CHUNK_TAIL : 0;
}

/* One thread's share, in a loop over the threads. */
static void encode_strips(void *context, size_t begin, size_t end) {
    (void)begin;
    (void)end;
    Strips *strips = context;
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(DEFLATE_LEVEL);
    uint8_t *rows = malloc(strips->rows * strips->stride);
    for (size_t index; compressor && rows && (index = strips->next++) < strips->count;) {
        encode_strip(strips, index, compressor, rows);
    }
    free(rows);
    libdeflate_free_compressor(compressor);
}

/* The data of these chunks is one zlib stream: a header, the strips, an empty last block, and a checksum. */
static bool append_strips(const Strips *strips, Output *output, orbray_error *error) {
    static const uint8_t first[] = {'I', 'D', 'A', 'T', 0x78, 0x01};
    uint8_t last[10] = {'I', 'D', 'A', 'T', 0x03, 0x00};
    uLong adler = 1;
    bool ok = append_chunk(output, first, sizeof first, "", error);
    for (size_t i = 0; ok && i < strips->count; i++) {
        const Strip *strip = &strips->items[i];
        adler = adler32_combine(adler, strip->adler, (z_off_t)strip->row_bytes);
        ok = (strip->chunk_bytes || fail_memory(error)) &&
             output_append(output, strips->chunks + i * strips->room, strip->chunk_bytes, error);
    }
    put_big_endian(last + 6, (uint32_t)adler);
    return ok && append_chunk(output, last, sizeof last, "", error);
}

static bool append_header(const orbray_image *image, Output *output, orbray_error *error) {
    uint8_t header[17] = {'I', 'H', 'D', 'R', [12] = 8, 6}; /* eight bits, and colour with alpha */
    put_big_endian(header + 4, image->width);
    put_big_endian(header + 8, image->height);
    return output_append(output, "\x89PNG\r\n\x1a\n", 8, error) &&
           append_chunk(output, header, sizeof header, "", error);
}

bool png_write(const orbray_image *image, Output *output, orbray_error *error) {
    Strips strips = {.image = image->shown ? image->shown : image, .stride = 1 + 4 * (size_t)image->width};
    strips.rows = 1 + STRIP_BYTES / strips.stride;
    strips.count = (image->height + strips.rows - 1) / strips.rows;
    strips.room = CHUNK_HEAD + deflate_piece_bound(strips.rows * strips.stride) + CHUNK_TAIL;
    bool ok = (strips.items = array_zeroed(strips.count, sizeof *strips.items, error)) &&
              (strips.chunks = array_new(strips.count, strips.room, error));
    if (ok) {
        size_t threads = (size_t)threads_resolve(image->threads);
        pthread_once(&codes_filled, fill_codes);
        parallel_for(image->threads, threads < strips.count ? threads : strips.count, 1, encode_strips,
                     &strips);
    }
    ok = ok && append_header(image, output, error) && append_description(image, output, error) &&
         append_strips(&strips, output, error) && append_chunk(output, "IEND", 4, "", error);
    free(strips.items);
    free(strips.chunks);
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
