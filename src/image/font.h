/* The embedded font, DejaVu Sans, drawn as coverage. */
#ifndef ORBRAY_IMAGE_FONT_H
#define ORBRAY_IMAGE_FONT_H

#include "base/error.h"

/* The height of a digit, in ems. */
#define DIGIT_HEIGHT 0.73

/* One line of text, drawn as the coverage of each pixel. */
typedef struct Lettering {
    uint8_t *coverage; /* released with free() */
    int width, height;
    int margin;   /* of empty pixels on every side */
    int baseline; /* from the top */
} Lettering;

/* `size` is the em, in pixels. */
double font_width(const char *text, double size);

/* Returns `size`, or a smaller size if the text would be wider than `room`. */
double font_size_to_fit(const char *text, double size, double room);

/* Draws the text, and cuts it off after `most_width` pixels. */
bool font_draw(Lettering *lettering, const char *text, double size, int margin, int most_width,
               orbray_error *error);

#endif
