/* The shapes of double, triple and aromatic bonds. */
#ifndef ORBRAY_REPRESENT_BOND_ORDERS_H
#define ORBRAY_REPRESENT_BOND_ORDERS_H

#include "structure/links.h"

/* One line of half a bond. It runs between two shares of the way from that half's atom to the other. */
typedef struct BondLine {
    double from, to;
    double offset, radius; /* in bond radii */
} BondLine;

typedef struct BondShape {
    const BondLine *lines;
    size_t count;
    Triple side; /* the unit vector along which lines are offset, in the layer's own coordinates */
} BondShape;

/* Starts zeroed, and then gives every bond the shape of a single one. */
typedef struct BondOrders {
    const Layer *layer;
    const Bonds *bonds;
    Lattice lattice;
    uint8_t *orders; /* a BondOrder for each of `bonds` */
    size_t *starts;  /* by row, and one more: where its part of `links` starts */
    size_t *links;   /* indices of `bonds` */
} BondOrders;

/* Whether any of the bonds that its file gives is not single. */
bool bond_orders_exist(const Particles *particles);

/* Finds the file's orders for the bonds that the layer draws. Free it even after a failure. */
bool bond_orders_bind(BondOrders *orders, const Layer *layer, const Bonds *bonds, orbray_error *error);

BondShape bond_orders_shape(const BondOrders *orders, size_t bond);

void bond_orders_free(BondOrders *orders);

#endif
