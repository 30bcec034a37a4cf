/* The data is a string of bits, highest first, that holds the atoms in groups:
 *
 *   anchor   a point, measured from the lower bounds
 *   1 bit    set if the next field is present; otherwise there are as many hops as in the last group
 *   5 bits   three times the number of hops, plus 0, 1 or 2 to make later groups' hops a bit shorter,
 *            the same or a bit longer
 *   hops     each a short displacement from the point before it
 *
 * The anchor is the group's second atom, if it has two, because that shortens the hops within water.
 * The three coordinates of a point or hop are the digits of one mixed-radix number, z lowest.
 */
#include "formats/molecules/xtc_packing.h"

#include "base/memory.h"

enum {
    SHORTEST_HOP = 9,        /* bits */
    LARGEST_RADIX = 0xffffff /* of an anchor; past it, each coordinate has a field of its own */
};

/* The radix of a hop of 9 bits, 10 bits and so on. Each is near the cube root of that power of two, but
 * the format fixes them, irregular ones included. */
static const uint32_t hop_radices[] = {
    8,       10,      12,      16,      20,      25,      32,       40,       50,      64,      80,
    101,     128,     161,     203,     256,     322,     406,      512,      645,     812,     1024,
    1290,    1625,    2048,    2580,    3250,    4096,    5060,     6501,     8192,    10321,   13003,
    16384,   20642,   26007,   32768,   41285,   52015,   65536,    82570,    104031,  131072,  165140,
    208063,  262144,  330280,  416127,  524287,  660561,  832255,   1048576,  1321122, 1664510, 2097152,
    2642245, 3329021, 4194304, 5284491, 6658042, 8388607, 10568983, 13316085, 16777216};

typedef unsigned __int128 Wide; /* three digits take up to 72 bits */

typedef struct Unpacker {
    const Packing *packing;
    Span data;
    uint64_t held; /* its lowest `held_count` bits come next */
    int held_count;
    bool broken;
    uint64_t extents[3];
    int field_bits[3];
    int anchor_bits; /* 0 where the coordinates have their own fields */
    float *const *axes;
} Unpacker;

bool packing_size_is_possible(uint64_t count, uint64_t size) {
    /* An atom takes from 2 bits, an anchor and its flag, to 102. */
    return size >= count / 4 && size <= 13 * count;
}

static int bit_length(Wide number) {
    int length = 0;
    for (; number; number >>= 1) {
        length++;
    }
    return length;
}

/* Up to 33 bits. Past the end of the data they are zeros, and the unpacker is broken. */
static inline uint64_t take_bits(Unpacker *unpacker, int count) {
    for (; unpacker->held_count < count; unpacker->held_count += 8) {
        bool ended = unpacker->data.begin == unpacker->data.end;
        unpacker->held = unpacker->held << 8 | (ended ? 0 : (unsigned char)*unpacker->data.begin++);
        unpacker->broken |= ended;
    }
    unpacker->held_count -= count;
    return unpacker->held >> unpacker->held_count & (((uint64_t)1 << count) - 1);
}

/* The number is stored eight bits at a time, lowest first. */
static void take_digits(Unpacker *unpacker, int bits, const uint64_t radices[3], uint64_t digits[3]) {
    Wide number = 0;
    for (int done = 0; done < bits; done += 8) {
        number |= (Wide)take_bits(unpacker, bits - done < 8 ? bits - done : 8) << done;
    }
    /* Wide division is a library call, and few files need it. */
    uint64_t rest = bits <= 64 ? (uint64_t)number / radices[2] : (uint64_t)(number / radices[2]);
    digits[2] = (uint64_t)number - rest * radices[2];
    digits[1] = rest % radices[1];
    digits[0] = rest / radices[1];
    unpacker->broken |= digits[0] >= radices[0];
}

static void take_anchor(Unpacker *unpacker, int64_t point[3]) {
    uint64_t digits[3] = {0};
    if (unpacker->anchor_bits) {
        take_digits(unpacker, unpacker->anchor_bits, unpacker->extents, digits);
    }
    for (int i = 0; i < 3; i++) {
        uint64_t offset = unpacker->anchor_bits ? digits[i] : take_bits(unpacker, unpacker->field_bits[i]);
        point[i] = unpacker->packing->least[i] + (int64_t)offset;
    }
}

static void take_hop(Unpacker *unpacker, int64_t bits, int64_t point[3]) {
    if (bits < SHORTEST_HOP || bits >= SHORTEST_HOP + (int64_t)COUNT_OF(hop_radices)) {
        unpacker->broken = true;
        return;
    }
    uint64_t radix = hop_radices[bits - SHORTEST_HOP], digits[3];
    take_digits(unpacker, (int)bits, (uint64_t[]){radix, radix, radix}, digits);
    for (int i = 0; i < 3; i++) {
        point[i] += (int64_t)digits[i] - (int64_t)(radix / 2);
    }
}

static void store(Unpacker *unpacker, size_t row, const int64_t point[3]) {
    const Packing *packing = unpacker->packing;
    for (int i = 0; i < 3; i++) {
        unpacker->broken |= point[i] < packing->least[i] || point[i] > packing->most[i];
        unpacker->axes[i][row] = (float)((double)point[i] * packing->spacing);
    }
}

static bool measure_anchors(Unpacker *unpacker) {
    const Packing *packing = unpacker->packing;
    Wide points = 1;
    bool joined = true;
    for (int i = 0; i < 3; i++) {
        int64_t extent = packing->most[i] - packing->least[i] + 1;
        if (extent <= 0) {
            return false;
        }
        unpacker->extents[i] = (uint64_t)extent;
        unpacker->field_bits[i] = bit_length(unpacker->extents[i]);
        points *= unpacker->extents[i];
        joined = joined && unpacker->extents[i] <= LARGEST_RADIX;
    }
    unpacker->anchor_bits = joined ? bit_length(points) : 0;
    return true;
}

bool packing_decode(const Packing *packing, Span data, size_t count, float *const axes[3]) {
    Unpacker unpacker = {.packing = packing, .data = data, .axes = axes};
    if (!measure_anchors(&unpacker)) {
        return false;
    }
    int64_t hop_bits = packing->hop_bits;
    for (size_t row = 0, hops = 0; row < count && !unpacker.broken; row += hops + 1) {
        int64_t point[3], change = 0;
        take_anchor(&unpacker, point);
        if (take_bits(&unpacker, 1)) {
            uint64_t code = take_bits(&unpacker, 5);
            hops = code / 3;
            change = (int64_t)(code % 3) - 1;
        }
        if (hops >= count - row) {
            return false;
        }
        store(&unpacker, row + (hops > 0), point);
        for (size_t hop = 0; hop < hops; hop++) {
            take_hop(&unpacker, hop_bits, point);
            store(&unpacker, hop ? row + hop + 1 : row, point);
        }
        hop_bits += change;
    }
    /* No more than the padding to a whole word may be left. */
    return !unpacker.broken && span_length(unpacker.data) < 4;
}
