/* The layouts are those that LAMMPS reads and writes, which its source lists as `fields_data_atom`. For
 * template and dielectric, its manual differs. Without a comment that names the style, the common ones are
 * tried on the first rows under LAMMPS's own rules, and exactly one must pass. */
#include "formats/simulations/lammps_styles.h"

#include <stdio.h>

#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"

enum { SAMPLE_BYTES = 1 << 20, IMAGE_FLAGS = 3 };

typedef struct Style {
    const char *names;
    const char *columns;
    int guess; /* the round in which it is tried for a file that names none; 0 for never */
} Style;

static const Style styles[] = {
    {"atomic apip oxdna", "id type x y z", 1},
    {"charge", "id type q x y z", 1},
    {"molecular bond angle", "id mol type x y z", 1},
    {"full amoeba", "id mol type q x y z", 1},
    {"sphere granular", "id type diameter density x y z", 1},
    {"ellipsoid", "id type ellipsoidflag density x y z", 2},
    {"dipole", "id type q x y z mux muy muz", 2},
    {"body", "id type bodyflag mass x y z", 0},
    {"bpm/sphere", "id mol type diameter density x y z", 0},
    {"dielectric", "id mol type q x y z mux muy muz area ed em epsilon curvature", 0},
    {"dielectric", "id type q x y z mux muy muz area ed em epsilon curvature", 0},
    {"dpd", "id type theta x y z", 0},
    {"edpd", "id type edpd_temp edpd_cv x y z", 0},
    {"electron", "id type q espin eradius x y z", 0},
    {"line", "id mol type lineflag density x y z", 0},
    {"mdpd", "id type rho x y z", 0},
    {"mesont", "id mol type bond_nt1 bond_nt2 mass mradius mlength buckling x y z", 0},
    {"peri", "id type volume density x y z", 0},
    {"rheo", "id type status rho x y z", 0},
    {"rheo/thermal", "id type status rho esph x y z", 0},
    {"smd", "id type mol volume mass kradius cradius x0 y0 z0 x y z", 0},
    {"sph meso", "id type rho esph cv x y z", 0},
    {"spin", "id type x y z spx spy spz sp", 0},
    {"template", "id mol template_index template_atom type x y z", 0},
    {"tri", "id mol type triangleflag density x y z", 0},
    {"wavepacket", "id type q espin eradius etag cs_re cs_im x y z", 0},
};

static const Dialect spaced = LAMMPS_DIALECT(NULL);

static size_t width_of(const Style *style) {
    return dialect_count(&spaced, span_of(style->columns));
}

static bool takes_width(size_t own, size_t width) {
    return width == own || width == own + IMAGE_FLAGS;
}

/* An accelerated style, such as full/kk, has the layout of the plain one. Of two layouts with one name, the
 * second is given only for rows of its width. */
static const Style *style_named(Span name, size_t width) {
    const Style *found = NULL;
    if (span_length(name) > 3 && span_is((Span){name.end - 3, name.end}, "/kk")) {
        name.end -= 3;
    }
    for (size_t i = 0; i < COUNT_OF(styles); i++) {
        if (span_among(name, styles[i].names) && (!found || takes_width(width_of(&styles[i]), width))) {
            found = &styles[i];
        }
    }
    return found;
}

static bool is_integer(Span value) {
    uint64_t count;
    value.begin += value.begin < value.end && (*value.begin == '-' || *value.begin == '+');
    return span_count(value, &count);
}

/* An image flag has no `name`. */
static bool value_fits(Span name, Span value, const StyleClues *clues) {
    double number;
    if (!number_parse_data(value.begin, value.end, '.', &number)) {
        /* Where a type may stand a word is its label. Anything else is for the parser to refuse. */
        return span_is(name, "type") || !span_among(name, "mol q diameter ellipsoidflag") ||
               !is_letter(*value.begin);
    }
    if (span_is(name, "type")) {
        return is_integer(value) && number >= 1 && (clues->types == 0 || number <= (double)clues->types);
    }
    if (span_length(name) == 0 || span_among(name, "mol ellipsoidflag")) {
        return is_integer(value);
    }
    return span_is(name, "density") ? number > 0 : !span_is(name, "diameter") || number >= 0;
}

static bool style_fits(const Style *style, const StyleClues *clues, Span sample, size_t width) {
    bool own_masses = span_among(span_of("density"), style->columns);
    if (!takes_width(width_of(style), width) || (clues->masses && own_masses) ||
        (clues->bonded && !span_among(span_of("mol"), style->columns)) ||
        clues->ellipsoids != span_among(span_of("ellipsoidflag"), style->columns)) {
        return false;
    }
    Span row;
    for (uint64_t seen = 0; seen < clues->atoms && span_line(&sample, &row);) {
        seen += dialect_is_row(&spaced, row);
        if (dialect_count(&spaced, row) != width || sample.begin == row.end) {
            continue;
        }
        for (Span names = span_of(style->columns), name, value; dialect_value(&spaced, &row, &value);) {
            span_word(&names, &name);
            if (!value_fits(name, value, clues)) {
                return false;
            }
        }
    }
    return true;
}

/* Lists the styles that fit in `names`, and gives the one if there is only one. */
static const Style *guess_style(const StyleClues *clues, Span sample, size_t width, Text *names) {
    const Style *found = NULL;
    size_t count = 0;
    for (int round = 1; round <= 2 && count == 0; round++) {
        for (const Style *style = styles; style < styles + COUNT_OF(styles); style++) {
            if (style->guess == round && style_fits(style, clues, sample, width)) {
                text_append(names, "%s\"Atoms # %.*s\" (%s)", count++ ? " or " : "",
                            (int)strcspn(style->names, " "), style->names, style->columns);
                found = style;
            }
        }
    }
    return count == 1 ? found : NULL;
}

/* Adds those of the blank-separated `names` that the table lacks. */
static bool add_fields(Table *table, const char *names, Place place, orbray_error *error) {
    for (Span rest = span_of(names), name; span_word(&rest, &name);) {
        char own[LONGEST_NAME + 1];
        snprintf(own, sizeof own, "%.*s", (int)span_length(name), name.begin);
        if (!table_find(table, own) && !table_add(table, name, FIELD_F64, place, error)) {
            return false;
        }
    }
    return true;
}

static bool add_image_flags(Table *table, size_t width, Place place, orbray_error *error) {
    return table->field_count == width || add_fields(table, "ix iy iz", place, error);
}

/* After the five that all share come the other values of each sub-style, if the comment lists them. */
static bool add_hybrid_fields(Table *table, Span substyles, size_t width, Place place, orbray_error *error) {
    const char *shared = styles[0].columns;
    bool ok = add_fields(table, shared, place, error);
    bool known = span_length(span_trim(substyles)) > 0;
    /* Other words are arguments, as in "sphere 1". If one is a style that adds columns, the width differs. */
    for (Span name; ok && span_word(&substyles, &name);) {
        const Style *style = style_named(name, 0);
        ok = !style || add_fields(table, style->columns, place, error);
    }
    if (!ok || (known && takes_width(table->field_count, width))) {
        return ok && add_image_flags(table, width, place, error);
    }
    table_free(table);
    return add_fields(table, shared, place, error) && lammps_add_unnamed(table, width, place, error);
}

static bool add_guessed_fields(Reader *reader, const StyleClues *clues, size_t width, Place place,
                               orbray_error *error) {
    if (!stream_fill(&reader->stream, SAMPLE_BYTES, error)) {
        return false;
    }
    Span sample = reader->stream.window;
    sample.end = span_length(sample) > SAMPLE_BYTES ? sample.begin + SAMPLE_BYTES : sample.end;
    Text names = {0};
    const Style *style = guess_style(clues, sample, width, &names);
    if (style) {
        notify_at(reader->notices, place, "no atom style is named, so the rows are read as %s",
                  text_chars(&names));
    } else if (names.length > 0) {
        error_set_at(
            error, place,
            "the atom style is ambiguous; change this line to %s, or name the columns with --columns",
            text_chars(&names));
    } else {
        error_set_at(error, place,
                     "rows of %zu values like these fit no common atom style; name it on this line, as in "
                     "\"Atoms # full\", or name the columns with --columns",
                     width);
    }
    text_free(&names);
    return style && add_fields(&reader->table, style->columns, place, error) &&
           add_image_flags(&reader->table, width, place, error);
}

bool style_add_atom_fields(Reader *reader, const StyleClues *clues, Place place, orbray_error *error) {
    Table *table = &reader->table;
    Span row, name, comment = span_of(clues->comment);
    if (!rows_peek(reader, &spaced, &row, error)) {
        return false;
    }
    if (!row.begin || (row.end == reader->stream.window.end && clues->atoms > 1)) {
        return fail_truncated(reader, error, "the file ends at the start of Atoms");
    }
    size_t width = dialect_count(&spaced, row);
    span_word(&comment, &name);
    const Style *style = style_named(name, width);
    if (style && takes_width(width_of(style), width)) {
        return add_fields(table, style->columns, place, error) && add_image_flags(table, width, place, error);
    }
    if (reader->columns) {
        return lammps_add_unnamed(table, width, place, error);
    }
    if (style) {
        return fail_at(error, stream_next_place(&reader->stream),
                       "the atom style %s has %zu values (%s), or 3 more with image flags, but this row has "
                       "%zu; correct the comment after Atoms, or name the columns with --columns",
                       span_quote(name).chars, width_of(style), style->columns, width);
    }
    return span_among(name, "hybrid hybrid/kk tdpd") ? add_hybrid_fields(table, comment, width, place, error)
                                                     : add_guessed_fields(reader, clues, width, place, error);
}

bool style_add_velocity_fields(Table *table, const Particles *atoms, Span row, Place place,
                               orbray_error *error) {
    size_t width = dialect_count(&spaced, row);
    const char *more = width == 7 && particles_find(atoms, "diameter")        ? "omegax omegay omegaz"
                       : width == 7 && particles_find(atoms, "ellipsoidflag") ? "angmomx angmomy angmomz"
                                                                              : "";
    bool ok = add_fields(table, "id vx vy vz", place, error) && add_fields(table, more, place, error);
    while (ok && table->field_count < width) {
        char name[32];
        snprintf(name, sizeof name, "velocity%zu", table->field_count + 1);
        ok = table_add(table, span_of(name), FIELD_F64, place, error);
    }
    return ok;
}
