#include "render/loading.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"

bool blame_scene(Place place, orbray_error *error) {
    if (place.file && error->status == ORBRAY_ERROR_IO) {
        error_set_at(error, place, "%s: %s", error->file, error->message);
        error->status = ORBRAY_ERROR_IO;
    }
    return false;
}

/* Counts a negative `*frame` from the end. Beside other layers, one with a single frame stands still. */
static bool read_frame(Trajectory *trajectory, int *frame, bool may_stand, Particles *particles,
                       orbray_error *error) {
    size_t frames = 0;
    bool found = false;
    if (*frame < 0 && !trajectory_count(trajectory, &frames, error)) {
        return false;
    }
    int64_t wanted = *frame + (int64_t)frames;
    if ((wanted >= 0 && !trajectory_read(trajectory, (size_t)wanted, particles, &found, error)) ||
        (!found && !trajectory_count(trajectory, &frames, error))) {
        return false;
    }
    if (found) {
        *frame = frames == 1 && may_stand ? *frame : (int)wanted;
        return true;
    }
    return frames == 1 && may_stand
               ? trajectory_read(trajectory, 0, particles, &found, error)
               : fail(error, ORBRAY_ERROR_INPUT, "there is no frame %d: there %s %zu %s, counted from 0",
                      *frame, frames > 1 ? "are" : "is", frames, frames > 1 ? "frames" : "frame");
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
    for (const LayerSettings *layer = settings->layers.items;
         ok && layer < settings->layers.items + settings->layers.count; layer++) {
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
        return fail_at(error, settings->place,
                       "a grid of %dx%d takes from 2 to %zu files, a panel for each, and there %s %zu",
                       settings->grid[0], settings->grid[1], room < MAX_PANELS ? room : MAX_PANELS,
                       count == 1 ? "is" : "are", count);
    }
    return true;
}

static void slot_free(Slot *slot) {
    text_free(&slot->identity);
    trajectory_close(slot->trajectory);
    particles_free(&slot->particles);
    *slot = (Slot){0};
}

static Text identity_of(char *const *paths, size_t count, const SourceOptions *options) {
    const char *strings[] = {options->format, options->columns, options->topology, options->assembly};
    struct stat status = {0};
    Text identity = {0};
    if (stat(paths[0], &status) == 0 && S_ISREG(status.st_mode)) {
        text_append(&identity, "%lld %lld.%ld", (long long)status.st_size, (long long)status.st_mtim.tv_sec,
                    status.st_mtim.tv_nsec);
    }
    for (size_t i = 0; i < count + COUNT_OF(strings); i++) {
        const char *part = i < count ? paths[i] : strings[i - count];
        text_append_quoted(&identity, part ? part : "");
    }
    return identity;
}

static bool slot_read(Slot *slot, char *const *paths, size_t count, const Settings *settings,
                      const SourceOptions *options, orbray_error *error) {
    Text identity = identity_of(paths, count, options);
    if (identity.failed || strcmp(text_chars(&identity), text_chars(&slot->identity)) != 0) {
        slot_free(slot);
    }
    text_free(&slot->identity);
    slot->identity = identity;
    slot->is_piped = strcmp(paths[0], "-") == 0;
    slot->trajectory = slot->trajectory ? slot->trajectory
                                        : trajectory_open((const char *const *)paths, count, options, error);
    if (slot->trajectory && !(slot->is_read && slot->wanted_frame == settings->frame)) {
        particles_free(&slot->particles);
        slot->frame = slot->wanted_frame = settings->frame;
        slot->is_read =
            read_frame(slot->trajectory, &slot->frame, settings->layers.count > 1, &slot->particles, error);
    }
    return slot->is_read;
}

/* In a grid, a layer has a file for each panel, or one for them all. */
static bool read_layer(Loaded *loaded, const Settings *settings, size_t index, SourceOptions options,
                       orbray_error *error) {
    const LayerSettings *layer = &settings->layers.items[index];
    bool is_grid = loaded->panel_count > 1;
    Series files = {0};
    bool ok = list_files(&files, layer, is_grid, error) &&
              (!is_grid || files.count == 1 || files.count == loaded->panel_count ||
               fail_at(error, layer->place, "this layer has %zu files, and the grid has %zu panels",
                       files.count, loaded->panel_count));
    for (size_t panel = 0; ok && panel < loaded->panel_count; panel++) {
        size_t place = (is_grid && files.count > 1 ? panel : 0) * loaded->layer_count + index;
        Slot *slot = &loaded->slots[place];
        loaded->particles[panel * loaded->layer_count + index] = &slot->particles;
        if (panel == 0 || files.count > 1) {
            ok = slot_read(slot, files.paths + panel, is_grid ? 1 : files.count, settings, &options, error);
            loaded->frame = loaded->frame < 0 ? slot->frame : loaded->frame;
        }
    }
    series_free(&files);
    return ok || blame_scene(layer->place, error);
}

bool layers_load(Loaded *loaded, const Settings *settings, const orbray_scene *scene, int threads,
                 Notices notices, orbray_error *error) {
    Loaded old = *loaded;
    size_t count = settings->layers.count;
    *loaded = (Loaded){.layer_count = count, .frame = settings->frame};
    bool ok =
        count_panels(loaded, settings, error) &&
        (loaded->slots = array_zeroed(loaded->panel_count * count, sizeof(Slot), error)) &&
        (loaded->particles = array_zeroed(loaded->panel_count * count, sizeof(const Particles *), error));
    for (size_t i = 0;
         ok && old.slots && i < old.panel_count * old.layer_count && i < loaded->panel_count * count; i++) {
        loaded->slots[i] = old.slots[i];
        old.slots[i] = (Slot){0};
    }
    loaded_free(&old);
    for (size_t i = 0; ok && i < count; i++) {
        const LayerSettings *layer = &settings->layers.items[i];
        if (layer->file || layer->files.count) {
            ok = read_layer(loaded, settings, i,
                            (SourceOptions){layer->format, layer->columns, layer->topology, threads, notices,
                                            layer->assembly, false},
                            error);
        }
        for (size_t panel = 0; !layer->file && !layer->files.count && panel < loaded->panel_count; panel++) {
            slot_free(&loaded->slots[panel * count + i]);
        }
        for (size_t panel = 0; layer->given_arrays && panel < loaded->panel_count; panel++) {
            loaded->particles[panel * count + i] = &scene->arrays[layer->given_arrays - 1];
        }
    }
    return ok;
}

void loaded_free(Loaded *loaded) {
    for (size_t i = 0; loaded->slots && i < loaded->panel_count * loaded->layer_count; i++) {
        slot_free(&loaded->slots[i]);
    }
    series_free(&loaded->panel_files);
    free(loaded->slots);
    free(loaded->particles);
    *loaded = (Loaded){0};
}
