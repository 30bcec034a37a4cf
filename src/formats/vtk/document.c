/* Expat parses the file as far as the appended data, which may be raw bytes and so no XML. */
#include "formats/vtk/document.h"

#include <expat.h>
#include <inttypes.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/number.h"

enum { PARSE_STEP = 1 << 16, MOST_DEPTH = 32, ENDING_BYTES = 256 };

typedef struct Parser {
    XML_Parser expat;
    VtkDocument *document;
    orbray_error *error;
    bool failed;
    int depth;
    int array_depth; /* of the array that is open, or 0 */
    bool in_piece;
    VtkParent parent;
    char normals[LONGEST_NAME + 1]; /* the point array that holds them */
    size_t appended_at;             /* where the tag of the appended data ends, or 0 */
} Parser;

static const char *find_text(Span span, const char *text) {
    return memmem(span.begin, span_length(span), text, strlen(text));
}

Match vtk_document_detect(Span head, bool is_collection) {
    const char *tag = find_text(head, "<VTKFile");
    const char *first = head.begin + strspn(head.begin, " \t\r\n");
    if (!tag || *first != '<') {
        return MATCH_NO;
    }
    Span rest = {tag, head.end};
    return (find_text(span_until(&rest, '>'), "Collection") != NULL) == is_collection ? MATCH_CERTAIN
                                                                                      : MATCH_NO;
}

static Place here(const Parser *parser) {
    return (Place){.file = parser->document->file, .line = (int64_t)XML_GetCurrentLineNumber(parser->expat)};
}

/* It is empty if the element has no such attribute. */
static Span attribute(const char **attributes, const char *name) {
    for (; *attributes; attributes += 2) {
        if (strcmp(attributes[0], name) == 0) {
            return span_trim(span_of(attributes[1]));
        }
    }
    return span_of("");
}

/* `*count` stays as it is without the attribute. */
static bool take_count(const Parser *parser, const char **attributes, const char *name, uint64_t most,
                       uint64_t *count) {
    const Span text = attribute(attributes, name);
    if (span_length(text) > 0 && !span_count(text, count)) {
        return fail_at(parser->error, here(parser), "%s is %s, not a whole number", name,
                       span_quote(text).chars);
    }
    return *count <= most ||
           fail_at(parser->error, here(parser), "%s is %" PRIu64 ", which is more than the limit of %" PRIu64,
                   name, *count, most);
}

/* The place of an attribute's value among `count` words; the first without the attribute. */
static bool take_choice(const Parser *parser, const char **attributes, const char *name,
                        const char *const *words, size_t count, size_t *choice) {
    const Span text = attribute(attributes, name);
    for (*choice = 0; *choice < count; ++*choice) {
        if (span_length(text) == 0 || span_is(text, words[*choice])) {
            return true;
        }
    }
    return fail_at(parser->error, here(parser), "%s is %s, which is not read", name, span_quote(text).chars);
}

static bool start_file(const Parser *parser, Span name, const char **attributes) {
    static const char *const orders[] = {"LittleEndian", "BigEndian"};
    static const char *const sizes[] = {"UInt32", "UInt64"};
    static const char *const compressors[] = {"", "vtkZLibDataCompressor", "vtkLZ4DataCompressor",
                                              "vtkLZMADataCompressor"};
    VtkDocument *document = parser->document;
    const Span type = attribute(attributes, "type");
    if (!span_is(name, "VTKFile")) {
        return fail_at(parser->error, here(parser), "the first element is %s, not VTKFile",
                       span_quote(name).chars);
    }
    if (!span_among(type, "PolyData UnstructuredGrid StructuredGrid PPolyData PUnstructuredGrid "
                          "PStructuredGrid Collection")) {
        return fail_at(parser->error, here(parser), "a VTK file of the type %s is not read; " VTK_GRID_ADVICE,
                       span_quote(type).chars);
    }
    size_t order, size, compressor;
    if (!take_choice(parser, attributes, "byte_order", orders, COUNT_OF(orders), &order) ||
        !take_choice(parser, attributes, "header_type", sizes, COUNT_OF(sizes), &size) ||
        !take_choice(parser, attributes, "compressor", compressors, COUNT_OF(compressors), &compressor)) {
        return false;
    }
    document->is_collection = span_is(type, "Collection");
    document->big_endian = order;
    document->size_type = size ? SCALAR_U64 : SCALAR_U32;
    document->compressor = (VtkCompressor)compressor;
    return true;
}

static bool add_link(const Parser *parser, Span path, Span time) {
    VtkDocument *document = parser->document;
    VtkLink link = {.time = (double)NAN, .line = here(parser).line, .order = document->link_count};
    if (span_length(time) > 0 && !(number_parse(time.begin, time.end, &link.time) && isfinite(link.time))) {
        return fail_at(parser->error, here(parser), "timestep is %s, not a finite number",
                       span_quote(time).chars);
    }
    if (span_length(path) == 0) {
        return fail_at(parser->error, here(parser), "the DataSet names no file");
    }
    if (!array_reserve(&document->links, &document->link_capacity, document->link_count + 1, sizeof link,
                       parser->error)) {
        return false;
    }
    link.path = strndup(path.begin, span_length(path));
    document->links[document->link_count++] = link;
    return link.path || fail_memory(parser->error);
}

/* A structured grid has the least and the greatest index along each axis in place of a count. */
static bool count_extent(const Parser *parser, Span extent, uint64_t *points) {
    double count = 1, ends[2];
    for (int i = 0; i < 6; i++) {
        Span word;
        if (!span_word(&extent, &word) || !number_parse(word.begin, word.end, &ends[i % 2])) {
            return fail_at(parser->error, here(parser),
                           "the Piece has neither NumberOfPoints nor an Extent of six numbers");
        }
        count *= i % 2 ? fmax(ends[1] - ends[0] + 1, 0) : 1;
    }
    *points = count <= (double)MAX_PARTICLES ? (uint64_t)count : 0;
    return count <= (double)MAX_PARTICLES ||
           fail_at(parser->error, here(parser), "the Extent has more points than the limit of %zu",
                   MAX_PARTICLES);
}

static bool start_piece(Parser *parser, const char **attributes) {
    static const char *const counts[] = {"NumberOfVerts", "NumberOfLines", "NumberOfPolys", "NumberOfStrips",
                                         "NumberOfCells"};
    VtkDocument *document = parser->document;
    if (span_length(attribute(attributes, "Source")) > 0) {
        return add_link(parser, attribute(attributes, "Source"), span_of(""));
    }
    VtkPiece piece = {
        .first_array = document->array_count, .end_array = document->array_count, .line = here(parser).line};
    bool ok = span_length(attribute(attributes, "NumberOfPoints")) > 0
                  ? take_count(parser, attributes, "NumberOfPoints", MAX_PARTICLES, &piece.points)
                  : count_extent(parser, attribute(attributes, "Extent"), &piece.points);
    for (size_t i = 0; ok && i < COUNT_OF(counts); i++) {
        ok = take_count(parser, attributes, counts[i], MAX_PARTICLES, &piece.cells[i]);
    }
    if (!ok || !array_reserve(&document->pieces, &document->piece_capacity, document->piece_count + 1,
                              sizeof piece, parser->error)) {
        return false;
    }
    document->pieces[document->piece_count++] = piece;
    parser->in_piece = true;
    return true;
}

static bool start_array(Parser *parser, const char **attributes) {
    static const char *const encodings[] = {"ascii", "binary", "appended"};
    VtkDocument *document = parser->document;
    const Span name = attribute(attributes, "Name"), type = attribute(attributes, "type");
    VtkArray array = {.parent = parser->parent, .width = 1, .line = here(parser).line};
    size_t encoding;
    array.is_numeric = vtk_scalar(type, &array.scalar);
    array.is_normals = *parser->normals && span_is(name, parser->normals);
    if (!array.is_numeric && !span_among(type, "String Bit")) {
        return fail_at(parser->error, here(parser), "the array %s has the type %s, which is not one of VTK's",
                       span_quote(name).chars, span_quote(type).chars);
    }
    if (!take_count(parser, attributes, "NumberOfComponents", MAX_FIELDS, &array.width) ||
        !take_count(parser, attributes, "offset", UINT64_MAX, &array.offset) ||
        !take_choice(parser, attributes, "format", encodings, COUNT_OF(encodings), &encoding) ||
        !array_reserve(&document->arrays, &document->array_capacity, document->array_count + 1, sizeof array,
                       parser->error)) {
        return false;
    }
    array.encoding = (VtkEncoding)encoding;
    array.name = strndup(name.begin, span_length(name));
    document->arrays[document->array_count++] = array;
    if (parser->in_piece) {
        document->pieces[document->piece_count - 1].end_array = document->array_count;
    }
    parser->array_depth = parser->depth;
    return array.name || fail_memory(parser->error);
}

static VtkParent parent_named(Span name) {
    static const char *const names[] = {"Verts",  "Lines",     "Polys",    "Strips",   "Cells",
                                        "Points", "PointData", "CellData", "FieldData"};
    size_t i = 0;
    while (i < COUNT_OF(names) && !span_is(name, names[i])) {
        i++;
    }
    return (VtkParent)i;
}

static bool start(Parser *parser, Span name, const char **attributes) {
    VtkDocument *document = parser->document;
    if (parser->depth > MOST_DEPTH ||
        document->array_count + document->piece_count + document->link_count == MAX_VTK_ELEMENTS) {
        return fail_at(parser->error, here(parser),
                       "the XML passes the limit of %d elements, or of %d inside one another",
                       MAX_VTK_ELEMENTS, MOST_DEPTH);
    }
    if (parser->depth == 1) {
        return start_file(parser, name, attributes);
    }
    if (parser->array_depth) {
        return true;
    }
    if (span_among(name, "DataArray Array")) {
        return start_array(parser, attributes);
    }
    if (span_is(name, "Piece")) {
        return start_piece(parser, attributes);
    }
    if (span_is(name, "DataSet")) {
        return add_link(parser, attribute(attributes, "file"), attribute(attributes, "timestep"));
    }
    if (span_is(name, "AppendedData")) {
        document->is_appended_base64 = span_is(attribute(attributes, "encoding"), "base64");
        parser->appended_at =
            (size_t)(XML_GetCurrentByteIndex(parser->expat) + XML_GetCurrentByteCount(parser->expat));
        XML_StopParser(parser->expat, false);
        return true;
    }
    const Span normals = attribute(attributes, "Normals");
    const size_t length = span_length(normals) <= LONGEST_NAME ? span_length(normals) : 0;
    memcpy(parser->normals, normals.begin, length);
    parser->normals[length] = '\0';
    parser->parent = parent_named(name);
    return true;
}

static void stop_unless(Parser *parser, bool ok) {
    if (!ok) {
        parser->failed = true;
        XML_StopParser(parser->expat, false);
    }
}

static void on_start(void *context, const char *name, const char **attributes) {
    Parser *parser = context;
    parser->depth++;
    stop_unless(parser, parser->failed || start(parser, span_of(name), attributes));
}

static void on_end(void *context, const char *name) {
    Parser *parser = context;
    if (!parser->array_depth) {
        parser->parent = IN_OTHER;
        parser->in_piece = parser->in_piece && !span_is(span_of(name), "Piece");
    } else if (parser->depth == parser->array_depth) {
        parser->array_depth = 0;
    }
    parser->depth--;
}

static void on_text(void *context, const char *text, int length) {
    Parser *parser = context;
    if (parser->failed || parser->depth != parser->array_depth) {
        return;
    }
    VtkArray *array = &parser->document->arrays[parser->document->array_count - 1];
    stop_unless(parser, array_reserve(&array->text, &array->capacity,
                                      array->length + (size_t)length + WINDOW_PADDING, 1, parser->error));
    if (!parser->failed) {
        memcpy(array->text + array->length, text, (size_t)length);
        array->length += (size_t)length;
        memset(array->text + array->length, 0, WINDOW_PADDING);
    }
}

/* The data starts after an underscore, and the closing tags show that all of it was written. */
static bool find_appended(Reader *reader, VtkDocument *document, Span rest, orbray_error *error) {
    const Span ending = {span_length(rest) > ENDING_BYTES ? rest.end - ENDING_BYTES : rest.begin, rest.end};
    if (!find_text(ending, "</VTKFile>")) {
        return fail_truncated(reader, error, "the file ends inside its appended data");
    }
    span_until(&rest, '_');
    document->appended = rest;
    return true;
}

static bool parse(Reader *reader, Parser *parser, Span text, orbray_error *error) {
    enum XML_Status status = XML_STATUS_OK;
    for (size_t at = 0, left = span_length(text); status == XML_STATUS_OK && left > 0;) {
        const size_t size = left < PARSE_STEP ? left : PARSE_STEP;
        left -= size;
        status = XML_Parse(parser->expat, text.begin + at, (int)size, left == 0);
        at += size;
    }
    if (parser->failed) {
        return false;
    }
    if (parser->appended_at > 0 && parser->appended_at <= span_length(text)) {
        return find_appended(reader, parser->document, (Span){text.begin + parser->appended_at, text.end},
                             error);
    }
    const enum XML_Error fault = span_length(text) ? XML_GetErrorCode(parser->expat) : XML_ERROR_NO_ELEMENTS;
    if (fault == XML_ERROR_NO_ELEMENTS || fault == XML_ERROR_UNCLOSED_TOKEN) {
        reader->stream.line = here(parser).line;
        return fail_truncated(reader, error, "the file ends before </VTKFile>");
    }
    return fault == XML_ERROR_NONE ||
           (fault == XML_ERROR_NO_MEMORY
                ? fail_memory(error)
                : fail_at(error, here(parser), "the XML is damaged: %s", XML_ErrorString(fault)));
}

bool vtk_document_read(Reader *reader, VtkDocument *document, orbray_error *error) {
    Span text;
    if (!binary_take_rest(reader, &text, error)) {
        return false;
    }
    text.begin += strspn(text.begin, " \t\r\n"); /* XML allows nothing before its declaration */
    document->file = reader->stream.name;
    Parser parser = {XML_ParserCreate(NULL), document, error, .parent = IN_OTHER};
    if (!parser.expat) {
        return fail_memory(error);
    }
    XML_SetUserData(parser.expat, &parser);
    XML_SetElementHandler(parser.expat, on_start, on_end);
    XML_SetCharacterDataHandler(parser.expat, on_text);
    bool ok = parse(reader, &parser, text, error);
    XML_ParserFree(parser.expat);
    return ok;
}

void vtk_document_free(VtkDocument *document) {
    for (size_t i = 0; i < document->array_count; i++) {
        free(document->arrays[i].name);
        free(document->arrays[i].text);
    }
    for (size_t i = 0; i < document->link_count; i++) {
        free(document->links[i].path);
    }
    free(document->arrays);
    free(document->pieces);
    free(document->links);
    *document = (VtkDocument){0};
}
