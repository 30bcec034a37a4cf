/* A set of strings, numbered in order of first appearance. */
#ifndef ORBRAY_BASE_LABELS_H
#define ORBRAY_BASE_LABELS_H

#include "base/error.h"
#include "base/lines.h"

/* Starts zeroed, and owns its strings. */
typedef struct Labels {
    char **names;
    size_t count;
    size_t capacity;
    uint32_t *slots;   /* open addressing: an index plus 1, or 0 where empty */
    size_t slot_count; /* a power of two, at least twice `count` */
} Labels;

/* Gives the number of `name`, which ends at a NUL if it holds one, and adds it if it is new. */
bool labels_intern(Labels *labels, Span name, uint32_t *index, orbray_error *error);

bool labels_find(const Labels *labels, const char *name, uint32_t *index);

/* Hands over the strings and their array, and leaves the set empty. */
char **labels_release(Labels *labels, size_t *count);

void labels_free(Labels *labels);

#endif
