/* Short texts beside things in a panel. Lengths are in pixels from the panel's top left. */
#ifndef ORBRAY_IMAGE_TAGS_H
#define ORBRAY_IMAGE_TAGS_H

#include "image/canvas.h"

/* A disc of the picture that tags should leave uncovered. */
typedef struct Spot {
    Point at;
    double radius;
    double weight; /* how much it matters; 0 if it is behind the camera */
} Spot;

typedef struct Tag {
    const char *text;
    size_t panel;
    size_t first_spot, spot_count; /* what it names */
    Point liked;                   /* the offset that it had before, which it keeps if it can; or NaN */
    /* Set by tags_place: */
    enum { TAG_OUTSIDE, TAG_CROWDED_OUT, TAG_PLACED } state;
    Point at;     /* its middle */
    Point offset; /* from the middle of what it names */
    Spot target;  /* the nearest spot of what it names */
} Tag;

typedef struct Lettered {
    FontFile *font;
    double size;
    Rectangle room;
} Lettered;

/* Places the tags of one panel so that none covers another, and each covers as little as it can. */
bool tags_place(Tag *tags, size_t count, const Spot *spots, size_t spot_count, const Lettered *look,
                orbray_error *error);

/* Draws a tag that was placed, and a line to what it names. `corner` is the panel's top left. */
void tag_draw(const Tag *tag, Point corner, double size, Triple ink, Canvas *canvas);

#endif
