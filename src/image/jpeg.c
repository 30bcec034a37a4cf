/* Writes JPEG files, with libjpeg. They have no alpha, so the picture is laid over white. */
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* This needs stdio.h before it. */
#include <jpeglib.h>

#include "image/image.h"

enum { QUALITY = 95, MOST_COMMENT = 65533 /* bytes in one segment */ };

typedef struct Encoding {
    struct jpeg_compress_struct jpeg;
    struct jpeg_error_mgr errors;
    struct jpeg_destination_mgr destination;
    jmp_buf failure;
    Output *output;
    orbray_error *error;
    uint8_t buffer[16384];
} Encoding;

/* The settings are fixed and sound, so libjpeg can only fail for want of memory. */
static void give_up(j_common_ptr jpeg) {
    Encoding *encoding = jpeg->client_data;
    error_set(encoding->error, ORBRAY_ERROR_MEMORY, "out of memory: could not encode the JPEG");
    longjmp(encoding->failure, 1);
}

static void start_buffer(j_compress_ptr jpeg) {
    Encoding *encoding = jpeg->client_data;
    encoding->destination.next_output_byte = encoding->buffer;
    encoding->destination.free_in_buffer = sizeof encoding->buffer;
}

static void pass_on(Encoding *encoding, size_t size) {
    if (!output_append(encoding->output, encoding->buffer, size, encoding->error)) {
        longjmp(encoding->failure, 1);
    }
}

static boolean pass_on_full_buffer(j_compress_ptr jpeg) {
    Encoding *encoding = jpeg->client_data;
    pass_on(encoding, sizeof encoding->buffer);
    start_buffer(jpeg);
    return TRUE;
}

static void pass_on_the_rest(j_compress_ptr jpeg) {
    Encoding *encoding = jpeg->client_data;
    pass_on(encoding, sizeof encoding->buffer - encoding->destination.free_in_buffer);
}

static void encode(Encoding *encoding, const orbray_image *image, uint8_t *pixels) {
    j_compress_ptr jpeg = &encoding->jpeg;
    jpeg_create_compress(jpeg);
    jpeg->dest = &encoding->destination;
    jpeg->image_width = image->width;
    jpeg->image_height = image->height;
    jpeg->input_components = 4;
    jpeg->in_color_space = JCS_EXT_RGBX;
    jpeg_set_defaults(jpeg);
    jpeg_set_quality(jpeg, QUALITY, TRUE);
    /* Thin lines and text need their colours at full resolution. */
    jpeg->comp_info->h_samp_factor = jpeg->comp_info->v_samp_factor = 1;
    if (image->dpi > 0) {
        jpeg->density_unit = 1; /* the inch */
        jpeg->X_density = jpeg->Y_density = (UINT16)lround(fmin(image->dpi, UINT16_MAX));
    }
    jpeg_start_compress(jpeg, TRUE);
    size_t size;
    for (const char *text = image->record; text && (size = strnlen(text, MOST_COMMENT)); text += size) {
        jpeg_write_marker(jpeg, JPEG_COM, (const JOCTET *)text, (unsigned)size);
    }
    for (size_t y = 0; y < image->height; y++) {
        jpeg_write_scanlines(jpeg, &(JSAMPROW){pixels + y * image->width * 4}, 1);
    }
    jpeg_finish_compress(jpeg);
}

static bool try_to_encode(Encoding *encoding, const orbray_image *image, uint8_t *pixels) {
    if (setjmp(encoding->failure)) {
        return false;
    }
    encode(encoding, image, pixels);
    return true;
}

bool jpeg_write(const orbray_image *image, Output *output, orbray_error *error) {
    Encoding encoding = {.destination = {.init_destination = start_buffer,
                                         .empty_output_buffer = pass_on_full_buffer,
                                         .term_destination = pass_on_the_rest},
                         .output = output,
                         .error = error};
    encoding.jpeg.err = jpeg_std_error(&encoding.errors);
    encoding.errors.error_exit = give_up;
    encoding.jpeg.client_data = &encoding;
    uint8_t *pixels = image_bytes_over_white(image, error);
    bool ok = pixels && try_to_encode(&encoding, image, pixels);
    jpeg_destroy_compress(&encoding.jpeg);
    free(pixels);
    return ok;
}
