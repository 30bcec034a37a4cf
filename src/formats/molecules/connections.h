/* A connection table, as SDF and MOL2 have: atoms with ids, and bonds that refer to those. Errors are placed
 * at the line that the reader took last. */
#ifndef ORBRAY_FORMATS_MOLECULES_CONNECTIONS_H
#define ORBRAY_FORMATS_MOLECULES_CONNECTIONS_H

#include "formats/reader.h"

/* Starts zeroed but for the first two. Free `ids`. */
typedef struct Connections {
    Reader *reader;
    Particles *particles; /* it gets the bonds */
    size_t bond_capacity;
    Labels ids; /* by row */
} Connections;

typedef struct FieldLayout {
    const char *name;
    FieldType type;
} FieldLayout;

/* Gives the reader's table the fields x, y and z, and then those. */
bool connections_begin(Connections *connections, const FieldLayout *fields, size_t count,
                       orbray_error *error);

/* Appends a row to the reader's table, from one text for each field. */
bool connections_add_atom(Connections *connections, Span id, const Span *texts, orbray_error *error);

bool connections_add_bond(Connections *connections, const Span ids[2], BondOrder order, orbray_error *error);

/* Hands the table to the particles, as a molecule or, if it is flat and has bonds, a diagram of one. */
bool connections_finish(Connections *connections, orbray_error *error);

/* Takes up to `count` words off the front of `line`, and returns how many. The rest of `words` are empty. */
size_t connections_split(Span *line, Span *words, size_t count);

#endif
