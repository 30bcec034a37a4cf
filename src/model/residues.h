/* What a residue's name says it is, in the Protein Data Bank and in the common force fields. sites.h answers
 * the same for the rows of a frame. */
#ifndef ORBRAY_MODEL_RESIDUES_H
#define ORBRAY_MODEL_RESIDUES_H

#include "base/lines.h"
#include "model/elements.h"

typedef enum ResidueKind {
    RESIDUE_WATER,
    RESIDUE_PROTEIN, /* with its caps */
    RESIDUE_NUCLEIC,
    RESIDUE_ION,
    RESIDUE_LIPID,
    RESIDUE_SUGAR,
    RESIDUE_MARKER, /* no matter at all, such as the dots that mark a membrane's faces */
    RESIDUE_OTHER,  /* a ligand, a solvent, or anything else that the table lacks */
    RESIDUE_KINDS
} ResidueKind;

/* In any letter case. It searches the whole table, so ask once for each label and not for each row. */
ResidueKind residue_kind(Span name);

static inline bool kind_is_polymer(ResidueKind kind) {
    return kind == RESIDUE_PROTEIN || kind == RESIDUE_NUCLEIC;
}

/* The element of an ion of one atom, by the name of its residue: SOD, NA and Na+ give sodium. NULL for any
 * other name. */
const Element *residue_ion(Span name);

/* The symbols, separated by blanks, of a cofactor's metals whose atom names could be taken for carbon or
 * nitrogen: "CO" for B12. It is empty for any other name. */
const char *residue_metals(Span name);

#endif
