/* REMARK 350 of a PDB file: biomolecules, their lists of chains, and the BIOMT operators under each list. */
#ifndef ORBRAY_FORMATS_MOLECULES_PDB_BIOMT_H
#define ORBRAY_FORMATS_MOLECULES_PDB_BIOMT_H

#include "base/text.h"
#include "formats/molecules/assembly.h"

/* Starts zeroed. */
typedef struct Biomt {
    Assembly assembly;
    bool chosen; /* the lines are about the assembly asked for */
    Text chains; /* the present list */
    Place place; /* where it starts */
    size_t used; /* operators that belong to earlier lists */
    int row;     /* of `motion`, the next to come */
    Operator motion;
} Biomt;

/* Takes the line just read, and ignores it unless it is a REMARK 350. */
bool biomt_read(Biomt *biomt, const Reader *reader, Span line, orbray_error *error);

/* Ends the present list of chains. Call it after the last line. */
bool biomt_finish(Biomt *biomt, orbray_error *error);

void biomt_free(Biomt *biomt);

#endif
