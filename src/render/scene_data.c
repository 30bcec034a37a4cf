#include "render/scene_data.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/paths.h"

enum { MOST_OPEN_STILLS = 64 };

bool blame_scene(Place place, orbray_error *error) {
    if (place.file && error->status == ORBRAY_ERROR_IO) {
        error_set_at(error, place, "%s: %s", error->file, error->message);
        error->status = ORBRAY_ERROR_IO;
    }
    return false;
}

/* Appends the names of a layer's files. With `expands`, a pattern gives the files that match it. */
static bool list_files(Series *files, const LayerSettings *layer, bool expands, orbray_error *error) {
    bool ok = true;
    for (size_t i = 0; ok && i < (layer->file ? 1 : layer->files.count); i++) {
        const char *name = layer->file ? layer->file : layer->files.items[i].file;
        ok = name ? (expands ? series_add_matches(files, name, error) : series_add(files, name, error))
                  : fail_at(error, layer->place, "an item of files names none");
    }
    return ok;
}

static bool check_data_files(const LayerSettings *layer, orbray_error *error) {
    Series files = {0};
    bool ok = list_files(&files, layer, true, error);
    for (size_t i = 0; ok && i < files.count; i++) {
        ok = strcmp(files.paths[i], "-") == 0 || access(files.paths[i], R_OK) == 0 ||
             fail_system(error, files.paths[i], "cannot open");
    }
    series_free(&files);
    return ok || blame_scene(layer->place, error);
}

typedef struct Listing {
    Series *inputs;
    orbray_error *error;
    bool ok;
} Listing;

static void list_input(void *context, const char *path) {
    Listing *listing = context;
    listing->ok = listing->ok && series_add_matches(listing->inputs, path, listing->error);
}

bool inputs_list(Series *inputs, const Settings *settings, orbray_error *error) {
    Listing listing = {inputs, error, true};
    for (size_t i = 0; listing.ok && i < settings->layers.count; i++) {
        listing.ok = check_data_files(&settings->layers.items[i], error);
    }
    settings_visit_paths(settings, list_input, &listing);
    return listing.ok;
}

static bool count_panels(SceneData *data, const Settings *settings, orbray_error *error) {
    for (size_t i = 0;
         settings->grid[0] != UNSET && i < settings->layers.count && data->panel_files.count < 2; i++) {
        series_free(&data->panel_files);
        if (!list_files(&data->panel_files, &settings->layers.items[i], true, error)) {
            return false;
        }
    }
    size_t count = data->panel_files.count;
    size_t room = settings->grid[0] == UNSET ? 1 : (size_t)settings->grid[0] * settings->grid[1];
    data->panel_count = count ? count : 1;
    if (settings->grid[0] != UNSET && (count < 2 || count > room || count > MAX_PANELS)) {
        return fail_at(
            error, settings->place,
            "a grid takes two files or more, a panel for each; %dx%d has room for %zu, and there %s %zu",
            settings->grid[0], settings->grid[1], room < MAX_PANELS ? room : MAX_PANELS,
            count == 1 ? "is" : "are", count);
    }
    return true;
}

/* A scene may name more files than a process can keep open. Past the first MOST_OPEN_STILLS, a file is closed
 * between reads, unless its position must be kept. */
static void rest_cache(const SceneData *data, FrameCache *cache) {
    if (cache->trajectory && cache - data->caches >= MOST_OPEN_STILLS) {
        trajectory_rest(cache->trajectory);
    }
}

static size_t cache_count(const SceneData *data) {
    return data->panel_count * data->layer_count;
}

static const LayerSettings *layer_of(const SceneData *data, size_t cache) {
    return &data->scene->settings.layers.items[cache % data->layer_count];
}

/* Whether a layer would read the same frames as the one before it, as one that --show begins does. */
static bool reads_alike(const LayerSettings *layer) {
    Text data[2] = {0};
    bool is_alike = (layer->file || layer->files.count) &&
                    (layer[0].style == STYLE_MESH) == (layer[-1].style == STYLE_MESH);
    for (int i = 0; is_alike && i < 2; i++) {
        layer_write_data(layer - i, &data[i]);
        frame_history_describe(layer - i, &data[i]);
        is_alike = !data[i].failed;
    }
    is_alike = is_alike && strcmp(text_chars(&data[0]), text_chars(&data[1])) == 0;
    text_free(&data[0]);
    text_free(&data[1]);
    return is_alike;
}

/* In a grid, a layer has a file for each panel, or one for them all. */
static bool open_layer(SceneData *data, size_t index, int threads, Notices notices, orbray_error *error) {
    const LayerSettings *layer = layer_of(data, index);
    SourceOptions options = {layer->format, layer->columns,  layer->topology,           threads,
                             notices,       layer->assembly, layer->style != STYLE_MESH};
    bool is_grid = data->panel_count > 1;
    Series files = {0};
    bool ok = list_files(&files, layer, is_grid, error) &&
              (!is_grid || files.count <= 1 || files.count == data->panel_count ||
               fail_at(error, layer->place, "this layer has %zu files, and the grid has %zu panels",
                       files.count, data->panel_count)) &&
              (files.count > 0 || !frame_history_asked_by(layer) ||
               fail_at(error, layer->place, "%s applies to a layer that reads a file",
                       frame_history_asked_by(layer)));
    bool is_shared = index > 0 && reads_alike(layer);
    if (ok && index > 0 && !is_shared && files.count && path_is_pipe(files.paths[0]) && layer[-1].file &&
        strcmp(layer[-1].file, files.paths[0]) == 0) {
        ok = fail_at(error, layer->place,
                     "a pipe cannot be read in two ways for two layers; save it to a file first");
    }
    for (size_t panel = 0; ok && panel < data->panel_count; panel++) {
        FrameCache *cache = &data->caches[panel * data->layer_count + index];
        if (panel < files.count && !is_shared) {
            ok = frame_cache_open(cache, files.paths + panel, is_grid ? 1 : files.count, &options, layer,
                                  error);
            rest_cache(data, cache);
        } else {
            frame_cache_free(cache);
        }
        cache->is_shared = is_shared;
    }
    series_free(&files);
    return ok || blame_scene(layer->place, error);
}

bool scene_data_open(SceneData *data, const orbray_scene *scene, int threads, Notices notices,
                     orbray_error *error) {
    SceneData old = *data;
    *data = (SceneData){.scene = scene, .layer_count = scene->settings.layers.count};
    bool ok =
        count_panels(data, &scene->settings, error) &&
        (data->caches = array_zeroed(cache_count(data), sizeof(FrameCache), error)) &&
        (data->particles = array_zeroed(CACHED_FRAMES * cache_count(data), sizeof(const Particles *), error));
    for (size_t i = 0; ok && old.caches && i < cache_count(&old) && i < cache_count(data); i++) {
        data->caches[i] = old.caches[i];
        old.caches[i] = (FrameCache){0};
    }
    scene_data_free(&old);
    for (size_t i = 0; ok && i < data->layer_count; i++) {
        ok = open_layer(data, i, threads, notices, error);
    }
    return ok;
}

/* The particles of a layer that has no file in this panel: the caller's arrays, or those of the layer before
 * or of the first panel. `row` holds the particles of one frame. */
static const Particles *borrowed(const SceneData *data, size_t cache, const Particles *const *row) {
    size_t given = layer_of(data, cache)->given_arrays;
    return given                           ? &data->scene->arrays[given - 1]
           : data->caches[cache].is_shared ? row[cache - 1]
           : cache < data->layer_count     ? NULL
                                           : row[cache % data->layer_count];
}

bool scene_data_hold(SceneData *data, const int *frames, size_t count, bool *missing, orbray_error *error) {
    data->frame = frames[0];
    for (size_t i = 0; i < cache_count(data); i++) {
        FrameCache *cache = &data->caches[i];
        bool may_be_still = cache->trajectory && (data->is_movie ? !trajectory_is_piped(cache->trajectory)
                                                                 : data->layer_count > 1);
        if (cache->trajectory && !frame_cache_hold(cache, frames, count, may_be_still, missing, error)) {
            return blame_scene(layer_of(data, i)->place, error);
        }
        rest_cache(data, cache);
        for (size_t k = 0; k < count; k++) {
            const Particles **row = data->particles + k * cache_count(data);
            const CachedFrame *cached = frame_cache_find(cache, frames[k]);
            row[i] = cached ? &cached->particles : borrowed(data, i, row);
            data->frame =
                cached && k == 0 && data->frame < 0 && !cache->is_still ? cached->frame : data->frame;
        }
    }
    return true;
}

void scene_data_read_ahead(SceneData *data, const int frames[CACHED_FRAMES]) {
    orbray_error unused;
    for (FrameCache *cache = data->caches; cache < data->caches + cache_count(data); cache++) {
        if (cache->trajectory && !cache->is_still) {
            frame_cache_hold(cache, frames, CACHED_FRAMES, false, NULL, &unused);
        }
    }
}

/* Interpolates the time and the step that a caption shows. */
static void blend_clock(FrameCache *cache, const Moment *moment) {
    const Particles *from = &frame_cache_find(cache, moment->frames[0])->particles;
    const Particles *to = &frame_cache_find(cache, moment->frames[1])->particles;
    cache->blend.time = from->time + moment->caption_share * (to->time - from->time);
    cache->blend.step = round(from->step + moment->caption_share * (to->step - from->step));
}

bool scene_data_interpolate(SceneData *data, const Moment *moment, int threads, orbray_error *error) {
    for (size_t i = 0; i < cache_count(data); i++) {
        FrameCache *cache = &data->caches[i];
        if (!cache->trajectory) {
            data->particles[i] = borrowed(data, i, data->particles);
        } else if ((data->particles[i] = frame_cache_interpolate(cache, moment->frames, moment->share,
                                                                 layer_of(data, i), threads, error))) {
            blend_clock(cache, moment);
        } else {
            return false;
        }
    }
    return true;
}

bool scene_data_count_frames(SceneData *data, size_t enough, size_t *count, orbray_error *error) {
    *count = 1;
    for (FrameCache *cache = data->caches; cache < data->caches + cache_count(data); cache++) {
        size_t frames = 1;
        if (cache->trajectory && !cache->is_overlay &&
            !trajectory_count(cache->trajectory, enough > 2 ? enough : 2, &frames, error)) {
            return false;
        }
        rest_cache(data, cache);
        *count = frames > 1 && (*count == 1 || frames < *count) ? frames : *count;
    }
    return true;
}

bool scene_data_is_piped(const SceneData *data) {
    for (const FrameCache *cache = data->caches; cache < data->caches + cache_count(data); cache++) {
        if (cache->trajectory && !cache->is_overlay && trajectory_is_piped(cache->trajectory)) {
            return true;
        }
    }
    return false;
}

void scene_data_free(SceneData *data) {
    for (size_t i = 0; data->caches && i < cache_count(data); i++) {
        frame_cache_free(&data->caches[i]);
    }
    series_free(&data->panel_files);
    free(data->caches);
    free(data->particles);
    *data = (SceneData){0};
}
