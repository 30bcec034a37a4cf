#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "base/threads.h"
#include "cli/commands.h"
#include "cli/messages.h"
#include "cli/setup.h"

static orbray_status add_all_samples(orbray_renderer *renderer, orbray_stats *stats, orbray_error *error) {
    orbray_status status;
    do {
        status = orbray_renderer_add_samples(renderer, 0, error);
        orbray_renderer_stats(renderer, stats, sizeof *stats);
        progress_show(stats->progress, stats->trace_ms);
    } while (status == ORBRAY_OK && !stats->finished);
    progress_clear();
    return status;
}

static orbray_status write_image(orbray_renderer *renderer, const char *path, orbray_error *error) {
    orbray_image *image;
    orbray_status status = orbray_renderer_image(renderer, &image, error);
    status = status ? status : orbray_image_write(image, path, error);
    orbray_image_destroy(image);
    return status;
}

static ExitStatus print_json(const char *path, const orbray_stats *stats, double write_ms, double total_ms) {
    Text output = {0};
    text_append_quoted(&output, path);
    if (output.failed) {
        text_free(&output);
        return complain(EXIT_FAILED, "out of memory");
    }
    printf(
        "{\"output\": %s, \"device\": \"%s\", \"width\": %" PRIu32 ", \"height\": %" PRIu32
        ", \"spp\": %" PRIu32 ", \"spheres\": %" PRIu64 ", \"rays\": %" PRIu64 ", \"shadow_rays\": %" PRIu64
        ", \"load_ms\": %.3f, \"build_ms\": %.3f, \"trace_ms\": %.3f, \"write_ms\": %.3f, \"total_ms\": %.3f"
        ", \"device_bytes\": %" PRIu64 "}\n",
        text_chars(&output), stats->device, stats->width, stats->height, stats->samples, stats->spheres,
        stats->rays, stats->shadow_rays, stats->load_ms, stats->build_ms, stats->trace_ms, write_ms, total_ms,
        stats->device_bytes);
    text_free(&output);
    return EXIT_DONE;
}

static ExitStatus render_picture(const Options *options, orbray_renderer *renderer, double started) {
    const char *path = options->run[RUN_OUTPUT];
    orbray_error error;
    orbray_stats stats;
    if (add_all_samples(renderer, &stats, &error)) {
        return report(&error);
    }
    double traced = clock_ms();
    if (write_image(renderer, path, &error)) {
        return report(&error);
    }
    return options->run[RUN_JSON] ? print_json(path, &stats, clock_ms() - traced, clock_ms() - started)
                                  : EXIT_DONE;
}

static ExitStatus render_scene(const Options *options, const orbray_scene *scene, double started) {
    const char *path = options->run[RUN_OUTPUT];
    const char *saved = options->run[RUN_SAVE_SCENE];
    orbray_error error;
    orbray_renderer_options wanted = renderer_options_from(options);
    orbray_renderer *renderer = NULL;
    ExitStatus status = EXIT_DONE;
    if ((path && orbray_image_check_path(path, &error)) ||
        orbray_renderer_create(&wanted, &renderer, &error) || orbray_renderer_load(renderer, scene, &error) ||
        (path && orbray_renderer_check_output(renderer, path, &error)) ||
        (saved && orbray_renderer_save_scene(renderer, saved, &error))) {
        status = report(&error);
    } else if (path) {
        status = render_picture(options, renderer, started);
    }
    orbray_renderer_destroy(renderer);
    return status;
}

ExitStatus command_render(const Options *options) {
    double started = clock_ms();
    if (options->run[RUN_NO_INTEROP]) {
        return complain(EXIT_USAGE, "--no-interop applies to the window of orbray view only");
    }
    if (options->input_count && !options->run[RUN_OUTPUT] && !options->run[RUN_SAVE_SCENE]) {
        return complain(EXIT_USAGE, "name the picture with -o, such as -o out.png");
    }
    orbray_scene *scene = NULL;
    orbray_error error;
    ExitStatus status =
        scene_from_options(options, &scene, &error) ? render_scene(options, scene, started) : report(&error);
    orbray_scene_destroy(scene);
    return status;
}
