#include "batch/movie.h"

#include "base/paths.h"
#include "base/threads.h"
#include "batch/output_name.h"
#include "render/record.h"

enum { BLUR_STEPS = 16, BLUR_SAMPLES = 256 };

static void choose_defaults(Movie *movie, const char *output) {
    Settings *settings = &movie->survey.settings;
    MovieSettings *own = &settings->movie;
    if (settings->background.kind == UNSET && name_takes_many(output)) {
        settings->background = (Background){.kind = BACKGROUND_COLOR, .color = triple(1, 1, 1)};
    }
    /* A GIF's pixel is either clear or opaque, which would turn a soft shadow into a black blot. */
    if (settings->floor == UNSET && settings->background.kind == BACKGROUND_TRANSPARENT && output &&
        path_ends_in(output, ".gif")) {
        settings->floor = FLOOR_NONE;
    }
    movie->exposures = 1;
    if (settings_shutter(settings) > 0) {
        own->blur_steps = own->blur_steps == UNSET ? BLUR_STEPS : own->blur_steps;
        settings->render.spp = settings->render.spp == UNSET ? BLUR_SAMPLES : settings->render.spp;
        movie->exposures = (uint32_t)fmin(own->blur_steps, settings->render.spp);
    }
}

static size_t frames_to_survey(const Timeline *timeline, int frames[SURVEYED_FRAMES]) {
    size_t count = !timeline->plays || timeline->is_piped ? 1
                   : timeline->frames < SURVEYED_FRAMES   ? timeline->frames
                                                          : SURVEYED_FRAMES;
    size_t places[SURVEYED_FRAMES] = {0, timeline->frames / 2, timeline->frames - 1};
    for (size_t i = 0; i < count; i++) {
        frames[i] = timeline_instant(timeline, places[i] * timeline->spacing, 0).frame;
    }
    return count;
}

static bool moves_only_camera(const Movie *movie) {
    const Settings *settings = &movie->survey.settings;
    return !movie->timeline.plays && movie->camera_path.planes.count == 0 &&
           !(settings->fit && settings->fade) && !settings_have_motion(settings);
}

static bool survey_frames(Movie *movie, SceneData *data, const int *frames, size_t count,
                          const orbray_renderer_options *options, orbray_error *error) {
    PreparedScene *survey = &movie->survey;
    if (!scene_data_hold(data, frames, count, NULL, error) ||
        !prepared_make(survey, data, count, options, error)) {
        return false;
    }
    Viewport viewport = prepared_viewport(survey);
    bool ok = camera_path_make(&movie->camera_path, &survey->styling, &viewport, error);
    if (moves_only_camera(movie)) {
        prepared_digest(survey);
    } else {
        device_scenes_free(survey->device_scenes, &survey->styling);
    }
    return ok;
}

bool movie_survey(Movie *movie, SceneData *data, const char *output, const orbray_renderer_options *options,
                  orbray_error *error) {
    PreparedScene *survey = &movie->survey;
    int frames[SURVEYED_FRAMES] = {0};
    if (!timeline_make(&movie->timeline, &survey->settings, output, data, error)) {
        return false;
    }
    choose_defaults(movie, output);
    data->is_movie = movie->timeline.plays;
    size_t count = frames_to_survey(&movie->timeline, frames);
    if (movie->timeline.shutter > 0 && settings_have_motion(&survey->settings)) {
        survey->settings.movie.exposed = 1;
        if (count == 1) {
            frames[count++] = frames[0]; /* for the other end of the motion */
        }
    }
    return survey_frames(movie, data, frames, count, options, error);
}

bool movie_survey_pushed(Movie *movie, SceneData *data, const char *output,
                         const orbray_renderer_options *options, orbray_error *error) {
    const Settings *settings = &movie->survey.settings;
    int frame = (int)or_else(settings->frame, 0);
    const char *key = settings->frames && !grid_shows_frames(settings) ? "frames"
                      : settings->movie.between > 0                    ? "between"
                      : settings_shutter(settings) > 0                 ? "motion blur"
                                                                       : NULL;
    if (key) {
        return fail(error, ORBRAY_ERROR_ARGUMENT,
                    "%s does not apply to a movie whose frames are added one at a time", key);
    }
    movie->timeline =
        (Timeline){.spacing = 1, .turntable = settings->movie.turntable, .plays = true, .is_piped = true};
    slice_parse(":", &movie->timeline.slice);
    timeline_set_length(&movie->timeline, INT32_MAX);
    choose_defaults(movie, output);
    data->is_movie = data->is_pushed = true;
    return survey_frames(movie, data, &frame, 1, options, error);
}

/* A pipe cannot go back, so every frame that the picture could need is read now. */
static bool look_ahead(Timeline *timeline, SceneData *data, size_t picture, orbray_error *error) {
    int64_t frame = timeline_frame(timeline, picture);
    int64_t step = timeline->slice.step;
    int frames[CACHED_FRAMES];
    size_t count = 0;
    if (timeline->shutter > 0 && frame > timeline->first) {
        frames[count++] = (int)(frame - step);
    }
    frames[count++] = (int)frame;
    if ((timeline->shutter > 0 || timeline->spacing > 1) && frame + step < timeline->length) {
        frames[count++] = (int)(frame + step);
    }
    bool missing = false;
    size_t length;
    if (!scene_data_hold(data, frames, count, &missing, error) ||
        (missing && !scene_data_count_frames(data, (size_t)frames[count - 1] + 1, &length, error))) {
        return false;
    }
    if (missing) {
        timeline_set_length(timeline, (int64_t)fmin((double)length, frames[count - 1]));
    }
    return true;
}

bool movie_has_picture(Movie *movie, SceneData *data, size_t picture, bool *has, orbray_error *error) {
    Timeline *timeline = &movie->timeline;
    bool ok =
        !timeline->is_piped || picture >= timeline->pictures || look_ahead(timeline, data, picture, error);
    *has = picture < timeline->pictures;
    return ok;
}

typedef struct PictureWork {
    const PreparedScene *survey;
    SceneData *data;
    PreparedScene *prepared;
    uint32_t number;
    int frames[CACHED_FRAMES]; /* the picture's two, and one that the next will need */
    bool ok;
    orbray_error *error;
} PictureWork;

/* Preparing this picture and reading the next frame both have steps that only one thread can do, so the two
 * run side by side. */
static void style_or_read_ahead(void *context, size_t part, size_t end) {
    (void)end;
    PictureWork *work = context;
    if (part == 0) {
        work->ok = prepared_follow(work->prepared, work->survey, work->data, work->number, work->error);
    } else {
        scene_data_read_ahead(work->data, work->frames);
    }
}

uint32_t movie_exposure_at(const Movie *movie, uint32_t turn) {
    uint32_t middle = movie->exposures / 2;
    return turn == 0 ? middle : turn - (turn <= middle);
}

bool movie_prepare(const Movie *movie, SceneData *data, size_t picture, uint32_t exposure,
                   PreparedScene *prepared, orbray_error *error) {
    const Timeline *timeline = &movie->timeline;
    const PreparedScene *survey = &movie->survey;
    double exposed = (exposure + 0.5) / movie->exposures;
    Instant instant = timeline_instant(timeline, picture, exposed);
    bool ok = (timeline->is_piped || scene_data_hold(data, instant.moment.frames, 2, NULL, error)) &&
              scene_data_interpolate(data, &instant.moment, survey->styling.threads, error) &&
              settings_copy_still(&prepared->settings, &survey->settings, error) &&
              camera_path_apply(&movie->camera_path, instant.time, instant.turn, &prepared->settings, error);
    if (!ok) {
        return false;
    }
    prepared->settings.frame = timeline->plays ? instant.frame : survey->styling.frame;
    prepared->settings.movie.exposed = timeline->shutter > 0 ? exposed : 0;
    uint32_t number = (uint32_t)timeline_number(timeline, picture);
    if (moves_only_camera(movie)) {
        return prepared_borrow(prepared, survey, number, error);
    }
    size_t next = picture + movie->stride;
    /* Reading ahead waits for the last exposure, because a further one would drop that frame from the cache
     * again. */
    bool reads_ahead = exposure == movie_exposure_at(movie, movie->exposures - 1) && !timeline->is_piped &&
                       timeline->plays && next < timeline->pictures;
    const int *frames = instant.moment.frames;
    PictureWork work = {survey, data, prepared, number, {frames[0], frames[1]}, false, error};
    work.frames[2] = reads_ahead ? timeline_instant(timeline, next, 1).moment.frames[1] : 0;
    parallel_for(survey->styling.threads, 1 + reads_ahead, 1, style_or_read_ahead, &work);
    return work.ok;
}

void movie_free(Movie *movie) {
    camera_path_free(&movie->camera_path);
    prepared_free(&movie->survey);
}
