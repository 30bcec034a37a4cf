#include "represent/trails.h"

#include <stdlib.h>

#include "base/memory.h"
#include "structure/motion.h"

/* A trail's radius over its sphere's. It thins toward the past, which shows the direction. */
#define HEAD_SHARE 0.3
#define TAIL_SHARE 0.1

typedef struct Trails {
    const Drawing *drawing;
    const Column *(*offsets)[3]; /* by age, from 1 */
    int length;
    Lattice cell;  /* the file's, before any replicas */
    Lattice walls; /* those that the file wraps its particles through */
} Trails;

/* Where the particle is drawn when it is at that point of the file. */
static Triple shown_at(const Trails *trails, Triple point, Triple center) {
    const LayerSettings *settings = trails->drawing->layer->settings;
    const Lattice *cell = &trails->cell;
    if (!settings->wrap || settings->whole) {
        return point;
    }
    return lattice_shift(cell, point,
                         triple_sub(lattice_cells(cell, triple_sub(point, cell->origin), floor),
                                    lattice_cells(cell, triple_sub(center, cell->origin), floor)),
                         -1);
}

/* A step through a periodic wall is two stubs, as a bond is. */
static bool draw_trail(const Trails *trails, size_t row, orbray_error *error) {
    const Drawing *drawing = trails->drawing;
    double sphere = (double)drawing_sphere(drawing, row)->radius / drawing_length(drawing, 1);
    Triple center = layer_center(drawing->layer, row);
    Triple later = center;
    bool ok = true;
    for (int age = 0; ok && sphere > 0 && age < trails->length; age++) {
        Triple earlier = triple_along(center, columns_triple(trails->offsets[age], row), 1);
        Triple step = lattice_short_way(&trails->walls, triple_sub(earlier, later));
        Triple from = shown_at(trails, later, center);
        Triple to = shown_at(trails, earlier, center);
        Triple crossed = lattice_cells(&trails->cell, triple_sub(triple_sub(to, from), step), round);
        double radius =
            sphere * (HEAD_SHARE + (TAIL_SHARE - HEAD_SHARE) * age / drawing->layer->settings->trails);
        ok = triple_dot(crossed, crossed) == 0
                 ? drawing_rod(drawing, from, to, radius, row, error)
                 : drawing_rod(drawing, from, triple_along(from, step, 0.5), radius, row, error) &&
                       drawing_rod(drawing, to, triple_along(to, step, -0.5), radius, row, error);
        later = earlier;
    }
    return ok;
}

bool trails_draw(const Drawing *drawing, orbray_error *error) {
    const Layer *layer = drawing->layer;
    int length = trail_length(layer->particles);
    Trails trails = {drawing, array_new((size_t)length, sizeof *trails.offsets, error), length,
                     .cell = lattice_of(&layer->source->cell),
                     .walls = walls_between(layer->source, layer->source)};
    bool ok = trails.offsets != NULL;
    for (int age = 1; ok && age <= length; age++) {
        trail_find(layer->particles, age, trails.offsets[age - 1]);
    }
    for (size_t row = 0; ok && row < layer->count; row++) {
        ok = draw_trail(&trails, row, error);
    }
    free((void *)trails.offsets);
    return ok;
}
