#include "render/loading.h"

#include <stdlib.h>

#include "base/memory.h"
#include "formats/sky_file.h"
#include "formats/source.h"

/* A file that cannot be opened is the fault of the line that names it. */
static bool blame_scene(Place place, orbray_error *error) {
    if (place.file && error->status == ORBRAY_ERROR_IO) {
        error_set_at(error, place, "%s: %s", error->file, error->message);
        error->status = ORBRAY_ERROR_IO;
    }
    return false;
}

static bool read_layer(const LayerSettings *layer, const StageInput *input, Particles *particles,
                       orbray_error *error) {
    SourceOptions options = {layer->format,  layer->columns, layer->topology,
                             input->threads, input->notices, layer->assembly};
    Source *source = source_open(layer->file, &options, error);
    bool ok = source && source_read(source, 0, particles, error);
    if (source) {
        source_close(source);
    }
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
        if (layer->file) {
            particles[i] = &read[i];
            ok = read_layer(layer, &input, &read[i], error);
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
