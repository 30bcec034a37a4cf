/* Past 99999 atoms or 9999 residues, writers go on in hybrid-36 (A0000), in hexadecimal (186a0), in stars,
 * or from 0 again. A hexadecimal number can be all digits, so that reading starts where the decimals run
 * out or a letter shows, and lasts until the numbers are small again. */
#include "formats/molecules/pdb_serials.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "formats/parsing/bond_list.h"

/* NaN unless every character is a digit in that base. */
static double in_base(Span text, int base) {
    double value = text.begin < text.end ? 0 : (double)NAN;
    for (const char *at = text.begin; at < text.end; at++) {
        int digit = is_digit(*at) ? *at - '0' : is_letter(*at) ? to_upper(*at) - 'A' + 10 : base;
        value = digit < base ? value * base + digit : (double)NAN;
    }
    return value;
}

bool counter_next(Counter *counter, Span text, double *value) {
    if (text.begin == text.end || *text.begin == '*') {
        *value = (double)NAN;
        return true;
    }
    double overflow = 10; /* the first number that does not fit */
    double place = 1;     /* of the first digit in base 36 */
    for (int i = 1; i < counter->width; i++) {
        overflow *= 10;
        place *= 36;
    }
    bool full = span_length(text) == (size_t)counter->width;
    bool negative = *text.begin == '-';
    double decimal = in_base((Span){text.begin + negative, text.end}, 10);
    double hexadecimal = in_base(text, 16);
    /* A TER record takes a serial, so the step can be 2. */
    bool steps_over = hexadecimal > counter->last && hexadecimal <= counter->last + 2;
    counter->hexadecimal = full && hexadecimal >= overflow &&
                           (counter->hexadecimal || steps_over || (isnan(decimal) && is_digit(*text.begin)));
    if (counter->hexadecimal) {
        *value = hexadecimal;
    } else if (full && is_letter(*text.begin)) {
        bool lower = *text.begin != to_upper(*text.begin);
        *value = in_base(text, 36) + (lower ? 16 : -10) * place + overflow;
    } else {
        *value = negative ? -decimal : decimal;
    }
    counter->last = *value;
    return !isnan(*value);
}

static uint64_t pack(Span serial) {
    uint64_t packed = 0;
    for (const char *at = serial.begin; at < serial.end; at++) {
        packed = packed == 0 && *at == '0' ? 0 : packed << 8 | (unsigned char)*at;
    }
    return packed;
}

static bool append(Serials *serials, SerialPair pair, orbray_error *error) {
    if (!array_reserve(&serials->pairs, &serials->capacity, serials->count + 1, sizeof pair, error)) {
        return false;
    }
    serials->pairs[serials->count++] = pair;
    return true;
}

bool serials_add_atom(Serials *atoms, Span serial, uint32_t row, orbray_error *error) {
    return append(atoms, (SerialPair){pack(serial), row}, error);
}

bool serials_add_conect(Serials *links, Span line, orbray_error *error) {
    uint64_t from = pack(span_columns(line, 7, 11));
    /* Older files list hydrogen bonds and salt bridges after column 31. */
    for (size_t first = 12; first < 31; first += 5) {
        uint64_t to = pack(span_columns(line, first, first + 4));
        if (to != 0 && !append(links, (SerialPair){from, to}, error)) {
            return false;
        }
    }
    return true;
}

static int compare_serials(const void *a, const void *b) {
    uint64_t left = ((const SerialPair *)a)->serial;
    uint64_t right = ((const SerialPair *)b)->serial;
    return (left > right) - (left < right);
}

/* The one atom with that serial, or NULL. */
static const SerialPair *find_atom(const Serials *atoms, uint64_t serial) {
    SerialPair key = {.serial = serial};
    const SerialPair *atom = bsearch(&key, atoms->pairs, atoms->count, sizeof key, compare_serials);
    bool repeated = atom && ((atom > atoms->pairs && atom[-1].serial == serial) ||
                             (atom + 1 < atoms->pairs + atoms->count && atom[1].serial == serial));
    return repeated ? NULL : atom;
}

/* A link that is given twice running is a double bond, and three times a triple one. */
static size_t count_repeats(const Serials *links, size_t first) {
    size_t end = first + 1;
    while (end < links->count && links->pairs[end].serial == links->pairs[first].serial &&
           links->pairs[end].other == links->pairs[first].other) {
        end++;
    }
    return end - first;
}

bool serials_bond(Serials *atoms, const Serials *links, Particles *particles, size_t *lost,
                  orbray_error *error) {
    *lost = 0;
    if (links->count == 0 || atoms->count == 0) {
        return true;
    }
    particles->bonds = array_new(links->count, sizeof(Bond), error);
    if (!particles->bonds) {
        return false;
    }
    qsort(atoms->pairs, atoms->count, sizeof(SerialPair), compare_serials);
    for (size_t i = 0, repeats; i < links->count; i += repeats) {
        repeats = count_repeats(links, i);
        BondOrder order = repeats == 2 ? BOND_DOUBLE : repeats == 3 ? BOND_TRIPLE : BOND_SINGLE;
        const SerialPair *from = find_atom(atoms, links->pairs[i].serial);
        const SerialPair *to = find_atom(atoms, links->pairs[i].other);
        if (!from || !to) {
            ++*lost;
        } else if (from->other != NO_ROW && to->other != NO_ROW) {
            particles->bonds[particles->bond_count++] =
                (Bond){{(uint32_t)from->other, (uint32_t)to->other}, order};
        }
    }
    bonds_tidy(particles);
    return true;
}
