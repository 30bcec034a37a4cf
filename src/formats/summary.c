/* Blocks of rows are summed up in parallel and merged in order, so the thread count does not show. */
#include "formats/summary.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/threads.h"

enum { BLOCK_ROWS = 1 << 16, LANES = 4, SMALL_TYPES = 256, FETCH_AHEAD = 512 /* values */ };

typedef struct Blocks {
    const Particles *particles;
    const Column *types;
    size_t count;
    Range *ranges; /* for each block, those of its columns */
    Tally *tallies;
} Blocks;

static const Range no_range = {{HUGE_VAL, -HUGE_VAL}, 0};

static void widen(Range *range, double least, double most) {
    range->ends[0] = least < range->ends[0] ? least : range->ends[0];
    range->ends[1] = most > range->ends[1] ? most : range->ends[1];
}

/* Takes finite doubles without a branch, in lanes that do not wait for each other. Returns the first row
 * left, which is `row` itself if any value is not finite. */
static size_t widen_by_doubles(Range *range, const double *values, size_t row, size_t end) {
    double least[LANES], most[LANES], zero[LANES] = {0};
    for (int i = 0; i < LANES; i++) {
        least[i] = most[i] = values[row];
    }
    size_t at = row;
    for (; at + LANES <= end; at += LANES) {
        __builtin_prefetch(&values[at + FETCH_AHEAD < end ? at + FETCH_AHEAD : at]);
#pragma GCC unroll 4
        for (int i = 0; i < LANES; i++) {
            double value = values[at + i];
            least[i] = least[i] < value ? least[i] : value;
            most[i] = most[i] > value ? most[i] : value;
            zero[i] += value * 0;
        }
    }
    if (at == row || zero[0] + zero[1] + zero[2] + zero[3] != 0) {
        return row;
    }
    for (int i = 0; i < LANES; i++) {
        widen(range, least[i], most[i]);
    }
    return at;
}

static Range range_of(Column column, size_t row, size_t end) {
    Range range = no_range;
    row = column.type == COLUMN_F64 ? widen_by_doubles(&range, column.values, row, end) : row;
    for (; column.type != COLUMN_LABEL && row < end; row++) {
        double value = column_value(&column, row);
        if (isfinite(value)) {
            widen(&range, value, value);
        } else {
            range.missing++;
        }
    }
    return range;
}

static inline void tally_add(Tally *tally, double value, size_t count) {
    uint64_t bits;
    value += 0.0; /* -0 is 0 */
    memcpy(&bits, &value, sizeof bits);
    size_t slot = (bits ^ bits >> 32) * 0x9e3779b97f4a7c15U >> (64 - TALLY_SLOT_BITS);
    while (tally->slots[slot] && tally->values[tally->slots[slot] - 1] != value) {
        slot = (slot + 1) % sizeof tally->slots;
    }
    if (!tally->slots[slot]) {
        if (tally->length == MOST_LISTED) {
            tally->more = true;
            return;
        }
        tally->values[tally->length++] = value;
        tally->slots[slot] = (uint8_t)tally->length;
    }
    tally->counts[tally->slots[slot] - 1] += count;
}

/* Types are nearly always small whole numbers, which need no hashing. Returns the first row left. */
static size_t tally_small_doubles(Tally *tally, const double *values, size_t row, size_t end) {
    uint32_t counts[SMALL_TYPES] = {0};
    for (; row < end && values[row] >= 0 && values[row] < SMALL_TYPES; row++) {
        int type = (int)values[row];
        if (type < values[row]) {
            break;
        }
        if (counts[type]++ == 0) {
            tally_add(tally, type, 0); /* the list is in order of appearance */
        }
    }
    for (int type = 0; type < SMALL_TYPES; type++) {
        if (counts[type] > 0) {
            tally_add(tally, type, counts[type]);
        }
    }
    return row;
}

static void tally_block(void *context, size_t begin, size_t end) {
    const Blocks *blocks = context;
    const Column types = *blocks->types;
    Tally *tally = &blocks->tallies[begin / BLOCK_ROWS];
    size_t row = types.type == COLUMN_F64 ? tally_small_doubles(tally, types.values, begin, end) : begin;
    for (; row < end; row++) {
        double value = column_value(&types, row);
        if (isfinite(value)) {
            tally_add(tally, value, 1);
        }
    }
}

static void sum_block(void *context, size_t begin, size_t end) {
    const Blocks *blocks = context;
    const size_t width = blocks->particles->column_count;
    for (size_t i = 0; i < width; i++) {
        blocks->ranges[begin / BLOCK_ROWS * width + i] = range_of(blocks->particles->columns[i], begin, end);
    }
    if (blocks->types) {
        tally_block(context, begin, end);
    }
}

static Range merge_ranges(const Blocks *blocks, size_t column) {
    Range range = no_range;
    for (size_t block = 0; block < blocks->count; block++) {
        Range part = blocks->ranges[block * blocks->particles->column_count + column];
        widen(&range, part.ends[0], part.ends[1]);
        range.missing += part.missing;
    }
    return range.ends[0] <= range.ends[1] ? range : (Range){{(double)NAN, (double)NAN}, range.missing};
}

static Tally merge_tallies(const Blocks *blocks) {
    Tally tally = {0};
    for (const Tally *part = blocks->tallies; part < blocks->tallies + blocks->count; part++) {
        for (size_t i = 0; i < part->length; i++) {
            tally_add(&tally, part->values[i], part->counts[i]);
        }
        tally.more |= part->more;
    }
    return tally;
}

static Tally tally_types(Blocks *blocks, int threads) {
    Tally tally = merge_tallies(blocks);
    if (!tally.more) {
        return tally;
    }
    /* A block may have had no room for a value that is listed, so all count those values again. */
    memset(tally.counts, 0, sizeof tally.counts);
    for (size_t block = 0; block < blocks->count; block++) {
        blocks->tallies[block] = tally;
    }
    parallel_for(threads, blocks->particles->count, BLOCK_ROWS, tally_block, blocks);
    return merge_tallies(blocks);
}

bool summarize(const Particles *particles, int threads, Summary *summary, orbray_error *error) {
    const Column *types = particles_find(particles, "type");
    Blocks blocks = {.particles = particles,
                     .types =
                         types ? types : particles_find(particles, particles->are_beads ? "name" : "element"),
                     .count = (particles->count + BLOCK_ROWS - 1) / BLOCK_ROWS};
    blocks.ranges = array_new(blocks.count * particles->column_count, sizeof(Range), error);
    blocks.tallies = array_zeroed(blocks.count, sizeof(Tally), error);
    *summary = (Summary){.types = blocks.types};
    if (blocks.ranges && blocks.tallies &&
        (summary->ranges = array_new(particles->column_count, sizeof(Range), error))) {
        parallel_for(threads, particles->count, BLOCK_ROWS, sum_block, &blocks);
        for (size_t i = 0; i < particles->column_count; i++) {
            summary->ranges[i] = merge_ranges(&blocks, i);
        }
        summary->tally = tally_types(&blocks, threads);
    }
    free(blocks.ranges);
    free(blocks.tallies);
    return summary->ranges;
}
