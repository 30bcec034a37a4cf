/* The lines of a bond lie in the plane of its ring, or else of a neighbouring atom. Both are chosen by the
 * order of the rows and not by positions, so the lines turn with the molecule and do not jump in a movie. */
#include "represent/bond_orders.h"

#include <stdlib.h>

#include "base/memory.h"

enum {
    LARGEST_RING = 7,
    MOST_NEIGHBOURS = 4, /* that a search follows from one atom, which bounds its time */
    LONGEST_STRAIGHT = 4 /* bonds that are followed along a straight chain, such as a polyyne */
};

/* Atoms lie either nearly in line with a bond or at over 60 degrees to it, so few come near this sine. */
#define LEAST_BEND 0.4

/* Chosen by eye. Balls hide the ends of a pair, but among sticks a ring keeps its even outline. */
static const BondLine SINGLE[] = {{0, 0.5, 0, 1}};
static const BondLine PAIR_OF_BALLS[] = {{0, 0.5, -1.15, 0.7}, {0, 0.5, 1.15, 0.7}};
static const BondLine TRIPLE_OF_BALLS[] = {{0, 0.5, -1.6, 0.58}, {0, 0.5, 0, 0.58}, {0, 0.5, 1.6, 0.58}};
static const BondLine AROMATIC_OF_BALLS[] = {{0, 0.5, 0, 1}, {0.29, 0.4, 2.3, 0.5}};
static const BondLine PAIR_OF_STICKS[] = {{0, 0.5, -0.68, 0.52}, {0, 0.5, 0.68, 0.52}};
static const BondLine TRIPLE_OF_STICKS[] = {{0, 0.5, -1, 0.4}, {0, 0.5, 0, 0.4}, {0, 0.5, 1, 0.4}};
static const BondLine RING_PAIR_OF_STICKS[] = {{0, 0.5, 0, 1}, {0.25, 0.5, 1.9, 0.45}};
static const BondLine AROMATIC_OF_STICKS[] = {{0, 0.5, 0, 1}, {0.27, 0.39, 1.85, 0.38}};

#define SHAPE(lines, side) ((BondShape){lines, COUNT_OF(lines), side})

bool bond_orders_exist(const Particles *particles) {
    size_t i = 0;
    while (i < particles->bond_count && particles->bonds[i].order == BOND_SINGLE) {
        i++;
    }
    return i < particles->bond_count;
}

static void list_links(const BondOrders *orders) {
    const Bonds *bonds = orders->bonds;
    for (size_t i = 0; i < 2 * bonds->count; i++) {
        orders->starts[bonds->items[i / 2].rows[i % 2]]++;
    }
    for (size_t row = 0; row < orders->layer->count; row++) {
        orders->starts[row + 1] += orders->starts[row];
    }
    for (size_t i = 2 * bonds->count; i-- > 0;) {
        orders->links[--orders->starts[bonds->items[i / 2].rows[i % 2]]] = i / 2;
    }
}

static int by_rows(const void *a, const void *b) {
    const uint32_t *x = ((const Link *)a)->rows;
    const uint32_t *y = ((const Link *)b)->rows;
    int end = x[0] == y[0];
    return (x[end] > y[end]) - (x[end] < y[end]);
}

bool bond_orders_bind(BondOrders *orders, const Layer *layer, const Bonds *bonds, orbray_error *error) {
    const Particles *particles = layer->particles;
    if (layer->settings->bond_orders == false || bonds->count == 0 || !bond_orders_exist(particles)) {
        return true;
    }
    *orders = (BondOrders){.layer = layer, .bonds = bonds, .lattice = lattice_of(&particles->cell)};
    if (!(orders->orders = array_zeroed(bonds->count, 1, error)) ||
        !(orders->starts = array_zeroed(layer->count + 1, sizeof(size_t), error)) ||
        !(orders->links = array_new(2 * bonds->count, sizeof(size_t), error))) {
        return false;
    }
    list_links(orders);
    for (const Bond *bond = particles->bonds; bond < particles->bonds + particles->bond_count; bond++) {
        int lower = bond->rows[1] < bond->rows[0];
        Link key = {.rows = {bond->rows[lower], bond->rows[!lower]}};
        const Link *link = bond->order == BOND_SINGLE
                               ? NULL
                               : bsearch(&key, bonds->items, bonds->count, sizeof key, by_rows);
        if (link) {
            orders->orders[link - bonds->items] = (uint8_t)bond->order;
        }
    }
    return true;
}

/* Where a walk along bonds stands. Positions are from the atom where it began, through any periodic wall. */
typedef struct Walk {
    uint32_t row;
    size_t link; /* by which it came */
    Triple at;
} Walk;

static Walk walk_on(const BondOrders *orders, Walk walk, size_t index) {
    const Link *link = &orders->bonds->items[index];
    bool is_forward = link->rows[0] == walk.row;
    return (Walk){
        link->rows[is_forward], index,
        triple_along(walk.at, link_step(link, orders->layer, &orders->lattice), is_forward ? 1 : -1)};
}

static size_t links_end(const BondOrders *orders, uint32_t row) {
    size_t most = orders->starts[row] + MOST_NEIGHBOURS;
    return orders->starts[row + 1] < most ? orders->starts[row + 1] : most;
}

/* The best ring through a bond so far. */
typedef struct Ring {
    int rank; /* 0 if there is none */
    Triple center;
} Ring;

/* The path so far is `path[0]` to `path[length - 1]`, and begins with the bond itself. Where two rings share
 * the bond, the one with more multiple bonds gets its inner line, and else the smaller. */
// NOLINTNEXTLINE(misc-no-recursion): no deeper than LARGEST_RING
static void find_ring(const BondOrders *orders, Walk *path, int length, Ring *best) {
    Walk last = path[length - 1];
    for (size_t i = orders->starts[last.row]; i < links_end(orders, last.row); i++) {
        Walk next = walk_on(orders, last, orders->links[i]);
        int met = 0;
        while (met < length && path[met].row != next.row) {
            met++;
        }
        if (met == length && length < LARGEST_RING) {
            path[length] = next;
            find_ring(orders, path, length + 1, best);
        } else if (met == 0 && length > 2) {
            Ring ring = {.rank = LARGEST_RING + 1 - length};
            for (int k = 0; k < length; k++) {
                ring.rank += LARGEST_RING * (orders->orders[k ? path[k].link : next.link] != BOND_SINGLE);
                ring.center = triple_along(ring.center, path[k].at, 1.0 / length);
            }
            *best = ring.rank > best->rank ? ring : *best;
        }
    }
}

/* The unit vector across the bond toward `way`. It is false if that is nearly along the bond. */
static bool side_toward(Triple axis, Triple way, Triple *side) {
    Triple across = triple_along(way, axis, -triple_dot(way, axis));
    bool is_bent = triple_length(across) > LEAST_BEND * triple_length(way);
    *side = is_bent ? triple_unit(across) : *side;
    return is_bent;
}

/* Goes on from one end of the bond until the chain bends. A multiple bond is preferred, so that the dashes of
 * a carboxylate face each other. */
static bool side_of_neighbour(const BondOrders *orders, Walk walk, Triple axis, Triple *side) {
    for (int steps = 0; steps < LONGEST_STRAIGHT; steps++) {
        Walk straight = walk;
        bool found = false;
        for (size_t i = orders->starts[walk.row]; i < links_end(orders, walk.row); i++) {
            Walk next = walk_on(orders, walk, orders->links[i]);
            if (next.link != walk.link && (!found || orders->orders[next.link] == BOND_AROMATIC)) {
                found = side_toward(axis, triple_sub(next.at, walk.at), side) || found;
                straight = next;
            }
        }
        if (found || straight.link == walk.link) {
            return found;
        }
        walk = straight;
    }
    return false;
}

BondShape bond_orders_shape(const BondOrders *orders, size_t bond) {
    BondOrder order = orders->orders ? (BondOrder)orders->orders[bond] : BOND_SINGLE;
    Triple side = triple(0, 0, 0);
    if (order == BOND_SINGLE) {
        return SHAPE(SINGLE, side);
    }
    Walk path[LARGEST_RING] = {{.row = orders->bonds->items[bond].rows[0], .link = bond}};
    path[1] = walk_on(orders, path[0], bond);
    if (!(triple_length(path[1].at) > 0)) {
        return SHAPE(SINGLE, side);
    }
    Triple axis = triple_unit(path[1].at);
    Ring ring = {0};
    find_ring(orders, path, 2, &ring);
    bool is_in_ring = ring.rank > 0 && side_toward(axis, ring.center, &side);
    /* A straight molecule has no plane. Its lines are then level, as a flat diagram needs them. */
    if (!is_in_ring && !side_of_neighbour(orders, path[0], axis, &side) &&
        !side_of_neighbour(orders, path[1], axis, &side)) {
        side = triple_unit(triple_cross(axis, fabs(axis.z) < 0.99 ? triple(0, 0, 1) : triple(0, 1, 0)));
    }
    if (orders->layer->settings->style == STYLE_BALL_AND_STICK) {
        return order == BOND_DOUBLE   ? SHAPE(PAIR_OF_BALLS, side)
               : order == BOND_TRIPLE ? SHAPE(TRIPLE_OF_BALLS, side)
                                      : SHAPE(AROMATIC_OF_BALLS, side);
    }
    return order == BOND_TRIPLE     ? SHAPE(TRIPLE_OF_STICKS, side)
           : order == BOND_AROMATIC ? SHAPE(AROMATIC_OF_STICKS, side)
           : is_in_ring             ? SHAPE(RING_PAIR_OF_STICKS, side)
                                    : SHAPE(PAIR_OF_STICKS, side);
}

void bond_orders_free(BondOrders *orders) {
    free(orders->orders);
    free(orders->starts);
    free(orders->links);
}
