#include "structure/computed_columns.h"

#include <ctype.h>
#include <string.h>

#include "base/memory.h"
#include "model/secondary.h"
#include "structure/bonds.h"
#include "structure/chain_columns.h"
#include "structure/dssp.h"
#include "structure/overlay.h"

static bool is_in_word(char letter) {
    return isalnum((unsigned char)letter) || letter == '_';
}

static bool has_word(const char *text, const char *word) {
    for (const char *at = text; at && (at = strstr(at, word)); at++) {
        if ((at == text || !is_in_word(at[-1])) && !is_in_word(at[strlen(word)])) {
            return true;
        }
    }
    return false;
}

bool computed_column_is_named(const LayerSettings *settings, const char *name) {
    const char *texts[] = {settings->select,      settings->color_by,      settings->type_by,
                           settings->material_by, settings->radius.column, settings->tag,
                           settings->arrows};
    bool found = false;
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        found = found || has_word(texts[i], name);
    }
    return found;
}

static bool wants_secondary(const Layer *layer) {
    const LayerSettings *settings = layer->settings;
    return (settings->style == STYLE_CARTOON || computed_column_is_named(settings, "ss")) &&
           layer_labels(layer, "residue") &&
           (!layer_has(layer, "ss") || settings->secondary_structure == SECONDARY_BY_DSSP ||
            settings->secondary_structure == SECONDARY_EACH_FRAME);
}

typedef struct Assigning {
    uint32_t *values;
    int threads;
} Assigning;

static bool assign_frame(void *context, const Layer *frame, size_t first_row, orbray_error *error) {
    const Assigning *assigning = context;
    return dssp_assign(frame->particles, assigning->values + first_row, assigning->threads, error);
}

/* Hydrogen bonds come and go from frame to frame, which would make a cartoon flicker. So the pictures of a
 * movie take what its survey found for the first of them. */
static bool add_secondary(Layer *layer, int threads, orbray_error *error) {
    SteadyColumn *steady =
        layer->settings->secondary_structure == SECONDARY_EACH_FRAME ? NULL : layer->steady;
    size_t bytes = layer->count * sizeof(uint32_t);
    particles_remove(&layer->own, "ss");
    particles_remove(&layer->own, SECONDARY_RECORD_COLUMN);
    uint32_t *values = secondary_add(&layer->own, error);
    if (values && steady && steady->values && steady->count == layer->count) {
        memcpy(values, steady->values, bytes);
        return true;
    }
    if (!values || !layer_visit_frames(layer, assign_frame, &(Assigning){values, threads}, error)) {
        return false;
    }
    if (!steady || !layer->is_surveyed) {
        return true;
    }
    *steady = (SteadyColumn){array_new(layer->count, sizeof(uint32_t), error), layer->count};
    return steady->values && memcpy(steady->values, values, bytes);
}

static bool wants_plddt(const Layer *layer) {
    return computed_column_is_named(layer->settings, "plddt") && !layer_has(layer, "plddt");
}

static bool wants_rainbow(const Layer *layer) {
    return layer->settings->color_by && strcmp(layer->settings->color_by, "rainbow") == 0 &&
           !layer_has(layer, "rainbow");
}

static bool wants_coordination(const Layer *layer) {
    return computed_column_is_named(layer->settings, COORDINATION_COLUMN) &&
           !layer_has(layer, COORDINATION_COLUMN);
}

typedef struct Coordinating {
    float *counts;
    int threads;
} Coordinating;

static bool count_in_frame(void *context, const Layer *frame, size_t first_row, orbray_error *error) {
    const Coordinating *job = context;
    return bonds_count_neighbors(frame, job->counts + first_row, job->threads, error);
}

static bool add_coordination(Layer *layer, int threads, orbray_error *error) {
    if (!has_bond_cutoff(layer->settings) && !layer_labels(layer, "element")) {
        return fail_at(error, layer_place(layer),
                       "coordination needs a bond_cutoff, since the data names no elements");
    }
    const Column *column = particles_add(&layer->own, COORDINATION_COLUMN, COLUMN_F32, error);
    layer_use(layer, &layer->own);
    return column &&
           layer_visit_frames(layer, count_in_frame, &(Coordinating){column->values, threads}, error);
}

static const struct {
    bool (*is_wanted)(const Layer *layer);
    bool (*add)(Layer *layer, int threads, orbray_error *error);
} COLUMNS[] = {
    {wants_secondary, add_secondary},
    {wants_plddt, chain_columns_add_plddt},
    {wants_coordination, add_coordination},
    {wants_rainbow, chain_columns_add_rainbow},
};

bool computed_columns_wanted(const Layer *layer) {
    bool wanted = false;
    for (size_t i = 0; !layer_is_mesh(layer) && i < COUNT_OF(COLUMNS); i++) {
        wanted = wanted || COLUMNS[i].is_wanted(layer);
    }
    return wanted;
}

bool computed_columns_add(Layer *layer, int threads, orbray_error *error) {
    bool ok = true;
    for (size_t i = 0; ok && i < COUNT_OF(COLUMNS); i++) {
        ok = !COLUMNS[i].is_wanted(layer) || COLUMNS[i].add(layer, threads, error);
        layer_use(layer, &layer->own);
    }
    return ok;
}
