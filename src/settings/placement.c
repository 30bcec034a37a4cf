#include "settings/placement.h"

/* Whole quarter turns are taken out first and applied by swapping, because cos(pi / 2) is not quite 0. */
static void sine_and_cosine(double degrees, double *sine, double *cosine) {
    int quarters;
    double radians = remquo(degrees, 90, &quarters) * (M_PI / 180);
    const double sines[4] = {sin(radians), cos(radians), -sin(radians), -cos(radians)};
    *sine = sines[(unsigned)quarters % 4];
    *cosine = sines[((unsigned)quarters + 1) % 4];
}

/* By Rodrigues' formula. */
static Affine rotation_about(Triple axis, double degrees) {
    double sine;
    double cosine;
    sine_and_cosine(degrees, &sine, &cosine);
    double length = hypot(hypot(axis.x, axis.y), axis.z);
    Triple unit = triple(axis.x / length, axis.y / length, axis.z / length);
    Affine map = affine_identity();
    for (int row = 0; row < 3; row++) {
        Triple basis = map.rows[row];
        Triple across = triple_along(triple_scale(basis, cosine), triple_cross(basis, unit), sine);
        map.rows[row] = triple_along(across, unit, unit.at[row] * (1 - cosine));
    }
    return map;
}

bool layer_is_placed(const LayerSettings *layer) {
    return is_set(layer->scale) || is_set(layer->rotate[0]) || is_set(layer->translate.x);
}

double layer_scale(const LayerSettings *layer) {
    return or_else(layer->scale, 1);
}

Affine placement_of(double scale, const double rotate[4], Triple translate) {
    Affine map = is_set(rotate[0]) ? rotation_about(triple(rotate[0], rotate[1], rotate[2]), rotate[3])
                                   : affine_identity();
    for (int row = 0; row < 3; row++) {
        map.rows[row] = triple_scale(map.rows[row], or_else(scale, 1));
    }
    map.shift = is_set(translate.x) ? translate : map.shift;
    return map;
}

Affine layer_placement(const LayerSettings *layer) {
    return placement_of(layer->scale, layer->rotate, layer->translate);
}
