/* Crystallographic symmetry operators, as they are written: -X, Y+1/2, 0.5-Z. */
#ifndef ORBRAY_FORMATS_PARSING_SYMMETRY_H
#define ORBRAY_FORMATS_PARSING_SYMMETRY_H

#include "base/affine.h"
#include "base/lines.h"

/* Gives the map between fractions of the cell. False if the text is no operator. */
bool symmetry_parse(Span text, Affine *map);

#endif
