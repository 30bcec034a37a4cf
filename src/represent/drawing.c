#include "represent/drawing.h"

#include "backend/geometry_arrays.h"

#define DASH_SHARE 0.6 /* of the period, with the round ends */
#define MOST_DASHES 1000.0

void drawing_resize_sphere(const Drawing *drawing, size_t row, double radius) {
    Sphere *sphere = drawing_sphere(drawing, row);
    drawing->counts->spheres -= sphere->radius > 0.0f;
    sphere->radius = (float)fmin(drawing_length(drawing, radius), SPACE_REACH);
    drawing->counts->spheres += sphere->radius > 0.0f;
}

bool drawing_rod(const Drawing *drawing, Triple from, Triple to, double radius, size_t row,
                 orbray_error *error) {
    uint32_t sphere = (uint32_t)(drawing->layer->first + row);
    Triple start = drawing_point(drawing, from);
    return rods_add(drawing->rods, start, triple_sub(drawing_point(drawing, to), start),
                    drawing_length(drawing, radius), solid_like_sphere(drawing->geometry, sphere),
                    geometry_row(drawing->geometry, sphere), error);
}

bool drawing_dashes(const Drawing *drawing, Triple from, Triple to, double radius, double period,
                    const uint32_t rows[2], orbray_error *error) {
    Triple line = triple_sub(to, from);
    double length = triple_length(line);
    int count = (int)fmin(fmax(round(length / period), 1), MOST_DASHES);
    double half = fmax(DASH_SHARE / 2 / count - radius / length, 0.01 / count);
    bool ok = true;
    for (int i = 0; ok && length > 0 && i < count; i++) {
        double middle = (i + 0.5) / count;
        ok = drawing_rod(drawing, triple_along(from, line, middle - half),
                         triple_along(from, line, middle + half), radius, rows[middle > 0.5], error);
    }
    return ok;
}
