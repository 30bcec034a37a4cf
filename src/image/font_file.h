/* A user's font file. stb_truetype, which draws the embedded font, checks none of a file's offsets and would
 * crash on a damaged one. So these are read by FreeType, which is loaded only when one is named. */
#ifndef ORBRAY_IMAGE_FONT_FILE_H
#define ORBRAY_IMAGE_FONT_FILE_H

#include "image/font.h"

/* NULL on failure. Several threads may use one font at once. */
FontFile *font_file_open(const char *path, orbray_error *error);

/* `font` may be NULL. */
void font_file_close(FontFile *font);

/* Lengths are in ems. */
typedef struct Glyph {
    unsigned index; /* 0 if the font lacks the character */
    double advance;
    double kerning; /* from the glyph before it */
    bool is_damaged;
} Glyph;

Glyph font_file_glyph(FontFile *font, uint32_t character, unsigned index_before);

/* Adds a glyph that starts `x` pixels along the lettering's line. */
bool font_file_draw(FontFile *font, unsigned index, double size, double x, Lettering *lettering,
                    orbray_error *error);

/* The error for a glyph that is damaged. */
bool font_file_refuse(const FontFile *font, orbray_error *error);

#endif
