/* An endless lattice, of which only the blocks near some items are ever visited. A lattice's points have
 * whole coordinates. Neighbouring blocks overlap, so that each can be worked on alone. */
#ifndef ORBRAY_REPRESENT_BLOCKS_H
#define ORBRAY_REPRESENT_BLOCKS_H

#include <stdint.h>

#include "base/error.h"
#include "base/triple.h"

enum {
    BLOCK_SIDE = 32, /* points */
    BLOCK_STEP = 28, /* from one block to the next */
    BLOCK_POINTS = BLOCK_SIDE * BLOCK_SIDE * BLOCK_SIDE,
    BLOCK_LANES = 4 /* a loop along x over so many points becomes one vector operation */
};

/* In the lattice's coordinates. */
typedef struct Extent {
    Triple low, high;
} Extent;

static inline Extent extent_around(Triple center, Triple reach) {
    return (Extent){triple_sub(center, reach), triple_along(center, reach, 1)};
}

static inline Extent extent_of_ball(Triple center, double radius) {
    return extent_around(center, triple(radius, radius, radius));
}

typedef struct Block {
    int64_t first[3]; /* its lowest point */
    uint32_t *items;  /* those that reach it, in ascending order */
    size_t item_count;
} Block;

/* It starts zeroed. */
typedef struct Blocks {
    Block *list;
    size_t count, capacity;
    uint32_t *items;
    uint32_t *slots; /* open addressing: a place in the list plus 1, or 0 where empty */
    size_t slot_count;
} Blocks;

/* Lists the blocks that the items reach. An item too far out for exact coordinates reaches none. Free them
 * even after a failure. */
bool blocks_find(Blocks *blocks, size_t item_count, Extent (*extent_of)(const void *context, size_t item),
                 const void *context, orbray_error *error);

void blocks_free(Blocks *blocks);

/* The points of a block that lie in an extent, which along x is widened to whole lanes. */
typedef struct Patch {
    int begin[3], end[3];
    float offsets[3][BLOCK_SIDE]; /* of those points from a centre; they are the same in every block */
} Patch;

void block_patch(const Block *block, Extent extent, Triple center, Patch *patch);

static inline size_t block_index(int x, int y, int z) {
    return ((size_t)z * BLOCK_SIDE + (size_t)y) * BLOCK_SIDE + (size_t)x;
}

static inline Triple block_point(const Block *block, size_t index) {
    size_t x = index % BLOCK_SIDE, y = index / BLOCK_SIDE % BLOCK_SIDE, z = index / BLOCK_SIDE / BLOCK_SIDE;
    return triple((double)(block->first[0] + (int)x), (double)(block->first[1] + (int)y),
                  (double)(block->first[2] + (int)z));
}

#endif
