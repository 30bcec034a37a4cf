/* Drawing over a picture. Coordinates are pixels from its top left. Colours are mixed as sRGB, as page layout
 * does, since mixing in linear light makes dark letters thin and light ones bold. */
#ifndef ORBRAY_IMAGE_CANVAS_H
#define ORBRAY_IMAGE_CANVAS_H

#include "base/triple.h"
#include "image/image.h"

/* Everything is drawn twice: first a little bolder in the halo's colour, so that it reads on any background.
 */
typedef struct Canvas {
    orbray_image *image;
    double halo; /* its width, while haloes are drawn; then 0 */
    Triple halo_color;
    orbray_error *error;
    bool failed;
} Canvas;

typedef struct Point {
    double x, y;
} Point;

/* Lays a linear colour over one pixel. */
void pixel_cover(Rgba *pixel, Triple color, double coverage);

/* Snapped to whole pixels, and at least one across. */
void canvas_box(Canvas *canvas, Point from, Point to, Triple color);

/* A stroke with round ends, whose radius changes along it. A disc or an arrow's head is one too. */
void canvas_stroke(Canvas *canvas, Point from, Point to, double from_radius, double to_radius, Triple color);

/* `at` is halfway up the digits, and a share `anchor` of the way along. `upward` text reads from the bottom.
 */
void canvas_text(Canvas *canvas, const char *text, Point at, double anchor, bool upward, double size,
                 Triple color);

#endif
