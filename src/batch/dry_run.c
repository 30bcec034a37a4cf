#include "batch/dry_run.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/paths.h"
#include "batch/encoder.h"
#include "batch/job_file.h"
#include "batch/movie.h"
#include "batch/output_name.h"
#include "image/output.h"
#include "scene/check.h"

static bool fail_piped(orbray_error *error) {
    return fail(error, ORBRAY_ERROR_ARGUMENT, "the frames of a pipe cannot be listed before they are read");
}

bool job_timeline(const orbray_batch *batch, const Job *job, int threads, SceneData *data, Timeline *timeline,
                  orbray_error *error) {
    orbray_scene *own;
    Series inputs = {0};
    const orbray_scene *scene = job_scene(batch, job, &own, error);
    *timeline = ONE_PICTURE;
    bool ok = scene && name_check(job->output, error) && settings_check(&scene->settings, error) &&
              inputs_list(&inputs, &scene->settings, error);
    bool counts = ok && !is_movie_file(job->output) && is_animated(&scene->settings, job->output);
    for (size_t i = 0; counts && i < inputs.count; i++) {
        counts = !path_is_pipe(inputs.paths[i]);
        ok = counts || !name_is_numbered(job->output) || fail_piped(error);
    }
    if (counts) {
        ok = scene_data_open(data, scene, threads, (Notices){0}, error) &&
             timeline_make(timeline, &scene->settings, job->output, data, error);
    }
    series_free(&inputs);
    orbray_scene_destroy(own);
    return ok;
}

typedef struct DryRun {
    const orbray_batch *batch;
    const orbray_batch_options *options;
    orbray_renderer_options reading; /* without notices */
    SceneData data;
    bool goes_on;
} DryRun;

/* Prepares the job as a real run does before its first picture. A pipe is not read, since the real run needs
 * it. */
static bool rehearse(DryRun *run, const Job *job, const orbray_scene *scene, Movie *movie,
                     orbray_error *error) {
    PreparedScene *survey = &movie->survey;
    Series inputs = {0};
    bool ok = inputs_list(&inputs, &scene->settings, error);
    bool is_piped = false;
    for (size_t i = 0; i < inputs.count; i++) {
        is_piped = is_piped || path_is_pipe(inputs.paths[i]);
    }
    series_free(&inputs);
    if (!ok || is_piped) {
        return ok && settings_check(&scene->settings, error) &&
               settings_copy(&survey->settings, &scene->settings, error) &&
               input_files_find(&survey->inputs, &scene->settings, error) &&
               (!job->output || !name_is_numbered(job->output) || fail_piped(error));
    }
    if (!is_animated(&scene->settings, job->output)) {
        return prepared_load(survey, &run->data, scene, &run->reading, error);
    }
    return prepared_open(survey, &run->data, scene, &run->reading, error) &&
           movie_survey(movie, &run->data, job->output, &run->reading, error);
}

static bool check_file(const Job *job, const PreparedScene *survey, const Text *name, orbray_error *error) {
    return text_check(name, error) && output_check(name->chars, job_makes_folders(job), error) &&
           (!is_movie_file(name->chars) || movie_file_check(name->chars, &survey->settings, error)) &&
           check_output_path(&survey->settings, &survey->inputs, name->chars, error);
}

static void send_event(DryRun *run, orbray_event event) {
    event.size = sizeof event;
    run->goes_on = run->options->event(run->options->event_context, &event);
}

static bool list_pictures(DryRun *run, size_t index, const Movie *movie, orbray_error *error) {
    const Job *job = &run->batch->jobs[index];
    Timeline timeline =
        movie->timeline.pictures && !is_movie_file(job->output) ? movie->timeline : ONE_PICTURE;
    bool ok = true;
    for (size_t picture = 0; ok && run->goes_on && picture < timeline.pictures; picture++) {
        int64_t number = timeline_number(&timeline, picture);
        Text name = name_for(job->output, number);
        ok = check_file(job, &movie->survey, &name, error);
        if (ok && shard_has_picture(run->batch, run->options, picture)) {
            send_event(run,
                       (orbray_event){
                           .kind = ORBRAY_EVENT_LISTED, .job = index, .output = name.chars, .frame = number});
        }
        text_free(&name);
    }
    return ok;
}

/* Whether that file lies in a folder that is made for the job's output. */
static bool makes_folder_of(const Job *job, const char *path) {
    return job->output && job_makes_folders(job) &&
           strncmp(path, job->output, (size_t)(path_name(path) - path)) == 0;
}

static bool try_job(DryRun *run, size_t index, orbray_error *error) {
    const Job *job = &run->batch->jobs[index];
    orbray_scene *own;
    const orbray_scene *scene = job_scene(run->batch, job, &own, error);
    Movie *movie = scene ? array_zeroed(1, sizeof *movie, error) : NULL;
    bool ok = movie && (!job->output || name_check(job->output, error)) &&
              rehearse(run, job, scene, movie, error) &&
              (!job->saved_scene ||
               (check_scene_path(&movie->survey.settings, &movie->survey.inputs, job->saved_scene, error) &&
                output_check(job->saved_scene, makes_folder_of(job, job->saved_scene), error))) &&
              (!job->output || list_pictures(run, index, movie, error));
    if (movie) {
        movie_free(movie);
    }
    free(movie);
    orbray_scene_destroy(own);
    return ok;
}

bool batch_dry_run(const orbray_batch *batch, const orbray_renderer_options *renderer_options,
                   const orbray_batch_options *options, orbray_error *error) {
    DryRun run = {
        batch, options, {.size = sizeof run.reading, .threads = renderer_options->threads}, .goes_on = true};
    bool ok = true;
    for (size_t index = 0; run.goes_on && index < batch->job_count; index++) {
        const char *output = batch->jobs[index].output;
        orbray_error failure;
        if (!shard_has_job(batch, options, index) || try_job(&run, index, &failure)) {
            continue;
        }
        Text name = output ? name_to_show(output) : (Text){0};
        send_event(&run, (orbray_event){.kind = ORBRAY_EVENT_FAILED,
                                        .job = index,
                                        .output = name.failed ? output : name.chars,
                                        .error = &failure});
        text_free(&name);
        scene_data_free(&run.data);
        *error = ok ? failure : *error;
        ok = false;
    }
    scene_data_free(&run.data);
    return run.goes_on ? ok : fail_stopped(error);
}
