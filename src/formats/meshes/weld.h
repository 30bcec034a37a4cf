/* Gives equal points one row, in time that is linear in their number.
 *
 * Rows are numbered in order of first appearance, so they do not change when a mesh moves as a whole. */
#ifndef ORBRAY_FORMATS_MESHES_WELD_H
#define ORBRAY_FORMATS_MESHES_WELD_H

#include "model/particles.h"

/* Starts zeroed. */
typedef struct Welder {
    Triple *points; /* by row */
    size_t count, capacity;
    uint32_t *slots;   /* open addressing: a row plus 1, or 0 where empty */
    size_t slot_count; /* a power of two, at least twice `count` */
} Welder;

/* Makes room for `count` distinct points in all. */
bool weld_reserve(Welder *welder, size_t count, orbray_error *error);

/* Asks for the memory that weld_point will need for this point, so that the waits for several overlap. */
void weld_prefetch(const Welder *welder, Triple point);

/* `point` is finite. */
bool weld_point(Welder *welder, Triple point, uint32_t *row, orbray_error *error);

/* Makes the points the rows of `particles`, as x, y and z of that type. */
bool weld_finish(Welder *welder, ColumnType type, Particles *particles, orbray_error *error);

void weld_free(Welder *welder);

#endif
