#include "base/labels.h"

#include <stdlib.h>

#include "base/memory.h"

/* Labels are a few bytes long, where a plain loop beats a library call. */
static bool same(const char *known, Span name) {
    while (name.begin < name.end && *known && *known == *name.begin) {
        known++;
        name.begin++;
    }
    return !*known && (name.begin == name.end || !*name.begin);
}

/* The slot that holds `name`, or the empty one where it belongs. The hash is FNV-1a. */
static uint32_t *find_slot(const Labels *labels, Span name) {
    uint64_t hash = 0xcbf29ce484222325U;
    for (const char *at = name.begin; at < name.end && *at; at++) {
        hash = (hash ^ (unsigned char)*at) * 0x100000001b3U;
    }
    for (size_t at = hash ^ hash >> 32;; at++) {
        uint32_t *slot = &labels->slots[at & (labels->slot_count - 1)];
        if (!*slot || same(labels->names[*slot - 1], name)) {
            return slot;
        }
    }
}

static bool grow(Labels *labels, orbray_error *error) {
    size_t slot_count = labels->slot_count ? 2 * labels->slot_count : 32;
    uint32_t *slots = array_zeroed(slot_count, sizeof *slots, error);
    if (!slots) {
        return false;
    }
    free(labels->slots);
    labels->slots = slots;
    labels->slot_count = slot_count;
    for (size_t i = 0; i < labels->count; i++) {
        *find_slot(labels, span_of(labels->names[i])) = (uint32_t)i + 1;
    }
    return true;
}

bool labels_intern(Labels *labels, Span name, uint32_t *index, orbray_error *error) {
    if (2 * labels->count >= labels->slot_count && !grow(labels, error)) {
        return false;
    }
    uint32_t *slot = find_slot(labels, name);
    if (!*slot) {
        if (!array_reserve(&labels->names, &labels->capacity, labels->count + 1, sizeof(char *), error)) {
            return false;
        }
        labels->names[labels->count] = strndup(name.begin, span_length(name));
        if (!labels->names[labels->count]) {
            return fail_memory(error);
        }
        *slot = (uint32_t)++labels->count;
    }
    *index = *slot - 1;
    return true;
}

bool labels_find(const Labels *labels, const char *name, uint32_t *index) {
    *index = labels->count ? *find_slot(labels, span_of(name)) - 1 : UINT32_MAX;
    return *index != UINT32_MAX;
}

char **labels_release(Labels *labels, size_t *count) {
    char **names = labels->names;
    *count = labels->count;
    free(labels->slots);
    *labels = (Labels){0};
    return names;
}

void labels_free(Labels *labels) {
    size_t count;
    char **names = labels_release(labels, &count);
    while (count > 0) {
        free(names[--count]);
    }
    free(names);
}
