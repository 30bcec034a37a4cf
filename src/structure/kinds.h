/* Finds the particles that a setting means by names such as Ti, 2 or O1: elements, types or atoms' names. */
#ifndef ORBRAY_STRUCTURE_KINDS_H
#define ORBRAY_STRUCTURE_KINDS_H

#include "settings/cutoffs.h"
#include "structure/layer.h"

/* A bit for each pair of names, which says whether a particle goes by its first name or by its second. */
typedef struct KindBits {
    uint64_t first, second;
} KindBits;

/* It starts zeroed, and must not be moved. */
typedef struct Kinds {
    Derived labels;
    KindBits *of_label; /* NULL if there are no names */
} Kinds;

/* Takes the first column that has all the names, of which there are at most 2 * MOST_PAIRS. `key` is the
 * setting's. Free it even after a failure. */
bool kinds_bind(Kinds *kinds, const Layer *layer, const Span *names, size_t count, const char *key,
                orbray_error *error);

/* The same for the centres of the layer's polyhedra, if it has any. */
bool kinds_bind_centres(Kinds *kinds, const Layer *layer, orbray_error *error);

void kinds_free(Kinds *kinds);

static inline KindBits kinds_of(const Kinds *kinds, size_t row) {
    return kinds->of_label ? kinds->of_label[column_label_index(kinds->labels.column, row)] : (KindBits){0};
}

static inline bool kinds_include(const Kinds *kinds, size_t row) {
    KindBits bits = kinds_of(kinds, row);
    return bits.first || bits.second;
}

#endif
