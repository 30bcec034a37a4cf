/* PCD, the Point Cloud Library's format: a text header that declares the fields, then the points as rows of
 * text, as little-endian records, or field after field in one block of LZF. */
#include <inttypes.h>
#include <liblzf/lzf.h>
#include <stdlib.h>

#include "base/memory.h"
#include "formats/parsing/arrays.h"
#include "formats/parsing/gaps.h"
#include "formats/parsing/rows.h"

enum { LZF_BEST_RATIO = 88, MOST_HEADER_LINES = 1000 };

typedef struct PcdField {
    char name[LONGEST_NAME + 2];
    char type; /* I, U or F */
    uint64_t size, count;
    Scalar scalar;
} PcdField;

typedef enum Encoding { PCD_ASCII, PCD_BINARY, PCD_COMPRESSED } Encoding;

typedef struct Pcd {
    PcdField fields[MAX_FIELDS];
    size_t field_count;
    uint64_t width, height, points;
    bool has_width, has_points;
    Encoding encoding;
    Scalar scalars[MAX_FIELDS]; /* by the table's fields, of which one of the file's may make several */
    const PcdField *color;      /* packed into four bytes; or NULL */
    size_t color_at;            /* among the table's fields */
} Pcd;

static const Dialect header_dialect = {.separator = ' ', .point = '.', .comment = '#'};

static Match detect(Span head) {
    Span line, word;
    for (int i = 0; i < 2 && dialect_next_row(&header_dialect, &head, &line) && span_word(&line, &word);
         i++) {
        if (span_is(word, "FIELDS")) {
            return dialect_next_row(&header_dialect, &head, &line) && span_starts(span_trim(line), "SIZE")
                       ? MATCH_CERTAIN
                       : MATCH_NO;
        }
    }
    return MATCH_NO;
}

static bool parse_count(Span word, const char *what, uint64_t most, uint64_t *count, Place place,
                        orbray_error *error) {
    if (!span_count(word, count)) {
        return fail_at(error, place, "%s is %s, not a whole number", what, span_quote(word).chars);
    }
    return *count <= most ||
           fail_at(error, place, "%s is %" PRIu64 ", which is more than the limit of %" PRIu64, what, *count,
                   most);
}

static bool parse_names(Pcd *pcd, Span rest, Place place, orbray_error *error) {
    Span word;
    for (pcd->field_count = 0; span_word(&rest, &word); pcd->field_count++) {
        if (pcd->field_count == MAX_FIELDS) {
            return fail_at(error, place, "there are more fields than the limit of %d", MAX_FIELDS);
        }
        PcdField *field = &pcd->fields[pcd->field_count];
        *field = (PcdField){.type = 'F', .size = sizeof(float), .count = 1};
        memcpy(field->name, word.begin,
               span_length(word) <= LONGEST_NAME ? span_length(word) : LONGEST_NAME + 1);
    }
    return true;
}

/* SIZE, TYPE or COUNT, which have a word for each field. */
static bool parse_list(Pcd *pcd, Span keyword, Span rest, Place place, orbray_error *error) {
    Span word;
    size_t i = 0;
    for (; i < pcd->field_count && span_word(&rest, &word); i++) {
        PcdField *field = &pcd->fields[i];
        if (span_is(keyword, "TYPE")) {
            field->type = to_upper(*word.begin);
        } else if (span_is(keyword, "SIZE")
                       ? !parse_count(word, "a SIZE", sizeof(double), &field->size, place, error)
                       : !parse_count(word, "a COUNT", MAX_FIELDS, &field->count, place, error)) {
            return false;
        }
    }
    return (i == pcd->field_count && !span_word(&rest, &word)) ||
           fail_at(error, place, "%s must have a value for each of the %zu FIELDS", span_quote(keyword).chars,
                   pcd->field_count);
}

static bool parse_data(Pcd *pcd, Span word, Place place, orbray_error *error) {
    if (!span_among(word, "ascii binary binary_compressed")) {
        return fail_at(error, place, "DATA is %s, not ascii, binary or binary_compressed",
                       span_quote(word).chars);
    }
    pcd->encoding = span_is(word, "ascii")    ? PCD_ASCII
                    : span_is(word, "binary") ? PCD_BINARY
                                              : PCD_COMPRESSED;
    if (pcd->field_count == 0 || (!pcd->has_points && !pcd->has_width)) {
        return fail_at(error, place, "the header lacks FIELDS, or both POINTS and WIDTH");
    }
    pcd->points = pcd->has_points ? pcd->points : pcd->width * pcd->height;
    return pcd->points <= MAX_PARTICLES ||
           fail_at(error, place, "%" PRIu64 " points are more than the limit of %zu", pcd->points,
                   MAX_PARTICLES);
}

static bool read_header(Reader *reader, Pcd *pcd, orbray_error *error) {
    for (int lines = 0; lines < MOST_HEADER_LINES; lines++) {
        Span line, keyword;
        if (!rows_next(reader, &header_dialect, &line, error)) {
            return false;
        }
        if (!line.begin) {
            return fail_truncated(reader, error, "the file ends before DATA");
        }
        const Place place = stream_place(&reader->stream);
        span_word(&line, &keyword);
        line = span_trim(line);
        bool ok = true;
        if (span_is(keyword, "DATA")) {
            return parse_data(pcd, line, place, error);
        }
        if (span_among(keyword, "FIELDS COLUMNS")) {
            ok = parse_names(pcd, line, place, error);
        } else if (span_among(keyword, "SIZE TYPE COUNT")) {
            ok = parse_list(pcd, keyword, line, place, error);
        } else if (span_is(keyword, "WIDTH")) {
            ok = pcd->has_width = parse_count(line, "WIDTH", MAX_PARTICLES, &pcd->width, place, error);
        } else if (span_is(keyword, "HEIGHT")) {
            ok = parse_count(line, "HEIGHT", MAX_PARTICLES, &pcd->height, place, error);
        } else if (span_is(keyword, "POINTS")) {
            ok = pcd->has_points = parse_count(line, "POINTS", MAX_PARTICLES, &pcd->points, place, error);
        } else if (!span_among(keyword, "VERSION VIEWPOINT")) {
            ok = fail_at(error, place, "%s is not a keyword of a PCD header", span_quote(keyword).chars);
        }
        if (!ok) {
            return false;
        }
    }
    return fail_at(error, stream_place(&reader->stream), "the header has more lines than the limit of %d",
                   MOST_HEADER_LINES);
}

static bool choose_scalar(PcdField *field, Place place, orbray_error *error) {
    static const char types[] = "IUIUIUIUFF"; /* in the order of Scalar */
    for (field->scalar = 0; field->scalar <= SCALAR_F64; field->scalar++) {
        if (types[field->scalar] == field->type && scalar_size(field->scalar) == field->size) {
            return true;
        }
    }
    return fail_at(error, place, "the TYPE and SIZE of the field %s are those of no number",
                   span_quote(span_of(field->name)).chars);
}

static bool add_fields(Reader *reader, Pcd *pcd, orbray_error *error) {
    static const char *const normals[][2] = {{"normal_x", "nx"}, {"normal_y", "ny"}, {"normal_z", "nz"}};
    Table *table = &reader->table;
    const Place place = stream_place(&reader->stream);
    for (PcdField *field = pcd->fields; field < pcd->fields + pcd->field_count; field++) {
        Span name = span_of(field->name);
        if (!choose_scalar(field, place, error)) {
            return false;
        }
        if (!pcd->color && span_among(name, "rgb rgba") && field->size == 4 && field->count == 1) {
            pcd->color = field;
            pcd->color_at = table->field_count;
            field->scalar = SCALAR_U32;
        }
        for (size_t i = 0; i < COUNT_OF(normals); i++) {
            name = span_is(name, normals[i][0]) ? span_of(normals[i][1]) : name;
        }
        /* Text that is declared float often has survey coordinates, with more digits than a float holds. */
        const bool is_long = pcd->encoding == PCD_ASCII && field->scalar == SCALAR_F32;
        const FieldType type = span_is(name, "_") ? FIELD_SKIP
                               : is_long          ? FIELD_F64
                                                  : scalar_field_type(field->scalar);
        for (size_t i = 0; i < field->count; i++) {
            const ColumnName column = array_column_name(name, ARRAY_OTHER, field->count, i);
            if (!table_add(table, span_of(column.chars), type, place, error)) {
                return false;
            }
            pcd->scalars[table->field_count - 1] = field->scalar;
        }
    }
    return table_name(table, reader->columns, place, error);
}

static bool read_text(Reader *reader, const Pcd *pcd, orbray_error *error) {
    Span row;
    return rows_read(reader, &header_dialect, pcd->points, error) &&
           rows_next(reader, &header_dialect, &row, error) &&
           (!row.begin || fail_at(error, stream_place(&reader->stream),
                                  "there are more rows than the %" PRIu64 " POINTS", pcd->points));
}

static void deal_unpacked(const Table *table, const Pcd *pcd, const char *bytes) {
    const Field *to = table->fields;
    for (const PcdField *field = pcd->fields; field < pcd->fields + pcd->field_count; field++) {
        for (size_t i = 0; i < field->count; i++, to++) {
            if (field_is_kept(to)) {
                binary_deal(
                    to, 0, pcd->points,
                    (Strided){bytes + i * field->size, field->count * field->size, field->scalar, false});
            }
        }
        bytes += pcd->points * field->count * field->size;
    }
}

static bool read_compressed(Reader *reader, const Pcd *pcd, orbray_error *error) {
    Table *table = &reader->table;
    const char *bytes;
    if (!binary_take(reader, 2 * sizeof(uint32_t), "the compressed points", &bytes, error)) {
        return false;
    }
    const uint32_t packed = (uint32_t)scalar_bits(SCALAR_U32, bytes, false);
    const uint32_t size = (uint32_t)scalar_bits(SCALAR_U32, bytes + sizeof packed, false);
    uint64_t wanted = 0;
    for (size_t i = 0; i < table->field_count; i++) {
        wanted += pcd->points * scalar_size(pcd->scalars[i]);
    }
    if (size != wanted || size == 0) {
        return fail_binary(reader, error,
                           "the compressed points unpack to %" PRIu32
                           " bytes, but the header calls for %" PRIu64,
                           size, wanted);
    }
    if (!binary_check_unpacked(size, packed, LZF_BEST_RATIO, (Place){.file = reader->stream.name}, error) ||
        !binary_take(reader, packed, "the compressed points", &bytes, error)) {
        return false;
    }
    char *unpacked = array_new(size, 1, error);
    bool ok = unpacked &&
              ((packed > 0 && lzf_decompress(bytes, packed, unpacked, size) == size) ||
               fail_binary(reader, error, "the compressed points are damaged")) &&
              table_reserve(table, pcd->points, pcd->points, error);
    if (ok) {
        deal_unpacked(table, pcd, unpacked);
        table->rows = pcd->points;
    }
    free(unpacked);
    return ok;
}

/* Blue is the lowest byte. In text, a field that is declared F is the float that has those bits. */
static bool unpack_colors(const Pcd *pcd, const double *packed, Particles *particles, orbray_error *error) {
    static const char *const channels[] = {"blue", "green", "red"};
    const bool are_floats = pcd->encoding == PCD_ASCII && pcd->color->type == 'F';
    for (size_t channel = COUNT_OF(channels); channel-- > 0;) {
        Column *column = particles_add(particles, channels[channel], COLUMN_U8, error);
        if (!column) {
            return false;
        }
        for (size_t row = 0; row < particles->count; row++) {
            const float narrow = (float)packed[row];
            uint32_t bits = fabs(packed[row]) <= UINT32_MAX ? (uint32_t)(int64_t)packed[row] : 0;
            if (are_floats) {
                memcpy(&bits, &narrow, sizeof bits);
            }
            ((uint8_t *)column->values)[row] = (uint8_t)(bits >> 8 * channel);
        }
    }
    return true;
}

static bool read_pcd(Reader *reader, Particles *particles, orbray_error *error) {
    Pcd *pcd = reader->state;
    Table *table = &reader->table;
    memset(pcd, 0, sizeof *pcd);
    pcd->height = 1;
    if (!read_header(reader, pcd, error) || !add_fields(reader, pcd, error)) {
        return false;
    }
    gaps_allow(reader);
    bool ok = pcd->encoding == PCD_ASCII ? read_text(reader, pcd, error)
              : pcd->encoding == PCD_BINARY || !pcd->points
                  ? binary_read(reader, pcd->scalars, false, pcd->points, error)
                  : read_compressed(reader, pcd, error);
    if (!ok || !particles) {
        return ok;
    }
    particles->is_from_sensor = true;
    Field *color = &table->fields[pcd->color_at];
    if (!pcd->color || !field_is_kept(color) || table_find(table, "red") || table_find(table, "green") ||
        table_find(table, "blue")) {
        return table_finish(table, particles, error);
    }
    color->type = FIELD_SKIP;
    return table_finish(table, particles, error) && unpack_colors(pcd, color->values, particles, error);
}

const Format pcd_format = {
    .name = "pcd",
    .extensions = "pcd",
    .signature = "A PCD file starts with the lines VERSION, FIELDS and SIZE",
    .takes_columns = true,
    .single_frame = true,
    .state_size = sizeof(Pcd),
    .detect = detect,
    .read = read_pcd,
};
