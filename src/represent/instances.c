#include "represent/instances.h"

#include "base/quantile.h"

enum { SAMPLED_ROWS = 31 };

/* A placement that flattens a part keeps this share of its thickness, so that it has an inverse. */
#define LEAST_THICKNESS 1e-4

static double largest_entry(const Triple rows[3]) {
    double most = 0;
    for (int i = 0; i < 9; i++) {
        most = fmax(most, fabs(rows[i / 3].at[i % 3]));
    }
    return most;
}

static Triple part_middle(const Layer *layer, const MeshPart *part) {
    double values[SAMPLED_ROWS];
    size_t size = sample_size(part->row_count, SAMPLED_ROWS);
    Triple middle = triple(0, 0, 0);
    for (int axis = 0; size && axis < 3; axis++) {
        for (size_t i = 0; i < size; i++) {
            values[i] =
                column_value(layer->axes[axis], part->first_row + sample_index(i, size, part->row_count));
        }
        middle.at[axis] = quantile(values, size, 0.5);
    }
    return middle;
}

void parts_choose_spaces(const Layer *layer, const Space *space, Space *spaces) {
    const Mesh *mesh = &layer->particles->mesh;
    for (size_t i = 0; i < mesh->part_count; i++) {
        spaces[i] = (Space){part_middle(layer, &mesh->parts[i]), INFINITY};
    }
    for (const MeshInstance *given = mesh->instances; given < mesh->instances + mesh->instance_count;
         given++) {
        double unit = space->unit / (layer->scale * largest_entry(given->placement.rows));
        spaces[given->part].unit = fmin(spaces[given->part].unit, unit);
    }
}

static void find_cofactors(const Triple rows[3], Triple cofactors[3]) {
    for (int i = 0; i < 3; i++) {
        cofactors[i] = triple_cross(rows[(i + 1) % 3], rows[(i + 2) % 3]);
    }
}

/* The cofactors of a matrix that flattens are the outer product of the flat side's normals after and before
 * it. Adding a little of them therefore thickens the part across that side, and changes nothing else. */
static void thicken(Affine *map) {
    Triple cofactors[3];
    find_cofactors(map->rows, cofactors);
    double area = largest_entry(cofactors);
    double determinant = affine_determinant(map);
    if (fabs(determinant) < LEAST_THICKNESS * area * sqrt(area)) {
        for (int i = 0; i < 3; i++) {
            map->rows[i] =
                triple_along(map->rows[i], cofactors[i], copysign(LEAST_THICKNESS / sqrt(area), determinant));
        }
    }
}

bool instance_place(Instance *instance, const Affine *placement, const Space *of_part, const Space *space) {
    Affine map = {.shift = space_enter(space, affine_point(placement, of_part->origin))};
    for (int i = 0; i < 3; i++) {
        map.rows[i] = triple_scale(placement->rows[i], of_part->unit / space->unit);
    }
    thicken(&map);
    Triple cofactors[3];
    find_cofactors(map.rows, cofactors);
    double determinant = affine_determinant(&map);
    for (int i = 0; i < 3; i++) {
        Triple column = triple(cofactors[0].at[i], cofactors[1].at[i], cofactors[2].at[i]);
        instance->to_mesh[i] = narrow(triple_scale(column, 1 / determinant));
    }
    instance->origin = narrow(map.shift);
    /* The kernel multiplies three of the inverse's entries, and the product must fit a float. */
    return largest_entry(cofactors) < 1e9 * fabs(determinant) && triple_length(map.shift) < SPACE_REACH;
}
