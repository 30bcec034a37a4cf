/* The numbers of a PDB file, which outgrow their columns, and the CONECT records that refer to them. */
#ifndef ORBRAY_FORMATS_MOLECULES_PDB_SERIALS_H
#define ORBRAY_FORMATS_MOLECULES_PDB_SERIALS_H

#include "base/lines.h"
#include "model/particles.h"

/* Follows one column of numbers down a frame. Start with `width` alone. */
typedef struct Counter {
    int width; /* characters */
    bool hexadecimal;
    double last;
} Counter;

/* Decodes decimal, hybrid-36 or hexadecimal. Stars and blanks give NaN. False for anything else. */
bool counter_next(Counter *counter, Span text, double *value);

#define NO_ROW UINT32_MAX

/* A serial is compared as text, packed into a number, so bonds do not depend on how it overflowed. */
typedef struct SerialPair {
    uint64_t serial;
    uint64_t other; /* an atom's row or NO_ROW; a bond's second serial */
} SerialPair;

/* Starts zeroed. Free `pairs`. */
typedef struct Serials {
    SerialPair *pairs;
    size_t count;
    size_t capacity;
} Serials;

bool serials_add_atom(Serials *atoms, Span serial, uint32_t row, orbray_error *error);
bool serials_add_conect(Serials *links, Span line, orbray_error *error);

/* Gives `particles` their bonds, and counts the links whose serials fit no atom or several. */
bool serials_bond(Serials *atoms, const Serials *links, Particles *particles, size_t *lost,
                  orbray_error *error);

#endif
