#include "represent/blocks.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

#define FARTHEST 1e13 /* a double still tells a five-hundredth of a step there */

static uint32_t *slot_of(const Blocks *blocks, const int64_t first[3]) {
    uint64_t mixed = 0;
    for (int axis = 0; axis < 3; axis++) {
        mixed = (mixed + (uint64_t)first[axis]) * 0x9e3779b97f4a7c15U;
    }
    for (size_t at = mixed >> 32;; at++) {
        uint32_t *slot = &blocks->slots[at & (blocks->slot_count - 1)];
        if (!*slot || memcmp(blocks->list[*slot - 1].first, first, 3 * sizeof *first) == 0) {
            return slot;
        }
    }
}

static bool make_room(Blocks *blocks, orbray_error *error) {
    if (2 * blocks->count < blocks->slot_count) {
        return true;
    }
    free(blocks->slots);
    blocks->slot_count = blocks->slot_count ? 2 * blocks->slot_count : 64;
    blocks->slots = array_zeroed(blocks->slot_count, sizeof(uint32_t), error);
    for (size_t i = 0; blocks->slots && i < blocks->count; i++) {
        *slot_of(blocks, blocks->list[i].first) = (uint32_t)i + 1;
    }
    return blocks->slots &&
           array_reserve(&blocks->list, &blocks->capacity, blocks->slot_count / 2, sizeof(Block), error);
}

/* Counts the item in the block and, once the lists have their room, also enters it. */
static bool enter(Blocks *blocks, const int64_t first[3], size_t item, orbray_error *error) {
    if (!make_room(blocks, error)) {
        return false;
    }
    uint32_t *slot = slot_of(blocks, first);
    if (!*slot) {
        blocks->list[blocks->count++] = (Block){.first = {first[0], first[1], first[2]}};
        *slot = (uint32_t)blocks->count;
    }
    Block *block = &blocks->list[*slot - 1];
    if (block->items) {
        block->items[block->item_count] = (uint32_t)item;
    }
    block->item_count++;
    return true;
}

static bool enter_all(Blocks *blocks, Extent extent, size_t item, orbray_error *error) {
    int64_t low[3], high[3], at[3];
    for (int axis = 0; axis < 3; axis++) {
        if (!(fabs(extent.low.at[axis]) < FARTHEST && fabs(extent.high.at[axis]) < FARTHEST)) {
            return true;
        }
        low[axis] = BLOCK_STEP * (int64_t)ceil((extent.low.at[axis] - (BLOCK_SIDE - 1)) / BLOCK_STEP);
        high[axis] = (int64_t)floor(extent.high.at[axis]);
    }
    bool ok = true;
    for (at[2] = low[2]; at[2] <= high[2]; at[2] += BLOCK_STEP) {
        for (at[1] = low[1]; at[1] <= high[1]; at[1] += BLOCK_STEP) {
            for (at[0] = low[0]; ok && at[0] <= high[0]; at[0] += BLOCK_STEP) {
                ok = enter(blocks, at, item, error);
            }
        }
    }
    return ok;
}

static bool share_out_room(Blocks *blocks, orbray_error *error) {
    size_t total = 0;
    for (size_t i = 0; i < blocks->count; i++) {
        total += blocks->list[i].item_count;
    }
    uint32_t *next = blocks->items = array_new(total, sizeof(uint32_t), error);
    for (size_t i = 0; next && i < blocks->count; i++) {
        blocks->list[i].items = next;
        next += blocks->list[i].item_count;
        blocks->list[i].item_count = 0;
    }
    return next != NULL;
}

bool blocks_find(Blocks *blocks, size_t item_count, Extent (*extent_of)(const void *context, size_t item),
                 const void *context, orbray_error *error) {
    bool ok = true;
    for (int pass = 0; ok && pass < 2; pass++) {
        ok = pass == 0 || share_out_room(blocks, error);
        for (size_t item = 0; ok && item < item_count; item++) {
            ok = enter_all(blocks, extent_of(context, item), item, error);
        }
    }
    return ok;
}

void blocks_free(Blocks *blocks) {
    free(blocks->list);
    free(blocks->items);
    free(blocks->slots);
    *blocks = (Blocks){0};
}

static int within_block(double place) {
    return place < 0 ? 0 : place > BLOCK_SIDE ? BLOCK_SIDE : (int)place;
}

void block_patch(const Block *block, Extent extent, Triple center, Patch *patch) {
    for (int axis = 0; axis < 3; axis++) {
        double first = (double)block->first[axis];
        int lanes = axis == 0 ? BLOCK_LANES : 1;
        patch->begin[axis] = within_block(extent.low.at[axis] - first + 1) / lanes * lanes;
        patch->end[axis] = (within_block(extent.high.at[axis] - first + 1) + lanes - 1) / lanes * lanes;
        for (int i = patch->begin[axis]; i < patch->end[axis]; i++) {
            patch->offsets[axis][i] = (float)(first + i - center.at[axis]);
        }
    }
}
