#include "batch/dry_run.h"

#include "base/paths.h"
#include "batch/encoder.h"
#include "batch/job_file.h"
#include "batch/output_name.h"
#include "scene/check.h"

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
        ok = counts || !name_is_numbered(job->output) ||
             fail(error, ORBRAY_ERROR_ARGUMENT, "the frames of a pipe cannot be listed before they are read");
    }
    if (counts) {
        ok = scene_data_open(data, scene, threads, (Notices){0}, error) &&
             timeline_make(timeline, &scene->settings, job->output, data, error);
    }
    series_free(&inputs);
    orbray_scene_destroy(own);
    return ok;
}

bool batch_dry_run(const orbray_batch *batch, const orbray_renderer_options *renderer_options,
                   const orbray_batch_options *options, orbray_error *error) {
    SceneData data = {0};
    bool ok = true;
    bool goes_on = true;
    for (size_t index = 0; goes_on && index < batch->job_count; index++) {
        const Job *job = &batch->jobs[index];
        orbray_error failure;
        Timeline timeline;
        if (!job->output || !shard_has_job(batch, options, index)) {
            continue;
        }
        bool is_known = job_timeline(batch, job, renderer_options->threads, &data, &timeline, &failure);
        for (size_t picture = 0; goes_on && picture < (is_known ? timeline.pictures : 1); picture++) {
            int64_t number = is_known ? timeline_number(&timeline, picture) : 0;
            Text name = is_known ? name_for(job->output, number) : name_to_show(job->output);
            is_known = is_known && text_check(&name, &failure);
            orbray_event event = {.size = sizeof event,
                                  .kind = is_known ? ORBRAY_EVENT_LISTED : ORBRAY_EVENT_FAILED,
                                  .job = index,
                                  .output = name.failed ? job->output : text_chars(&name),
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
    scene_data_free(&data);
    return goes_on ? ok : fail_stopped(error);
}
