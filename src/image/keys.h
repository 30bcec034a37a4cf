/* Colour bars and legends, one above another. */
#ifndef ORBRAY_IMAGE_KEYS_H
#define ORBRAY_IMAGE_KEYS_H

#include "image/canvas.h"
#include "image/figure.h"

/* In pixels, between the top and bottom of the figure's area. */
double keys_width(const Figure *figure);

/* To the right of that area. */
void keys_draw(const Figure *figure, Canvas *canvas);

#endif
