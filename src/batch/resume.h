/* Whether an output is already there, made from the same record. PNG and EXR files hold their record. Beside
 * any other it stands in a hidden file, with a digest of the file that it is about. */
#ifndef ORBRAY_BATCH_RESUME_H
#define ORBRAY_BATCH_RESUME_H

#include "settings/settings.h"

/* `passes` must be there too. */
bool picture_is_finished(const char *path, const char *record, unsigned passes);

bool needs_sidecar(const char *path);

/* Once the file has its name. */
bool sidecar_write(const char *path, const char *record, orbray_error *error);

/* The record of the file as it is now, or NULL. Release it with free(). */
char *sidecar_read(const char *path);

/* A movie's record is a heading, and then a line of this length for each picture. */
enum { MOVIE_RECORD_LINE = 17 };
void movie_record_begin(Text *record, const Settings *settings);
void movie_record_add(Text *record, const char *picture_record);

/* As output_sweep, for a picture or a movie and all that is written beside it. */
void leftovers_sweep(const char *path);

#endif
