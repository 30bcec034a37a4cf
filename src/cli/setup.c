#include "cli/setup.h"

#include <string.h>

#include "cli/messages.h"

bool scene_from_options(const void *options, orbray_scene **scene, orbray_error *error) {
    const Options *given = options;
    if (given->input_count == 0) {
        return fail(error, ORBRAY_ERROR_ARGUMENT, "give a scene file or a data file; see orbray --help");
    }
    if (orbray_scene_open_series(given->inputs, given->input_count, scene, error)) {
        return false;
    }
    for (const Change *change = given->changes; change < given->changes + given->change_count; change++) {
        if (orbray_scene_set(*scene, change->key, change->value, error)) {
            bool by_key = strcmp(change->flag, "set") == 0;
            return fail(error, error->status, "--%s%s%s: %s", change->flag, by_key ? " " : "",
                        by_key ? change->key : "", error->message);
        }
    }
    return true;
}

orbray_renderer_options renderer_options_from(const Options *options) {
    orbray_renderer_options wanted;
    orbray_renderer_options_init(&wanted, sizeof wanted);
    wanted.device = options->run[RUN_DEVICE];
    wanted.threads = options->threads;
    wanted.sphere_cache = options->sphere_cache;
    wanted.notice = print_notice;
    return wanted;
}
