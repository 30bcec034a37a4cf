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

/* How an element behaves beside a metal. */
typedef enum ElementFamily {
    FAMILY_METAL,
    FAMILY_ANION,  /* N, O, the heavier chalcogens and the halogens */
    FAMILY_CATION, /* not a metal, but positive beside oxygen: H, B, Si, P, Ge and As */
    FAMILY_CARBON,
    FAMILY_OTHER, /* the noble gases, and "X" */
    FAMILY_COUNT
} ElementFamily;

ElementFamily element_family(const Element *element);

/* By symbol, in any letter case; NULL if there is none. "X" stands for an unknown element. */
const Element *element_find(const char *symbol);

static inline const Element *element_or_unknown(const char *symbol) {
    const Element *element = element_find(symbol);
    return element ? element : element_find("X");
}

/* By atomic number, where 0 is "X"; NULL outside the table. */
const Element *element_by_number(int number);

#endif
