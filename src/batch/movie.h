/* The shots of an animated job. Every choice is made once, from a survey of the first, middle and last
 * frames, so that a picture does not depend on which others the process makes. */
#ifndef ORBRAY_BATCH_MOVIE_H
#define ORBRAY_BATCH_MOVIE_H

#include "batch/timeline.h"
#include "render/prepared_scene.h"
#include "scene/camera_path.h"

/* Starts zeroed, and must outlast its shots. */
typedef struct Movie {
    PreparedScene survey;
    Timeline timeline;
    CameraPath camera_path;
    uint32_t exposures; /* that share a picture's samples: one, unless there is motion blur */
    size_t stride;      /* from one of this process's pictures to its next */
} Movie;

/* Once prepared_open has opened the survey. */
bool movie_survey(Movie *movie, SceneData *data, const char *output, const orbray_renderer_options *options,
                  orbray_error *error);

/* Call it for each picture that is wanted, in rising order, since a pipe is read to find out. */
bool movie_has_picture(Movie *movie, SceneData *data, size_t picture, bool *has, orbray_error *error);

/* Fills a zeroed shot. Free it even after a failure. */
bool movie_prepare(const Movie *movie, SceneData *data, size_t picture, uint32_t exposure,
                   PreparedScene *prepared, orbray_error *error);

/* The order in which the exposures of a picture are shot, from turn 0: the middle one, then the rest. */
uint32_t movie_exposure_at(const Movie *movie, uint32_t turn);

void movie_free(Movie *movie);

#endif
