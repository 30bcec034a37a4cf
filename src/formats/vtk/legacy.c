/* Legacy VTK files, up to version 5.1: a line with a keyword and counts, then that many values, and so on.
 * Binary values are big-endian, and start after the line's end. */
#include <inttypes.h>
#include <stdlib.h>

#include "base/memory.h"
#include "formats/parsing/rows.h"
#include "formats/vtk/dataset.h"

#define SIGNATURE "# vtk DataFile"

enum { MOST_WORDS = 5, LONGEST_WORD = 255, TEXT_STEP = 1 << 12 };

/* The words of a line, copied, since the values that follow move the window. */
typedef struct Heading {
    char words[MOST_WORDS][LONGEST_WORD + 1];
    Place place;
} Heading;

typedef enum Section { OF_DATASET, OF_POINTS, OF_CELLS } Section;

typedef struct Legacy {
    Reader *reader;
    VtkDataset dataset;
    bool is_binary, has_offsets, has_points;
    Section section;
    uint64_t tuples; /* in each array of the section */
    uint64_t width;  /* of the last array */
    VtkCells cells;  /* of an unstructured grid, until their types come */
} Legacy;

static Match detect(Span head) {
    return span_starts(span_trim(head), SIGNATURE) ? MATCH_CERTAIN : MATCH_NO;
}

static bool heading_is(const Heading *heading, const char *keywords) {
    return span_among(span_of(heading->words[0]), keywords);
}

/* A name has its blanks and other odd bytes written as %20 is. */
static void copy_word(Span word, char *chars) {
    size_t length = 0;
    for (const char *at = word.begin; at < word.end && length < LONGEST_WORD; at++) {
        char digits[3] = "", *stop = digits;
        if (*at == '%' && word.end - at > 2) {
            memcpy(digits, at + 1, 2);
        }
        const unsigned long code = strtoul(digits, &stop, 16);
        const bool is_escape = stop == digits + 2 && code >= ' ' && code <= UINT8_MAX;
        chars[length++] = (char)(is_escape ? (int)code : *at);
        at += is_escape ? 2 : 0;
    }
    chars[length] = '\0';
}

/* Notes on an array run to an empty line. The names of its `width` components have a line each, and may be
 * empty too. */
static bool skip_metadata(Stream *stream, uint64_t width, orbray_error *error) {
    for (uint64_t names = 0;;) {
        Span line;
        if (!stream_line(stream, &line, error)) {
            return false;
        }
        if (!line.begin || (names == 0 && span_length(span_trim(line)) == 0)) {
            return true;
        }
        names = names > 0 ? names - 1 : span_is(span_trim(line), "COMPONENT_NAMES") ? width : 0;
    }
}

/* The first word is empty at the end of the file. */
static bool next_heading(Legacy *file, Heading *heading, orbray_error *error) {
    Stream *stream = &file->reader->stream;
    for (;;) {
        Span line, word;
        if (!rows_next_line(file->reader, &line, error)) {
            return false;
        }
        /* Binary values hold line ends that are not counted. */
        *heading = (Heading){.place = {.file = stream->name, .line = file->is_binary ? 0 : stream->line}};
        for (size_t i = 0; line.begin && i < MOST_WORDS && span_word(&line, &word); i++) {
            copy_word(word, heading->words[i]);
        }
        if (line.begin && !heading->words[0][0]) {
            return fail_at(error, heading->place, "there are zero bytes where a keyword should be");
        }
        if (!heading_is(heading, "METADATA")) {
            return true;
        }
        if (!skip_metadata(stream, file->width, error)) {
            return false;
        }
    }
}

static bool expect_heading(Legacy *file, const char *keywords, Heading *heading, orbray_error *error) {
    if (!next_heading(file, heading, error)) {
        return false;
    }
    if (!heading->words[0][0]) {
        return fail_truncated(file->reader, error, "the file ends before %s",
                              keywords ? keywords : "an array");
    }
    return !keywords || heading_is(heading, keywords) ||
           fail_at(error, heading->place, "expected %s, but found %s", keywords,
                   span_quote(span_of(heading->words[0])).chars);
}

static bool count_at(const Heading *heading, int word, uint64_t most, uint64_t *count, orbray_error *error) {
    const Quote keyword = span_quote(span_of(heading->words[0]));
    if (!span_count(span_of(heading->words[word]), count)) {
        return fail_at(error, heading->place, "%s has %s where a count should be", keyword.chars,
                       span_quote(span_of(heading->words[word])).chars);
    }
    return *count <= most ||
           fail_at(error, heading->place,
                   "%s has a count of %" PRIu64 ", which is more than the limit of %" PRIu64, keyword.chars,
                   *count, most);
}

/* Text is parsed a window at a time and not by lines, because some programs put a whole array on one. */
static bool read_text(Legacy *file, const char *what, uint64_t count, VtkValues *values,
                      orbray_error *error) {
    Stream *stream = &file->reader->stream;
    int64_t line = stream->line + 1;
    while (values->count < count) {
        if (!stream_fill(stream, TEXT_STEP, error)) {
            return false;
        }
        stream->line = line - 1;
        if (span_length(stream->window) == 0) {
            return fail_truncated(file->reader, error, "%s has %zu of its %" PRIu64 " values", what,
                                  values->count, count);
        }
        Span text = stream->window;
        while (!stream->ended && text.end > text.begin && (unsigned char)text.end[-1] > ' ') {
            text.end--;
        }
        text.end = text.end > text.begin ? text.end : stream->window.end;
        if (!vtk_values_parse(values, &text, count, &line, error)) {
            return false;
        }
        stream->window.begin = text.begin;
    }
    stream->line = line - 1;
    return true;
}

static bool read_binary(Reader *reader, const char *what, uint64_t size, VtkValues *values,
                        orbray_error *error) {
    Stream *stream = &reader->stream;
    const char *bytes;
    if (stream_is_plain(stream) && size <= stream_left(stream)) {
        values->bytes = array_new(size, 1, error);
        return values->bytes &&
               (stream_copy(stream, stream_mark(stream).offset, values->bytes, size) ||
                fail_system(error, stream->name, "cannot read")) &&
               binary_take(reader, size, what, NULL, error);
    }
    if (!binary_take(reader, size, what, &bytes, error) || !(values->bytes = array_new(size, 1, error))) {
        return false;
    }
    memcpy(values->bytes, bytes, size);
    return true;
}

/* Reads the values that follow a heading, or passes over them if `values` is NULL. */
static bool read_values(Legacy *file, const Heading *heading, const char *type, uint64_t count,
                        VtkValues *values, orbray_error *error) {
    const Quote what = span_quote(span_of(heading->words[0]));
    VtkValues read = {.big_endian = true, .place = heading->place};
    if (!vtk_scalar(span_of(type), &read.scalar)) {
        return fail_at(error, heading->place,
                       "%s has the type %s, which is not read; float, double and the integers are",
                       what.chars, span_quote(span_of(type)).chars);
    }
    read.are_bytes = read.scalar == SCALAR_U8;
    const uint64_t size = count * scalar_size(read.scalar);
    read.count = file->is_binary ? count : 0;
    bool ok = !file->is_binary ? read_text(file, what.chars, count, &read, error)
              : values         ? read_binary(file->reader, what.chars, size, &read, error)
                               : binary_take(file->reader, size, what.chars, NULL, error);
    if (ok && values) {
        *values = read;
    } else {
        free(read.bytes);
    }
    return ok;
}

/* Text has a string to a line. A binary one follows its length, whose top two bits say how wide that is. */
static bool skip_strings(Legacy *file, uint64_t count, orbray_error *error) {
    static const Scalar widths[] = {SCALAR_U64, SCALAR_U32, SCALAR_U16, SCALAR_U8};
    Stream *stream = &file->reader->stream;
    for (uint64_t i = 0; i < count; i++) {
        if (!stream_fill(stream, 1, error)) {
            return false;
        }
        if (span_length(stream->window) == 0) {
            return fail_truncated(file->reader, error, "the file ends inside an array of strings");
        }
        const Scalar width = widths[(unsigned char)*stream->window.begin >> 6];
        const uint64_t mask = UINT64_MAX >> (66 - 8 * scalar_size(width));
        Span line;
        const char *bytes;
        if (!file->is_binary ? !stream_line(stream, &line, error)
                             : !binary_take(file->reader, scalar_size(width), "a string", &bytes, error) ||
                                   !binary_take(file->reader, scalar_bits(width, bytes, true) & mask,
                                                "a string", NULL, error)) {
            return false;
        }
    }
    return true;
}

typedef struct Attribute {
    const char *name, *type;
    uint64_t width, tuples;
    ArrayRole role;
} Attribute;

static bool read_array(Legacy *file, const Heading *heading, Attribute array, orbray_error *error) {
    VtkDataset *dataset = &file->dataset;
    const uint64_t count = array.width * array.tuples;
    file->width = array.width;
    const bool are_bits = span_is(span_of(array.type), "bit");
    if (are_bits || span_among(span_of(array.type), "string utf8_string")) {
        dataset->has_other_arrays |= file->section == OF_POINTS;
        return are_bits ? read_values(file, heading, "char", file->is_binary ? (count + 7) / 8 : count, NULL,
                                      error)
                        : skip_strings(file, count, error);
    }
    VtkValues values = {0};
    dataset->has_cell_data |= file->section == OF_CELLS;
    bool ok =
        read_values(file, heading, array.type, count, file->section == OF_CELLS ? NULL : &values, error) &&
        (file->section != OF_POINTS ||
         vtk_add_array(dataset, span_of(array.name), array.role, array.width, &values, error));
    if (ok && file->section == OF_DATASET) {
        vtk_add_field(dataset, span_of(array.name), &values);
    }
    free(values.bytes);
    return ok;
}

static bool read_field(Legacy *file, const Heading *heading, orbray_error *error) {
    uint64_t arrays;
    bool ok = count_at(heading, 2, MAX_PARTICLES, &arrays, error);
    for (uint64_t i = 0; ok && i < arrays; i++) {
        Heading line;
        Attribute array = {.name = line.words[0], .type = line.words[3]};
        ok = expect_heading(file, NULL, &line, error) &&
             (heading_is(&line, "NULL_ARRAY") || (count_at(&line, 1, MAX_FIELDS, &array.width, error) &&
                                                  count_at(&line, 2, MAX_UNPACKED, &array.tuples, error) &&
                                                  read_array(file, &line, array, error)));
    }
    return ok;
}

/* The format calls for this line after SCALARS, and some programs leave it out. */
static bool skip_table_name(Stream *stream, orbray_error *error) {
    Span line;
    if (!stream_fill(stream, LONGEST_WORD, error)) {
        return false;
    }
    Span ahead = {stream->window.begin, stream->window.begin + strspn(stream->window.begin, " \t\r\n")};
    if (!span_starts((Span){ahead.end, stream->window.end}, "LOOKUP_TABLE")) {
        return true;
    }
    do {
        if (!stream_line(stream, &line, error)) {
            return false;
        }
    } while (span_length(span_trim(line)) == 0);
    return true;
}

static bool read_attribute(Legacy *file, const Heading *heading, orbray_error *error) {
    const char *color_type = file->is_binary ? "unsigned_char" : "float";
    Attribute array = {heading->words[1], heading->words[2], 1, file->tuples, ARRAY_OTHER};
    bool ok = true;
    if (heading_is(heading, "SCALARS")) {
        ok = (!heading->words[3][0] || count_at(heading, 3, MAX_FIELDS, &array.width, error)) &&
             skip_table_name(&file->reader->stream, error);
    } else if (heading_is(heading, "COLOR_SCALARS")) {
        ok = count_at(heading, 2, MAX_FIELDS, &array.width, error);
        array.type = color_type;
        array.role = ARRAY_COLORS;
        if (file->section == OF_POINTS && !file->is_binary) {
            file->dataset.particles->color_coding = COLOR_SRGB;
        }
    } else if (heading_is(heading, "TEXTURE_COORDINATES")) {
        ok = count_at(heading, 2, MAX_FIELDS, &array.width, error);
        array.type = heading->words[3];
    } else if (heading_is(heading, "LOOKUP_TABLE")) {
        return count_at(heading, 2, MAX_PARTICLES, &array.tuples, error) &&
               read_values(file, heading, color_type, 4 * array.tuples, NULL, error);
    } else if (heading_is(heading, "VECTORS NORMALS")) {
        array.width = 3;
        array.role = heading_is(heading, "NORMALS") ? ARRAY_NORMALS : ARRAY_OTHER;
    } else if (heading_is(heading, "TENSORS TENSORS6")) {
        array.width = heading_is(heading, "TENSORS") ? 9 : 6;
    } else if (!heading_is(heading, "GLOBAL_IDS PEDIGREE_IDS EDGE_FLAGS")) {
        return fail_at(error, heading->place,
                       "expected a keyword, but found %s; check the count and type before it",
                       span_quote(span_of(heading->words[0])).chars);
    }
    return ok &&
           (file->section != OF_DATASET ||
            fail_at(error, heading->place, "%s comes before POINT_DATA", heading->words[0])) &&
           read_array(file, heading, array, error);
}

/* With `keeps` false the cells are only counted. */
static bool read_cells(Legacy *file, const Heading *heading, bool keeps, VtkCells *cells,
                       orbray_error *error) {
    uint64_t first, size;
    Heading line;
    if (!count_at(heading, 1, MAX_PARTICLES, &first, error) ||
        !count_at(heading, 2, MAX_UNPACKED, &size, error)) {
        return false;
    }
    cells->count = first - (file->has_offsets && first > 0);
    if (!file->has_offsets) {
        return read_values(file, heading, "int", size, keeps ? &cells->connectivity : NULL, error);
    }
    return first == 0 ||
           (expect_heading(file, "OFFSETS", &line, error) &&
            read_values(file, &line, line.words[1], first, keeps ? &cells->ends : NULL, error) &&
            expect_heading(file, "CONNECTIVITY", &line, error) &&
            read_values(file, &line, line.words[1], size, keeps ? &cells->connectivity : NULL, error));
}

static bool read_poly_cells(Legacy *file, const Heading *heading, orbray_error *error) {
    const bool are_faces = heading_is(heading, "POLYGONS TRIANGLE_STRIPS");
    VtkCells cells = {.type = heading_is(heading, "POLYGONS") ? VTK_POLYGON : VTK_TRIANGLE_STRIP};
    bool ok = read_cells(file, heading, are_faces, &cells, error) &&
              (!are_faces || vtk_add_cells(&file->dataset, &cells, error));
    file->dataset.vertices += heading_is(heading, "VERTICES") ? cells.count : 0;
    file->dataset.lines += heading_is(heading, "LINES") ? cells.count : 0;
    vtk_cells_free(&cells);
    return ok;
}

static bool read_cell_types(Legacy *file, const Heading *heading, orbray_error *error) {
    uint64_t count;
    bool ok = count_at(heading, 1, MAX_PARTICLES, &count, error) &&
              (count == file->cells.count ||
               fail_at(error, heading->place, "there are %" PRIu64 " CELL_TYPES for %" PRIu64 " CELLS", count,
                       file->cells.count)) &&
              read_values(file, heading, "int", count, &file->cells.types, error) &&
              vtk_add_cells(&file->dataset, &file->cells, error);
    vtk_cells_free(&file->cells);
    return ok;
}

static bool read_points(Legacy *file, const Heading *heading, orbray_error *error) {
    uint64_t count;
    VtkValues values = {0};
    bool ok = (!file->has_points || fail_at(error, heading->place, "POINTS comes a second time")) &&
              count_at(heading, 1, MAX_PARTICLES, &count, error) &&
              read_values(file, heading, heading->words[2], 3 * count, &values, error) &&
              vtk_add_points(&file->dataset, &values, error);
    file->has_points = true;
    file->width = 3;
    free(values.bytes);
    return ok;
}

static bool read_part(Legacy *file, const Heading *heading, orbray_error *error) {
    if (heading_is(heading, "FIELD")) {
        return read_field(file, heading, error);
    }
    if (heading_is(heading, "POINTS")) {
        return read_points(file, heading, error);
    }
    if (heading_is(heading, "DIMENSIONS")) {
        return true;
    }
    if (!file->has_points) {
        return fail_at(error, heading->place, "expected POINTS, but found %s",
                       span_quote(span_of(heading->words[0])).chars);
    }
    if (heading_is(heading, "VERTICES LINES POLYGONS TRIANGLE_STRIPS")) {
        return read_poly_cells(file, heading, error);
    }
    if (heading_is(heading, "CELLS")) {
        vtk_cells_free(&file->cells);
        return read_cells(file, heading, true, &file->cells, error);
    }
    if (heading_is(heading, "CELL_TYPES")) {
        return read_cell_types(file, heading, error);
    }
    if (heading_is(heading, "POINT_DATA CELL_DATA")) {
        file->section = heading_is(heading, "POINT_DATA") ? OF_POINTS : OF_CELLS;
        return count_at(heading, 1, MAX_PARTICLES, &file->tuples, error) &&
               (file->section == OF_CELLS || file->tuples == vtk_piece_rows(&file->dataset) ||
                fail_at(error, heading->place, "POINT_DATA is for %" PRIu64 " points, but there are %zu",
                        file->tuples, vtk_piece_rows(&file->dataset)));
    }
    return read_attribute(file, heading, error);
}

static bool read_header(Legacy *file, orbray_error *error) {
    Stream *stream = &file->reader->stream;
    Span line;
    if (!stream_line(stream, &line, error)) {
        return false;
    }
    if (!line.begin || detect(line) == MATCH_NO) {
        return fail_at(error, stream_place(stream), "a legacy VTK file starts with \"" SIGNATURE "\"");
    }
    while (line.begin < line.end && !is_digit(*line.begin)) {
        line.begin++;
    }
    file->has_offsets = line.begin < line.end && *line.begin >= '5';
    Heading heading;
    if (!stream_line(stream, &line, error) || /* the title */
        !expect_heading(file, "ASCII BINARY", &heading, error)) {
        return false;
    }
    const bool is_binary = heading_is(&heading, "BINARY");
    if (!expect_heading(file, "DATASET", &heading, error)) {
        return false;
    }
    file->is_binary = is_binary;
    return span_among(span_of(heading.words[1]), "POLYDATA UNSTRUCTURED_GRID STRUCTURED_GRID") ||
           fail_at(error, heading.place, "a data set of the type %s is not read; " VTK_GRID_ADVICE,
                   span_quote(span_of(heading.words[1])).chars);
}

/* Only the values show where a part ends, so a file that is passed over is read too. */
static bool read_legacy(Reader *reader, Particles *particles, orbray_error *error) {
    Particles passed = {0};
    Legacy file = {.reader = reader, .dataset = vtk_dataset(reader, particles ? particles : &passed)};
    Heading heading;
    bool ok = read_header(&file, error) && expect_heading(&file, NULL, &heading, error);
    while (ok && heading.words[0][0]) {
        ok = read_part(&file, &heading, error) && next_heading(&file, &heading, error);
    }
    if (ok && (!file.has_points || file.cells.count > 0)) {
        ok = fail_truncated(reader, error, "the file ends before %s",
                            file.has_points ? "CELL_TYPES" : "POINTS");
    }
    ok = vtk_finish(&file.dataset, ok, error);
    vtk_cells_free(&file.cells);
    particles_free(&passed);
    return ok;
}

const Format vtk_format = {
    .name = "vtk",
    .extensions = "vtk",
    .signature = "A legacy VTK file starts with \"" SIGNATURE "\"",
    .takes_columns = true,
    .single_frame = true,
    .detect = detect,
    .read = read_legacy,
};
