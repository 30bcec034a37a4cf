/* What a residue's name says it is. */
#ifndef ORBRAY_MODEL_RESIDUES_H
#define ORBRAY_MODEL_RESIDUES_H

#include <stdbool.h>

typedef enum ResidueKind { RESIDUE_WATER, RESIDUE_PROTEIN, RESIDUE_NUCLEIC, RESIDUE_OTHER } ResidueKind;

/* As expressions spell them, by kind. */
extern const char *const RESIDUE_KIND_NAMES[RESIDUE_OTHER];

ResidueKind residue_kind(const char *name);

bool residue_is_polymer(const char *name);

#endif
