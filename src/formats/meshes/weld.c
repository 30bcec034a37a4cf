#include "formats/meshes/weld.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

static size_t first_slot(const Welder *welder, Triple point) {
    uint64_t hash = 0;
    for (int axis = 0; axis < 3; axis++) {
        double value = point.at[axis] + 0.0; /* -0 becomes 0 */
        uint64_t bits;
        memcpy(&bits, &value, sizeof bits);
        hash = (hash ^ bits ^ bits >> 32) * 0x9e3779b97f4a7c15U;
        hash ^= hash >> 32;
    }
    return hash & (welder->slot_count - 1);
}

/* The slot that holds the point, or the empty one where it belongs. */
static uint32_t *find_slot(const Welder *welder, Triple point) {
    for (size_t at = first_slot(welder, point);; at = (at + 1) & (welder->slot_count - 1)) {
        uint32_t *slot = &welder->slots[at];
        if (*slot == 0) {
            return slot;
        }
        const Triple *held = &welder->points[*slot - 1];
        if (held->x == point.x && held->y == point.y && held->z == point.z) {
            return slot;
        }
    }
}

bool weld_reserve(Welder *welder, size_t count, orbray_error *error) {
    if (!array_reserve(&welder->points, &welder->capacity, count, sizeof(Triple), error)) {
        return false;
    }
    if (2 * count <= welder->slot_count) {
        return true;
    }
    size_t slot_count = 64;
    while (slot_count < 2 * count) {
        slot_count *= 2;
    }
    uint32_t *slots = array_new(slot_count, sizeof(uint32_t), error);
    if (!slots) {
        return false;
    }
    free(welder->slots);
    welder->slots = memset(slots, 0, slot_count * sizeof(uint32_t));
    welder->slot_count = slot_count;
    for (uint32_t row = 0; row < welder->count; row++) {
        *find_slot(welder, welder->points[row]) = row + 1;
    }
    return true;
}

void weld_prefetch(const Welder *welder, Triple point) {
    if (welder->slots) {
        __builtin_prefetch(&welder->slots[first_slot(welder, point)]);
    }
}

bool weld_point(Welder *welder, Triple point, uint32_t *row, orbray_error *error) {
    bool is_full = welder->count == welder->capacity || 2 * welder->count == welder->slot_count;
    if (is_full && !weld_reserve(welder, welder->count + 1, error)) {
        return false;
    }
    uint32_t *slot = find_slot(welder, point);
    if (*slot == 0) {
        welder->points[welder->count++] = point;
        *slot = (uint32_t)welder->count;
    }
    *row = *slot - 1;
    return true;
}

bool weld_finish(Welder *welder, ColumnType type, Particles *particles, orbray_error *error) {
    free(welder->slots);
    welder->slots = NULL;
    particles->count = welder->count;
    for (int axis = 0; axis < 3; axis++) {
        Column *column = particles_add(particles, (char[]){(char)('x' + axis), '\0'}, type, error);
        if (!column) {
            return false;
        }
        for (size_t row = 0; row < welder->count; row++) {
            if (type == COLUMN_F32) {
                ((float *)column->values)[row] = (float)welder->points[row].at[axis];
            } else {
                ((double *)column->values)[row] = welder->points[row].at[axis];
            }
        }
    }
    return true;
}

void weld_free(Welder *welder) {
    free(welder->points);
    free(welder->slots);
    *welder = (Welder){0};
}
