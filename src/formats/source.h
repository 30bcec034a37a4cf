/* A data file as a run of frames, whatever its format. */
#ifndef ORBRAY_FORMATS_SOURCE_H
#define ORBRAY_FORMATS_SOURCE_H

#include "scene/particles.h"

typedef struct Source Source;

/* The strings mean what they do in orbray_data_options, may be NULL, and are copied. */
typedef struct SourceOptions {
    const char *format;
    const char *columns;
    const char *topology;
    int threads; /* at least 1 */
    Notices notices;
} SourceOptions;

Source *source_open(const char *path, const SourceOptions *options, orbray_error *error);

/* Fills zeroed `particles` with a frame, counted from 0. On failure they are left empty. */
bool source_read(Source *source, size_t frame, Particles *particles, orbray_error *error);

void source_close(Source *source);

#endif
