#include "batch/timeline.h"

#include <inttypes.h>

#include "batch/output_name.h"

static bool has_camera_path(const MovieSettings *movie) {
    return movie->turntable != UNSET || movie->keyframes.count > 0;
}

/* The frames that get a picture each, or NULL if the settings do not say. */
static const char *played_frames(const Settings *settings) {
    return grid_shows_frames(settings) ? NULL : settings->frames;
}

bool is_animated(const Settings *settings, const char *output) {
    const MovieSettings *movie = &settings->movie;
    return (output && name_takes_many(output)) || played_frames(settings) || has_camera_path(movie) ||
           movie->between > 0 || settings_shutter(settings) > 0;
}

static int64_t camera_path_length(const MovieSettings *movie) {
    double last = movie->keyframes.count ? movie->keyframes.items[movie->keyframes.count - 1].frame : 0;
    return (int64_t)fmax(ceil(last) + 1, movie->turntable);
}

void timeline_set_length(Timeline *timeline, int64_t length) {
    timeline->length = length;
    timeline->frames = slice_apply(timeline->slice, length, &timeline->first);
    timeline->pictures = timeline->frames ? (timeline->frames - 1) * timeline->spacing + 1 : 0;
}

/* Frames are counted only as far as the end of the slice and one step beyond it. */
static bool measure_data(Timeline *timeline, SceneData *data, size_t *length, orbray_error *error) {
    Slice slice = timeline->slice;
    timeline->is_piped = scene_data_is_piped(data);
    if (timeline->is_piped) {
        *length = INT32_MAX;
        return slice_runs_forward(slice) ||
               fail(error, ORBRAY_ERROR_ARGUMENT, "a pipe cannot be read backward, or counted from its end");
    }
    bool is_bounded = slice_runs_forward(slice) && slice.has_stop && slice.start < slice.stop;
    return scene_data_count_frames(data, is_bounded ? (size_t)(slice.stop + slice.step) : SIZE_MAX, length,
                                   error);
}

static bool check_timeline(const Timeline *timeline, const Settings *settings, const char *output,
                           orbray_error *error) {
    if (timeline->frames == 0) {
        return fail_at(error, settings->place, "%s selects nothing: there %s %" PRId64 ", counted from 0",
                       settings->frames ? "frames" : "frame", timeline->length > 1 ? "are" : "is",
                       timeline->length);
    }
    if (timeline->spacing > 1 &&
        (timeline->frames == 1 || !(timeline->plays || settings->movie.keyframes.count))) {
        return fail_at(error, settings->movie.place, "pictures between frames need two frames or keyframes");
    }
    if (timeline->shutter > 0 && timeline->length == 1 && !settings_have_motion(settings)) {
        return fail_at(error, settings->movie.place,
                       "motion blur needs two frames, keyframes or a turntable, or a layer with a motion");
    }
    return timeline->pictures == 1 || name_takes_many(output) ||
           fail(error, ORBRAY_ERROR_ARGUMENT,
                "%s can hold only one of the pictures: number them as in f%%04d.png, name a movie, or pick "
                "one as in --frames 0:1",
                output);
}

bool timeline_make(Timeline *timeline, const Settings *settings, const char *output, SceneData *data,
                   orbray_error *error) {
    const MovieSettings *movie = &settings->movie;
    int frame = (int)or_else(settings->frame, 0);
    const char *frames = played_frames(settings);
    bool has_one_frame = !frames && (is_set(settings->frame) || movie->turntable != UNSET ||
                                     (!name_takes_many(output) && movie->keyframes.count == 0));
    *timeline = (Timeline){.spacing = movie->between > 0 ? movie->between + 1 : 1,
                           .turntable = movie->turntable,
                           .shutter = settings_shutter(settings),
                           .plays = !(has_one_frame && has_camera_path(movie)),
                           .still_frame = frame};
    slice_parse(frames ? frames : ":", &timeline->slice);
    if (has_one_frame && timeline->plays) {
        timeline->slice = (Slice){frame, (int64_t)frame + 1, 1, true, frame != -1};
    }
    size_t length = 1;
    if (timeline->plays && !measure_data(timeline, data, &length, error)) {
        return false;
    }
    timeline->plays = length > 1 || !has_camera_path(movie);
    timeline_set_length(timeline, timeline->plays ? (int64_t)length : camera_path_length(movie));
    return check_timeline(timeline, settings, output, error);
}

int timeline_frame(const Timeline *timeline, size_t picture) {
    return (int)(timeline->first + (int64_t)(picture / timeline->spacing) * timeline->slice.step);
}

int64_t timeline_number(const Timeline *timeline, size_t picture) {
    int64_t after = (int64_t)(picture % timeline->spacing);
    return (int64_t)timeline_frame(timeline, picture) * timeline->spacing +
           (timeline->slice.step > 0 ? after : -after);
}

/* The moment that lies `share` of the way to the next frame. Past the last frame, the motion that led to it
 * goes on. */
static Moment moment_after(const Timeline *timeline, int frame, double share, double caption_share) {
    int64_t next = frame + timeline->slice.step;
    int64_t before = frame - timeline->slice.step;
    if (share > 0 && next >= 0 && next < timeline->length) {
        return (Moment){{frame, (int)next}, share, caption_share};
    }
    if (share > 0 && before >= (timeline->is_piped ? timeline->first : 0) && before < timeline->length) {
        return (Moment){{(int)before, frame}, 1 + share, 1};
    }
    return (Moment){{frame, frame}, 0, 0};
}

Instant timeline_instant(const Timeline *timeline, size_t picture, double exposed) {
    int frame = timeline_frame(timeline, picture);
    double late = exposed * timeline->shutter;
    double caption_share = (double)(picture % timeline->spacing) / timeline->spacing;
    double share = caption_share + late / timeline->spacing;
    Instant instant = {.frame = timeline->plays ? frame : timeline->still_frame,
                       .time = frame + share * (double)timeline->slice.step};
    instant.moment = moment_after(timeline, instant.frame, timeline->plays ? share : 0, caption_share);
    if (timeline->turntable != UNSET) {
        instant.turn = (timeline->plays ? (double)picture + late : instant.time) / timeline->turntable;
    }
    return instant;
}
