#include "formats/parsing/ids.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

enum { DIGIT_BITS = 11, DIGITS = 1 << DIGIT_BITS };

static bool is_id(double value) {
    return value >= 0 && value <= 0x1p53 && value == (double)(int64_t)value;
}

static size_t digit_of(double id, int shift) {
    return (uint64_t)id >> shift & (DIGITS - 1);
}

/* One pass of a radix sort, from the rows in `order` to those in `sorted`. */
static void sort_by_digit(const double *ids, size_t count, int shift, const uint32_t *order,
                          uint32_t *sorted) {
    size_t starts[DIGITS + 1] = {0};
    for (size_t row = 0; row < count; row++) {
        starts[digit_of(ids[row], shift) + 1]++;
    }
    for (size_t digit = 1; digit < DIGITS; digit++) {
        starts[digit] += starts[digit - 1];
    }
    for (size_t i = 0; i < count; i++) {
        sorted[starts[digit_of(ids[order[i]], shift)]++] = order[i];
    }
}

static bool reorder(Column *column, const uint32_t *order, size_t count, orbray_error *error) {
    size_t size = column_type_size(column->type);
    char *values = array_new(count, size, error);
    if (!values) {
        return false;
    }
    for (size_t row = 0; row < count; row++) {
        memcpy(values + row * size, (const char *)column->values + order[row] * size, size);
    }
    free(column->values);
    column->values = values;
    return true;
}

static bool sort_rows(Particles *particles, const double *ids, uint64_t bits, orbray_error *error) {
    const size_t count = particles->count;
    uint32_t *orders = array_new(2 * count, sizeof *orders, error);
    if (!orders) {
        return false;
    }
    uint32_t *order = orders;
    for (size_t row = 0; row < count; row++) {
        order[row] = (uint32_t)row;
    }
    for (int shift = 0; bits >> shift; shift += DIGIT_BITS) {
        uint32_t *sorted = order == orders ? orders + count : orders;
        sort_by_digit(ids, count, shift, order, sorted);
        order = sorted;
    }
    bool ok = true;
    for (size_t i = 0; ok && i < particles->column_count; i++) {
        ok = reorder(&particles->columns[i], order, count, error);
    }
    free(orders);
    return ok;
}

bool ids_sort(Particles *particles, Place place, orbray_error *error) {
    const Column *column = particles_find(particles, "id");
    if (!column || column->type != COLUMN_F64) {
        return true;
    }
    const double *ids = column->values;
    uint64_t bits = 0;
    bool sorted = true;
    for (size_t row = 0; row < particles->count; row++) {
        if (!is_id(ids[row])) {
            return fail_at(error, place,
                           "the id of particle %zu is %g, but must be a whole number, 0 or more", row + 1,
                           ids[row]);
        }
        bits |= (uint64_t)ids[row];
        sorted = sorted && (row == 0 || ids[row - 1] <= ids[row]);
    }
    return sorted || sort_rows(particles, ids, bits, error);
}

/* The slot that holds `id`, or the empty one where it belongs. */
static uint32_t *slot_of(const IdIndex *index, double id) {
    size_t at = (uint64_t)id * 0x9e3779b97f4a7c15U >> (64 - index->slot_bits);
    while (index->slots[at] && index->ids[index->slots[at] - 1] != id) {
        at = (at + 1) & (((size_t)1 << index->slot_bits) - 1);
    }
    return &index->slots[at];
}

bool ids_index(IdIndex *index, const double *ids, size_t count, Place place, orbray_error *error) {
    *index = (IdIndex){.ids = ids, .count = count, .slot_bits = 1};
    for (size_t row = 1; row < count; row++) {
        if (ids[row] == ids[row - 1]) {
            return fail_at(error, place, "two particles have the id %.0f", ids[row]);
        }
    }
    if (count == 0 || ids[count - 1] - ids[0] == (double)(count - 1)) {
        return true;
    }
    while ((size_t)1 << index->slot_bits < 2 * count) {
        index->slot_bits++;
    }
    index->slots = array_zeroed((size_t)1 << index->slot_bits, sizeof *index->slots, error);
    for (size_t row = 0; index->slots && row < count; row++) {
        *slot_of(index, ids[row]) = (uint32_t)row + 1;
    }
    return index->slots;
}

bool ids_find(const IdIndex *index, double id, uint32_t *row) {
    if (index->count == 0 || !is_id(id) || id < index->ids[0] || id > index->ids[index->count - 1]) {
        return false;
    }
    *row = index->slots ? *slot_of(index, id) - 1 : (uint32_t)(id - index->ids[0]);
    return *row < index->count;
}
