#include "batch/name_clashes.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/labels.h"
#include "base/memory.h"
#include "base/paths.h"
#include "batch/dry_run.h"
#include "batch/job_file.h"
#include "batch/output_name.h"
#include "image/image.h"

/* A job's output, or a file that it reads. */
typedef struct FileUse {
    char *head; /* what the names of the written files begin with, or the whole name of a file that is read */
    const Job *job;
    unsigned passes; /* the passes that get files of their own */
    bool is_read, may_clash;
} FileUse;

typedef struct FileUses {
    FileUse *items;
    size_t count, capacity;
    Labels inputs; /* those seen so far, as they are spelt */
} FileUses;

static int by_head(const void *a, const void *b) {
    const FileUse *first = a;
    const FileUse *second = b;
    int order = strcmp(first->head, second->head);
    return order ? order : (first->job > second->job) - (first->job < second->job);
}

/* Appends what the names of all files of an output begin with. That is the part before the number, or before
 * the ending if passes replace it. Only the folder is resolved, because the start of the file's name could
 * happen to name another folder. */
static void append_head(Text *text, const char *output, bool has_passes) {
    Text head = {0};
    Text folder = {0};
    name_append_head(&head, output);
    const char *name = path_name(text_chars(&head));
    if (name_is_numbered(output) || has_passes) {
        const char *dot = name_is_numbered(output) ? NULL : strrchr(name, '.');
        path_append_relative(&folder, text_chars(&head), ".");
        path_append_resolved(text, text_chars(&folder));
        text_append(text, "/%.*s", (int)(dot ? (size_t)(dot + 1 - name) : strlen(name)), name);
    } else {
        path_append_resolved(text, text_chars(&head));
    }
    text->failed |= head.failed || folder.failed;
    text_free(&folder);
    text_free(&head);
}

/* Takes over `head`. */
static bool add_use(FileUses *uses, FileUse use, Text head, orbray_error *error) {
    if (!((head.chars && !head.failed) || fail_memory(error)) ||
        !array_reserve(&uses->items, &uses->capacity, uses->count + 1, sizeof use, error)) {
        text_free(&head);
        return false;
    }
    use.head = head.chars;
    uses->items[uses->count++] = use;
    return true;
}

static bool add_input(FileUses *uses, const Job *job, const char *path, orbray_error *error) {
    orbray_error unused;
    uint32_t index;
    Text head = {0};
    bool may_be_output = strcmp(path, "-") == 0 || image_check_ending(path, &unused);
    if (!may_be_output || labels_find(&uses->inputs, path, &index)) {
        return true;
    }
    path_append_resolved(&head, path_for_system(path));
    return add_use(uses, (FileUse){.job = job, .is_read = true}, head, error) &&
           labels_intern(&uses->inputs, span_of(path), &index, error);
}

/* A fault in a job is ignored here, and reported when the job runs. Running out of memory is not ignored,
 * since a clash could then be missed. */
static bool add_uses(FileUses *uses, const orbray_batch *batch, const Job *job, orbray_error *error) {
    orbray_scene *own;
    const orbray_scene *scene = job_scene(batch, job, &own, error);
    Series inputs = {0};
    bool ok =
        (scene && inputs_list(&inputs, &scene->settings, error)) || error->status != ORBRAY_ERROR_MEMORY;
    for (size_t i = 0; ok && i < inputs.count; i++) {
        ok = add_input(uses, job, inputs.paths[i], error);
    }
    if (ok && job->output) {
        unsigned passes =
            scene && !path_ends_in(job->output, ".exr") ? (unsigned)scene->settings.render.passes : 0;
        Text head = {0};
        append_head(&head, job->output, passes != 0);
        ok = add_use(uses, (FileUse){.job = job, .passes = passes}, head, error);
    }
    series_free(&inputs);
    orbray_scene_destroy(own);
    return ok;
}

typedef struct Claims {
    Labels names;
    const FileUse **uses; /* who claimed each name */
    size_t capacity;
} Claims;

static bool refuse_clash(const FileUse *a, const FileUse *b, const char *name, orbray_error *error) {
    bool a_is_blamed = a->is_read == b->is_read ? a->job > b->job : b->is_read;
    const Job *blamed = (a_is_blamed ? a : b)->job;
    const FileUse *other = a_is_blamed ? b : a;
    if (!other->job->entry) {
        return fail_at(error, blamed->place,
                       other->is_read ? "a job writes %s, which is an input" : "two jobs write %s", name);
    }
    if (other->is_read) {
        return fail_at(error, blamed->place, "this job writes %s, which the one on line %" PRId64 " reads",
                       name, other->job->place.line);
    }
    return blamed->entry == other->job->entry
               ? fail_at(error, blamed->place,
                         "this sweep writes %s twice; put each swept {key} in its output", name)
               : fail_at(error, blamed->place, "this job writes %s, and so does the one on line %" PRId64,
                         name, other->job->place.line);
}

static bool claim(Claims *claims, const FileUse *use, const char *name, orbray_error *error) {
    Text path = {0};
    path_append_resolved(&path, name);
    size_t known = claims->names.count;
    uint32_t index = 0;
    bool ok = text_check(&path, error) &&
              labels_intern(&claims->names, span_of(text_chars(&path)), &index, error) &&
              array_reserve(&claims->uses, &claims->capacity, known + 1, sizeof(const FileUse *), error);
    text_free(&path);
    if (ok && index < known) {
        return (use->is_read && claims->uses[index]->is_read) ||
               refuse_clash(use, claims->uses[index], name, error);
    }
    if (ok) {
        claims->uses[index] = use;
    }
    return ok;
}

static bool claim_picture(Claims *claims, const FileUse *use, int64_t number, orbray_error *error) {
    Text name = name_for(use->job->output, number);
    bool ok = text_check(&name, error) && claim(claims, use, name.chars, error);
    for (int pass = 0; ok && use->passes >> pass; pass++) {
        Text beside = pass_path(text_chars(&name), &PASSES[pass]);
        ok = !(use->passes >> pass & 1) ||
             (text_check(&beside, error) && claim(claims, use, beside.chars, error));
        text_free(&beside);
    }
    text_free(&name);
    return ok;
}

/* Claims the name of every file, and fails at the first that is claimed twice. Counting frames takes a pass
 * over the data, so only outputs whose names begin alike are looked at. A job whose frames cannot be counted
 * claims its first number. */
static bool claim_all(const orbray_batch *batch, const FileUses *uses, int threads, orbray_error *error) {
    Claims claims = {0};
    SceneData data = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < uses->count; i++) {
        const FileUse *use = &uses->items[i];
        orbray_error unused;
        Timeline timeline;
        if (!use->may_clash || use->is_read) {
            ok = !use->may_clash || claim(&claims, use, use->head, error);
            continue;
        }
        if (!name_is_numbered(use->job->output) ||
            !job_timeline(batch, use->job, threads, &data, &timeline, &unused)) {
            timeline = ONE_PICTURE;
        }
        for (size_t picture = 0; ok && picture < timeline.pictures; picture++) {
            ok = claim_picture(&claims, use, timeline_number(&timeline, picture), error);
        }
    }
    scene_data_free(&data);
    labels_free(&claims.names);
    free(claims.uses);
    return ok;
}

static void mark_possible_clashes(FileUse *uses, size_t count) {
    qsort(uses, count, sizeof *uses, by_head);
    for (size_t i = 1, open = 0; i < count; i++) {
        bool begins_alike = strncmp(uses[open].head, uses[i].head, strlen(uses[open].head)) == 0;
        uses[open].may_clash |= uses[i].may_clash = begins_alike;
        open = begins_alike ? open : i;
    }
}

/* A batch of one job needs no check here, because every job checks that it does not overwrite its own inputs.
 */
bool batch_check_names(const orbray_batch *batch, int threads, orbray_error *error) {
    FileUses uses = {0};
    bool ok = true;
    for (size_t i = 0; ok && batch->job_count > 1 && i < batch->job_count; i++) {
        ok = add_uses(&uses, batch, &batch->jobs[i], error);
    }
    if (uses.items) {
        mark_possible_clashes(uses.items, uses.count);
        ok = ok && claim_all(batch, &uses, threads, error);
        for (size_t i = 0; i < uses.count; i++) {
            free(uses.items[i].head);
        }
    }
    free(uses.items);
    labels_free(&uses.inputs);
    return ok;
}
