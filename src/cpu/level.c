/* Spans are cut into parts of a fixed size. Each part is binned, and then divided in place at its span's
 * plane. Last, the runs that lie on the wrong side of the span's middle trade places. */
#include "cpu/level.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/threads.h"

/* A part stays in a core's second-level cache from being divided to being measured. */
enum { PART_ITEMS = 1 << 14 };

typedef struct Part {
    Split *split;
    Span span;
    Span halves[2];
    Bins bins;
} Part;

/* Two runs of slots of one length. */
typedef struct Trade {
    uint32_t left, right, count;
} Trade;

typedef struct Level {
    BinaryTree *tree;
    Part *parts; /* those of a span are adjacent */
    Trade *trades;
    size_t part_count, trade_count;
} Level;

static uint32_t earlier(uint32_t a, uint32_t b) {
    return a < b ? a : b;
}

static size_t parts_in(const Split *split) {
    return ((size_t)split->span.end - split->span.begin + PART_ITEMS - 1) / PART_ITEMS;
}

static void add_parts(Level *level, Split *split) {
    split->divide = divide_start(&split->span);
    for (uint32_t begin = split->span.begin, end; begin < split->span.end; begin = end) {
        end = begin + earlier(split->span.end - begin, PART_ITEMS);
        Part *part = &level->parts[level->part_count++];
        part->split = split;
        part->span = (Span){.begin = begin, .end = end};
    }
}

static void bin_parts(void *context, size_t begin, size_t end) {
    const Level *level = context;
    for (Part *part = level->parts + begin; part < level->parts + end; part++) {
        bins_fill(&part->bins, level->tree, &part->split->divide, &part->span);
    }
}

static void choose_divide(Split *split, TreeCosts costs, Part *parts) {
    for (size_t i = 1; i < parts_in(split); i++) {
        bins_join(&parts->bins, &parts[i].bins, &split->divide);
    }
    divide_choose(&split->divide, costs, &parts->bins, &split->span);
}

static void divide_parts(void *context, size_t begin, size_t end) {
    const Level *level = context;
    for (Part *part = level->parts + begin; part < level->parts + end; part++) {
        divide_apply(&part->split->divide, level->tree, &part->split->span, &part->span, part->halves);
    }
}

static void join_halves(Split *split, const Part *parts) {
    for (int side = 0; side < 2; side++) {
        split->halves[side] = parts->halves[side];
        for (size_t i = 1; i < parts_in(split); i++) {
            span_join(&split->halves[side], &parts[i].halves[side]);
        }
    }
    split->halves[1].begin = split->halves[0].end;
    split->halves[1].end = split->span.end;
}

/* Pairs the right halves of early parts with the left halves of late ones, from both ends inward. Each trade
 * uses up one half or both. */
static void add_trades(Level *level, const Split *split, Part *parts) {
    Part *first = parts;
    Part *last = parts + parts_in(split) - 1;
    while (first < last) {
        Span *early = &first->halves[1];
        Span *late = &last->halves[0];
        uint32_t count = earlier(early->end - early->begin, late->end - late->begin);
        late->end -= count;
        level->trades[level->trade_count++] = (Trade){early->begin, late->end, count};
        early->begin += count;
        first += early->begin == early->end;
        last -= late->begin == late->end;
    }
}

static void make_trades(void *context, size_t begin, size_t end) {
    const Level *level = context;
    BinaryTree tree = *level->tree;
    for (size_t i = begin; i < end; i++) {
        Trade trade = level->trades[i];
        for (; trade.count > 0; trade.count--, trade.left++, trade.right++) {
            binary_tree_swap(&tree, trade.left, trade.right);
        }
    }
}

static void split_all(Level *level, TreeCosts costs, Split *splits, size_t count, int threads) {
    for (size_t i = 0; i < count; i++) {
        add_parts(level, &splits[i]);
    }
    parallel_for(threads, level->part_count, 1, bin_parts, level);
    for (size_t i = 0, first = 0; i < count; first += parts_in(&splits[i++])) {
        choose_divide(&splits[i], costs, &level->parts[first]);
    }
    parallel_for(threads, level->part_count, 1, divide_parts, level);
    for (size_t i = 0, first = 0; i < count; first += parts_in(&splits[i++])) {
        join_halves(&splits[i], &level->parts[first]);
        add_trades(level, &splits[i], &level->parts[first]);
    }
    /* Trades are short, so a few are not worth a thread. */
    parallel_for(threads, level->trade_count, 8, make_trades, level);
}

bool level_split(BinaryTree *tree, TreeCosts costs, Split *splits, size_t count, int threads,
                 orbray_error *error) {
    size_t parts = 0;
    size_t items = 0;
    for (size_t i = 0; i < count; i++) {
        parts += parts_in(&splits[i]);
        items += splits[i].span.end - splits[i].span.begin;
    }
    Level level = {.tree = tree,
                   .parts = array_new(parts, sizeof(Part), error),
                   .trades = array_new(parts, sizeof(Trade), error)};
    bool ok = level.parts && level.trades;
    if (ok) {
        /* Less than a part is not worth starting a thread. */
        split_all(&level, costs, splits, count, (int)earlier((uint32_t)threads, 1 + items / PART_ITEMS));
    }
    free(level.parts);
    free(level.trades);
    return ok;
}
