/* Feeds beds of a million to a billion coloured grains through the library, and prints how time and memory
 * grow. A billion needs about 75 GB on the host and 70 GB on the GPU.
 * Usage: scale DEVICE PICTURE COUNT... */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/threads.h"
#include "kernel/random.h"

typedef struct Grain {
    float x, y, z, radius;
    uint8_t color[4];
} Grain;

typedef struct Bed {
    Grain *grains;
    size_t side; /* it is a fifth as deep */
} Bed;

/* One grain to a cell of a wavy lattice, each of its own size and place. */
static void make_grains(void *context, size_t begin, size_t end) {
    const Bed *bed = context;
    float wave = 6 * PI / (float)bed->side;
    for (size_t i = begin; i < end; i++) {
        size_t row = i / bed->side;
        size_t sheet = row / bed->side;
        Vec3 cell = vec3((float)(i % bed->side), (float)(row % bed->side), (float)sheet);
        uint32_t bits[4] = {hash((uint32_t)i)};
        for (int k = 1; k < 4; k++) {
            bits[k] = hash(bits[k - 1] + GOLDEN_STEP);
        }
        float radius = 0.35f + 0.15f * unit_float(bits[3]);
        Vec3 jitter = sub(vec3(unit_float(bits[0]), unit_float(bits[1]), unit_float(bits[2])), splat(0.5f));
        Vec3 center = along(cell, jitter, 1 - 2 * radius);
        float rise = sinf(wave * cell.x + 2 * sinf(0.5f * wave * cell.y));
        uint8_t band = (uint8_t)(sheet * 40 / bed->side % 2 * 70 + (bits[3] & 31));
        bed->grains[i] = (Grain){center.x,
                                 center.y,
                                 center.z + roundf(0.6f * rise / wave),
                                 radius,
                                 {(uint8_t)(140 + band), (uint8_t)(100 + band), (uint8_t)(60 + band), 0}};
    }
}

static bool make_scene(size_t count, orbray_scene **scene, orbray_error *error) {
    Bed bed = {array_new(count, sizeof(Grain), error), (size_t)ceil(cbrt(5.0 * (double)count))};
    if (!bed.grains) {
        return false;
    }
    parallel_for(threads_resolve(0), count, 1 << 18, make_grains, &bed);
    const Grain *first = bed.grains;
    orbray_column columns[] = {{"x", &first->x, ORBRAY_FLOAT32, sizeof(Grain)},
                               {"y", &first->y, ORBRAY_FLOAT32, sizeof(Grain)},
                               {"z", &first->z, ORBRAY_FLOAT32, sizeof(Grain)},
                               {"radius", &first->radius, ORBRAY_FLOAT32, sizeof(Grain)},
                               {"red", &first->color[0], ORBRAY_UINT8, sizeof(Grain)},
                               {"green", &first->color[1], ORBRAY_UINT8, sizeof(Grain)},
                               {"blue", &first->color[2], ORBRAY_UINT8, sizeof(Grain)}};
    bool ok = !orbray_scene_create(scene, error) &&
              !orbray_scene_add_spheres(*scene, count, columns, COUNT_OF(columns), error) &&
              !orbray_scene_set(*scene, "render", "{size: 1920x1080, spp: 64}", error);
    free(bed.grains);
    return ok;
}

static bool measure(const char *device, const char *picture, size_t count, orbray_error *error) {
    orbray_renderer_options options;
    orbray_renderer_options_init(&options, sizeof options);
    options.device = device;
    orbray_scene *scene = NULL;
    orbray_renderer *renderer = NULL;
    orbray_image *image = NULL;
    bool ok = make_scene(count, &scene, error) && !orbray_renderer_create(&options, &renderer, error) &&
              !orbray_renderer_load(renderer, scene, error) &&
              !orbray_renderer_add_samples(renderer, 64, error) &&
              !orbray_renderer_image(renderer, &image, error) && !orbray_image_write(image, picture, error);
    if (ok) {
        orbray_stats stats;
        orbray_renderer_stats(renderer, &stats, sizeof stats);
        printf("| %.0f | %.0f | %.0f | %.1f | %.0f | %.0f |\n", (double)stats.spheres, stats.load_ms,
               stats.upload_ms, stats.build_ms, stats.trace_ms, (double)stats.device_bytes / 1e6);
        fflush(stdout);
    }
    orbray_image_destroy(image);
    orbray_renderer_destroy(renderer);
    orbray_scene_destroy(scene);
    return ok;
}

int main(int count, char **arguments) {
    if (count < 4) {
        fputs("usage: scale DEVICE PICTURE COUNT...\n", stderr);
        return 2;
    }
    puts("| Spheres | Styling, ms | Upload | Build | Trace | Device memory, MB |\n|---|---|---|---|---|---|");
    for (int i = 3; i < count; i++) {
        orbray_error error;
        char text[sizeof error + 64];
        if (!measure(arguments[1], arguments[2], (size_t)fmax(strtod(arguments[i], NULL), 1), &error)) {
            fprintf(stderr, "%s\n", orbray_error_format(&error, text, sizeof text));
            return 1;
        }
    }
    return 0;
}
