/* The tags of a scene: the texts that layers give to their atoms and residues, and the lengths of chosen
 * distances. They are collected while the layers are bound, and placed anew for each camera. */
#ifndef ORBRAY_RENDER_TAGGING_H
#define ORBRAY_RENDER_TAGGING_H

#include "image/figure.h"
#include "scene/styling.h"

enum { MOST_TAGS = 500 }; /* in a panel */

/* A sphere that tags should leave uncovered, in the tracer's coordinates. */
typedef struct Obstacle {
    Sphere sphere;
    float weight;
} Obstacle;

/* It starts zeroed. Tags and obstacles are in the order of their panels. */
typedef struct Tagging {
    Tag *tags;      /* their spots are obstacles, counted from their panel's first */
    uint64_t *keys; /* by tag: what it names, which is the same in each picture of a movie */
    size_t count, capacity, key_capacity;
    Obstacle *obstacles;
    size_t obstacle_count, obstacle_capacity;
    size_t obstacle_ends[MAX_PANELS];
    bool is_borrowed; /* it owns only the array of tags */
} Tagging;

/* The tags try to stay where those of `survey` are, if that is not NULL. */
bool tagging_collect(Tagging *tagging, const Styling *styling, size_t panel_count, const Tagging *survey,
                     orbray_error *error);

/* For a picture that differs from the survey's only in its camera. The survey must outlast it. */
bool tagging_borrow(Tagging *tagging, const Tagging *survey, orbray_error *error);

/* Places the tags in a figure that is laid out, and hands them to it. */
bool tagging_place(Tagging *tagging, const Camera cameras[MAX_PANELS], Figure *figure, Notices notices,
                   orbray_error *error);

void tagging_free(Tagging *tagging);

#endif
