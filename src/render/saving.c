/* Files that a render writes must not be those that it reads. */
#include <stdlib.h>
#include <sys/stat.h>

#include "base/memory.h"
#include "base/paths.h"
#include "render/renderer.h"

typedef struct FileId {
    uint64_t device, inode;
} FileId;

static bool identify(const char *path, FileId *id) {
    struct stat status = {0};
    bool exists = stat(path, &status) == 0;
    *id = (FileId){status.st_dev, status.st_ino};
    return exists;
}

static int by_bytes(const void *a, const void *b) {
    return memcmp(a, b, sizeof(FileId));
}

bool prepared_note_inputs(PreparedScene *prepared, orbray_error *error) {
    Series inputs = {0};
    bool ok = inputs_list(&inputs, &prepared->settings, error) &&
              (prepared->inputs = array_new(inputs.count, sizeof(FileId), error));
    for (size_t i = 0; ok && i < inputs.count; i++) {
        prepared->input_count += identify(inputs.paths[i], &prepared->inputs[prepared->input_count]);
    }
    if (ok) {
        qsort(prepared->inputs, prepared->input_count, sizeof(FileId), by_bytes);
    }
    series_free(&inputs);
    return ok;
}

static bool is_no_input(const PreparedScene *prepared, const char *path, orbray_error *error) {
    FileId id;
    return !identify(path, &id) ||
           !bsearch(&id, prepared->inputs, prepared->input_count, sizeof id, by_bytes) ||
           fail(error, ORBRAY_ERROR_ARGUMENT, "%s is an input, and would be overwritten", path);
}

bool prepared_check_output(const PreparedScene *prepared, const char *path, orbray_error *error) {
    const RenderSettings *render = &prepared->settings.render;
    bool ok = is_no_input(prepared, path, error) &&
              (!is_set(render->dpi) || path_ends_in(path, ".png") ||
               fail(error, ORBRAY_ERROR_ARGUMENT, "dpi is recorded in a PNG only"));
    for (int pass = 0; ok && pass < PASS_COUNT; pass++) {
        Text name = pass_path(path, &PASSES[pass]);
        ok = !(render->passes >> pass & 1) ||
             (text_check(&name, error) && is_no_input(prepared, name.chars, error));
        text_free(&name);
    }
    return ok;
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

bool prepared_save_scene(const PreparedScene *prepared, const char *path, orbray_error *error) {
    Text text = {0};
    bool ok =
        (is_yaml_file(path) || fail(error, ORBRAY_ERROR_ARGUMENT,
                                    "a scene file's name must end in .yaml or .yml, unlike %s", path)) &&
        has_no_arrays(&prepared->settings, error) && is_no_input(prepared, path, error) &&
        settings_write(&prepared->settings, path, &text, error) && output_text(path, &text, error);
    text_free(&text);
    return ok;
}

orbray_status orbray_renderer_save_scene(const orbray_renderer *renderer, const char *path,
                                         orbray_error *error) {
    orbray_error failure;
    return error_return(require_scene(renderer, &failure) &&
                            prepared_save_scene(renderer->prepared, path, &failure),
                        &failure, error);
}
