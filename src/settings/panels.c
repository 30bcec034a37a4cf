#include "settings/panels.h"

#include <stdlib.h>
#include <string.h>

#include "base/lines.h"
#include "base/memory.h"
#include "kernel/world.h"
#include "settings/dependents.h"
#include "settings/objects.h"
#include "settings/values.h"

enum { MOST_IN_ONE_ROW = 3, PANEL_FOV = 15 };

static bool group_is_given(const Table *table, const void *group);

static bool is_given(const Setting *row, const void *field) {
    return row->type == VALUE_GROUP  ? group_is_given(row->table, field)
           : row->type == VALUE_LIST ? ((const AnyList *)field)->given
                                     : value_is_set(row, field);
}

static bool group_is_given(const Table *table, const void *group) {
    const Setting *row = table->rows;
    while (row < table->rows + table->count && !is_given(row, setting_field(row, group))) {
        row++;
    }
    return row < table->rows + table->count;
}

static bool replaces(const Setting *row, const void *field, const Setting *other) {
    return row->replaces && (row->type != VALUE_BOOLEAN || *(const int *)field) &&
           span_among(span_of(other->key), row->replaces);
}

/* Changes a layer, or a group in it, as flags would. */
static bool change_group(Settings *scene, const Table *table, void *group, const void *changes,
                         orbray_error *error) {
    bool ok = true;
    for (const Setting *row = table->rows; ok && row < table->rows + table->count; row++) {
        const void *change = setting_field(row, changes);
        if (!is_given(row, change)) {
            continue;
        }
        for (const Setting *other = table->rows; other < table->rows + table->count; other++) {
            if (replaces(row, change, other) && !is_given(other, setting_field(other, changes))) {
                setting_clear(other, setting_field(other, group));
            }
        }
        dependents_keep(scene, row);
        ok = row->type == VALUE_GROUP
                 ? change_group(scene, row->table, setting_field(row, group), change, error)
                 : setting_copy(row, setting_field(row, group), change, error) &&
                       needs_follow(scene, table, row, group, error);
    }
    return ok;
}

static bool change_layer(Settings *scene, LayerSettings *layer, const LayerSettings *changes,
                         orbray_error *error) {
    static const char *const sources[] = {"file",  "files",     "spheres", "quads", "boxes",
                                          "discs", "cylinders", "cones",   "copies"};
    bool has_source = changes->file || changes->files.given || layer_is_inline(changes);
    for (size_t i = 0; has_source && i < COUNT_OF(sources); i++) {
        const Setting *row = row_named(&LAYER_TABLE, sources[i]);
        setting_clear(row, setting_field(row, layer));
    }
    Causes before = causes_of(layer);
    scene->kept.count = 0;
    layer->place = changes->place.file ? changes->place : layer->place;
    bool ok = change_group(scene, &LAYER_TABLE, layer, changes, error);
    dependents_release(scene, layer, before);
    return ok;
}

bool panel_layers_make(PanelLayers *layers, const Settings *scene, orbray_error *error) {
    if (scene->panels.count == 0) {
        return true;
    }
    Settings plain = *scene;
    memset(&plain.panels, 0, sizeof plain.panels);
    bool ok = (layers->copies = array_zeroed(scene->panels.count, sizeof(Settings), error)) &&
              (layers->differs = array_zeroed(scene->layers.count, sizeof(bool), error));
    while (ok && layers->count < scene->panels.count) {
        const Settings *panel = &scene->panels.items[layers->count];
        Settings *copy = &layers->copies[layers->count++];
        ok = (panel->layers.count <= scene->layers.count ||
              fail_at(error, panel->place, "a panel changes the scene's layers, and there are only %zu",
                      scene->layers.count)) &&
             settings_copy(copy, &plain, error);
        for (size_t i = 0; ok && i < panel->layers.count; i++) {
            layers->differs[i] |= group_is_given(&LAYER_TABLE, &panel->layers.items[i]);
            ok = change_layer(copy, &copy->layers.items[i], &panel->layers.items[i], error);
        }
    }
    return ok;
}

void panel_layers_free(PanelLayers *layers) {
    for (size_t i = 0; i < layers->count; i++) {
        settings_free(&layers->copies[i]);
    }
    free(layers->copies);
    free(layers->differs);
    *layers = (PanelLayers){0};
}

/* Like change_group, for a group that owns nothing. */
static void lay_over(const Table *table, void *group, const void *changes) {
    for (const Setting *row = table->rows; row < table->rows + table->count; row++) {
        const void *change = setting_field(row, changes);
        if (row->type == VALUE_GROUP) {
            lay_over(row->table, setting_field(row, group), change);
        } else if (row->table != &PANEL_LAYER_TABLE && is_given(row, change)) {
            memcpy(setting_field(row, group), change, row->size);
            for (const Setting *other = table->rows; other < table->rows + table->count; other++) {
                if (replaces(row, change, other) && !is_given(other, setting_field(other, changes))) {
                    value_unset(other->type, setting_field(other, group));
                }
            }
        }
    }
}

/* The scene's projection may be chosen already, so a panel that asks for the other one must undo that. */
static void follow_projection(CameraSettings *camera, const CameraSettings *changes) {
    if (changes->orthographic == false || (changes->orthographic == UNSET && is_set(changes->fov))) {
        camera->orthographic = false;
        camera->fov = or_else(camera->fov, PANEL_FOV);
        camera->height = changes->height;
    } else if (is_set(changes->height)) {
        camera->orthographic = true;
        camera->fov = changes->fov;
    }
}

Settings panel_settings(const Settings *scene, size_t panel) {
    Settings result = *scene;
    if (scene->panels.count == 0) {
        return result;
    }
    const Settings *changes = &scene->panels.items[panel % scene->panels.count];
    lay_over(&PANEL_TABLE, &result, changes);
    follow_projection(&result.camera, &changes->camera);
    if (changes->floor == UNSET && is_set(changes->floor_color.x)) {
        result.floor = FLOOR_SOLID;
    }
    if (changes->outline.show == UNSET &&
        (changes->shading == SHADING_FLAT || group_is_given(&OUTLINE_TABLE, &changes->outline))) {
        result.outline.show = true;
    }
    return result;
}

bool panel_has_camera(const Settings *scene, size_t panel) {
    return scene->panels.count &&
           group_is_given(&CAMERA_TABLE, &scene->panels.items[panel % scene->panels.count].camera);
}

bool panels_have_cameras(const Settings *scene) {
    bool found = false;
    for (size_t panel = 0; panel < scene->panels.count; panel++) {
        found = found || panel_has_camera(scene, panel);
    }
    return found;
}

bool panel_match_layers(Settings *panel, const Settings *scene, orbray_error *error) {
    const Setting *row = row_named(&PANEL_TABLE, "layers");
    for (size_t i = 0; i < scene->layers.count; i++) {
        if (i == panel->layers.count && !list_append(row, setting_field(row, panel), (Place){0}, error)) {
            return false;
        }
        panel->layers.items[i].role = scene->layers.items[i].role;
    }
    return true;
}

void panels_choose_grid(Settings *scene) {
    int count = (int)scene->panels.count;
    if (count && scene->grid[0] == UNSET) {
        scene->grid[0] = count <= MOST_IN_ONE_ROW ? count : (int)ceil(sqrt(count));
        scene->grid[1] = (count + scene->grid[0] - 1) / scene->grid[0];
    }
}
