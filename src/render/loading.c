#include "render/loading.h"

#include <stdlib.h>

#include "base/memory.h"
#include "formats/sky_file.h"
#include "formats/trajectory.h"

/* A file that cannot be opened is the fault of the line that names it. */
static bool blame_scene(Place place, orbray_error *error) {
    if (place.file && error->status == ORBRAY_ERROR_IO) {
        error_set_at(error, place, "%s: %s", error->file, error->message);
        error->status = ORBRAY_ERROR_IO;
    }
    return false;
}

static Trajectory *open_layer(const LayerSettings *layer, const StageInput *input, orbray_error *error) {
    SourceOptions options = {layer->format,   layer->columns, layer->topology, input->threads, input->notices,
                             layer->assembly, false};
    size_t count = layer->file ? 1 : layer->files.count;
    const char **names = array_new(count, sizeof *names, error);
    for (size_t i = 0; names && i < count; i++) {
        names[i] = layer->file ? layer->file : layer->files.items[i].file;
    }
    Trajectory *trajectory = names ? trajectory_open(names, count, &options, error) : NULL;
    free(names);
    return trajectory;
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

static bool read_layer(Settings *settings, const LayerSettings *layer, const StageInput *input,
                       Particles *particles, orbray_error *error) {
    Trajectory *trajectory = open_layer(layer, input, error);
    bool ok =
        trajectory && read_frame(trajectory, &settings->frame, settings->layers.count > 1, particles, error);
    trajectory_close(trajectory);
    return ok || blame_scene(layer->place, error);
}

bool stage_load(Stage *stage, Settings *settings, const orbray_scene *scene, int threads, Notices notices,
                orbray_error *error) {
    size_t count = settings->layers.count;
    const EnvironmentSettings *environment = &settings->environment;
    Particles *read = array_zeroed(count, sizeof *read, error);
    const Particles **particles = array_zeroed(count, sizeof(const Particles *), error);
    SkyImage sky = {0};
    StageInput input = {particles, &sky, threads, notices};
    bool ok = read && particles && settings_check(settings, error) &&
              (!environment->file || sky_file_read(environment->file, &sky, error) ||
               blame_scene(environment->place, error));
    for (size_t i = 0; ok && i < count; i++) {
        const LayerSettings *layer = &settings->layers.items[i];
        if (layer->file || layer->files.count) {
            particles[i] = &read[i];
            ok = read_layer(settings, layer, &input, &read[i], error);
        } else if (layer->given_arrays) {
            particles[i] = &scene->arrays[layer->given_arrays - 1];
        }
    }
    ok = ok && stage_build(stage, settings, &input, error);
    for (size_t i = 0; read && i < count; i++) {
        particles_free(&read[i]);
    }
    free(read);
    free(particles);
    free(sky.texels);
    return ok;
}
