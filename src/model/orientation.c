#include "model/orientation.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/lines.h"
#include "base/memory.h"

/* The name of a LAMMPS compute is the user's. These are the names in its examples and in OVITO's manual, with
 * the order that they have there. */
static const char *const USUAL_NAMES[] = {
    "quatw,quati,quatj,quatk",
    "quat1,quat2,quat3,quat4", /* LIGGGHTS */
    "c_q[1],c_q[2],c_q[3],c_q[4]",
    "c_quat[1],c_quat[2],c_quat[3],c_quat[4]",
    "c_orient[4],c_orient[1],c_orient[2],c_orient[3]",
    "Orientation.W,Orientation.X,Orientation.Y,Orientation.Z",
};

/* GSD has w first, and the extended XYZ of OVITO has it last. Only GSD has a `typeid`. */
static const char *numbered_names(const Particles *particles) {
    return particles_find(particles, "typeid") ? "orientation_1,orientation_2,orientation_3,orientation_4"
                                               : "orientation_4,orientation_1,orientation_2,orientation_3";
}

static bool find_named(Orientation *orientation, const Particles *particles, const char *names) {
    Orientation found = {0};
    *orientation = found;
    for (Span rest = span_of(names); rest.begin < rest.end;) {
        Span word = span_trim(span_until(&rest, ','));
        char name[256];
        snprintf(name, sizeof name, "%.*s", (int)span_length(word), word.begin);
        const Column *column = particles_find(particles, name);
        if (!column || column->type == COLUMN_LABEL || found.count == 4) {
            return false;
        }
        found.columns[found.count++] = column;
    }
    *orientation = found.count >= 3 ? found : *orientation;
    return found.count >= 3;
}

/* Of several, the first in the file wins: the columns that a topology lends come last, and do not change. */
const char *orientation_usual_names(const Particles *particles) {
    const char *best = NULL;
    const Column *first = NULL;
    for (size_t i = 0; i <= COUNT_OF(USUAL_NAMES); i++) {
        const char *names = i < COUNT_OF(USUAL_NAMES) ? USUAL_NAMES[i] : numbered_names(particles);
        Orientation found;
        if (find_named(&found, particles, names) && (!first || found.columns[0] < first)) {
            best = names;
            first = found.columns[0];
        }
    }
    return best;
}

bool orientation_find(Orientation *orientation, const Particles *particles, const char *names) {
    names = names ? names : orientation_usual_names(particles);
    return find_named(orientation, particles, names ? names : "");
}

void orientation_set(const Orientation *orientation, size_t row, Quaternion turn) {
    for (int i = 0; i < 4; i++) {
        ((double *)orientation->columns[i]->values)[row] = i ? turn.v.at[i - 1] : turn.w;
    }
}

static bool widen_column(Column *column, size_t count, orbray_error *error) {
    double *values = array_new(count, sizeof *values, error);
    if (!values) {
        return false;
    }
    for (size_t row = 0; row < count; row++) {
        values[row] = column_value(column, row);
    }
    free(column->values);
    column->values = values;
    column->type = COLUMN_F64;
    return true;
}

bool orientation_turn(Particles *particles, const char *names, const Affine *map, orbray_error *error) {
    Orientation orientation;
    if (!orientation_find(&orientation, particles, names) || orientation.count != 4) {
        return true;
    }
    for (int i = 0; i < 4; i++) {
        if (!widen_column(&particles->columns[orientation.columns[i] - particles->columns], particles->count,
                          error)) {
            return false;
        }
    }
    Quaternion turn = quaternion_of_map(map);
    for (size_t row = 0; row < particles->count; row++) {
        orientation_set(&orientation, row, quaternion_compose(turn, orientation_at(&orientation, row)));
    }
    return true;
}
