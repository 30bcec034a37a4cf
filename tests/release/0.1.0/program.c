/* A program written for release 0.1.0. It is compiled against that release's header, and prints what it reads
 * from each of the library's structs. Its argument is a data file. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "orbray.h"

enum { WIDTH = 40, HEIGHT = 30, GUARD = 0x5a };

static orbray_error error;

static void check(orbray_status status) {
    if (status != ORBRAY_OK) {
        char text[sizeof error];
        fprintf(stderr, "%s\n", orbray_error_format(&error, text, sizeof text));
        exit(1);
    }
}

/* A later library has larger structs, and must not write past the size that it is given. */
static unsigned char guarded[4096] __attribute__((aligned(16)));

static void *begin_struct(void) {
    return memset(guarded, GUARD, sizeof guarded);
}

static void end_struct(void *copy, size_t size) {
    for (size_t i = size; i < sizeof guarded; i++) {
        if (guarded[i] != GUARD) {
            fprintf(stderr, "the library wrote past a struct of %zu bytes\n", size);
            exit(1);
        }
    }
    memcpy(copy, guarded, size);
}

static orbray_renderer_options renderer_options(void) {
    orbray_renderer_options options;
    orbray_renderer_options_init(begin_struct(), sizeof options);
    end_struct(&options, sizeof options);
    options.device = "cpu";
    options.threads = 2;
    options.keeps_data = true;
    return options;
}

static void describe(const char *path) {
    orbray_data_options options;
    orbray_data *data;
    const char *text;
    orbray_data_options_init(begin_struct(), sizeof options);
    end_struct(&options, sizeof options);
    options.format = "lammps-dump";
    check(orbray_data_open(path, &options, &data, &error));
    check(orbray_data_describe(data, ORBRAY_REPORT_JSON, &text, &error));
    printf("described as JSON: %d\n", text[0] == '{');
    orbray_data_close(data);
}

static void list_tables(void) {
    orbray_setting setting;
    for (size_t i = 0; orbray_setting_at(i, begin_struct(), sizeof setting); i++) {
        end_struct(&setting, sizeof setting);
        if (strcmp(setting.key, "render.seed") == 0) {
            printf("setting: --%s %s, by default %s\n", setting.flag, setting.form, setting.fallback);
        }
    }
    orbray_device_info device;
    check(orbray_device_at(0, begin_struct(), sizeof device, &error));
    end_struct(&device, sizeof device);
    printf("first device: %s\n", device.name);
}

static orbray_scene *two_balls(void) {
    static const double centers[2][3] = {{0, 0, 0}, {3, 0, 0}};
    static const float radii[2] = {1, 0.5F};
    const orbray_column columns[] = {{"x", &centers[0][0], ORBRAY_FLOAT64, sizeof centers[0]},
                                     {"y", &centers[0][1], ORBRAY_FLOAT64, sizeof centers[0]},
                                     {"z", &centers[0][2], ORBRAY_FLOAT64, sizeof centers[0]},
                                     {"radius", radii, ORBRAY_FLOAT32, 0}};
    orbray_scene *scene;
    char value[32];
    check(orbray_scene_create(&scene, &error));
    check(orbray_scene_add_spheres(scene, 2, columns, 4, &error));
    check(orbray_scene_set(scene, "render", "{size: 40x30, spp: 4}", &error));
    check(orbray_scene_set(scene, "camera", "{position: [0, -9, 0], look_at: [0, 0, 0], fov: 40}", &error));
    check(orbray_scene_set(scene, "layers.*.color", "[1, 0.5, 0.25]", &error));
    check(orbray_scene_set(scene, "shading", "flat", &error));
    check(orbray_scene_get(scene, "render.spp", value, sizeof value, &error));
    printf("samples asked for: %s\n", value);
    orbray_status refusal = orbray_scene_set(scene, "render.spp", "many", &error);
    printf("a wrong value: status %d, and %d in the error\n", refusal, error.status);
    return scene;
}

static void render(const orbray_scene *scene) {
    orbray_renderer_options options = renderer_options();
    orbray_renderer *renderer;
    check(orbray_renderer_create(&options, &renderer, &error));
    check(orbray_renderer_load(renderer, scene, &error));
    check(orbray_renderer_add_samples(renderer, 4, &error));

    orbray_stats stats;
    orbray_renderer_stats(renderer, begin_struct(), sizeof stats);
    end_struct(&stats, sizeof stats);
    printf("stats: %s, %ux%u, %u samples, finished %d, %d spheres, reused %d\n", stats.device, stats.width,
           stats.height, stats.samples, stats.finished, (int)stats.spheres, stats.reused_tree);

    orbray_image *image;
    check(orbray_renderer_image(renderer, &image, &error));
    const float *middle = orbray_image_pixels(image, NULL, NULL) + (size_t)4 * (WIDTH * HEIGHT + WIDTH) / 2;
    printf("middle pixel: %.2f %.2f %.2f %.2f\n", middle[0], middle[1], middle[2], middle[3]);
    orbray_image_destroy(image);

    orbray_pick pick;
    check(orbray_renderer_pick(renderer, WIDTH / 2.0, HEIGHT / 2.0, begin_struct(), sizeof pick, &error));
    end_struct(&pick, sizeof pick);
    printf("pick: found %d at distance %.2f\n", pick.found, pick.distance);

    orbray_view view;
    orbray_renderer_view(renderer, begin_struct(), sizeof view);
    end_struct(&view, sizeof view);
    view.position[1] -= 1;
    check(orbray_renderer_set_view(renderer, &view, false, &error));
    orbray_renderer_view(renderer, &view, sizeof view);
    printf("view: from y = %.2f, over %.2f degrees\n", view.position[1], view.fov);
    orbray_renderer_destroy(renderer);
}

static bool print_event(void *context, const orbray_event *event) {
    if (event->kind == ORBRAY_EVENT_WRITTEN) {
        printf("%s: %s, %u wide\n", (const char *)context, event->output, event->stats->width);
    }
    return true;
}

static void run_batch(const orbray_scene *scene) {
    orbray_renderer_options renderer = renderer_options();
    orbray_batch_options options;
    orbray_batch *batch;
    orbray_batch_options_init(begin_struct(), sizeof options);
    end_struct(&options, sizeof options);
    options.event = print_event;
    options.event_context = "written";
    check(orbray_batch_create(&batch, &error));
    check(orbray_batch_add(batch, scene, "balls.png", NULL, &error));
    check(orbray_batch_run(batch, &renderer, &options, &error));
    orbray_batch_destroy(batch);
}

int main(int count, char **arguments) {
    if (count != 2) {
        return 2;
    }
    describe(arguments[1]);
    list_tables();
    orbray_scene *scene = two_balls();
    render(scene);
    run_batch(scene);
    orbray_scene_destroy(scene);
    return 0;
}
