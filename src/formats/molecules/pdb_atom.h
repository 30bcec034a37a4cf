/* The parts of an ATOM or HETATM line, in a PDB file or a PQR file. */
#ifndef ORBRAY_FORMATS_MOLECULES_PDB_ATOM_H
#define ORBRAY_FORMATS_MOLECULES_PDB_ATOM_H

#include "formats/molecules/alternates.h"

/* Each part is trimmed, and is empty if the line lacks it. */
typedef struct AtomLine {
    AtomSite site;
    Span serial, resid, insertion, segment, element;
    Span centre[3];
    Span occupancy, bfactor;
    Span charge; /* as "2+" in PDB, and as a number in PQR */
    Span radius;
    char name_start; /* the character in PDB's column 13, or 0 */
} AtomLine;

/* Whether x, y and z are numbers, in their columns or pushed on by something that outgrew its own. */
bool pdb_atom_has_centre(Span line);

/* The line has 54 columns or more. `*long_chains` starts false for a file, and is set once a line shows that
 * its chains have two letters. */
AtomLine pdb_atom_split(Span line, bool *long_chains);

/* False unless the line has a serial, a name, a residue and its number, and then five numbers. */
bool pqr_atom_split(Span line, AtomLine *atom);

#endif
