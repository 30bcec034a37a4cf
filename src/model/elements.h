/* The periodic table, as far as pictures need it. */
#ifndef ORBRAY_MODEL_ELEMENTS_H
#define ORBRAY_MODEL_ELEMENTS_H

#include <stdint.h>

typedef struct Element {
    char symbol[4];
    float vdw_radius;      /* angstrom */
    float covalent_radius; /* angstrom */
    uint32_t color;        /* sRGB, 0xRRGGBB */
} Element;

/* By symbol, in any letter case; NULL if there is none. "X" stands for an unknown element. */
const Element *element_find(const char *symbol);

static inline const Element *element_or_unknown(const char *symbol) {
    const Element *element = element_find(symbol);
    return element ? element : element_find("X");
}

/* By atomic number, where 0 is "X"; NULL outside the table. */
const Element *element_by_number(int number);

#endif
