/* The name of a job's output, which is one picture, numbered pictures or a movie. The name is never used as a
 * format for printf. */
#ifndef ORBRAY_BATCH_OUTPUT_NAME_H
#define ORBRAY_BATCH_OUTPUT_NAME_H

#include "base/text.h"

/* Fails if the name has two frame numbers, a number in a folder or in a movie's name, or an unknown ending.
 */
bool name_check(const char *name, orbray_error *error);

/* One part of name_check. A name that begins with ~ or $HOME was meant for a shell to expand. A folder of
 * that name would be dangerous to make, and then to remove. */
bool name_check_start(const char *name, Place place, orbray_error *error);

bool name_is_numbered(const char *name);

/* Whether the output can take more than one picture. A job without an output can. */
bool name_takes_many(const char *name);

/* The name with the frame number filled in. */
Text name_for(const char *name, int64_t number);

/* Appends the part of the name that comes before the number. */
void name_append_head(Text *text, const char *name);

/* For messages: the file's own name, or the pattern of numbered ones. */
Text name_to_show(const char *name);

#endif
