#include "settings/dependents.h"

#include "base/digest.h"
#include "base/memory.h"

typedef struct Dependent {
    const Table *table;
    const char *key;
    Cause cause;
} Dependent;

static const Dependent DEPENDENTS[] = {
    {&LAYER_TABLE, "colormap", CAUSE_COLORING},
    {&LAYER_TABLE, "range", CAUSE_COLORING},
    {&LAYER_TABLE, "log", CAUSE_COLORING},
    {&LAYER_TABLE, "color_label", CAUSE_COLORING},
    {&ANNOTATIONS_TABLE, "colorbar", CAUSE_COLORING},
    {&ANNOTATIONS_TABLE, "legend", CAUSE_COLORING},
    {&LAYER_TABLE, "radius_scale", CAUSE_STYLE},
    {&LAYER_TABLE, "bond_radius", CAUSE_STYLE},
    {&LAYER_TABLE, "surface", CAUSE_STYLE},
    {&LAYER_TABLE, "bonds", CAUSE_STICKS},
    {&LAYER_TABLE, "bond_cutoff", CAUSE_STICKS},
    {&LAYER_TABLE, "periodic_bonds", CAUSE_STICKS},
    {&LAYER_TABLE, "complete_bonds", CAUSE_STICKS},
    {&LAYER_TABLE, "ionic_bonds", CAUSE_STICKS},
    {&LAYER_TABLE, "bond_orders", CAUSE_STICKS},
    {&LAYER_TABLE, "arrow_scale", CAUSE_ARROWS},
    {&LAYER_TABLE, "arrow_label", CAUSE_ARROWS},
    {&LAYER_TABLE, "tint_lipids", CAUSE_COLORING},
};

Causes causes_of(const LayerSettings *layer) {
    return (Causes){
        {[CAUSE_COLORING] = layer->color_by ? digest_string(0, layer->color_by) : is_set(layer->color.x),
         [CAUSE_STYLE] = (uint64_t)(layer->style - UNSET),
         [CAUSE_ARROWS] = layer->arrows ? digest_string(0, layer->arrows) : 0,
         [CAUSE_STICKS] = style_has_sticks(layer->style)}};
}

void dependents_release(Settings *settings, LayerSettings *layer, Causes before) {
    Causes now = causes_of(layer);
    for (size_t i = 0; i < COUNT_OF(DEPENDENTS); i++) {
        const Dependent *dependent = &DEPENDENTS[i];
        uint64_t was = before.of[dependent->cause];
        if (!was || was == now.of[dependent->cause]) {
            continue;
        }
        const Setting *row = row_named(dependent->table, dependent->key);
        if (!dependents_is_kept(settings, row)) {
            void *group = dependent->table == &LAYER_TABLE ? (void *)layer : &settings->annotations;
            setting_clear(row, setting_field(row, group));
        }
    }
}

void dependents_release_denoiser(Settings *settings) {
    const Table *table = row_named(&SCENE_TABLE, "render")->table;
    RenderSettings *render = &settings->render;
    if (denoises_with(render, DENOISER_BUILTIN) &&
        !dependents_is_kept(settings, row_named(table, "denoise")) &&
        !dependents_is_kept(settings, row_named(table, "denoiser"))) {
        render->denoise = render->denoiser = UNSET;
    }
}

bool dependents_is_kept(const Settings *settings, const Setting *row) {
    for (size_t i = 0; i < settings->kept.count; i++) {
        if (settings->kept.rows[i] == row) {
            return true;
        }
    }
    return false;
}

void dependents_keep(Settings *settings, const Setting *row) {
    KeptRows *kept = &settings->kept;
    if (!dependents_is_kept(settings, row) && kept->count < COUNT_OF(kept->rows)) {
        kept->rows[kept->count++] = row;
    }
}
