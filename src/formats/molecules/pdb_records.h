/* What kind of record a line of a PDB file is. */
#ifndef ORBRAY_FORMATS_MOLECULES_PDB_RECORDS_H
#define ORBRAY_FORMATS_MOLECULES_PDB_RECORDS_H

#include "base/error.h"
#include "base/lines.h"

enum { COORDINATES_END = 54 }; /* column */

typedef enum Record {
    RECORD_OTHER,
    RECORD_ATOM,
    RECORD_MODEL,
    RECORD_ENDMDL,
    RECORD_END,
    RECORD_CRYST1,
    RECORD_CONECT,
    RECORD_HEADER
} Record;

Record record_of(Span line);

/* Whether the line is an ATOM or HETATM with numbers where x, y and z belong. */
bool record_has_coordinates(Span line);

/* Whether columns `first` to `last` hold a number. */
bool record_number(Span line, size_t first, size_t last, double *value);

/* Refuses stray bytes that would hide an atom. `record` is the line's own kind. */
bool record_check(Span line, Record record, Place place, orbray_error *error);

#endif
