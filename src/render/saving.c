/* Files that a render writes must not be those that it reads. */
#include <strings.h>
#include <sys/stat.h>

#include "render/renderer.h"

static bool is_no_input(const Shot *shot, const char *path, orbray_error *error) {
    struct stat output;
    struct stat input;
    bool exists = stat(path, &output) == 0;
    for (size_t i = 0; exists && i < shot->inputs.count; i++) {
        if (stat(shot->inputs.paths[i], &input) == 0 && input.st_dev == output.st_dev &&
            input.st_ino == output.st_ino) {
            return fail(error, ORBRAY_ERROR_ARGUMENT, "%s is an input, and would be overwritten", path);
        }
    }
    return true;
}

orbray_status orbray_renderer_check_output(const orbray_renderer *renderer, const char *path,
                                           orbray_error *error) {
    orbray_error failure;
    const RenderSettings *render = &renderer->shot.settings.render;
    const char *ending = strrchr(path, '.');
    bool ok = require_scene(renderer, &failure) && is_no_input(&renderer->shot, path, &failure) &&
              (!is_set(render->dpi) || (ending && strcasecmp(ending, ".png") == 0) ||
               fail(&failure, ORBRAY_ERROR_ARGUMENT, "dpi is recorded in a PNG only"));
    for (int pass = 0; ok && pass < PASS_COUNT; pass++) {
        Text name = pass_path(path, &PASSES[pass]);
        ok = !(render->passes >> pass & 1) || is_no_input(&renderer->shot, text_chars(&name), &failure);
        text_free(&name);
    }
    return error_return(ok, &failure, error);
}

bool has_no_arrays(const Settings *settings, orbray_error *error) {
    for (size_t i = 0; i < settings->layers.count; i++) {
        if (settings->layers.items[i].given_arrays) {
            return fail(error, ORBRAY_ERROR_ARGUMENT,
                        "a scene with a layer of arrays cannot be saved or copied");
        }
    }
    return true;
}

orbray_status orbray_renderer_save_scene(const orbray_renderer *renderer, const char *path,
                                         orbray_error *error) {
    orbray_error failure;
    const Settings *settings = &renderer->shot.settings;
    Text text = {0};
    Output output = {0};
    bool ok = require_scene(renderer, &failure) &&
              (is_scene_file(path) || fail(&failure, ORBRAY_ERROR_ARGUMENT,
                                           "a scene file's name must end in .yaml or .yml, unlike %s", path));
    ok = ok && has_no_arrays(settings, &failure);
    ok = ok && is_no_input(&renderer->shot, path, &failure) &&
         settings_write(settings, path, &text, &failure) && output_open(&output, path, &failure) &&
         output_append(&output, text.chars, text.length, &failure) && output_commit(&output, &failure);
    output_discard(&output);
    text_free(&text);
    return error_return(ok, &failure, error);
}
