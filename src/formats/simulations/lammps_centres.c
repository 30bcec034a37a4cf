#include "formats/simulations/lammps_centres.h"

#include <stdio.h>

#include "base/memory.h"
#include "base/threads.h"

enum { PLACE_GRAIN = 1 << 18 }; /* rows: enough to be worth a thread */

static Field *coordinate_field(const Table *table, int axis, const char *suffix) {
    char name[4];
    snprintf(name, sizeof name, "%c%s", 'x' + axis, suffix);
    for (size_t i = 0; i < table->field_count; i++) {
        if (field_is_kept(&table->fields[i]) && span_is(span_of(table->fields[i].name), name)) {
            return &table->fields[i];
        }
    }
    return NULL;
}

/* The plain column; else the first kind that all three axes have; else the first that this one has. */
static Field *choose_field(const Table *table, int axis) {
    static const char *const suffixes[] = {"", "u", "s", "su"};
    Field *own = NULL;
    for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
        Field *field = coordinate_field(table, axis, suffixes[i]);
        if (field && (i == 0 || (coordinate_field(table, (axis + 1) % 3, suffixes[i]) &&
                                 coordinate_field(table, (axis + 2) % 3, suffixes[i])))) {
            return field;
        }
        own = own ? own : field;
    }
    return own;
}

bool centres_choose(Reader *reader, Coordinates *coordinates, orbray_error *error) {
    Place place = stream_place(&reader->stream);
    for (int axis = 0; axis < 3; axis++) {
        Field *field = choose_field(&reader->table, axis);
        char letter = (char)('x' + axis);
        if (field) {
            field->rule = RULE_FINITE;
            memcpy(coordinates->names[axis], field->name, strlen(field->name));
            coordinates->scaled[axis] = to_upper(field->name[1]) == 'S';
        } else if (axis < 2) {
            return fail_at(error, place,
                           "the atoms have no column %c, %cu, %cs or %csu; dump one, or name the columns in "
                           "order, as in --columns id,type,xs,ys,zs",
                           letter, letter, letter, letter);
        } else {
            notify_at(reader->notices, place, "the atoms have no z, and are placed at z = 0");
        }
    }
    for (int axis = 0; axis < 3; axis++) {
        if (coordinates->scaled[axis] && !coordinates->cell->present) {
            return fail_at(error, place, "the coordinates are scaled, but the frame has no ITEM: BOX BOUNDS");
        }
        for (int edge = 0; coordinates->scaled[axis] && edge < 3; edge++) {
            if (coordinates->cell->vectors[edge][axis] != 0 && !coordinates->scaled[edge]) {
                return fail_at(
                    error, place,
                    "%s in a tilted box needs %cs too, and no other kind; dump one kind of coordinate",
                    coordinates->names[axis], 'x' + edge);
            }
        }
    }
    return true;
}

static void place_rows(void *context, size_t begin, size_t end) {
    const Coordinates *coordinates = context;
    for (int axis = 0; axis < 3; axis++) {
        double *to = coordinates->to[axis];
        const bool scaled = coordinates->scaled[axis];
        for (size_t row = begin; to && row < end; row++) {
            to[row] = scaled                    ? coordinates->cell->origin[axis]
                      : coordinates->from[axis] ? coordinates->from[axis][row]
                                                : 0;
        }
        for (int edge = 0; to && scaled && edge < 3; edge++) {
            const double *from = coordinates->from[edge];
            const double part = coordinates->cell->vectors[edge][axis];
            for (size_t row = begin; from && part != 0 && row < end; row++) {
                to[row] += from[row] * part;
            }
        }
    }
}

bool centres_add(const Reader *reader, Particles *particles, Coordinates *coordinates, orbray_error *error) {
    bool needed = false;
    for (int axis = 0; axis < 3; axis++) {
        const Column *from = particles_find(particles, coordinates->names[axis]);
        coordinates->from[axis] = from && *from->name ? from->values : NULL;
        const char name[] = {(char)('x' + axis), '\0'};
        if (strcmp(coordinates->names[axis], name) != 0) {
            const Column *to = particles_add(particles, name, COLUMN_F64, error);
            if (!to) {
                return false;
            }
            coordinates->to[axis] = to->values;
            needed = true;
        }
    }
    particles->is_unwrapped = strpbrk(coordinates->names[0], "uU") != NULL;
    parallel_for(reader->threads, needed ? particles->count : 0, PLACE_GRAIN, place_rows, coordinates);
    return true;
}
