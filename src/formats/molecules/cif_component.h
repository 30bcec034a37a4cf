/* A ligand as the Chemical Component Dictionary and libraries of restraints define it. */
#ifndef ORBRAY_FORMATS_MOLECULES_CIF_COMPONENT_H
#define ORBRAY_FORMATS_MOLECULES_CIF_COMPONENT_H

#include "formats/molecules/cif.h"

/* The file's first component that has coordinates. Starts zeroed. */
typedef struct Component {
    Table atoms;
    int centre;       /* the first of the three fields that are its centres; 0 until there is one */
    bool has_company; /* the file holds further components */
} Component;

/* Takes the rows of the present category if it is chem_comp_atom. */
bool component_read(Component *component, Cif *cif, orbray_error *error);

/* Fills zeroed `particles` with a copy. */
bool component_deliver(const Component *component, Reader *reader, Particles *particles, orbray_error *error);

void component_free(Component *component);

#endif
