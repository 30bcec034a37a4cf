/* Named colour maps, and those that a user lists. */
#ifndef ORBRAY_REPRESENT_COLORMAPS_H
#define ORBRAY_REPRESENT_COLORMAPS_H

#include "base/error.h"
#include "base/triple.h"

enum { MAX_STOPS = 64 };

typedef enum MapKind { MAP_SEQUENTIAL, MAP_DIVERGING, MAP_CATEGORICAL, MAP_LISTED } MapKind;

typedef struct Colormap {
    MapKind kind;
    size_t count;
    Triple stops[MAX_STOPS]; /* sRGB-coded, from 0 to 1, and evenly spaced */
} Colormap;

/* A name, with _r to reverse it, or colours separated by commas. */
bool colormap_parse(Colormap *map, const char *text, Place place, orbray_error *error);

/* The linear colour a `share` of the way along. */
Triple colormap_at(const Colormap *map, double share);

/* The stops in turn, then again in darker and lighter shades. */
Triple colormap_category(const Colormap *map, size_t number);

#endif
