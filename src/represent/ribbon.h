/* Sweeps a cross-section along one unbroken stretch of a chain: round for loops, flat for helices and
 * strands, and with an arrowhead where a strand ends. Lengths are in angstrom. */
#ifndef ORBRAY_REPRESENT_RIBBON_H
#define ORBRAY_REPRESENT_RIBBON_H

#include "represent/skin.h"

typedef enum Section { SECTION_LOOP, SECTION_HELIX, SECTION_STRAND, SECTION_NUCLEIC } Section;

/* One residue's point on the ribbon. */
typedef struct Knot {
    Triple point;
    Triple across; /* the way that the ribbon is wide, of either sign and any length; zero if any will do */
    Section section;
    uint32_t row;
} Knot;

typedef struct RibbonLook {
    double scale;       /* of all widths */
    double loop_radius; /* before the scale */
    int detail;         /* from 0, for a very large structure, to 2 */
} RibbonLook;

/* There are at least two knots. A helix needs at least three in a row, and a strand two. */
bool ribbon_sweep(Skin *skin, const Knot *knots, size_t count, const RibbonLook *look, orbray_error *error);

#endif
