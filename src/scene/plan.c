#include "scene/plan.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "scene/look.h"
#include "structure/editing.h"

static bool refuse_type(const Layer *layer, const TypeSettings *type, orbray_error *error) {
    Text names = {0};
    for (size_t label = 0; label < layer->types.column->label_count && label < 40; label++) {
        text_append_item(&names, layer->types.column->labels[label]);
    }
    error_set_at(error, type->place.file ? type->place : layer_place(layer),
                 "the look for '%s' applies to nothing, or is given twice; '%s' holds %s", type->name,
                 layer->settings->type_by, text_chars(&names));
    text_free(&names);
    return false;
}

/* Each of the layer's types must apply in some panel. */
static bool check_types(const Plan *plan, size_t index, orbray_error *error) {
    const LayerSettings *settings = &plan->settings->layers.items[index];
    bool *used = array_zeroed(settings->types.count, sizeof *used, error);
    bool ok = used != NULL;
    for (size_t panel = 0; ok && settings->types.count && panel < plan->panel_count; panel++) {
        const Layer *layer = &plan->panels[panel].items[index];
        for (size_t label = 0; label < layer->types.column->label_count; label++) {
            if (layer->type_of_label[label]) {
                used[layer->type_of_label[label] - settings->types.items] = true;
            }
        }
    }
    for (size_t i = 0; ok && i < settings->types.count; i++) {
        ok = used[i] || refuse_type(&plan->panels->items[index], &settings->types.items[i], error);
    }
    free(used);
    return ok;
}

static bool edit_layer(Plan *plan, size_t panel, Layer *layer, orbray_error *error) {
    bool ok = layer_edit(layer, plan->threads, error) && layer_bind_radii(layer, plan->threads, error) &&
              layer_bind_types(layer, plan->threads, error);
    layer->first = plan->panels[panel].sphere_count;
    plan->panels[panel].sphere_count += layer->count;
    return ok;
}

/* The layer in the first panel where it has particles, or else in the first. */
static Layer *example_of(const Plan *plan, size_t index) {
    for (size_t panel = 0; panel < plan->panel_count; panel++) {
        if (plan->panels[panel].items[index].count) {
            return &plan->panels[panel].items[index];
        }
    }
    return &plan->panels->items[index];
}

/* The example decides what the settings lack, but for the colour range. */
static bool plan_layer(Plan *plan, size_t index, orbray_error *error) {
    size_t stride = plan->settings->layers.count;
    Layer *first = &plan->panels->items[index];
    size_t before = 0;
    if (!look_choose_for_data(example_of(plan, index), plan->notices, error)) {
        return false;
    }
    for (size_t panel = 0; panel < plan->panel_count; panel++) {
        Layer *layer = &plan->panels[panel].items[index];
        if (!edit_layer(plan, panel, layer, error)) {
            return false;
        }
        before += layer->source_count;
    }
    Layer *example = example_of(plan, index);
    if (before > 0 && example->count == 0) {
        error_set_at(error, layer_place(first), "select matches none of the %zu particles: %s", before,
                     first->settings->select);
        if (stride == 1) {
            return false;
        }
        notify_at(plan->notices, layer_place(first), "%s", error->message);
    }
    return check_types(plan, index, error) &&
           color_scale_choose(&plan->scales[index], first, plan->panel_count, stride, plan->threads,
                              plan->notices, error) &&
           look_choose_for_selection(example, &plan->scales[index], plan->settings->shading == SHADING_LIT,
                                     error);
}

/* Layers that are coloured by one column get one range, or a colour would mean two values. */
static bool share_ranges(Plan *plan, bool log, orbray_error *error) {
    LayerSettings *layers = plan->settings->layers.items;
    size_t count = plan->settings->layers.count;
    Labels columns = {0};
    uint32_t column;
    double(*ranges)[2] = array_new(count, sizeof *ranges, error); /* as `columns` numbers them */
    bool ok = ranges != NULL;
    for (size_t i = 0; ok && i < count; i++) {
        const ColorScale *scale = &plan->scales[i];
        size_t known = columns.count;
        if (scale->is_measured && scale->log == log &&
            (ok = labels_intern(&columns, span_of(layers[i].color_by), &column, error))) {
            ranges[column][0] = column < known ? fmin(ranges[column][0], scale->range[0]) : scale->range[0];
            ranges[column][1] = column < known ? fmax(ranges[column][1], scale->range[1]) : scale->range[1];
        }
    }
    for (size_t i = 0; ok && i < count; i++) {
        ColorScale *scale = &plan->scales[i];
        if (scale->is_measured && scale->log == log && labels_find(&columns, layers[i].color_by, &column)) {
            memcpy(scale->range, ranges[column], sizeof scale->range);
            memcpy(layers[i].range, ranges[column], sizeof layers[i].range);
        }
    }
    labels_free(&columns);
    free(ranges);
    return ok;
}

const Layers *plan_example(const Plan *plan) {
    size_t panel = 0;
    while (panel + 1 < plan->panel_count && plan->panels[panel].sphere_count == 0) {
        panel++;
    }
    return &plan->panels[panel];
}

static bool make_panels(Plan *plan, orbray_error *error) {
    size_t count = plan->settings->layers.count;
    plan->panels = array_zeroed(plan->panel_count, sizeof *plan->panels, error);
    Layer *layers = plan->panels ? array_zeroed(plan->panel_count * count, sizeof *layers, error) : NULL;
    if (!layers) {
        return false;
    }
    plan->panels[0].items = layers;
    for (size_t panel = 0; panel < plan->panel_count; panel++) {
        plan->panels[panel] = (Layers){layers + panel * count, count, 0};
    }
    return true;
}

/* All before any is edited, so that a scene past a limit has taken no memory for replicas. */
static bool bind_layers(Plan *plan, orbray_error *error) {
    size_t count = plan->settings->layers.count;
    bool ok = true;
    for (size_t panel = 0; panel < plan->panel_count; panel++) {
        size_t spheres = 0;
        for (size_t i = 0; ok && i < count; i++) {
            Layer *layer = &plan->panels[panel].items[i];
            ok = layer_bind(layer, &plan->settings->layers.items[i], plan->particles[panel * count + i],
                            error) &&
                 layer_count_replicas(layer, &spheres, error);
        }
    }
    return ok;
}

bool plan_make(Plan *plan, orbray_error *error) {
    size_t count = plan->settings->layers.count;
    plan->picture = (uint32_t)plan->frame;
    plan->scales = array_zeroed(count, sizeof *plan->scales, error);
    if (!plan->scales || !make_panels(plan, error) || !bind_layers(plan, error)) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        if (!plan_layer(plan, i, error)) {
            return false;
        }
    }
    plan->space = space_choose(plan_example(plan));
    return share_ranges(plan, false, error) && share_ranges(plan, true, error) &&
           look_choose_for_scene(plan->settings, plan_example(plan), plan->scales, error);
}

bool plan_follow(Plan *plan, const Plan *survey, orbray_error *error) {
    size_t count = plan->settings->layers.count;
    plan->is_following = true;
    plan->scales = survey->scales;
    plan->space = survey->space;
    plan->floor_depth = survey->floor_depth;
    plan->occlusion_reach = survey->occlusion_reach;
    bool ok = make_panels(plan, error) && bind_layers(plan, error);
    for (size_t i = 0; ok && i < plan->panel_count * count; i++) {
        Layer *layer = &plan->panels->items[i];
        ok = edit_layer(plan, i / count, layer, error) &&
             color_scale_follow(&plan->scales[i % count], layer, plan->threads, plan->notices, error);
    }
    return ok;
}

void plan_unbind(Plan *plan) {
    for (size_t i = 0; plan->panels && i < plan->panel_count * plan->panels->count; i++) {
        layer_free(&plan->panels->items[i]);
    }
    free(plan->panels ? plan->panels->items : NULL);
    free(plan->panels);
    plan->panels = NULL;
    plan->particles = NULL;
}

void plan_free(Plan *plan) {
    plan_unbind(plan);
    plan->scales = plan->is_following ? NULL : plan->scales;
    for (size_t i = 0; plan->scales && i < plan->settings->layers.count; i++) {
        color_scale_free(&plan->scales[i]);
    }
    free(plan->scales);
    *plan = (Plan){0};
}
