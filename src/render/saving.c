#include "render/saving.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "base/memory.h"
#include "base/paths.h"
#include "image/image.h"
#include "image/output.h"
#include "render/scene_data.h"

typedef struct FileId {
    uint64_t device, inode;
} FileId;

static bool identify(const char *path, FileId *id) {
    struct stat status = {0};
    bool exists = stat(path_for_system(path), &status) == 0;
    *id = (FileId){status.st_dev, status.st_ino};
    return exists;
}

static int by_bytes(const void *a, const void *b) {
    return memcmp(a, b, sizeof(FileId));
}

bool input_files_find(InputFiles *inputs, const Settings *settings, orbray_error *error) {
    Series files = {0};
    bool ok =
        inputs_list(&files, settings, error) && (inputs->ids = array_new(files.count, sizeof(FileId), error));
    for (size_t i = 0; ok && i < files.count; i++) {
        inputs->count += identify(files.paths[i], &inputs->ids[inputs->count]);
    }
    if (ok) {
        qsort(inputs->ids, inputs->count, sizeof(FileId), by_bytes);
    }
    series_free(&files);
    return ok;
}

bool input_files_add_images(InputFiles *inputs, const Mesh *mesh, orbray_error *error) {
    if (mesh->image_count == 0) {
        return true;
    }
    bool ok = array_resize(&inputs->ids, inputs->count + mesh->image_count, sizeof(FileId), error);
    for (size_t i = 0; ok && i < mesh->image_count; i++) {
        const ImageSource *image = &mesh->images[i];
        uint32_t unused;
        if (!image->bytes && !labels_find(&inputs->images, image->name, &unused)) {
            inputs->count += identify(image->name, &inputs->ids[inputs->count]);
            ok = labels_intern(&inputs->images, span_of(image->name), &unused, error);
        }
    }
    qsort(inputs->ids, inputs->count, sizeof(FileId), by_bytes);
    return ok;
}

void input_files_free(InputFiles *inputs) {
    labels_free(&inputs->images);
    free(inputs->ids);
    *inputs = (InputFiles){0};
}

static bool is_no_input(const InputFiles *inputs, const char *path, orbray_error *error) {
    FileId id;
    return !identify(path, &id) || !bsearch(&id, inputs->ids, inputs->count, sizeof id, by_bytes) ||
           fail(error, ORBRAY_ERROR_ARGUMENT, "%s is an input, and would be overwritten", path);
}

bool check_output_path(const Settings *settings, const InputFiles *inputs, const char *path,
                       orbray_error *error) {
    const RenderSettings *render = &settings->render;
    bool ok = (is_standard_output(path) || is_no_input(inputs, path, error)) &&
              image_check_passes(path, (unsigned)render->passes, error) &&
              (!is_set(render->dpi) || image_holds_dpi(path) ||
               fail(error, ORBRAY_ERROR_ARGUMENT, "dpi is recorded in a PNG or JPEG only"));
    for (int pass = 0; ok && pass < PASS_COUNT; pass++) {
        Text name = pass_path(path, &PASSES[pass]);
        ok = !(render->passes >> pass & 1) ||
             (text_check(&name, error) && is_no_input(inputs, name.chars, error));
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

bool check_scene_path(const Settings *settings, const InputFiles *inputs, const char *path,
                      orbray_error *error) {
    return (is_yaml_file(path) || fail(error, ORBRAY_ERROR_ARGUMENT,
                                       "a scene file's name must end in .yaml or .yml, unlike %s", path)) &&
           has_no_arrays(settings, error) && is_no_input(inputs, path, error);
}

bool save_scene_file(const Settings *settings, const InputFiles *inputs, const char *path,
                     orbray_error *error) {
    Text text = {0};
    bool ok = check_scene_path(settings, inputs, path, error) &&
              settings_write(settings, path, &text, error) && output_text(path, &text, error);
    text_free(&text);
    return ok;
}
