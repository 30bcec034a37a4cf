/* The dashed lines of polar contacts and chosen distances. */
#ifndef ORBRAY_REPRESENT_DASHES_H
#define ORBRAY_REPRESENT_DASHES_H

#include "represent/drawing.h"
#include "structure/polymer.h"

/* Draws those of the panel's pocket. The drawing needs no layer. */
bool dashes_draw(const Drawing *drawing, orbray_error *error);

/* Where a polar contact ends at a cartoon's backbone, this draws the N or the C=O as sticks, so that the
 * dashes do not end in the air. `knot` is the monomer's point on the ribbon. */
bool dashes_draw_backbone(const Drawing *drawing, const Monomer *monomer, Triple knot, orbray_error *error);

#endif
