#include "structure/marks.h"

#include "base/memory.h"
#include "expression/expression.h"

_Static_assert(MARK_FIRST_DISTANCE + MAX_DISTANCES <= 64, "each mark has a bit");

/* Its text is NULL if the scene has none for that mark. */
static Formula formula_of(const Settings *settings, size_t mark) {
    if (mark < MARK_FIRST_DISTANCE) {
        return (Formula){mark == MARK_FITTED ? settings->fit : NULL, "fit", settings->place};
    }
    const DistanceSettings *distance = &settings->distances.items[mark - MARK_FIRST_DISTANCE];
    return (Formula){distance->atoms ? distance->atoms : "", "distance", distance->place};
}

bool layer_mark(Layer *layer, int threads, orbray_error *error) {
    const Settings *scene = layer->scene;
    if (!scene || layer_is_mesh(layer) || !(scene->fit || scene->hbonds == true || scene->distances.count)) {
        return true;
    }
    if (!(layer->marks = array_zeroed(layer->count, sizeof *layer->marks, error))) {
        return false;
    }
    for (size_t mark = 0; mark < MARK_FIRST_DISTANCE + scene->distances.count; mark++) {
        Formula formula = formula_of(scene, mark);
        orbray_error failure = {0};
        Column truth;
        if (formula.text && expression_evaluate(formula, layer->particles, threads, &truth, &failure)) {
            for (size_t row = 0; row < layer->count; row++) {
                layer->marks[row] |= (uint64_t)(fabs(column_value(&truth, row)) > 0) << mark;
            }
            column_free(&truth);
        } else if (failure.status == ORBRAY_ERROR_MEMORY) {
            return fail_memory(error);
        }
    }
    return true;
}

bool marks_refuse(const Layers *layers, const Settings *settings, size_t mark, orbray_error *error) {
    Formula formula = formula_of(settings, mark);
    bool is_valid = false;
    bool was_tried = false;
    for (size_t i = layers->count; !is_valid && i-- > 0;) {
        Column truth;
        if (!layer_is_mesh(&layers->items[i])) {
            was_tried = true;
            is_valid = expression_evaluate(formula, layers->items[i].particles, 1, &truth, error);
        }
        if (is_valid) {
            column_free(&truth);
        }
    }
    if (is_valid || !was_tried) {
        error_set_at(error, formula.place, "%s matches none of the particles that are drawn: %s", formula.key,
                     formula.text);
    }
    return false;
}
