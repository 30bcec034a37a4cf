/* Biological assemblies: the copies of a structure's chains that make up the whole molecule.
 *
 * A reader offers each assembly's name, and records the operators and parts of the one asked for. */
#ifndef ORBRAY_FORMATS_MOLECULES_ASSEMBLY_H
#define ORBRAY_FORMATS_MOLECULES_ASSEMBLY_H

#include "formats/reader.h"

/* Each row is three values of a rotation, then one of a shift in angstrom. */
typedef struct Operator {
    double rows[3][4];
} Operator;

/* Some chains, and the operators that place a copy of them. */
typedef struct AssemblyPart {
    char *chains;
    char *expression;
    Place place;
} AssemblyPart;

/* Starts zeroed. */
typedef struct Assembly {
    Labels names; /* of all the file's assemblies */
    Labels ids;   /* of the operators */
    Operator *operators;
    size_t operator_count, operator_capacity;
    AssemblyPart *parts;
    size_t part_count, part_capacity;
} Assembly;

/* Notes that the file has an assembly called `name`, and sets `*chosen` if it is the `wanted` one. */
bool assembly_offer(Assembly *assembly, Span name, const char *wanted, bool *chosen, orbray_error *error);

bool assembly_add_operator(Assembly *assembly, Span id, const Operator *motion, Place place,
                           orbray_error *error);

/* `chains` are separated by commas or blanks. `expression` lists ids and ranges of them, as in 1,3-5. Lists
 * in brackets multiply: (X0)(1-60) is each of 1 to 60, followed by X0. The operators may be added later. */
bool assembly_add_part(Assembly *assembly, Span chains, Span expression, Place place, orbray_error *error);

/* Replaces `particles` by the assembly. The parts' chains are labels of `chain_column`. */
bool assembly_build(Assembly *assembly, const Reader *reader, const char *chain_column, Particles *particles,
                    orbray_error *error);

void assembly_free(Assembly *assembly);

#endif
