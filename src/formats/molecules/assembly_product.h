/* The operators that an assembly's expression stands for, counted without being multiplied out. */
#ifndef ORBRAY_FORMATS_MOLECULES_ASSEMBLY_PRODUCT_H
#define ORBRAY_FORMATS_MOLECULES_ASSEMBLY_PRODUCT_H

#include "formats/molecules/assembly.h"

enum { MAX_FACTORS = 8 };

/* Each copy takes one operator from every factor. Starts zeroed; free `operators`. */
typedef struct Product {
    uint32_t *operators; /* the assembly's numbers for them, one factor after another */
    size_t count, capacity;
    size_t starts[MAX_FACTORS + 1];
    size_t factors;
    size_t copies;
} Product;

/* Replaces `product` by the part's. The limit on copies includes the `earlier` ones of other parts. */
bool product_parse(Product *product, Assembly *assembly, const AssemblyPart *part, size_t earlier,
                   orbray_error *error);

/* The motion of a copy, counted from 0. The last factor varies fastest, and acts first. */
Operator product_motion(const Product *product, const Assembly *assembly, size_t copy);

#endif
