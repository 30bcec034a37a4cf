/* The objects that a layer lists in place of a file. They are its rows: first the spheres, and then each
 * further kind in turn. */
#ifndef ORBRAY_SETTINGS_OBJECTS_H
#define ORBRAY_SETTINGS_OBJECTS_H

#include "settings/settings.h"

/* Whether the scene file itself holds all that the layer draws. */
static inline bool layer_is_inline(const LayerSettings *layer) {
    bool is_inline = layer->copies.given;
    for (int kind = 0; kind < OBJECT_KINDS; kind++) {
        is_inline = is_inline || layer->objects[kind].given;
    }
    return is_inline;
}

static inline size_t layer_object_count(const LayerSettings *layer) {
    size_t count = 0;
    for (int kind = 0; kind < OBJECT_KINDS; kind++) {
        count += layer->objects[kind].count;
    }
    return count;
}

/* `kind` may be NULL. */
static inline const ObjectSettings *layer_object(const LayerSettings *layer, size_t row, ObjectKind *kind) {
    int found = 0;
    while (row >= layer->objects[found].count) {
        row -= layer->objects[found++].count;
    }
    if (kind) {
        *kind = (ObjectKind)found;
    }
    return &layer->objects[found].items[row];
}

/* Such as "box". */
const char *object_name(ObjectKind kind);

/* Fails unless the object has its required keys, and a size. */
bool object_check(const ObjectSettings *object, ObjectKind kind, const LayerSettings *layer,
                  orbray_error *error);

/* The centre and radius of a sphere that holds it. */
Triple object_center(const ObjectSettings *object, ObjectKind kind);
double object_reach(const ObjectSettings *object, ObjectKind kind);

#endif
