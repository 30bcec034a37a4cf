/* Colour bars and legends, one above another. */
#ifndef ORBRAY_IMAGE_KEYS_H
#define ORBRAY_IMAGE_KEYS_H

#include "image/canvas.h"
#include "image/figure.h"

/* The width in pixels that the keys need, if they share the height of the figure's area. */
double keys_width(const Figure *figure);

/* Draws one key, to the right of that area. */
void key_draw(const Figure *figure, size_t index, Canvas *canvas);

/* Draws the keys to the arrows in a row, under that area. */
void arrow_keys_draw(const Figure *figure, Canvas *canvas);

#endif
