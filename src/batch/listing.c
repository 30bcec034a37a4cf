#include "batch/listing.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/labels.h"
#include "base/memory.h"
#include "base/paths.h"
#include "batch/names.h"
#include "batch/timeline.h"
#include "scene/plan.h"

/* Reads no more of the data than the count of its frames needs. */
static bool job_timeline(const orbray_batch *batch, const Job *job, int threads, Loaded *loaded,
                         Timeline *timeline, orbray_error *error) {
    orbray_scene *own;
    Series inputs = {0};
    const orbray_scene *scene = job_scene(batch, job, &own, error);
    *timeline = (Timeline){.pictures = 1, .spacing = 1};
    bool ok =
        scene && settings_check(&scene->settings, error) && inputs_list(&inputs, &scene->settings, error);
    for (size_t i = 0; ok && name_is_numbered(job->output) && i < inputs.count; i++) {
        ok = !path_is_pipe(inputs.paths[i]) ||
             fail(error, ORBRAY_ERROR_ARGUMENT, "the frames of a pipe cannot be listed before they are read");
    }
    if (ok && name_is_numbered(job->output)) {
        ok = layers_open(loaded, scene, threads, (Notices){0}, error) &&
             timeline_make(timeline, &scene->settings, job->output, loaded, error);
    }
    series_free(&inputs);
    orbray_scene_destroy(own);
    return ok;
}

typedef struct Head {
    char *text; /* what the job's files begin with, or all of the name of its one */
    const Job *job;
    bool may_clash;
} Head;

static int by_text(const void *a, const void *b) {
    const Head *first = a;
    const Head *second = b;
    int order = strcmp(first->text, second->text);
    return order ? order : (first->job > second->job) - (first->job < second->job);
}

/* The folder is resolved apart from the start of the file's name, which could be that of another folder. */
static char *head_of(const char *output) {
    Text head = {0};
    Text folder = {0};
    Text text = {0};
    name_append_head(&head, output);
    bool is_whole = !name_is_numbered(output);
    path_append_relative(&folder, text_chars(&head), ".");
    path_append_resolved(&text, text_chars(is_whole ? &head : &folder));
    text_append(&text, "%s%s", is_whole ? "" : "/", is_whole ? "" : path_name(text_chars(&head)));
    text_free(&folder);
    text_free(&head);
    return text.chars;
}

typedef struct Claims {
    Labels names;
    const Job **jobs; /* by name */
    size_t capacity;
} Claims;

static bool claim(Claims *claims, const Job *job, int64_t number, orbray_error *error) {
    Text name = name_for(job->output, number);
    Text path = {0};
    path_append_resolved(&path, text_chars(&name));
    size_t known = claims->names.count;
    uint32_t index = 0;
    bool ok = labels_intern(&claims->names, span_of(text_chars(&path)), &index, error) &&
              array_reserve(&claims->jobs, &claims->capacity, known + 1, sizeof(const Job *), error);
    if (ok && index < known) {
        const Job *later = job > claims->jobs[index] ? job : claims->jobs[index];
        const Job *earlier = job > claims->jobs[index] ? claims->jobs[index] : job;
        ok =
            job->entry && later->entry == earlier->entry
                ? fail_at(error, later->place,
                          "this sweep writes %s twice; put each swept {key} in its output", text_chars(&name))
            : earlier->entry
                ? fail_at(error, later->place, "this job writes %s, and so does the one on line %" PRId64,
                          text_chars(&name), earlier->place.line)
                : fail_at(error, later->place, "two jobs write %s", text_chars(&name));
    } else if (ok) {
        claims->jobs[index] = job;
    }
    text_free(&name);
    text_free(&path);
    return ok;
}

/* Counting frames takes a pass over the data, so it is done only where names begin alike. A job whose frames
 * cannot be counted claims its first number, and says what is wrong when it is run. */
static bool claim_all(const orbray_batch *batch, const Head *heads, size_t count, int threads,
                      orbray_error *error) {
    Claims claims = {0};
    Loaded loaded = {0};
    bool ok = true;
    for (const Head *head = heads; ok && head < heads + count; head++) {
        orbray_error unused;
        Timeline timeline;
        if (!head->may_clash) {
            continue;
        }
        if (!name_is_numbered(head->job->output) ||
            !job_timeline(batch, head->job, threads, &loaded, &timeline, &unused)) {
            timeline = (Timeline){.pictures = 1, .spacing = 1};
        }
        for (size_t picture = 0; ok && picture < timeline.pictures; picture++) {
            ok = claim(&claims, head->job, timeline_number(&timeline, picture), error);
        }
    }
    loaded_free(&loaded);
    labels_free(&claims.names);
    free(claims.jobs);
    return ok;
}

bool batch_check_names(const orbray_batch *batch, int threads, orbray_error *error) {
    Head *heads = array_new(batch->job_count, sizeof *heads, error);
    size_t count = 0;
    bool ok = heads != NULL;
    for (const Job *job = batch->jobs; ok && job < batch->jobs + batch->job_count; job++) {
        if (job->output) {
            heads[count++] = (Head){head_of(job->output), job, false};
            ok = heads[count - 1].text || fail_memory(error);
        }
    }
    if (ok) {
        qsort(heads, count, sizeof *heads, by_text);
    }
    for (size_t i = 1, open = 0; ok && i < count; i++) {
        bool begins_alike = strncmp(heads[open].text, heads[i].text, strlen(heads[open].text)) == 0;
        heads[open].may_clash |= heads[i].may_clash = begins_alike;
        open = begins_alike ? open : i;
    }
    ok = ok && claim_all(batch, heads, count, threads, error);
    while (count > 0) {
        free(heads[--count].text);
    }
    free(heads);
    return ok;
}

bool batch_list(const orbray_batch *batch, const orbray_renderer_options *renderer_options,
                const orbray_batch_options *options, orbray_error *error) {
    Loaded loaded = {0};
    bool ok = true;
    bool goes_on = true;
    for (size_t index = 0; goes_on && index < batch->job_count; index++) {
        const Job *job = &batch->jobs[index];
        orbray_error failure;
        Timeline timeline;
        if (!job->output || !shard_has_job(batch, options, index)) {
            continue;
        }
        bool is_known = job_timeline(batch, job, renderer_options->threads, &loaded, &timeline, &failure);
        for (size_t picture = 0; goes_on && picture < (is_known ? timeline.pictures : 1); picture++) {
            int64_t number = is_known ? timeline_number(&timeline, picture) : 0;
            Text name = name_for(job->output, number);
            orbray_event event = {.size = sizeof event,
                                  .kind = is_known ? ORBRAY_EVENT_LISTED : ORBRAY_EVENT_FAILED,
                                  .job = index,
                                  .output = is_known ? text_chars(&name) : job->output,
                                  .frame = number,
                                  .error = is_known ? NULL : &failure};
            goes_on = (is_known && !shard_has_picture(batch, options, picture)) ||
                      options->event(options->event_context, &event);
            text_free(&name);
        }
        if (ok && !is_known) {
            *error = failure;
            ok = false;
        }
    }
    loaded_free(&loaded);
    return goes_on ? ok : fail_stopped(error);
}
