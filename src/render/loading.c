#include "render/loading.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"

enum { MOST_OPEN_STILLS = 64 };

bool blame_scene(Place place, orbray_error *error) {
    if (place.file && error->status == ORBRAY_ERROR_IO) {
        error_set_at(error, place, "%s: %s", error->file, error->message);
        error->status = ORBRAY_ERROR_IO;
    }
    return false;
}

/* As they are given, or with patterns expanded. */
static bool list_files(Series *files, const LayerSettings *layer, bool expands, orbray_error *error) {
    bool ok = true;
    for (size_t i = 0; ok && i < (layer->file ? 1 : layer->files.count); i++) {
        const char *name = layer->file ? layer->file : layer->files.items[i].file;
        ok = name ? (expands ? series_add_matches(files, name, error) : series_add(files, name, error))
                  : fail_at(error, layer->place, "an item of files names none");
    }
    return ok;
}

bool inputs_list(Series *inputs, const Settings *settings, orbray_error *error) {
    const char *others[] = {settings->place.file, settings->environment.file};
    bool ok = true;
    for (size_t index = 0; ok && index < settings->layers.count; index++) {
        const LayerSettings *layer = &settings->layers.items[index];
        size_t i = inputs->count;
        ok = list_files(inputs, layer, true, error);
        for (; ok && i < inputs->count; i++) {
            ok = strcmp(inputs->paths[i], "-") == 0 || access(inputs->paths[i], R_OK) == 0 ||
                 fail_system(error, inputs->paths[i], "cannot open");
        }
        ok = (ok || blame_scene(layer->place, error)) &&
             (!layer->topology || series_add(inputs, layer->topology, error));
    }
    for (size_t i = 0; ok && i < COUNT_OF(others); i++) {
        ok = !others[i] || series_add(inputs, others[i], error);
    }
    return ok;
}

static bool count_panels(Loaded *loaded, const Settings *settings, orbray_error *error) {
    for (size_t i = 0;
         settings->grid[0] != UNSET && i < settings->layers.count && loaded->panel_files.count < 2; i++) {
        series_free(&loaded->panel_files);
        if (!list_files(&loaded->panel_files, &settings->layers.items[i], true, error)) {
            return false;
        }
    }
    size_t count = loaded->panel_files.count;
    size_t room = settings->grid[0] == UNSET ? 1 : (size_t)settings->grid[0] * settings->grid[1];
    loaded->panel_count = count ? count : 1;
    if (settings->grid[0] != UNSET && (count < 2 || count > room || count > MAX_PANELS)) {
        return fail_at(
            error, settings->place,
            "a grid takes two files or more, a panel for each; %dx%d has room for %zu, and there %s %zu",
            settings->grid[0], settings->grid[1], room < MAX_PANELS ? room : MAX_PANELS,
            count == 1 ? "is" : "are", count);
    }
    return true;
}

/* Past the first few, a file is open only while it is read, unless there is a place in it to keep. */
static void rest_slot(const Loaded *loaded, Slot *slot) {
    if (slot->trajectory && slot - loaded->slots >= MOST_OPEN_STILLS) {
        trajectory_rest(slot->trajectory);
    }
}

static size_t slot_count(const Loaded *loaded) {
    return loaded->panel_count * loaded->layer_count;
}

static const LayerSettings *layer_of(const Loaded *loaded, size_t slot) {
    return &loaded->scene->settings.layers.items[slot % loaded->layer_count];
}

/* In a grid, a layer has a file for each panel, or one for them all. */
static bool open_layer(Loaded *loaded, size_t index, int threads, Notices notices, orbray_error *error) {
    const LayerSettings *layer = layer_of(loaded, index);
    SourceOptions options = {layer->format, layer->columns, layer->topology,
                             threads,       notices,        layer->assembly};
    bool is_grid = loaded->panel_count > 1;
    Series files = {0};
    bool ok = list_files(&files, layer, is_grid, error) &&
              (!is_grid || files.count <= 1 || files.count == loaded->panel_count ||
               fail_at(error, layer->place, "this layer has %zu files, and the grid has %zu panels",
                       files.count, loaded->panel_count));
    for (size_t panel = 0; ok && panel < loaded->panel_count; panel++) {
        Slot *slot = &loaded->slots[panel * loaded->layer_count + index];
        if (panel < files.count) {
            ok = slot_open(slot, files.paths + panel, is_grid ? 1 : files.count, &options, error);
            rest_slot(loaded, slot);
        } else {
            slot_free(slot);
        }
    }
    series_free(&files);
    return ok || blame_scene(layer->place, error);
}

bool layers_open(Loaded *loaded, const orbray_scene *scene, int threads, Notices notices,
                 orbray_error *error) {
    Loaded old = *loaded;
    *loaded = (Loaded){.scene = scene, .layer_count = scene->settings.layers.count};
    bool ok = count_panels(loaded, &scene->settings, error) &&
              (loaded->slots = array_zeroed(slot_count(loaded), sizeof(Slot), error)) &&
              (loaded->particles =
                   array_zeroed(HELD_FRAMES * slot_count(loaded), sizeof(const Particles *), error));
    for (size_t i = 0; ok && old.slots && i < slot_count(&old) && i < slot_count(loaded); i++) {
        loaded->slots[i] = old.slots[i];
        old.slots[i] = (Slot){0};
    }
    loaded_free(&old);
    for (size_t i = 0; ok && i < loaded->layer_count; i++) {
        ok = open_layer(loaded, i, threads, notices, error);
    }
    return ok;
}

/* For a slot without files, which shows the first panel's particles or the caller's. */
static const Particles *borrowed(const Loaded *loaded, size_t slot, const Particles *const *row) {
    size_t given = layer_of(loaded, slot)->given_arrays;
    return given                        ? &loaded->scene->arrays[given - 1]
           : slot < loaded->layer_count ? NULL
                                        : row[slot % loaded->layer_count];
}

bool layers_hold(Loaded *loaded, const int *frames, size_t count, bool *missing, orbray_error *error) {
    loaded->frame = frames[0];
    for (size_t i = 0; i < slot_count(loaded); i++) {
        Slot *slot = &loaded->slots[i];
        bool may_stand = slot->trajectory && (loaded->is_movie ? !trajectory_is_piped(slot->trajectory)
                                                               : loaded->layer_count > 1);
        if (slot->trajectory && !slot_hold(slot, frames, count, may_stand, missing, error)) {
            return blame_scene(layer_of(loaded, i)->place, error);
        }
        rest_slot(loaded, slot);
        for (size_t k = 0; k < count; k++) {
            const Particles **row = loaded->particles + k * slot_count(loaded);
            const Held *held = slot_find(slot, frames[k]);
            row[i] = held ? &held->particles : borrowed(loaded, i, row);
            loaded->frame =
                held && k == 0 && loaded->frame < 0 && !slot->stands ? held->frame : loaded->frame;
        }
    }
    return true;
}

void layers_read_ahead(Loaded *loaded, const int frames[HELD_FRAMES]) {
    orbray_error unused;
    for (Slot *slot = loaded->slots; slot < loaded->slots + slot_count(loaded); slot++) {
        if (slot->trajectory && !slot->stands) {
            slot_hold(slot, frames, HELD_FRAMES, false, NULL, &unused);
        }
    }
}

static void blend_clock(Slot *slot, const Moment *moment) {
    const Particles *from = &slot_find(slot, moment->frames[0])->particles;
    const Particles *to = &slot_find(slot, moment->frames[1])->particles;
    slot->blend.time = from->time + moment->shown_share * (to->time - from->time);
    slot->blend.step = round(from->step + moment->shown_share * (to->step - from->step));
}

bool layers_at(Loaded *loaded, const Moment *moment, int threads, orbray_error *error) {
    for (size_t i = 0; i < slot_count(loaded); i++) {
        Slot *slot = &loaded->slots[i];
        if (!slot->trajectory) {
            loaded->particles[i] = borrowed(loaded, i, loaded->particles);
        } else if ((loaded->particles[i] =
                        slot_between(slot, moment->frames, moment->share, threads, error))) {
            blend_clock(slot, moment);
        } else {
            return false;
        }
    }
    return true;
}

bool layers_count(Loaded *loaded, size_t enough, size_t *count, orbray_error *error) {
    *count = 1;
    for (Slot *slot = loaded->slots; slot < loaded->slots + slot_count(loaded); slot++) {
        size_t frames = 1;
        if (slot->trajectory &&
            !trajectory_count(slot->trajectory, enough > 2 ? enough : 2, &frames, error)) {
            return false;
        }
        rest_slot(loaded, slot);
        *count = frames > 1 && (*count == 1 || frames < *count) ? frames : *count;
    }
    return true;
}

bool layers_are_piped(const Loaded *loaded) {
    for (const Slot *slot = loaded->slots; slot < loaded->slots + slot_count(loaded); slot++) {
        if (slot->trajectory && trajectory_is_piped(slot->trajectory)) {
            return true;
        }
    }
    return false;
}

void loaded_free(Loaded *loaded) {
    for (size_t i = 0; loaded->slots && i < slot_count(loaded); i++) {
        slot_free(&loaded->slots[i]);
    }
    series_free(&loaded->panel_files);
    free(loaded->slots);
    free(loaded->particles);
    *loaded = (Loaded){0};
}
