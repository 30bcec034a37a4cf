/* PLY, the Stanford polygon format: a text header that declares elements and their properties, then each
 * element's records as text or binary. The vertices are the particles, and meshes/ply_faces.c reads the
 * faces. The other elements are walked too, because only the total shows that the vertex count was right. */
#include "formats/points/ply.h"

#include <inttypes.h>

#include "base/memory.h"
#include "formats/meshes/named_files.h"
#include "formats/meshes/ply_faces.h"
#include "formats/parsing/gaps.h"
#include "formats/parsing/rows.h"
#include "formats/points/ply_splats.h"

static const struct {
    const char *names;
    Scalar scalar;
} types[] = {
    {"char int8", SCALAR_I8},       {"uchar uint8 bool", SCALAR_U8}, {"short int16", SCALAR_I16},
    {"ushort uint16", SCALAR_U16},  {"int int32", SCALAR_I32},       {"uint uint32", SCALAR_U32},
    {"int64", SCALAR_I64},          {"uint64", SCALAR_U64},          {"float float32", SCALAR_F32},
    {"double float64", SCALAR_F64},
};

static Match detect(Span head) {
    Span line;
    while (span_line(&head, &line) && span_length(span_trim(line)) == 0) {
    }
    return span_is(span_trim(line), "ply") ? MATCH_CERTAIN : MATCH_NO;
}

static bool parse_type(Span word, Scalar *scalar, Place place, orbray_error *error) {
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        if (span_among(word, types[i].names)) {
            *scalar = types[i].scalar;
            return true;
        }
    }
    return fail_at(error, place, "%s is not a PLY type, such as uchar, int, float or double",
                   span_quote(word).chars);
}

static bool parse_format(PlyHeader *header, Span rest, Place place, orbray_error *error) {
    Span word;
    span_word(&rest, &word);
    header->big_endian = span_is(word, "binary_big_endian");
    header->binary = header->big_endian || span_is(word, "binary_little_endian");
    header->has_format = header->binary || span_is(word, "ascii");
    return header->has_format ||
           fail_at(error, place, "the format %s is not ascii, binary_little_endian or binary_big_endian",
                   span_quote(word).chars);
}

static bool parse_element(PlyHeader *header, Span rest, Place place, orbray_error *error) {
    if (header->element_count == MAX_PLY_ELEMENTS) {
        return fail_at(error, place, "there are more elements than the limit of %d", MAX_PLY_ELEMENTS);
    }
    PlyElement *element = &header->elements[header->element_count++];
    element->first_property = header->property_count;
    Span name;
    span_word(&rest, &name);
    if (!span_count(span_trim(rest), &element->count)) {
        return fail_at(error, place, "the count of %s is %s, not a whole number", span_quote(name).chars,
                       span_quote(span_trim(rest)).chars);
    }
    element->is_edges = span_among(name, "edge edges");
    element->has_strips = span_is(name, "tristrips");
    element->is_surface = element->has_strips || span_among(name, "face faces");
    if (span_among(name, "vertex vertices")) {
        if (header->vertex) {
            return fail_at(error, place, "this is a second vertex element");
        }
        header->vertex = element;
    }
    return true;
}

static PlyRole role_of(const PlyElement *element, Span name, bool is_list) {
    if (is_list) {
        return !element->has_faces && span_among(name, "vertex_indices vertex_index") ? PLY_INDICES
               : span_is(name, "texcoord")                                            ? PLY_UVS
                                                                                      : PLY_OTHER;
    }
    return span_among(name, "red diffuse_red r")       ? PLY_RED
           : span_among(name, "green diffuse_green g") ? PLY_GREEN
           : span_among(name, "blue diffuse_blue b")   ? PLY_BLUE
           : span_is(name, "texnumber")                ? PLY_IMAGE
                                                       : PLY_OTHER;
}

static bool parse_property(Reader *reader, PlyHeader *header, Span rest, Place place, orbray_error *error) {
    if (header->element_count == 0 || !header->has_format) {
        return fail_at(error, place, "a property comes before the format or before any element");
    }
    if (header->property_count == MAX_FIELDS) {
        return fail_at(error, place, "there are more properties than the limit of %d", MAX_FIELDS);
    }
    PlyElement *element = &header->elements[header->element_count - 1];
    PlyProperty *property = &header->properties[header->property_count++];
    element->property_count++;
    Span word;
    span_word(&rest, &word);
    if (span_is(word, "list")) {
        element->has_lists = property->is_list = true;
        span_word(&rest, &word);
        if (!parse_type(word, &property->length, place, error)) {
            return false;
        }
        span_word(&rest, &word);
    }
    if (!parse_type(word, &property->scalar, place, error)) {
        return false;
    }
    Span name = span_trim(rest);
    if (span_length(name) == 0) {
        return fail_at(error, place, "the property has no name");
    }
    property->role = element->is_surface ? role_of(element, name, property->is_list) : PLY_OTHER;
    element->has_faces = element->has_faces || property->role == PLY_INDICES;
    /* Text that is declared float often has survey coordinates, with more digits than a float holds. */
    FieldType type =
        !header->binary && property->scalar == SCALAR_F32 ? FIELD_F64 : scalar_field_type(property->scalar);
    return element != header->vertex ||
           table_add(&reader->table, name, property->is_list ? FIELD_LIST : type, place, error);
}

/* MeshLab's way to name an image is `comment TextureFile NAME`. */
static bool parse_comment(Mesh *mesh, Span rest, Place place, orbray_error *error) {
    Span word;
    if (!span_word(&rest, &word) || !span_is(word, "TextureFile") || span_length(span_trim(rest)) == 0) {
        return true;
    }
    Text path = {0};
    named_image_find(&path, without_quotes(span_trim(rest)), place.file);
    bool ok = text_check(&path, error) && mesh_add_image(mesh, path.chars, NULL, 0, error);
    text_free(&path);
    return ok;
}

/* `mesh` may be NULL. */
static bool read_header(Reader *reader, PlyHeader *header, Mesh *mesh, orbray_error *error) {
    for (bool ok = true; ok;) {
        Span line, keyword;
        if (!rows_next_line(reader, &line, error)) {
            return false;
        }
        if (!line.begin) {
            return fail_truncated(reader, error, "the file ends before end_header");
        }
        Place place = stream_place(&reader->stream);
        span_word(&line, &keyword);
        if (span_is(keyword, "end_header")) {
            return header->vertex ? table_name(&reader->table, reader->columns, place, error)
                                  : fail_at(error, place, "the header declares no vertex element");
        }
        if (span_is(keyword, "format")) {
            ok = parse_format(header, line, place, error);
        } else if (span_is(keyword, "element")) {
            ok = parse_element(header, line, place, error);
        } else if (span_is(keyword, "property")) {
            ok = parse_property(reader, header, line, place, error);
        } else if (mesh && span_is(keyword, "comment")) {
            ok = parse_comment(mesh, line, place, error);
        } else if (!span_among(keyword, "ply obj_info") && !span_starts(keyword, "comment") &&
                   header->element_count > 0) {
            /* Before the first element a stray line, such as a title, cannot change the layout. */
            ok = fail_at(error, place, "expected element, property, comment or end_header, but found %s",
                         span_quote(keyword).chars);
        }
    }
    return false;
}

/* Takes one binary value. `*whole` is false if the file ends first. */
static bool take_value(Stream *stream, const PlyHeader *header, Scalar scalar, double *value, bool *whole,
                       orbray_error *error) {
    size_t size = scalar_size(scalar);
    if (!stream_fill(stream, size, error)) {
        return false;
    }
    *whole = span_length(stream->window) >= size;
    *value = *whole ? scalar_value(scalar, stream->window.begin, header->big_endian) : 0;
    stream->window.begin += *whole ? size : 0;
    return true;
}

/* One binary record of an element with lists. Its scalars go to the next row of `table`, unless NULL. */
static bool walk_record(Stream *stream, const PlyHeader *header, const PlyElement *element, Table *table,
                        bool *whole, orbray_error *error) {
    for (size_t i = 0; i < element->property_count && *whole; i++) {
        const PlyProperty *property = &header->properties[element->first_property + i];
        double value;
        if (!take_value(stream, header, property->is_list ? property->length : property->scalar, &value,
                        whole, error)) {
            return false;
        }
        if (!property->is_list) {
            if (table && field_is_kept(&table->fields[i])) {
                field_set(&table->fields[i], table->rows, value);
            }
        } else if (!(value >= 0 && value <= UINT32_MAX)) {
            return fail_at(error, (Place){.file = stream->name}, "a list has a length of %g", value);
        } else if (*whole &&
                   !stream_skip(stream, (uint64_t)value * scalar_size(property->scalar), whole, error)) {
            return false;
        }
    }
    return true;
}

static bool read_binary(Reader *reader, const PlyHeader *header, const PlyElement *element, Table *table,
                        orbray_error *error) {
    Scalar scalars[MAX_FIELDS];
    size_t least_size = 0;
    for (size_t i = 0; i < element->property_count; i++) {
        const PlyProperty *property = &header->properties[element->first_property + i];
        scalars[i] = property->is_list ? property->length : property->scalar;
        least_size += scalar_size(scalars[i]);
    }
    if (table && !element->has_lists) {
        return binary_read(reader, scalars, header->big_endian, element->count, error);
    }
    uint64_t bytes;
    bool whole = !__builtin_mul_overflow(element->count, least_size, &bytes);
    if (table && !frame_claim(reader, element->count, least_size, &whole, error)) {
        return false;
    }
    if (whole && !element->has_lists && !stream_skip(&reader->stream, bytes, &whole, error)) {
        return false;
    }
    for (uint64_t i = 0; element->has_lists && whole && i < element->count; i++) {
        if ((table && !table_reserve(table, i + 1, element->count, error)) ||
            !walk_record(&reader->stream, header, element, table, &whole, error)) {
            return false;
        }
        reader->table.rows += table != NULL;
    }
    return whole || fail_truncated(reader, error, "the file ends inside an element of %" PRIu64 " records",
                                   element->count);
}

static bool read_text(Reader *reader, const PlyElement *element, bool keep, orbray_error *error) {
    Dialect dialect = PLAIN_DIALECT;
    if (keep) {
        Span row;
        return rows_detect(reader, &dialect, element->count, &row, error) &&
               rows_read(reader, &dialect, element->count, error);
    }
    /* The fields describe vertices, and must not be held against these rows. */
    Table vertices = reader->table;
    reader->table = (Table){0};
    bool ok = rows_skip(reader, &dialect, element->property_count ? element->count : 0, error);
    reader->table = vertices;
    return ok;
}

/* Data beyond the last element means that a count or a type in the header is wrong. */
static bool check_end(Reader *reader, const PlyHeader *header, orbray_error *error) {
    Stream *stream = &reader->stream;
    for (;;) {
        Span line;
        if (!rows_next_line(reader, &line, error)) {
            /* Binary data can look like a line over the limit; only the limits' errors have a line. */
            if (!header->binary || error->line == 0) {
                return false;
            }
            break;
        }
        if (!line.begin) {
            return true;
        }
        /* Some writers pad with zeros; DOS ends a file with control-Z. */
        while (line.begin < line.end && (is_blank(*line.begin) || !*line.begin || *line.begin == '\x1a')) {
            line.begin++;
        }
        if (line.begin < line.end) {
            break;
        }
    }
    Place place = {.file = stream->name, .line = header->binary ? 0 : stream->line};
    return fail_at(error, place, "there is more data than the header declares; check its counts and types");
}

/* Passes over the records if `particles` is NULL. */
static bool read_element(Reader *reader, const PlyElement *element, Particles *particles, FaceList *faces,
                         orbray_error *error) {
    const PlyHeader *header = reader->state;
    if (particles && element->has_faces && element->count > 0) {
        particles->has_faces = true;
        if (!reader->skips_faces) {
            return ply_faces_read(reader, header, element, faces, error);
        }
    } else if (particles && element->is_surface && element->count > 0) {
        error_set_at(error, (Place){.file = reader->stream.name},
                     "the faces have no list called vertex_indices");
        if (!mesh_keep_fault(&particles->mesh, error)) {
            return false;
        }
    }
    if (particles && element->is_edges && element->count > 0) {
        notify_at(reader->notices, (Place){.file = reader->stream.name}, "the file's edges are left out");
    }
    bool keep = particles && element == header->vertex;
    return header->binary ? read_binary(reader, header, element, keep ? &reader->table : NULL, error)
                          : read_text(reader, element, keep, error);
}

static bool read_ply(Reader *reader, Particles *particles, orbray_error *error) {
    PlyHeader *header = reader->state;
    memset(header, 0, sizeof *header);
    FaceList faces = {.mesh = particles ? &particles->mesh : NULL, .file = reader->stream.name};
    bool ok = read_header(reader, header, faces.mesh, error) && splats_check(reader, error);
    gaps_allow(reader);
    for (size_t i = 0; ok && i < header->element_count; i++) {
        ok = read_element(reader, &header->elements[i], particles, &faces, error);
    }
    ok = ok && check_end(reader, header, error) &&
         (!particles ||
          (table_finish(&reader->table, particles, error) && splats_finish(reader, particles, error) &&
           ply_faces_finish(&faces, particles, error)));
    face_list_free(&faces);
    return ok;
}

const Format ply_format = {
    .name = "ply",
    .extensions = "ply",
    .signature = "A PLY file starts with the line \"ply\"",
    .takes_columns = true,
    .single_frame = true,
    .state_size = sizeof(PlyHeader),
    .detect = detect,
    .read = read_ply,
};
