/* What each row of a molecular frame is, from its atom name and residue. A site is an atom, a bead of a
 * coarse-grained model, or a virtual site: a point that a force field or a database adds to the atoms. */
#ifndef ORBRAY_MODEL_SITES_H
#define ORBRAY_MODEL_SITES_H

#include "model/particles.h"
#include "model/residues.h"

/* In angstrom: half the distance at which two of Martini's regular beads touch. */
#define BEAD_RADIUS 2.35

/* What an atom's name suggests. A name can have several of these. */
typedef enum NameTrait {
    NAME_VIRTUAL = 1,           /* a virtual site in any residue, such as MW or LP1 */
    NAME_VIRTUAL_IF_KNOWN = 2,  /* one in a residue of the table, such as M or a Drude particle */
    NAME_BEAD = 4,              /* only a coarse-grained model has it */
    NAME_ATOM = 8,              /* only a model of atoms has it */
    NAME_LEADS_AMINO_ACID = 16, /* the alpha carbon or the backbone bead */
    NAME_LEADS_NUCLEOTIDE = 32, /* the phosphorus or the phosphate bead */
    NAME_ENDS_PROTEIN = 64,     /* only a protein's last residue has it */
    NAME_ENDS_STRAND = 128      /* only a nucleic acid's last residue has it */
} NameTrait;

/* The answers for each label of a frame, so that a question about a row is quick. Any column may be NULL. */
typedef struct Sites {
    const Particles *particles;
    const Column *names, *residues, *elements, *numbers, *chains;
    const Column *frames;     /* of an overlay, in which no chain or residue spans two */
    uint8_t *kind_of_residue; /* a ResidueKind for each label */
    uint8_t *traits_of_name;  /* NameTrait bits for each label */
} Sites;

/* It serves any particles: without residues, all rows are RESIDUE_OTHER. Free it even after a failure. */
bool sites_bind(Sites *sites, const Particles *particles, orbray_error *error);

void sites_free(Sites *sites);

static inline ResidueKind site_kind(const Sites *sites, size_t row) {
    return sites->residues ? (ResidueKind)sites->kind_of_residue[column_label_index(sites->residues, row)]
                           : RESIDUE_OTHER;
}

static inline bool site_has(const Sites *sites, size_t row, NameTrait trait) {
    return sites->names && (sites->traits_of_name[column_label_index(sites->names, row)] & trait);
}

/* Whether it is the one site of its residue through which a chain is traced. */
static inline bool site_leads_residue(const Sites *sites, size_t row) {
    ResidueKind kind = site_kind(sites, row);
    return kind_is_polymer(kind) &&
           site_has(sites, row, kind == RESIDUE_PROTEIN ? NAME_LEADS_AMINO_ACID : NAME_LEADS_NUCLEOTIDE);
}

bool site_is_virtual(const Sites *sites, size_t row);

bool sites_share_chain(const Sites *sites, size_t row, size_t other);

bool sites_share_residue(const Sites *sites, size_t row, size_t other);

/* Whether so many sites of lipids are more than cling to a protein in its crystal. */
static inline bool lipids_make_membrane(const Particles *particles, size_t rows) {
    return rows >= (particles->are_beads ? 100U : 1000U);
}

/* Whether the frame is a coarse-grained model with Martini's names. */
bool sites_are_beads(const Sites *sites);

#endif
