/* Extra columns come as triples, with at most one lone column before or after them. What fits no meaning
 * keeps its number for a name, so a wrong guess is never needed to open a file. */
#include "formats/parsing/extras.h"

#include <stdio.h>

#include "base/text.h"

enum { CENTRE = 3, MOST_EXTRAS = 7 };

#define UNIT_TOLERANCE 0.03 /* of a normal's squared length; two decimals stay within it */
#define MOST_FILLING 2.0    /* the spheres' volume over their box's: packings reach 0.74, overlaps more */
#define MOST_RATIO 100.0    /* the mean radius over the least; intensities and weights come nearer to 0 */
#define LEAST_SHARE 1e-5    /* the greatest radius over the extent; smaller spheres would not show */

typedef enum Trio { TRIO_UNKNOWN, TRIO_COLOR, TRIO_NORMAL } Trio;

/* A label is no number. */
static double value_at(const Field *field, size_t row) {
    Column column = {.values = field->values,
                     .type = field->type == FIELD_F64   ? COLUMN_F64
                             : field->type == FIELD_F32 ? COLUMN_F32
                                                        : COLUMN_U8};
    return field->type <= FIELD_U8 ? column_value(&column, row) : (double)NAN;
}

Spread extras_spread(const Table *table, const Field *fields, size_t count) {
    Spread spread = {HUGE_VAL, -HUGE_VAL, true};
    for (size_t i = 0; i < count; i++) {
        for (size_t row = 0; row < table->rows; row++) {
            double value = value_at(&fields[i], row);
            value = isinf(value) ? (double)NAN : value;
            spread.least = value < spread.least ? value : spread.least;
            spread.most = value > spread.most ? value : spread.most;
            spread.whole = spread.whole && !(value > floor(value));
        }
    }
    return spread;
}

/* Scanners write zeros where they found no normal. */
static bool has_unit_length(const Table *table, const Field *fields) {
    size_t units = 0;
    for (size_t row = 0; row < table->rows; row++) {
        double square = 0;
        for (size_t i = 0; i < 3; i++) {
            square += value_at(&fields[i], row) * value_at(&fields[i], row);
        }
        if (square > 0 && fabs(square - 1) > UNIT_TOLERANCE) {
            return false;
        }
        units += square > 0;
    }
    return units > 0;
}

static Trio judge_trio(const Table *table, size_t first) {
    const Field *fields = &table->fields[first];
    if (fields[0].type > FIELD_U8 || fields[1].type > FIELD_U8 || fields[2].type > FIELD_U8) {
        return TRIO_UNKNOWN;
    }
    Spread spread = extras_spread(table, fields, 3);
    /* Pure red, green and blue have unit length too. */
    if ((spread.least < 0 || !spread.whole) && has_unit_length(table, fields)) {
        return TRIO_NORMAL;
    }
    bool color = spread.least >= 0 && spread.most > 0 && spread.most <= (spread.whole ? UINT16_MAX : 1);
    return color ? TRIO_COLOR : TRIO_UNKNOWN;
}

bool extras_fit_radius(const Table *table, const Field *const centre[3], const Field *field) {
    double sum = 0, volume = 0;
    for (size_t row = 0; row < table->rows; row++) {
        /* A gap in the cloud may have no radius either. */
        double radius = isfinite(value_at(centre[0], row)) ? value_at(field, row) : 0;
        sum += radius;
        volume += 4 * M_PI / 3 * radius * radius * radius;
    }
    Spread radii = extras_spread(table, field, 1);
    if (!(sum > 0 && isfinite(volume) && sum / (double)table->rows <= MOST_RATIO * radii.least)) {
        return false;
    }
    double box = 1, extent = 0;
    for (size_t axis = 0; axis < CENTRE; axis++) {
        Spread spread = centre[axis] ? extras_spread(table, centre[axis], 1) : (Spread){0};
        box *= spread.most - spread.least + 2 * radii.most;
        extent = hypot(extent, spread.most - spread.least);
    }
    return table->rows == 1 ||
           (volume <= MOST_FILLING * box && radii.most <= extent && radii.most >= LEAST_SHARE * extent);
}

static bool is_opaque_alpha(const Table *table, size_t index) {
    Spread spread = extras_spread(table, &table->fields[index], 1);
    return spread.least == spread.most && spread.most == UINT8_MAX;
}

/* Where the lone column stands among `extras` columns: first, as PTS has it, unless the values object. */
static size_t place_lone(const Table *table, size_t extras, bool scan) {
    size_t last = CENTRE + extras - 1;
    if (extras == 1) {
        return CENTRE;
    }
    bool trails = judge_trio(table, CENTRE + 1) == TRIO_UNKNOWN || judge_trio(table, CENTRE) == TRIO_NORMAL ||
                  judge_trio(table, last - 3) == TRIO_NORMAL || (!scan && is_opaque_alpha(table, last));
    return trails && judge_trio(table, CENTRE) != TRIO_UNKNOWN ? last : CENTRE;
}

/* Fills `names`, and lists in `meanings` what they stand for. */
static void judge_extras(const Table *table, bool scan, const char **names, Text *meanings) {
    static const char *const triples[][4] = {
        [TRIO_COLOR] = {"red", "green", "blue", "colours"}, [TRIO_NORMAL] = {"nx", "ny", "nz", "normals"}};
    const Field *const centre[] = {&table->fields[0], &table->fields[1], &table->fields[2]};
    size_t extras = table->field_count - CENTRE;
    size_t lone = extras % 3 == 1 ? place_lone(table, extras, scan) : 0;
    bool taken[3] = {[TRIO_UNKNOWN] = true};
    for (size_t i = CENTRE; i < table->field_count; i += i == lone ? 1 : 3) {
        Trio trio = i != lone && i + 3 <= table->field_count ? judge_trio(table, i) : TRIO_UNKNOWN;
        if (!taken[trio]) {
            taken[trio] = true;
            memcpy((void *)&names[i], (const void *)triples[trio], 3 * sizeof *names);
            text_append_item(meanings, triples[trio][3]);
        } else if (i == lone && (scan || extras_fit_radius(table, centre, &table->fields[i]))) {
            names[i] = scan ? "intensity" : "radius";
            text_append_item(meanings, names[i]);
        }
    }
}

Naming extras_choose(const Reader *reader, bool scan) {
    const Table *table = &reader->table;
    const char *names[CENTRE + MOST_EXTRAS] = {"x", "y", "z"};
    size_t count = table->field_count <= CENTRE + MOST_EXTRAS ? table->field_count : CENTRE;
    Text meanings = {0};
    if (count > CENTRE) {
        judge_extras(table, scan, names, &meanings);
    }
    Naming naming = {0};
    for (size_t i = 0, length = 0; i < count; i++) {
        length += (size_t)snprintf(naming.columns + length, sizeof naming.columns - length, "%s%.10s",
                                   i ? "," : "", names[i] ? names[i] : table->fields[i].name);
    }
    if (table->field_count > CENTRE) {
        notify_at(reader->notices, (Place){.file = reader->stream.name},
                  "the unnamed columns after the centre are read as %s: --columns %s",
                  meanings.length ? text_chars(&meanings) : "plain values", naming.columns);
    }
    text_free(&meanings);
    return naming;
}
