/* The dictionary has three keys, as numpy.lib.format describes:
 *   {'descr': '<f4', 'fortran_order': False, 'shape': (100, 3), }
 * A structured array's descr is a list of (name, type) or (name, type, shape). */
#include "formats/points/npy_header.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/memory.h"

enum { VERSION_AT = 6, LENGTH_AT = 8, LONGEST_HEADER = 1 << 20 };

typedef struct Parser {
    Span text;
    NpyHeader *header;
    Place place;
    orbray_error *error;
} Parser;

static bool take(Parser *parser, const char *token) {
    parser->text = span_trim(parser->text);
    bool found = span_starts(parser->text, token);
    parser->text.begin += found ? strlen(token) : 0;
    return found;
}

static bool fail_syntax(const Parser *parser) {
    return fail_at(parser->error, parser->place, "the NPY header is damaged at %s",
                   span_quote(parser->text).chars);
}

static bool expect(Parser *parser, const char *token) {
    return take(parser, token) || fail_syntax(parser);
}

static bool take_string(Parser *parser, Span *string) {
    if (!take(parser, "'") && !take(parser, "\"")) {
        return fail_syntax(parser);
    }
    *string = span_until(&parser->text, parser->text.begin[-1]);
    return true;
}

/* A tuple of counts, of which the first NPY_MOST_AXES are kept. */
static bool take_shape(Parser *parser, uint64_t *shape, size_t *axes) {
    if (!expect(parser, "(")) {
        return false;
    }
    for (*axes = 0; !take(parser, ")"); ++*axes) {
        Span digits = {parser->text.begin, parser->text.begin};
        while (digits.end < parser->text.end && is_digit(*digits.end)) {
            digits.end++;
        }
        uint64_t count;
        if (!span_count(digits, *axes < NPY_MOST_AXES ? &shape[*axes] : &count)) {
            return fail_syntax(parser);
        }
        parser->text.begin = digits.end;
        take(parser, "L"); /* Python 2's long integers */
        take(parser, ",");
    }
    return true;
}

static bool take_type(Parser *parser, NpyValue *value) {
    static const struct {
        const char *code;
        Scalar scalar;
    } types[] = {{"b1", SCALAR_U8},  {"i1", SCALAR_I8},  {"u1", SCALAR_U8},  {"i2", SCALAR_I16},
                 {"u2", SCALAR_U16}, {"i4", SCALAR_I32}, {"u4", SCALAR_U32}, {"i8", SCALAR_I64},
                 {"u8", SCALAR_U64}, {"f2", SCALAR_U16}, {"f4", SCALAR_F32}, {"f8", SCALAR_F64}};
    NpyHeader *header = parser->header;
    Span type;
    if (!take_string(parser, &type)) {
        return false;
    }
    /* Letter case matters: U2 is text. */
    for (size_t i = 0; i < COUNT_OF(types) && span_length(type) == 3; i++) {
        bool ordered = *type.begin == '<' || *type.begin == '>';
        if (memcmp(type.begin + 1, types[i].code, 2) == 0 && (ordered || type.begin[2] == '1')) {
            value->scalar = types[i].scalar;
            value->half = strcmp(types[i].code, "f2") == 0;
            header->big_endian |= *type.begin == '>';
            header->little_endian |= *type.begin == '<';
            return !(header->big_endian && header->little_endian) ||
                   fail_at(parser->error, parser->place, "the fields differ in byte order; save them in one");
        }
    }
    return fail_at(parser->error, parser->place,
                   "the array holds values of type %s; save only integers and floats of up to 64 bits, "
                   "with no padding between fields",
                   span_quote(type).chars);
}

/* A field of several numbers becomes pos_0, pos_1 and on. */
static bool take_field(Parser *parser) {
    NpyHeader *header = parser->header;
    NpyValue value = {0};
    Span name;
    uint64_t shape[NPY_MOST_AXES] = {1, 1, 1};
    size_t axes = 0;
    if (!expect(parser, "(") || !take_string(parser, &name) || !expect(parser, ",") ||
        !take_type(parser, &value) || (take(parser, ",") && !take_shape(parser, shape, &axes)) ||
        !expect(parser, ")")) {
        return false;
    }
    if (axes > 2 || shape[0] > MAX_FIELDS || shape[1] > MAX_FIELDS ||
        shape[0] * shape[1] > MAX_FIELDS - header->value_count) {
        return fail_at(parser->error, parser->place,
                       "the field %s passes the limit of two axes, or of %d columns in all",
                       span_quote(name).chars, MAX_FIELDS);
    }
    for (uint64_t i = 0; i < shape[0] * shape[1]; i++) {
        char suffix[24] = "";
        if (axes > 0) {
            snprintf(suffix, sizeof suffix, "_%" PRIu64, i);
        }
        if (snprintf(value.name, sizeof value.name, "%.*s%s", (int)span_length(name), name.begin, suffix) >
            LONGEST_NAME) {
            return fail_at(parser->error, parser->place,
                           "the field name %s is longer than the limit of %d bytes", span_quote(name).chars,
                           LONGEST_NAME);
        }
        header->values[header->value_count++] = value;
    }
    return true;
}

static bool take_descr(Parser *parser) {
    NpyHeader *header = parser->header;
    header->structured = take(parser, "[");
    header->value_count = header->structured ? 0 : 1;
    if (!header->structured) {
        return take_type(parser, &header->values[0]);
    }
    while (!take(parser, "]")) {
        if (!take_field(parser)) {
            return false;
        }
        take(parser, ",");
    }
    return true;
}

static bool take_dictionary(Parser *parser) {
    NpyHeader *header = parser->header;
    bool has_order = false, has_shape = false;
    bool ok = expect(parser, "{");
    while (ok && !take(parser, "}")) {
        Span key;
        if (!take_string(parser, &key) || !expect(parser, ":")) {
            return false;
        }
        if (span_is(key, "descr")) {
            ok = take_descr(parser);
        } else if (span_is(key, "shape")) {
            ok = has_shape = take_shape(parser, header->shape, &header->axes);
        } else if (span_is(key, "fortran_order")) {
            header->fortran_order = take(parser, "True");
            ok = has_order = header->fortran_order || expect(parser, "False");
        } else {
            ok = fail_syntax(parser);
        }
        take(parser, ",");
    }
    return ok &&
           ((has_order && has_shape && header->value_count > 0) ||
            fail_at(parser->error, parser->place, "the NPY header lacks descr, fortran_order or shape"));
}

static bool fill_header(Reader *reader, size_t size, orbray_error *error) {
    return stream_fill(&reader->stream, size, error) &&
           (span_length(reader->stream.window) >= size ||
            fail_truncated(reader, error, "the file ends inside the NPY header"));
}

bool npy_header_read(Reader *reader, NpyHeader *header, orbray_error *error) {
    Span *window = &reader->stream.window;
    Place place = {.file = reader->stream.name};
    if (!fill_header(reader, LENGTH_AT + sizeof(uint32_t), error)) {
        return false;
    }
    int version = (unsigned char)window->begin[VERSION_AT];
    if (!span_starts(*window, NPY_SIGNATURE) || version < 1 || version > 3) {
        return fail_at(error, place, "this is not an NPY file of version 1, 2 or 3");
    }
    Scalar length_type = version == 1 ? SCALAR_U16 : SCALAR_U32;
    size_t start = LENGTH_AT + scalar_size(length_type);
    size_t length = (size_t)scalar_value(length_type, window->begin + LENGTH_AT, false);
    if (length > LONGEST_HEADER) {
        return fail_at(error, place, "the NPY header is longer than the limit of %d bytes", LONGEST_HEADER);
    }
    if (!fill_header(reader, start + length, error)) {
        return false;
    }
    Parser parser = {{window->begin + start, window->begin + start + length}, header, place, error};
    window->begin = parser.text.end;
    /* Anything but padding here means a wrong length, which would shift every number. */
    return take_dictionary(&parser) && expect(&parser, "\n") &&
           (span_length(span_trim(parser.text)) == 0 || fail_syntax(&parser));
}

void npy_widen_halves(float *values, size_t count) {
    for (size_t i = 0; i < count; i++) {
        unsigned bits = (unsigned)values[i], exponent = bits >> 10 & 31, fraction = bits & 1023;
        float size = exponent == 31  ? (fraction ? NAN : INFINITY)
                     : exponent == 0 ? ldexpf((float)fraction, -24)
                                     : ldexpf((float)(fraction + 1024), (int)exponent - 25);
        values[i] = bits >> 15 ? -size : size;
    }
}
