/* The one place that decides what a layer's data is, and in what unit. The format speaks first: a reader says
 * whether its file holds atoms, a simulation or points. The names, the cell and the distances settle the
 * rest.
 */
#ifndef ORBRAY_STRUCTURE_CONTENT_H
#define ORBRAY_STRUCTURE_CONTENT_H

#include "base/error.h"
#include "model/residues.h"

typedef enum ContentKind {
    CONTENT_CLOUD, /* points, or the vertices of a mesh */
    CONTENT_SIMULATION,
    CONTENT_MOLECULE,
    CONTENT_CRYSTAL,     /* atoms that go on through the walls of their cell, as those of a liquid do too */
    CONTENT_BIOMOLECULE, /* a protein, a nucleic acid or a membrane, in atoms */
    CONTENT_COARSE_GRAINED
} ContentKind;

typedef struct Content {
    ContentKind kind;
    bool in_angstrom;
    bool has_atoms;    /* the particles take their sizes from their elements */
    bool is_metal;     /* mostly */
    bool is_scattered; /* most atoms are too far from any other for a bond */
    bool is_ionic;     /* a crystal, or a cluster of polyhedra, with enough anions to part its metals */
    bool has_chains;   /* enough of a protein or nucleic acid to draw it by its chains */
    bool is_backbone;  /* those have little but one site for each residue, such as the alpha carbon */
    bool has_membrane; /* of lipids, or marked */
    bool has_solute;   /* any water is only the solvent of what the picture is about */
    bool fills_cell;
    double drawn_scale;            /* of a diagram's bonds against real ones; 1 for anything else */
    size_t rows_of[RESIDUE_KINDS]; /* without the virtual sites of real residues */
    size_t virtual_sites;          /* with markers */
} Content;

struct Layer;

/* Fills the layer's `content`. It looks at all the particles, so it comes before any editing. */
bool content_survey(struct Layer *layer, Notices notices, orbray_error *error);

static inline size_t content_polymer_rows(const Content *content) {
    return content->rows_of[RESIDUE_PROTEIN] + content->rows_of[RESIDUE_NUCLEIC];
}

#endif
