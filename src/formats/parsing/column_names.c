/* A name is compared by its letters and digits alone, without its unit. Only listed stems mark the centre,
 * because `vx`, `px` and `Normals:0` have the same shape as `posx` and `Points:0`. */
#include "formats/parsing/column_names.h"

#include <stdio.h>

#include "base/memory.h"

#define CENTRE_STEMS                                                                                         \
    "pos position positions point points coord coords coordinate coordinates center centre centroid loc "    \
    "location xyz particleposition"
#define LENGTH_UNITS "m km cm mm um \u00b5m \u03bcm nm pm ang angstrom ft px au pc kpc mpc"

/* How surely a name means an axis. */
typedef enum Rank { RANK_NONE, RANK_SURVEY, RANK_STEM, RANK_EXACT } Rank;

typedef struct Name {
    char key[LONGEST_NAME + 1];
    Span unit;
} Name;

/* Names other than the centre's: the standard one, then its keys. */
static const char *const aliases[][2] = {
    {"radius", "radius radii particleradius"},
    {"diameter", "diameter diam particlediameter"},
    {"red", "red rf rgb0 rgba0 color0 colors0 colorr"},
    {"green", "green gf rgb1 rgba1 color1 colors1 colorg"},
    {"blue", "blue bf rgb2 rgba2 color2 colors2 colorb"},
    {"r", "r"},
    {"g", "g"},
    {"b", "b"},
};

/* Takes the unit off `x [m]`, `x (m)`, `x/m` or `x_m`. The 0 of `pos[0]` is none. */
static Span take_unit(Span *text) {
    for (const char *at = text->begin; at < text->end; at++) {
        Span unit = span_trim((Span){at + 1, text->end});
        bool bracket = (*at == '[' || *at == '(') && span_length(unit) > 1 &&
                       !(is_digit(*unit.begin) && span_length(unit) == 2);
        if (at > text->begin && (bracket || (strchr("_/ ", *at) && span_among(unit, LENGTH_UNITS)))) {
            text->end = at;
            return span_trim((Span){unit.begin, unit.end - bracket});
        }
    }
    return (Span){text->end, text->end};
}

static Name parse_name(Span text) {
    Name name = {.unit = take_unit(&text)};
    size_t length = 0;
    for (const char *at = text.begin; at < text.end && length < LONGEST_NAME; at++) {
        if (is_letter(*at) || is_digit(*at) || (unsigned char)*at > 127) {
            name.key[length++] = to_upper(*at);
        }
    }
    return name;
}

static Rank rank_for_axis(const Name *name, int axis) {
    static const char *const survey[] = {"easting east", "northing north", "elevation elev altitude height"};
    Span key = span_of(name->key);
    if (key.begin == key.end) {
        return RANK_NONE;
    }
    bool leads = *key.begin == 'X' + axis;
    bool trails = key.end[-1] == 'X' + axis || key.end[-1] == '0' + axis;
    if (leads && span_length(key) == 1) {
        return RANK_EXACT;
    }
    if ((leads && span_among((Span){key.begin + 1, key.end}, CENTRE_STEMS)) ||
        (trails && span_among((Span){key.begin, key.end - 1}, CENTRE_STEMS))) {
        return RANK_STEM;
    }
    return span_among(key, survey[axis]) ? RANK_SURVEY : RANK_NONE;
}

int column_names_axis(Span name) {
    if (span_length(name) > LONGEST_NAME) {
        return -1;
    }
    Name parsed = parse_name(name);
    for (int axis = 0; axis < 3; axis++) {
        if (rank_for_axis(&parsed, axis) != RANK_NONE) {
            return axis;
        }
    }
    return -1;
}

bool column_names_add_unnamed(Table *table, FieldType type, Place place, orbray_error *error) {
    char name[32];
    snprintf(name, sizeof name, "column%zu", table->field_count + 1);
    return table_add(table, span_of(name), type, place, error);
}

/* The field that names the axis best; NULL if none does, or if two do, which sets `*tied`. */
static Field *find_axis(const Table *table, int axis, bool *tied) {
    Field *best = NULL;
    Rank best_rank = RANK_NONE;
    for (size_t i = 0; i < table->field_count; i++) {
        Name name = parse_name(span_of(table->fields[i].name));
        Rank rank = rank_for_axis(&name, axis);
        if (rank != RANK_NONE && rank >= best_rank) {
            best = rank > best_rank ? &table->fields[i] : NULL;
            best_rank = rank;
        }
    }
    *tied |= best_rank != RANK_NONE && !best;
    return best;
}

typedef struct Lengths {
    char unit[LONGEST_NAME + 1]; /* the first that is stated */
    bool mixed;
} Lengths;

static void rename_to(Field *field, const char *standard, Lengths *lengths) {
    Span unit = parse_name(span_of(field->name)).unit;
    if (rule_for_name(standard) != RULE_ANY && unit.begin < unit.end) {
        lengths->mixed |= *lengths->unit && !span_is(unit, lengths->unit);
        snprintf(lengths->unit, sizeof lengths->unit, "%.*s", (int)span_length(unit), unit.begin);
    }
    field_rename(field, standard);
}

static void apply_aliases(Table *table, Lengths *lengths) {
    for (size_t i = 0; i < table->field_count; i++) {
        Name name = parse_name(span_of(table->fields[i].name));
        for (size_t a = 0; a < COUNT_OF(aliases); a++) {
            if (span_among(span_of(name.key), aliases[a][1]) && !table_find(table, aliases[a][0])) {
                rename_to(&table->fields[i], aliases[a][0], lengths);
            }
        }
    }
}

bool column_names_settle(Reader *reader, Place place, orbray_error *error) {
    static const char *const axes[] = {"x", "y", "z"};
    Table *table = &reader->table;
    Lengths lengths = {0};
    bool tied = false;
    for (int axis = 0; axis < 3; axis++) {
        Field *field = find_axis(table, axis, &tied);
        if (!field) {
            continue;
        }
        Name name = parse_name(span_of(field->name));
        if (!reader->columns && rank_for_axis(&name, axis) == RANK_SURVEY) {
            notify_at(reader->notices, place, "%s is read as %s; --columns names the columns otherwise",
                      span_quote(span_of(field->name)).chars, axes[axis]);
        }
        rename_to(field, axes[axis], &lengths);
    }
    apply_aliases(table, &lengths);
    if (!reader->columns && (tied || !table_find(table, "x") || !table_find(table, "y"))) {
        return fail_at(error, place,
                       "the header does not say which columns are the centre; name the columns in order, as "
                       "in --columns id,x,y,z");
    }
    if (!reader->columns && lengths.mixed) {
        return fail_at(error, place,
                       "the centre and size columns are in different units; convert them, or name them with "
                       "--columns to take the numbers as they are");
    }
    return table_name(table, reader->columns, place, error);
}

bool column_names_finish(Reader *reader, Particles *particles, orbray_error *error) {
    if (!table_finish(&reader->table, particles, error)) {
        return false;
    }
    if (particles_find(particles, "z") || !particles_find(particles, "x") ||
        !particles_find(particles, "y")) {
        return true;
    }
    notify_at(reader->notices, (Place){.file = reader->stream.name},
              "no column is z, so the points lie in the plane z = 0; --columns names the columns otherwise");
    Column flat = {.type = COLUMN_F32, .values = array_zeroed(particles->count + 1, sizeof(float), error)};
    return flat.values && particles_adopt(particles, "z", flat, error);
}
