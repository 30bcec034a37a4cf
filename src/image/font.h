/* Text, drawn as coverage. A character comes from the user's `font` if that has it, and otherwise from the
 * embedded font, DejaVu Sans. `font` may be NULL. */
#ifndef ORBRAY_IMAGE_FONT_H
#define ORBRAY_IMAGE_FONT_H

#include "base/error.h"

/* The height of a digit, in ems. */
#define DIGIT_HEIGHT 0.73

typedef struct FontFile FontFile;

/* One line of text, drawn as the coverage of each pixel. */
typedef struct Lettering {
    uint8_t *coverage; /* released with free() */
    int width, height;
    int margin;   /* of empty pixels on every side */
    int baseline; /* from the top */
} Lettering;

/* Adds to the coverage of a pixel, if it lies within. */
static inline void lettering_add(Lettering *lettering, int x, int y, int coverage) {
    if (x >= 0 && x < lettering->width && y >= 0 && y < lettering->height) {
        uint8_t *pixel = &lettering->coverage[(size_t)y * lettering->width + x];
        *pixel = *pixel + coverage < 255 ? *pixel + coverage : 255;
    }
}

/* The first few characters that no font has. It starts zeroed. */
typedef struct Lacking {
    uint32_t characters[8];
    size_t count;
} Lacking;

/* Adds those of the text. It fails if the font file is damaged where the text needs it. */
bool font_check(FontFile *font, const char *text, Lacking *lacking, orbray_error *error);

/* `size` is the em, in pixels. */
double font_width(FontFile *font, const char *text, double size);

/* Returns `size`, or a smaller size if the text would be wider than `room`. */
double font_size_to_fit(FontFile *font, const char *text, double size, double room);

/* Draws the text, and cuts it off after `most_width` pixels. */
bool font_draw(Lettering *lettering, FontFile *font, const char *text, double size, int margin,
               int most_width, orbray_error *error);

#endif
