/* Scene files, as far as the spheres that a back end would get, and job files, as far as each job's settings.
 * Nothing is traced or written. */
#include <ctype.h>
#include <stdlib.h>

#include "batch/job_file.h"
#include "fuzz.h"
#include "render/prepared_scene.h"

enum { MOST_COPIES = 64, MOST_JOBS_OPENED = 8 };

/* Any value might be a path. One whose every slash follows a letter or digit is not absolute and has no
 * "../", even as a pattern. A backslash could hide a slash in a value that is read as YAML again. */
static bool is_confined(const Node *node) {
    for (const char *at = node->text; at && *at; at++) {
        if (*at == '\\' || (*at == '/' && (at == node->text || !isalnum((unsigned char)at[-1])))) {
            return false;
        }
    }
    for (size_t i = 0; !node->is_alias && i < node->count; i++) {
        if (!is_confined(&node->items[i])) {
            return false;
        }
    }
    return true;
}

/* NULL unless it is YAML that names nothing outside the scratch folder. */
static const char *write_confined(const char *name, Span input) {
    const char *path = scratch_write(name, input);
    orbray_error error = {0};
    Node root = {0};
    bool ok = explained(document_read_file(&root, path, &error), &error) && is_confined(&root);
    document_free(&root);
    return ok ? path : NULL;
}

/* Many replicas are slow by right, and so are many copies. */
static bool is_small(const Settings *settings) {
    double copies = 1;
    for (size_t i = 0; i < settings->layers.count; i++) {
        const int *counts = settings->layers.items[i].replicate;
        copies *= 1 + (double)settings->layers.items[i].copies.count;
        if ((double)counts[0] * counts[1] * counts[2] * copies > MOST_COPIES) {
            return false;
        }
    }
    return true;
}

static void load(const orbray_scene *scene) {
    const orbray_renderer_options options = {.size = sizeof options, .threads = 1};
    orbray_error error = {0};
    SceneData loaded = {0};
    Text saved = {0};
    PreparedScene *prepared = calloc(1, sizeof *prepared);
    require(prepared);
    if (explained(prepared_load(prepared, &loaded, scene, &options, &error), &error)) {
        explained(settings_write(&prepared->settings, scratch_path("saved.yaml"), &saved, &error), &error);
    }
    text_free(&saved);
    prepared_free(prepared);
    scene_data_free(&loaded);
    free(prepared);
}

void fuzz_scene(Span input) {
    const char *path = write_confined("scene.yaml", input);
    orbray_error error = {0};
    orbray_scene *scene = NULL;
    if (path && explained(!orbray_scene_open(path, &scene, &error), &error) && is_small(&scene->settings)) {
        load(scene);
    }
    orbray_scene_destroy(scene);
}

void fuzz_jobs(Span input) {
    const char *path = write_confined("jobs.yaml", input);
    orbray_error error = {0};
    orbray_batch *batch = NULL;
    if (path && explained(!orbray_batch_open(path, &batch, &error), &error)) {
        for (size_t i = 0; i < batch->job_count; i += 1 + batch->job_count / MOST_JOBS_OPENED) {
            orbray_scene *own;
            explained(job_scene(batch, &batch->jobs[i], &own, &error) != NULL, &error);
            orbray_scene_destroy(own);
        }
    }
    orbray_batch_destroy(batch);
}
