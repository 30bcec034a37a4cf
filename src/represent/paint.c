#include "represent/paint.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/threads.h"
#include "represent/coloring.h"

static const Triple WHITE = {.at = {1, 1, 1}};

uint16_t half_bits(double value) {
    return (uint16_t)((float_bits((float)value * 0x1p-112f) + 0x1000) >> 13);
}

typedef struct Painting {
    const Layer *layer;
    Materials *materials;
    Coloring coloring;
    Paint *paints;               /* the layer's own */
    bool tinted;                 /* otherwise the one colour is in the material, at full precision */
    atomic_size_t first_refused; /* row */
} Painting;

static bool has_one_look(const LayerSettings *settings) {
    return settings->style != STYLE_SCENE && !settings->color_by && !settings->material_by &&
           !layer_is_inline(settings) && settings->types.count == 0 && !is_set(settings->carbon.x);
}

/* A sphere's, a type's or a listed material. Without a type of its own, it only changes the layer's. */
static bool find_own_material(const Painting *painting, MaterialSettings own, uint32_t *index,
                              orbray_error *error) {
    own = material_over(own, &painting->layer->settings->material);
    return materials_find(painting->materials, &own, MATERIAL_GLOSSY, WHITE, index, error);
}

static bool assign_inline_materials(Painting *painting, orbray_error *error) {
    const Layer *layer = painting->layer;
    for (size_t row = 0; row < layer->count; row++) {
        uint32_t index;
        if (!find_own_material(painting,
                               layer_object(layer->settings, layer_source_row(layer, row), NULL)->material,
                               &index, error)) {
            return false;
        }
        painting->paints[row].material = (uint16_t)index;
    }
    return true;
}

static bool assign_type_materials(Painting *painting, orbray_error *error) {
    const Layer *layer = painting->layer;
    const LayerSettings *settings = layer->settings;
    uint32_t *indices = array_new(settings->types.count, sizeof *indices, error);
    bool ok = indices != NULL;
    for (size_t i = 0; ok && i < settings->types.count; i++) {
        ok = find_own_material(painting, settings->types.items[i].material, &indices[i], error);
    }
    for (size_t row = 0; ok && layer->type_of_label && row < layer->count; row++) {
        const TypeSettings *type = layer_type(layer, row);
        if (type && material_says_anything(&type->material)) {
            painting->paints[row].material = (uint16_t)indices[type - settings->types.items];
        }
    }
    free(indices);
    return ok;
}

static bool assign_column_materials(Painting *painting, orbray_error *error) {
    const Layer *layer = painting->layer;
    const LayerSettings *settings = layer->settings;
    const Column *column = layer_numbers(layer, "material_by", settings->material_by, error);
    uint32_t *indices = column ? array_new(settings->materials.count, sizeof *indices, error) : NULL;
    bool ok = indices != NULL;
    for (size_t i = 0; ok && i < settings->materials.count; i++) {
        ok = find_own_material(painting, settings->materials.items[i], &indices[i], error);
    }
    for (size_t row = 0; ok && row < layer->count; row++) {
        double choice = column_value(column, row);
        ok = (choice >= 0 && choice < (double)settings->materials.count && choice == floor(choice)) ||
             fail_at(error, layer_place(layer), "'%s' of particle %zu is %g, and the materials are 0 to %zu",
                     column->name, layer_source_row(layer, row) + 1, choice, settings->materials.count - 1);
        painting->paints[row].material = ok ? (uint16_t)indices[(size_t)choice] : 0;
    }
    free(indices);
    return ok;
}

static bool find_layer_material(const Layer *layer, Materials *materials, uint32_t *index,
                                orbray_error *error) {
    const LayerSettings *settings = layer->settings;
    Triple color = has_one_look(settings) ? settings->color : WHITE;
    return materials_find(materials, &settings->material, MATERIAL_GLOSSY, color, index, error) &&
           check_color(color, materials->items[*index].type, layer_place(layer), error);
}

static bool assign_materials(Painting *painting, orbray_error *error) {
    const Layer *layer = painting->layer;
    if (layer->settings->material_by) {
        return assign_column_materials(painting, error);
    }
    if (layer_is_inline(layer->settings)) {
        return assign_inline_materials(painting, error);
    }
    uint32_t index;
    if (!find_layer_material(layer, painting->materials, &index, error)) {
        return false;
    }
    for (size_t row = 0; row < layer->count; row++) {
        painting->paints[row].material = (uint16_t)index;
    }
    return true;
}

static MaterialType type_at(const Painting *painting, size_t row) {
    return painting->materials->items[painting->paints[row].material].type;
}

static void tint_rows(void *context, size_t begin, size_t end) {
    Painting *painting = context;
    for (size_t row = begin; row < end; row++) {
        Triple color = painting->tinted ? coloring_at(&painting->coloring, row) : WHITE;
        if (!color_suits(color, type_at(painting, row))) {
            keep_least(&painting->first_refused, row);
            return;
        }
        painting->paints[row] = paint_tinted(painting->paints[row].material, color);
    }
}

static bool paint_layer(const Layer *layer, const ColorScale *scale, Materials *materials, Paint *paints,
                        int threads, orbray_error *error) {
    Painting painting = {.layer = layer,
                         .materials = materials,
                         .paints = paints,
                         .tinted = !has_one_look(layer->settings),
                         .first_refused = SIZE_MAX};
    bool ok = coloring_bind(&painting.coloring, layer, scale, error) && assign_materials(&painting, error) &&
              assign_type_materials(&painting, error);
    if (ok) {
        parallel_for(threads, layer->count, 1 << 16, tint_rows, &painting);
    }
    size_t row = painting.first_refused;
    if (row != SIZE_MAX) {
        Place place = layer_is_inline(layer->settings)
                          ? layer_object(layer->settings, layer_source_row(layer, row), NULL)->place
                          : layer_place(layer);
        ok = check_color(coloring_at(&painting.coloring, row), type_at(&painting, row), place, error);
    }
    coloring_free(&painting.coloring);
    return ok;
}

bool paint_layers(Geometry *geometry, const Layers *layers, const ColorScale *scales, Materials *materials,
                  int threads, orbray_error *error) {
    const Layer *last = NULL;
    size_t count = 0;
    for (const Layer *layer = layers->items; layer < layers->items + layers->count; layer++) {
        last = layer_is_mesh(layer) ? last : layer;
        count += !layer_is_mesh(layer);
    }
    if (!last || (count == 1 && has_one_look(last->settings))) {
        uint32_t first;
        return !last || find_layer_material(last, materials, &first, error);
    }
    Paint *paints = array_new(geometry->sphere_count, sizeof *paints, error);
    bool ok = paints != NULL;
    geometry->sphere_paints = paints;
    for (size_t i = 0; ok && i < layers->count; i++) {
        ok = layer_is_mesh(&layers->items[i]) || paint_layer(&layers->items[i], &scales[i], materials,
                                                             paints + layers->items[i].first, threads, error);
    }
    return ok;
}

Paint paint_tinted(uint32_t material, Triple tint) {
    return (Paint){{half_bits(tint.x), half_bits(tint.y), half_bits(tint.z)}, (uint16_t)material};
}

Paint paint_plain(uint32_t material) {
    return paint_tinted(material, WHITE);
}
