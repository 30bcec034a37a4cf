/* What `orbray info` says about a file. */
#ifndef ORBRAY_FORMATS_DESCRIBE_H
#define ORBRAY_FORMATS_DESCRIBE_H

#include "base/text.h"
#include "model/particles.h"

typedef struct Description {
    const char *format;
    size_t frames;
    const Particles *first;
    int threads;
} Description;

/* Appends lines for people to `text`, and one line to `json`. Each ends with a newline. */
bool describe(const Description *description, Text *text, Text *json, orbray_error *error);

#endif
