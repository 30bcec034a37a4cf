#include "settings/layers.h"

#include "base/paths.h"
#include "settings/table.h"

LayerRole layers_current_role(const Settings *settings) {
    for (size_t i = 0; i < settings->layers.count; i++) {
        if (settings->layers.items[i].role == LAYER_BEGUN_LAST) {
            return LAYER_BEGUN_LAST;
        }
    }
    return LAYER_OF_INPUT;
}

void layer_end(Settings *settings) {
    for (size_t i = 0; i < settings->layers.count; i++) {
        LayerRole *role = &settings->layers.items[i].role;
        *role = *role == LAYER_BEGUN_LAST ? LAYER_ADDED : *role;
    }
}

LayerSettings *layer_begin(Settings *settings, orbray_error *error) {
    layer_end(settings);
    const Setting *row = row_named(&SCENE_TABLE, "layers");
    LayerSettings *layer = list_append(row, setting_field(row, settings), (Place){0}, error);
    if (layer) {
        layer->role = LAYER_BEGUN_LAST;
    }
    return layer;
}

/* The first of the layer's files that `matches`, or NULL. */
static const char *find_file(const LayerSettings *layer, bool (*matches)(const char *path)) {
    for (size_t i = 0; i < (layer->file ? 1 : layer->files.count); i++) {
        const char *path = layer->file ? layer->file : layer->files.items[i].file;
        if (path && matches(path)) {
            return path;
        }
    }
    return NULL;
}

bool layer_check_files(const LayerSettings *layer, orbray_error *error) {
    const char *scene = find_file(layer, is_yaml_file);
    return !scene || fail_at(error, (Place){0}, "%s is a scene file, and a layer takes a data file", scene);
}

LayerSettings *layer_begin_alike(Settings *settings, orbray_error *error) {
    LayerRole current = layers_current_role(settings);
    size_t end = settings->layers.count;
    while (end > 0 && settings->layers.items[end - 1].role != current) {
        end--;
    }
    if (end == 0) {
        error_set_at(error, (Place){0}, "the scene has no layer to take the data from");
        return NULL;
    }
    LayerSettings *layer = layer_begin(settings, error);
    if (!layer) {
        return NULL;
    }
    const LayerSettings *source = &settings->layers.items[end - 1];
    layer->given_arrays = source->given_arrays;
    layer->cell = false; /* If the cell is wanted, the source layer draws it. */
    return group_copy_data(&LAYER_TABLE, layer, source, error) ? layer : NULL;
}
