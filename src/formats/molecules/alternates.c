#include "formats/molecules/alternates.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"

/* Whether `word` is the first that came with this residue's `detail`. */
static bool is_first(Alternates *alternates, const AtomSite *site, Span detail, Span word, bool *first,
                     orbray_error *error) {
    char key[256];
    snprintf(key, sizeof key, "%.*s\n%.*s\n%.*s", (int)span_length(site->chain), site->chain.begin,
             (int)span_length(site->number), site->number.begin, (int)span_length(detail), detail.begin);
    size_t known = alternates->keys.count;
    uint32_t key_index, word_index;
    if (!array_reserve(&alternates->firsts, &alternates->capacity, known + 1, sizeof(uint32_t), error) ||
        !labels_intern(&alternates->keys, span_of(key), &key_index, error) ||
        !labels_intern(&alternates->words, word, &word_index, error)) {
        return false;
    }
    if (key_index == known) {
        alternates->firsts[key_index] = word_index;
    }
    *first = alternates->firsts[key_index] == word_index;
    return true;
}

bool alternates_keep(Alternates *alternates, const AtomSite *site, bool *keep, orbray_error *error) {
    *keep = true;
    if (span_length(site->alternate) == 0) {
        return true;
    }
    /* Residue numbers wrap, so another residue with the first one's letter is no alternate of it. */
    bool same_residue, same_letter, first_of_atom;
    if (!is_first(alternates, site, span_of("\nresidue"), site->residue, &same_residue, error) ||
        !is_first(alternates, site, span_of("\nletter"), site->alternate, &same_letter, error) ||
        !is_first(alternates, site, site->name, site->alternate, &first_of_atom, error)) {
        return false;
    }
    *keep = same_letter ? first_of_atom || !same_residue : first_of_atom && same_residue;
    return true;
}

void alternates_free(Alternates *alternates) {
    labels_free(&alternates->keys);
    labels_free(&alternates->words);
    free(alternates->firsts);
    *alternates = (Alternates){0};
}
