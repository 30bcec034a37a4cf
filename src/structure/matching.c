#include "structure/matching.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/labels.h"
#include "base/memory.h"

/* The rows of both frames in one run, those of the first before those of the second. */
typedef struct Ids {
    double *values;
    size_t counts[2];
} Ids;

/* Ids that are words become numbers, which mean the same in both frames. */
static bool ids_gather(Ids *ids, const Column *const columns[2], orbray_error *error) {
    Labels names = {0};
    double *value = ids->values = array_new(ids->counts[0] + ids->counts[1], sizeof *value, error);
    bool ok = value != NULL;
    for (int side = 0; side < 2; side++) {
        for (size_t row = 0; ok && row < ids->counts[side]; row++, value++) {
            uint32_t name = 0;
            *value = column_value(columns[side], row) + 0.0;
            if (columns[side]->type == COLUMN_LABEL) {
                ok = labels_intern(&names, span_of(columns[side]->labels[(size_t)*value]), &name, error);
                *value = name;
            }
        }
    }
    labels_free(&names);
    return ok;
}

static bool match_by_row(Matching *matching, const Ids *ids, const char *lacks, orbray_error *error) {
    bool as_many = ids->counts[0] == ids->counts[1];
    for (uint32_t row = 0; as_many && row < ids->counts[0]; row++) {
        matching->partners[0][row] = matching->partners[1][row] = row;
    }
    return as_many || !ids->counts[0] || !ids->counts[1] ||
           fail(error, ORBRAY_ERROR_INPUT, "they have %zu and %zu particles, and %s", ids->counts[0],
                ids->counts[1], lacks);
}

static bool has_pair(const Matching *matching, size_t first_count) {
    size_t row = 0;
    while (row < first_count && matching->partners[0][row] == NO_PARTNER) {
        row++;
    }
    return row < first_count;
}

/* Open addressing. A slot holds a place in the run, plus 1. */
static bool match_by_id(Matching *matching, const Ids *ids, orbray_error *error) {
    size_t first_count = ids->counts[0];
    size_t all = first_count + ids->counts[1];
    int bits = 1;
    while ((size_t)1 << bits < all + all / 2) {
        bits++;
    }
    uint32_t *slots = array_zeroed((size_t)1 << bits, sizeof *slots, error);
    bool ok = slots != NULL;
    for (size_t place = 0; ok && place < all; place++) {
        uint64_t word;
        memcpy(&word, &ids->values[place], sizeof word);
        size_t at = (word ^ word >> 32) * 0x9e3779b97f4a7c15U >> (64 - bits);
        while (slots[at] && ids->values[slots[at] - 1] != ids->values[place]) {
            at = (at + 1) & (((size_t)1 << bits) - 1);
        }
        size_t earlier = (size_t)slots[at] - 1;
        if (isnan(ids->values[place])) {
            ok = fail(error, ORBRAY_ERROR_INPUT, "a particle has no id");
        } else if (slots[at] && (place < first_count || earlier >= first_count)) {
            ok = fail(error, ORBRAY_ERROR_INPUT, "two particles have the id %.15g", ids->values[place]);
        } else if (slots[at]) {
            matching->partners[0][earlier] = (uint32_t)(place - first_count);
            matching->partners[1][place - first_count] = (uint32_t)earlier;
        }
        slots[at] = (uint32_t)place + 1;
    }
    free(slots);
    return ok;
}

bool matching_make(Matching *matching, const Particles *const frames[2], orbray_error *error) {
    const Column *columns[2];
    Ids ids = {NULL, {frames[0]->count, frames[1]->count}};
    for (int side = 0; side < 2; side++) {
        columns[side] = particles_find(frames[side], "id");
        matching->partners[side] = array_new(ids.counts[side], sizeof(uint32_t), error);
        if (!matching->partners[side]) {
            return false;
        }
        memset(matching->partners[side], 0xff, ids.counts[side] * sizeof(uint32_t));
    }
    if (!columns[0] || !columns[1]) {
        return match_by_row(matching, &ids, "no column 'id'", error);
    }
    bool ok = ids_gather(&ids, columns, error);
    /* The serial numbers of large PDB and GRO files repeat, but stay in their rows. */
    bool by_row = ok && ids.counts[0] == ids.counts[1] &&
                  memcmp(ids.values, ids.values + ids.counts[0], ids.counts[0] * sizeof(double)) == 0;
    ok = ok && (by_row || match_by_id(matching, &ids, error));
    /* Those of mmCIF files, and of some PDB files, count on from one model to the next. */
    if (ok && (by_row || (frames[0]->kind == PARTICLES_MOLECULE && !has_pair(matching, ids.counts[0])))) {
        ok = match_by_row(matching, &ids, "no id in common", error);
    }
    free(ids.values);
    return ok;
}

bool matching_with(Matching *matching, const Particles *frame, const Particles *other, const char *key,
                   orbray_error *error) {
    bool ok = matching_make(matching, (const Particles *const[2]){frame, other}, error);
    if (!ok) {
        error_set(error, error->status, "%s cannot match the particles of two frames: %s", key,
                  error->message);
    }
    return ok;
}

void matching_free(Matching *matching) {
    free(matching->partners[0]);
    free(matching->partners[1]);
    *matching = (Matching){0};
}
