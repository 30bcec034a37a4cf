/* PNG, JPEG, PPM and TARGA pictures, as textures use them. */
#ifndef ORBRAY_FORMATS_IMAGE_FILE_H
#define ORBRAY_FORMATS_IMAGE_FILE_H

#include "base/error.h"
#include "base/lines.h"

enum { MAX_IMAGE_SIDE = 16384, MAX_IMAGE_BYTES = 1 << 30 };

typedef struct ImageSize {
    uint32_t width, height;
} ImageSize;

/* Reads the header alone, and refuses a picture that passes the limits. `name` is for messages. */
bool image_file_measure(Span file, const char *name, ImageSize *size, orbray_error *error);

/* Fills a word for each pixel of a measured file, top row first, with red in the lowest byte and alpha in the
 * highest. */
bool image_file_decode(Span file, const char *name, uint32_t *texels, orbray_error *error);

#endif
