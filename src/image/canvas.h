/* Drawing over a picture. Coordinates are pixels from its top left. Colours are mixed as sRGB, as page layout
 * does, since mixing in linear light makes dark letters thin and light ones bold. */
#ifndef ORBRAY_IMAGE_CANVAS_H
#define ORBRAY_IMAGE_CANVAS_H

#include "base/triple.h"
#include "image/font.h"
#include "image/image.h"

typedef struct Rectangle {
    int left, top, right, bottom;
} Rectangle;

/* Everything is drawn twice. The first time it is a little bolder and in the halo's colour, so that it can be
 * read on any background. */
typedef struct Canvas {
    orbray_image *image;
    double halo; /* the halo's width the first time, and 0 the second */
    Triple halo_color;
    orbray_error *error;
    bool failed;
    FontFile *font;
    Rectangle *extent; /* if given, nothing is drawn, and this grows to hold what would be */
    uint64_t *digest;  /* likewise, and this takes in what would be; the image then needs no pixels */
} Canvas;

typedef struct Point {
    double x, y;
} Point;

/* Lays a linear colour over one pixel. */
void pixel_cover(Rgba *pixel, Triple color, double coverage);

/* Fills a box. It is snapped to whole pixels, and is at least one pixel across. */
void canvas_box(Canvas *canvas, Point from, Point to, Triple color);

/* Veils a box, and `margin` pixels around it with round corners. With `keeps_alpha`, what is transparent
 * stays so. */
void canvas_plate(Canvas *canvas, Rectangle box, double margin, Triple color, bool keeps_alpha);

/* Draws a stroke with round ends, whose radius changes along it. Discs and arrowheads are drawn this way too.
 */
void canvas_stroke(Canvas *canvas, Point from, Point to, double from_radius, double to_radius, Triple color);

/* Draws a triangle that points to the right, from the middle of its base. */
void canvas_wedge(Canvas *canvas, Point base, double length, double half_width, Triple color);

/* Draws one line of text. `at` is halfway up its digits, and `anchor` says where along it: 0 for the start
 * and 1 for the end. `upward` text reads from the bottom to the top. */
void canvas_text(Canvas *canvas, const char *text, Point at, double anchor, bool upward, double size,
                 Triple color);

#endif
