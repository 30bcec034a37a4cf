/* The atom types of a data file: their labels, masses and elements. */
#ifndef ORBRAY_FORMATS_SIMULATIONS_LAMMPS_TYPES_H
#define ORBRAY_FORMATS_SIMULATIONS_LAMMPS_TYPES_H

#include "formats/simulations/lammps.h"

typedef struct AtomType {
    double mass;     /* NaN if not given */
    char comment[8]; /* the start of the comment on its mass */
    uint32_t label;  /* the key of its label, or else its own */
} AtomType;

/* Starts zeroed. A file may call one type by its number and by its label, and each is a key. */
typedef struct AtomTypes {
    Labels keys;
    AtomType *entries; /* for each key */
    size_t capacity;
} AtomTypes;

/* Take one row of Masses, and one of Atom Type Labels. */
bool types_add_mass(AtomTypes *types, Span row, Place place, orbray_error *error);
bool types_add_label(AtomTypes *types, Span row, Place place, orbray_error *error);

/* Settles the `type` column, which was read as labels, and adds `mass` and `element` where they are known.
 * `declared` is the number of types, or 0. `place` is the heading of the atoms. */
bool types_apply(AtomTypes *types, uint64_t declared, Particles *particles, Notices notices, Place place,
                 orbray_error *error);

void types_free(AtomTypes *types);

#endif
