/* A job's output: one picture, numbered pictures or a movie. The name is never a format for printf. */
#ifndef ORBRAY_BATCH_OUTPUT_NAME_H
#define ORBRAY_BATCH_OUTPUT_NAME_H

#include "base/text.h"

/* Fails on a name that has two numbers, or one in a folder's name or a movie's, or an unknown ending. */
bool name_check(const char *name, orbray_error *error);

/* Part of that: a folder such as ~ or $HOME is a mistake, and a dangerous one to make and then remove. */
bool name_check_start(const char *name, Place place, orbray_error *error);

bool name_is_numbered(const char *name);

/* Whether it can take more than one picture. NULL can. */
bool name_takes_many(const char *name);

/* With the number filled in. */
Text name_for(const char *name, int64_t number);

/* Appends what every one of its files begins with. */
void name_append_head(Text *text, const char *name);

/* For messages: the file's own name, or the pattern of numbered ones. */
Text name_to_show(const char *name);

#endif
