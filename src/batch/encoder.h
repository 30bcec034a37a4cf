/* ffmpeg as a child process, fed a folder of numbered PNG files as they are finished. Since the files wait on
 * the disk, a slow encoder neither holds up the tracer nor takes memory. */
#ifndef ORBRAY_BATCH_ENCODER_H
#define ORBRAY_BATCH_ENCODER_H

#include "base/text.h"
#include "settings/settings.h"

typedef struct Encoder Encoder;

/* Judges by the name's ending. */
bool is_movie_file(const char *path);

/* Fails if a movie of that name cannot hold what the settings ask for. */
bool movie_file_check(const char *path, const Settings *settings, orbray_error *error);

double movie_fps(const Settings *settings);

/* The file in which one picture of a movie waits to be encoded. */
Text movie_picture_path(const char *movie, size_t picture);

/* Removes those pictures, and their folder if it holds nothing else. */
void movie_pictures_remove(const char *movie);

Encoder *encoder_start(const char *path, const Settings *settings, int threads, orbray_error *error);

/* Tells the encoder that the first `count` pictures are finished, and whether they are all. */
void encoder_offer(Encoder *encoder, size_t count, bool are_all);

/* Whether ffmpeg has ended, well or not. */
bool encoder_has_ended(const Encoder *encoder);

/* If ffmpeg has succeeded, gives the movie its final name. Otherwise it kills ffmpeg and leaves no file.
 * Either way it frees the encoder. */
bool encoder_close(Encoder *encoder, orbray_error *error);

#endif
