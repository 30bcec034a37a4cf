#include "formats/meshes/instance_bounds.h"

#include <stdlib.h>

#include "base/memory.h"

enum { MOST_PLACED = 1000000000 };

typedef struct Extent {
    Triple low, high;
} Extent;

static Extent extent_empty(void) {
    return (Extent){triple(HUGE_VAL, HUGE_VAL, HUGE_VAL), triple(-HUGE_VAL, -HUGE_VAL, -HUGE_VAL)};
}

/* Returns whether the point lay outside. */
static bool widen(Extent *extent, Triple point) {
    bool grew = false;
    for (int axis = 0; axis < 3; axis++) {
        const double value = point.at[axis];
        grew = grew || value < extent->low.at[axis] || value > extent->high.at[axis];
        extent->low.at[axis] = value < extent->low.at[axis] ? value : extent->low.at[axis];
        extent->high.at[axis] = value > extent->high.at[axis] ? value : extent->high.at[axis];
    }
    return grew;
}

static void widen_by_rows(Extent *extent, const Column *const axes[3], MeshPart part,
                          const Affine *placement) {
    for (size_t i = 0; i < part.row_count; i++) {
        widen(extent, affine_point(placement, columns_triple(axes, part.first_row + i)));
    }
}

static bool widen_by_box(Extent *extent, const Extent *box, const Affine *placement) {
    bool grew = false;
    for (int i = 0; i < 8; i++) {
        Triple corner = triple(i & 1 ? box->high.x : box->low.x, i & 2 ? box->high.y : box->low.y,
                               i & 4 ? box->high.z : box->low.z);
        grew = widen(extent, affine_point(placement, corner)) || grew;
    }
    return grew;
}

bool instance_bounds(const Particles *frame, Triple corners[2], orbray_error *error) {
    const Mesh *mesh = &frame->mesh;
    const Column *const axes[3] = {particles_find(frame, "x"), particles_find(frame, "y"),
                                   particles_find(frame, "z")};
    const Affine identity = affine_identity();
    Extent *boxes = array_new(mesh->part_count, sizeof(Extent), error);
    if (!boxes) {
        return false;
    }
    for (size_t i = 0; i < mesh->part_count; i++) {
        boxes[i] = extent_empty();
        widen_by_rows(&boxes[i], axes, mesh->parts[i], &identity);
    }
    Extent extent = extent_empty();
    widen_by_rows(&extent, axes, (MeshPart){.row_count = mesh->parts[0].first_row}, &identity);
    for (size_t i = 0, placed = 0; i < mesh->instance_count; i++) {
        const MeshInstance *instance = &mesh->instances[i];
        Extent loose = extent;
        if (!widen_by_box(&loose, &boxes[instance->part], &instance->placement)) {
            continue;
        }
        if (placed < MOST_PLACED) {
            widen_by_rows(&extent, axes, mesh->parts[instance->part], &instance->placement);
            placed += mesh->parts[instance->part].row_count;
        } else {
            extent = loose;
        }
    }
    free(boxes);
    corners[0] = extent.low;
    corners[1] = extent.high;
    return true;
}
