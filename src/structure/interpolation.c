#include "structure/interpolation.h"

#include <stdlib.h>

#include "base/labels.h"
#include "base/memory.h"
#include "base/threads.h"
#include "model/cell.h"
#include "model/orientation.h"
#include "structure/mesh_editing.h"
#include "structure/motion.h"

typedef struct Blending {
    Particles *blend;
    const Particles *near, *far;
    const uint32_t *partners; /* by row of `near` */
    uint32_t *added;          /* rows of `far`, which follow those of `near` */
    double weight;            /* of `far` */
} Blending;

typedef struct ColumnJob {
    const Blending *blending;
    const Column *near, *far;
    bool glides;
    double *values;
} ColumnJob;

static double between(double near, double far, double weight) {
    return isfinite(near) && isfinite(far) ? near + weight * (far - near) : near;
}

static bool is_whole(const Column *column, size_t count) {
    size_t row = 0;
    while (row < count && !(fabs(column_value(column, row) - trunc(column_value(column, row))) > 0)) {
        row++;
    }
    return row == count;
}

static void blend_values(void *context, size_t begin, size_t end) {
    const ColumnJob *job = context;
    const Blending *blending = job->blending;
    /* Only centres go on past the last frame, since a radius or a colour could leave its range. */
    double weight = fmax(blending->weight, 0);
    for (size_t row = begin; row < end; row++) {
        if (row >= blending->near->count) {
            job->values[row] =
                job->far ? column_value(job->far, blending->added[row - blending->near->count]) : (double)NAN;
        } else if (job->far && job->glides && blending->partners[row] != NO_PARTNER) {
            job->values[row] = between(column_value(job->near, row),
                                       column_value(job->far, blending->partners[row]), weight);
        } else {
            job->values[row] = column_value(job->near, row);
        }
    }
}

/* Whole numbers, such as types, are names and not amounts, so they keep the nearer frame's values. */
static bool add_numbers(const Blending *blending, const Column *near, const Column *far, int threads,
                        orbray_error *error) {
    Column *column = particles_add(blending->blend, near->name, COLUMN_F64, error);
    if (!column) {
        return false;
    }
    bool is_normal = blending->near->mesh.face_count && span_among(span_of(near->name), "nx ny nz");
    bool glides = far && (span_among(span_of(near->name), "radius " DISPLACEMENT_COLUMN) || is_normal ||
                          !is_whole(near, blending->near->count) || !is_whole(far, blending->far->count));
    parallel_for(threads, blending->blend->count, 1 << 16, blend_values,
                 &(ColumnJob){blending, near, far, glides, column->values});
    return true;
}

static bool add_labels(const Blending *blending, const Column *near, const Column *far, orbray_error *error) {
    Column *column = particles_add(blending->blend, near->name, COLUMN_LABEL, error);
    if (!column) {
        return false;
    }
    Labels labels = {0};
    uint32_t *values = column->values;
    size_t count = blending->near->count;
    uint32_t same;
    bool ok = true;
    for (size_t i = 0; ok && i < near->label_count; i++) {
        ok = labels_intern(&labels, span_of(near->labels[i]), &same, error);
    }
    memcpy(values, near->values, count * sizeof *values);
    for (size_t row = count; ok && row < blending->blend->count; row++) {
        const char *name = far ? far->labels[(size_t)column_value(far, blending->added[row - count])] : "";
        ok = labels_intern(&labels, span_of(name), &values[row], error);
    }
    column->labels = labels_release(&labels, &column->label_count);
    return ok;
}

typedef struct Moving {
    const Blending *blending;
    Lattice lattice; /* of the far frame */
    const Column *near[3], *far[3];
    double *values[3];
} Moving;

static void move_centers(void *context, size_t begin, size_t end) {
    const Moving *moving = context;
    for (size_t row = begin; row < end; row++) {
        uint32_t partner = moving->blending->partners[row];
        if (partner != NO_PARTNER) {
            Triple from = columns_triple(moving->near, row);
            Triple step = triple_sub(columns_triple(moving->far, partner), from);
            Triple center =
                triple_along(from, lattice_short_way(&moving->lattice, step), moving->blending->weight);
            for (int axis = 0; axis < 3; axis++) {
                moving->values[axis][row] = center.at[axis];
            }
        }
    }
}

static void move_columns(Moving *moving, int threads) {
    for (int axis = 0; axis < 3; axis++) {
        moving->values[axis] = particles_find(moving->blending->blend, moving->near[axis]->name)->values;
    }
    parallel_for(threads, moving->blending->near->count, 1 << 16, move_centers, moving);
}

/* The points of a trail move as centres do. If the far frame's trail is shorter, its last point serves on. */
static void move_all(const Blending *blending, int threads) {
    Moving moving = {.blending = blending, .lattice = walls_between(blending->far, blending->near)};
    particles_find_vector(blending->near, "", "", moving.near);
    particles_find_vector(blending->far, "", "", moving.far);
    move_columns(&moving, threads);
    int far_length = trail_length(blending->far);
    for (int age = 1; far_length > 0 && trail_find(blending->near, age, moving.near); age++) {
        trail_find(blending->far, age < far_length ? age : far_length, moving.far);
        move_columns(&moving, threads);
    }
    Cell *cell = &blending->blend->cell;
    const Cell *far = &blending->far->cell;
    for (int i = 0; far->present && i < 3; i++) {
        cell->origin[i] = between(cell->origin[i], far->origin[i], blending->weight);
        for (int k = 0; k < 3; k++) {
            cell->vectors[i][k] = between(cell->vectors[i][k], far->vectors[i][k], blending->weight);
        }
    }
}

typedef struct Turning {
    const Blending *blending;
    Orientation near, far, blend;
} Turning;

static void turn_rows(void *context, size_t begin, size_t end) {
    const Turning *turning = context;
    for (size_t row = begin; row < end; row++) {
        uint32_t partner = turning->blending->partners[row];
        if (partner != NO_PARTNER) {
            orientation_set(&turning->blend, row,
                            quaternion_between(orientation_at(&turning->near, row),
                                               orientation_at(&turning->far, partner),
                                               turning->blending->weight));
        }
    }
}

static void turn_all(const Blending *blending, const char *names, int threads) {
    Turning turning = {.blending = blending};
    if (orientation_find(&turning.near, blending->near, names) && turning.near.count == 4 &&
        orientation_find(&turning.far, blending->far, names) &&
        orientation_find(&turning.blend, blending->blend, names)) {
        parallel_for(threads, blending->near->count, 1 << 15, turn_rows, &turning);
    }
}

static bool add_presence(const Blending *blending, orbray_error *error) {
    Column *column = particles_add(blending->blend, PRESENCE_COLUMN, COLUMN_F32, error);
    float weight = (float)fmax(blending->weight, 0);
    for (size_t row = 0; column && row < blending->blend->count; row++) {
        ((float *)column->values)[row] = row >= blending->near->count            ? weight
                                         : blending->partners[row] == NO_PARTNER ? 1 - weight
                                                                                 : 1;
    }
    return column != NULL;
}

bool particles_blend(Particles *blend, const Particles *const frames[2], const Matching *matching,
                     double share, const char *orientation, int threads, orbray_error *error) {
    /* An empty frame may lack the other's columns, so it is never the one that is followed. */
    int side = frames[0]->count && frames[1]->count ? share >= 0.5 : frames[1]->count > 0;
    const Particles *near = frames[side];
    const Particles *far = frames[!side];
    Blending blending = {blend,
                         near,
                         far,
                         matching->partners[side],
                         array_new(far->count, sizeof(uint32_t), error),
                         fmin(side ? 1 - share : share, 1)};
    *blend = *near;
    blend->columns = NULL;
    blend->column_count = 0;
    blend->mesh = (Mesh){0};
    blend->grid = NULL;
    blend->scenery = NULL;
    blend->bonds = array_new(near->bond_count, sizeof(Bond), error);
    bool ok = blending.added && blend->bonds;
    for (size_t i = 0; ok && i < near->bond_count; i++) {
        blend->bonds[i] = near->bonds[i];
    }
    for (uint32_t row = 0; ok && row < far->count; row++) {
        if (matching->partners[!side][row] == NO_PARTNER) {
            blending.added[blend->count++ - near->count] = row;
        }
    }
    for (const Column *column = near->columns; ok && column < near->columns + near->column_count; column++) {
        const Column *other = particles_find(far, column->name);
        bool labelled = column->type == COLUMN_LABEL;
        other = other && (other->type == COLUMN_LABEL) == labelled ? other : NULL;
        ok = labelled ? add_labels(&blending, column, other, error)
                      : add_numbers(&blending, column, other, threads, error);
    }
    ok = ok && add_presence(&blending, error) &&
         (!meshes_match(&near->mesh, &far->mesh) ||
          mesh_blend(&blend->mesh, &near->mesh, &far->mesh, blending.weight, error));
    if (ok) {
        move_all(&blending, threads);
        turn_all(&blending, orientation, threads);
    }
    free(blending.added);
    return ok;
}
