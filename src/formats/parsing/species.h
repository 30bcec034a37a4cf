/* A column called `element` in rows of text, which may hold symbols, atomic numbers, names or types. */
#ifndef ORBRAY_FORMATS_PARSING_SPECIES_H
#define ORBRAY_FORMATS_PARSING_SPECIES_H

#include "formats/reader.h"

/* Before the rows are read: species are labels, whatever they look like. */
void species_mark(Table *table);

/* Turns the species into elements. Names that say more than the symbol, as OW and C1 do, are kept as
 * types. Where no more than half are elements, as with A and B, they are only types. */
bool species_resolve(Reader *reader, Particles *particles, bool numbers_are_types, orbray_error *error);

#endif
