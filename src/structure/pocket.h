/* What the layers of a panel show together: the atoms of its sticks and cartoons, each taken once, and the
 * dashed lines between atoms. Framing, tags and polar contacts all work from it. */
#ifndef ORBRAY_STRUCTURE_POCKET_H
#define ORBRAY_STRUCTURE_POCKET_H

#include "model/elements.h"
#include "structure/layer.h"

#define SURROUNDINGS 6.0 /* angstrom: how near a residue must be to a fit, to be framed with it */

typedef enum AtomPart { PART_OF_CHAIN, PART_OF_WATER, PART_OF_LIGAND } AtomPart;

typedef struct Atom {
    Layer *layer;
    uint32_t row;
    uint32_t residue;       /* its number among the pocket's residues */
    const Element *element; /* NULL if the data names none */
    AtomPart part;
    bool is_stick;      /* it is drawn; the other atoms of a cartoon are not */
    bool is_in_cartoon; /* a ribbon stands for it, whether or not it is a stick too */
    bool is_framed;     /* there is no fit, or its residue is near the fitted particles */
    bool is_peptide;    /* the backbone's N or O */
} Atom;

typedef struct Dashes {
    Triple ends[2];   /* in the scene's coordinates */
    bool is_measured; /* a chosen distance, and not a polar contact */
} Dashes;

/* It starts zeroed. */
typedef struct Pocket {
    Atom *atoms;
    Triple *points; /* by atom: in the scene's axes, and in angstrom */
    size_t count;
    double angstrom; /* in the scene's unit; for data that is not a molecule, a length that serves as one */
    Dashes *dashes;
    size_t dash_count, dash_capacity;
} Pocket;

static inline bool pocket_takes(const Layer *layer) {
    return style_has_sticks(layer->settings->style) || style_follows_chains(layer->settings->style);
}

/* Gathers the atoms. Free the pocket even after a failure. */
bool pocket_gather(Pocket *pocket, const Layers *layers, orbray_error *error);

bool pocket_add_dashes(Pocket *pocket, Dashes dashes, orbray_error *error);

/* Adds dashes between the two particles that have the mark, and counts the places where marked ones are. It
 * stops counting at 3, and adds nothing unless there are 2. */
bool pocket_measure(Pocket *pocket, const Layers *layers, size_t mark, size_t *found, orbray_error *error);

/* Fails if a search among the atoms has met so many that they cannot be a molecule's. */
bool pocket_check_crowding(const Pocket *pocket, size_t visits, orbray_error *error);

void pocket_free(Pocket *pocket);

#endif
