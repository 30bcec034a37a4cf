/* Atoms that a crystal structure has in several locations, of which one is kept. */
#ifndef ORBRAY_FORMATS_MOLECULES_ALTERNATES_H
#define ORBRAY_FORMATS_MOLECULES_ALTERNATES_H

#include "base/labels.h"

typedef struct AtomSite {
    Span chain;
    Span number; /* of the residue, with its insertion code */
    Span residue;
    Span name;
    Span alternate; /* empty for an atom with one location */
} AtomSite;

/* The alternate locations seen in one frame. Starts zeroed. */
typedef struct Alternates {
    Labels keys;
    Labels words;
    uint32_t *firsts; /* for each key, the first word that it came with */
    size_t capacity;
} Alternates;

/* Keeps the first location of each atom and, where the alternates are different residues, the first
 * residue. */
bool alternates_keep(Alternates *alternates, const AtomSite *site, bool *keep, orbray_error *error);
void alternates_free(Alternates *alternates);

#endif
