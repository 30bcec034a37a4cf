/* Finds the outputs that --resume can keep. An output is kept if its record (see render/record.h) equals that
 * of the picture to be made. PNG and EXR files hold their own record. If any other file is written, such as a
 * pass, the record is in a hidden sidecar file, together with a digest of all the output's files. */
#ifndef ORBRAY_BATCH_RESUME_H
#define ORBRAY_BATCH_RESUME_H

#include "image/output.h"
#include "settings/settings.h"

/* The files of `passes` must be as they were written too. */
bool picture_is_finished(const char *path, const char *record, unsigned passes);

bool needs_sidecar(const char *path, unsigned passes);

/* Call it once the output is complete under its final name. */
bool sidecar_write(const char *path, unsigned passes, const char *record, orbray_error *error);

/* Returns the record in the sidecar, or NULL if there is none or the output has changed since. The caller
 * frees it. */
char *sidecar_read(const char *path, unsigned passes);

/* A movie's record is a heading, and then a line of this length for each picture. */
enum { MOVIE_RECORD_LINE = 17 };
void movie_record_begin(Text *record, const Settings *settings);
void movie_record_add(Text *record, const char *picture_record);

/* Removes the temporary files that a killed process left for this output, its passes, its sidecar and its
 * checkpoint. */
void leftovers_remove(Leftovers *leftovers, const char *path);

#endif
