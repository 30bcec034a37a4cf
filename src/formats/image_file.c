/* libpng and libjpeg decode their formats. Debian 12's stb_image writes out of bounds on a damaged JPEG. Both
 * report an error by a long jump. */
#include "formats/image_file.h"

#include <endian.h>
#include <png.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* These need stdio.h before them, and the second needs the first. */
#include <jpeglib.h>

#include <jerror.h>

/* Deflate packs at most 1,032 bytes into one, each of eight pixels. JPEG needs a bit for each block of 64. */
enum { MOST_PNG_PIXELS_A_BYTE = 8 * 1032, MOST_JPEG_PIXELS_A_BYTE = 8 * 64 };

/* Each scan of a progressive JPEG takes a pass over the picture, and can be a few bytes long. */
enum { MOST_JPEG_SCANS = 500 };

enum { TARGA_HEADER = 18 }; /* bytes */

typedef struct Decoding {
    Span rest;
    ImageSize size;
    uint32_t *texels; /* NULL to read the header alone */
    jmp_buf failure;
    bool lacks_memory;
    char reason[JMSG_LENGTH_MAX];
} Decoding;

static _Noreturn void give_up(Decoding *decoding, const char *reason) {
    snprintf(decoding->reason, sizeof decoding->reason, "%s", reason);
    longjmp(decoding->failure, 1);
}

static void on_png_error(png_structp png, const char *message) {
    give_up(png_get_error_ptr(png), message);
}

/* Its warnings are about chunks that hold no pixels. */
static void on_png_warning(png_structp png, const char *message) {
    (void)png;
    (void)message;
}

static void *allocate_for_png(png_structp png, png_alloc_size_t size) {
    void *memory = malloc(size);
    ((Decoding *)png_get_mem_ptr(png))->lacks_memory |= !memory;
    return memory;
}

static void give_png_bytes(png_structp png, png_bytep bytes, size_t count) {
    Decoding *decoding = png_get_io_ptr(png);
    if (count > span_length(decoding->rest)) {
        give_up(decoding, "it is truncated");
    }
    memcpy(bytes, decoding->rest.begin, count);
    decoding->rest.begin += count;
}

static bool take_png(Decoding *decoding, png_structp png, png_infop info) {
    if (setjmp(decoding->failure)) {
        return false;
    }
    png_set_read_fn(png, decoding, give_png_bytes);
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1); /* such as text and colour profiles */
    png_read_info(png, info);
    decoding->size = (ImageSize){png_get_image_width(png, info), png_get_image_height(png, info)};
    if (!decoding->texels) {
        return true;
    }
    png_set_expand(png);
    png_set_scale_16(png);
    png_set_gray_to_rgb(png);
    png_set_add_alpha(png, 255, PNG_FILLER_AFTER);
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    for (size_t i = 0; i < (size_t)passes * decoding->size.height; i++) {
        png_read_row(png, (png_bytep)(decoding->texels + i % decoding->size.height * decoding->size.width),
                     NULL);
    }
    return true;
}

static bool read_png(Decoding *decoding) {
    png_structp png = png_create_read_struct_2(PNG_LIBPNG_VER_STRING, decoding, on_png_error, on_png_warning,
                                               decoding, allocate_for_png, NULL);
    png_infop info = png_create_info_struct(png);
    bool ok = info && take_png(decoding, png, info);
    png_destroy_read_struct(&png, &info, NULL);
    return ok;
}

static void on_jpeg_error(j_common_ptr jpeg) {
    Decoding *decoding = jpeg->client_data;
    char message[JMSG_LENGTH_MAX];
    jpeg->err->format_message(jpeg, message);
    decoding->lacks_memory = jpeg->err->msg_code == JERR_OUT_OF_MEMORY;
    give_up(decoding, message);
}

/* After most warnings libjpeg would go on, and make up the pixels that it lacks. */
static void on_jpeg_message(j_common_ptr jpeg, int level) {
    int code = jpeg->err->msg_code;
    if (level < 0 && code != JWRN_EXTRANEOUS_DATA && code != JWRN_JFIF_MAJOR && code != JWRN_ADOBE_XFORM &&
        code != JWRN_NOT_SEQUENTIAL) {
        on_jpeg_error(jpeg);
    }
}

static void on_jpeg_progress(j_common_ptr jpeg) {
    if (((j_decompress_ptr)jpeg)->input_scan_number > MOST_JPEG_SCANS) {
        give_up(jpeg->client_data, "it has more than 500 scans");
    }
}

static bool take_jpeg(Decoding *decoding, j_decompress_ptr jpeg, struct jpeg_progress_mgr *progress) {
    if (setjmp(decoding->failure)) {
        return false;
    }
    jpeg_create_decompress(jpeg);
    jpeg->progress = progress;
    jpeg_mem_src(jpeg, (const uint8_t *)decoding->rest.begin, span_length(decoding->rest));
    jpeg_read_header(jpeg, TRUE);
    decoding->size = (ImageSize){jpeg->image_width, jpeg->image_height};
    if (jpeg->num_components == 4) {
        give_up(decoding, "it is CMYK; convert it to RGB");
    }
    if (!decoding->texels) {
        return true;
    }
    jpeg->out_color_space = JCS_EXT_RGBA;
    jpeg_start_decompress(jpeg);
    while (jpeg->output_scanline < jpeg->output_height) {
        JSAMPROW row = (JSAMPROW)(decoding->texels + (size_t)jpeg->output_scanline * decoding->size.width);
        jpeg_read_scanlines(jpeg, &row, 1);
    }
    return true;
}

static bool read_jpeg(Decoding *decoding) {
    struct jpeg_error_mgr errors;
    struct jpeg_progress_mgr progress = {.progress_monitor = on_jpeg_progress};
    struct jpeg_decompress_struct jpeg = {.err = jpeg_std_error(&errors), .client_data = decoding};
    errors.error_exit = on_jpeg_error;
    errors.emit_message = on_jpeg_message;
    bool ok = take_jpeg(decoding, &jpeg, &progress);
    jpeg_destroy_decompress(&jpeg);
    return ok;
}

static bool begins_with(Span file, const char *signature) {
    return span_length(file) >= strlen(signature) && memcmp(file.begin, signature, strlen(signature)) == 0;
}

static bool is_png(Span file) {
    return begins_with(file, "\x89PNG");
}

static bool is_jpeg(Span file) {
    return begins_with(file, "\xff\xd8\xff");
}

/* TARGA has no signature. This is the header of 24 bits with no palette and no compression. */
static bool is_targa(Span file) {
    return span_length(file) > TARGA_HEADER && file.begin[1] == 0 && file.begin[2] == 2 &&
           file.begin[16] == 24;
}

static uint32_t take_ppm_number(Span *file) {
    while (file->begin < file->end && !is_digit(*file->begin)) {
        file->begin = *file->begin == '#' ? line_end(*file) : file->begin + 1;
    }
    uint32_t number = 0;
    for (; file->begin < file->end && is_digit(*file->begin); file->begin++) {
        number = number < 100000000 ? 10 * number + (uint32_t)(*file->begin - '0') : number;
    }
    return number;
}

/* PPM and TARGA, which Tachyon's scenes use, are a short header and then three bytes a pixel. */
static bool read_bitmap(Decoding *decoding) {
    const uint8_t *bytes = (const uint8_t *)decoding->rest.begin;
    ImageSize *size = &decoding->size;
    bool is_ppm = !is_targa(decoding->rest);
    bool has_bytes = true;
    size_t start = TARGA_HEADER + (size_t)bytes[0];
    if (is_ppm) {
        Span rest = {decoding->rest.begin + 2, decoding->rest.end};
        size->width = take_ppm_number(&rest);
        size->height = take_ppm_number(&rest);
        has_bytes = take_ppm_number(&rest) == UINT8_MAX;
        start = (size_t)(rest.begin - decoding->rest.begin) + 1;
    } else {
        *size = (ImageSize){bytes[12] + 256U * bytes[13], bytes[14] + 256U * bytes[15]};
    }
    size_t count = (size_t)size->width * size->height;
    if (!has_bytes || count == 0 || start + 3 * count > span_length(decoding->rest)) {
        snprintf(decoding->reason, sizeof decoding->reason, "it is empty or truncated, or not of 24 bits");
        return false;
    }
    bool is_top_first = is_ppm || bytes[17] & 0x20;
    for (size_t i = 0; decoding->texels && i < count; i++) {
        const uint8_t *from = bytes + start + 3 * i;
        size_t row = is_top_first ? i / size->width : size->height - 1 - i / size->width;
        const uint8_t texel[4] = {from[is_ppm ? 0 : 2], from[1], from[is_ppm ? 2 : 0], UINT8_MAX};
        memcpy(&decoding->texels[row * size->width + i % size->width], texel, sizeof texel);
    }
    return true;
}

static bool read_image(Decoding *decoding, const char *name, orbray_error *error) {
    return (is_png(decoding->rest)    ? read_png
            : is_jpeg(decoding->rest) ? read_jpeg
                                      : read_bitmap)(decoding) ||
           (decoding->lacks_memory
                ? fail_memory(error)
                : fail_at(error, (Place){.file = name}, "the image cannot be read: %s", decoding->reason));
}

bool image_file_measure(Span file, const char *name, ImageSize *size, orbray_error *error) {
    const Place place = {.file = name};
    if (!is_png(file) && !is_jpeg(file) && !begins_with(file, "P6") && !is_targa(file)) {
        return fail_at(
            error, place,
            "a texture must be a PNG or JPEG image, or a plain 24-bit PPM or TARGA; convert it to one");
    }
    if (span_length(file) > MAX_IMAGE_BYTES) {
        return fail_at(error, place, "the image is larger than the limit of %d MiB", MAX_IMAGE_BYTES >> 20);
    }
    Decoding decoding = {.rest = file};
    if (!read_image(&decoding, name, error)) {
        return false;
    }
    *size = decoding.size;
    if (size->width > MAX_IMAGE_SIDE || size->height > MAX_IMAGE_SIDE) {
        return fail_at(error, place, "the image is %ux%u, and the limit is %d pixels a side", size->width,
                       size->height, MAX_IMAGE_SIDE);
    }
    size_t most = is_png(file) ? MOST_PNG_PIXELS_A_BYTE : MOST_JPEG_PIXELS_A_BYTE;
    return (size_t)size->width * size->height / most <= span_length(file) ||
           fail_at(error, place, "truncated: the file is too short for %ux%u pixels", size->width,
                   size->height);
}

bool image_file_decode(Span file, const char *name, uint32_t *texels, orbray_error *error) {
    Decoding decoding = {.rest = file, .texels = texels};
    bool ok = read_image(&decoding, name, error);
    for (size_t i = 0; ok && i < (size_t)decoding.size.width * decoding.size.height; i++) {
        texels[i] = le32toh(texels[i]);
    }
    return ok;
}
