/* The flat faces that close a surface where clip planes and slabs cut it, so that it looks solid. */
#ifndef ORBRAY_REPRESENT_SECTIONS_H
#define ORBRAY_REPRESENT_SECTIONS_H

#include "represent/balls.h"
#include "represent/skin.h"

/* Adds them to a closed skin whose quads are about `step` wide. They take their colours from the balls, which
 * are NULL for a skin that has no paints. */
bool sections_add(Skin *skin, const Drawing *drawing, double step, const Balls *balls, orbray_error *error);

#endif
