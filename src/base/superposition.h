/* The rigid motion that brings one set of points nearest to another. */
#ifndef ORBRAY_BASE_SUPERPOSITION_H
#define ORBRAY_BASE_SUPERPOSITION_H

#include <stddef.h>

#include "base/affine.h"

/* The turn and shift that minimise the squared distances from each of `from` to the same one of `onto`. It
 * never mirrors. `count` is at least 1. */
Affine superposition(const Triple *from, const Triple *onto, size_t count);

#endif
