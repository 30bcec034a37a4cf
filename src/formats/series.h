/* The files of a trajectory, in order. */
#ifndef ORBRAY_FORMATS_SERIES_H
#define ORBRAY_FORMATS_SERIES_H

#include "base/error.h"

/* Starts zeroed. */
typedef struct Series {
    char **paths;
    size_t count, capacity;
} Series;

/* A name with a * that is no file's stands for the files that match, by their numbers. Names that differ only
 * in their numbers and come in a shell's order (1, 10, 2) are put right, with a notice. */
bool series_list(Series *series, const char *const *names, size_t count, Notices notices,
                 orbray_error *error);

/* Append one name as it is, or what it stands for. */
bool series_add(Series *series, const char *path, orbray_error *error);
bool series_add_matches(Series *series, const char *name, orbray_error *error);

/* Adds to a digest the file_stamp of each file that `name` stands for. */
uint64_t series_stamp(uint64_t before, const char *name);

void series_free(Series *series);

#endif
