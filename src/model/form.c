#include "model/form.h"

#include <stdlib.h>

#include "base/memory.h"
#include "model/hull.h"

#define THICKENING 1e-3

static double margin_at(const Form *form, size_t point) {
    return form->radii ? form->radii[point] : form->rounding;
}

bool form_normalise(Form *form) {
    double reach = 0;
    Triple low = triple(INFINITY, INFINITY, INFINITY);
    Triple high = triple_scale(low, -1);
    for (size_t i = 0; i < form->point_count; i++) {
        double margin = margin_at(form, i);
        double distance = triple_length(form->points[i]) + margin;
        if (!(margin >= 0 && isfinite(distance))) {
            return false;
        }
        reach = fmax(reach, distance);
        for (int axis = 0; axis < 3; axis++) {
            low.at[axis] = fmin(low.at[axis], form->points[i].at[axis] - margin);
            high.at[axis] = fmax(high.at[axis], form->points[i].at[axis] + margin);
        }
    }
    if (!isnormal(reach)) {
        return false;
    }
    for (size_t i = 0; i < form->point_count; i++) {
        form->points[i] = triple_scale(form->points[i], 1 / reach);
        if (form->radii) {
            form->radii[i] /= reach;
        }
    }
    form->rounding /= reach;
    form->stretch = triple(reach, reach, reach);
    form->half_size = triple_scale(triple_sub(high, low), 0.5 / reach);
    return true;
}

/* Each point gets a twin on either side of it, along that axis. */
static bool thicken(Form *form, int axis, orbray_error *error) {
    size_t count = form->point_count;
    if (!array_resize(&form->points, 2 * count, sizeof(Triple), error)) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        form->points[count + i] = form->points[i];
        form->points[count + i].at[axis] += THICKENING;
        form->points[i].at[axis] -= THICKENING;
    }
    form->point_count *= 2;
    return true;
}

bool form_find_hull(Form *form, orbray_error *error) {
    bool ok = hull_find(form->points, form->point_count, &form->faces, &form->face_count, error);
    for (int axis = 2; ok && axis >= 0 && form->face_count == 0; axis--) {
        free(form->faces);
        form->faces = NULL;
        ok = thicken(form, axis, error) &&
             hull_find(form->points, form->point_count, &form->faces, &form->face_count, error);
    }
    return ok;
}

void form_free(Form *form) {
    free(form->points);
    free(form->radii);
    free(form->faces);
    *form = (Form){0};
}
