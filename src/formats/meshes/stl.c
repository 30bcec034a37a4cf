/* STL, as text or binary. Each triangle has its own three corners, so equal ones are welded into one vertex.
 * The facets' normals are passed over, because many writers leave them zero or wrong. */
#include <inttypes.h>
#include <stdlib.h>

#include "base/color.h"
#include "base/memory.h"
#include "formats/meshes/face_list.h"
#include "formats/meshes/weld.h"
#include "formats/meshes/words.h"
#include "formats/parsing/binary.h"
#include "formats/parsing/rows.h"

/* A binary file is a title, a count, and records: a normal, three corners, and 16 bits of attribute. */
enum { TITLE_SIZE = 80, HEADER_SIZE = 84, RECORD_SIZE = 50, CORNERS_AT = 12, ATTRIBUTE_AT = 48 };
enum { BATCH = 64, COLOR_FLAG = 0x8000, TEXT_SAMPLE = 1024 };

typedef struct Stl {
    Reader *reader;
    Welder welder;
    FaceList faces;
    uint16_t *attributes; /* by face, in a binary file */
    size_t attribute_capacity;
} Stl;

static uint64_t declared_count(Span head) {
    return scalar_bits(SCALAR_U32, head.begin + TITLE_SIZE, false);
}

static bool has_binary_size(Span head) {
    return span_length(head) >= HEADER_SIZE &&
           span_length(head) == HEADER_SIZE + RECORD_SIZE * declared_count(head);
}

static Triple corner_at(const char *record, size_t corner) {
    Triple point;
    for (size_t axis = 0; axis < 3; axis++) {
        uint32_t bits;
        float value;
        memcpy(&bits, record + CORNERS_AT + (3 * corner + axis) * sizeof bits, sizeof bits);
        bits = le32toh(bits);
        memcpy(&value, &bits, sizeof value);
        point.at[axis] = (double)value;
    }
    return point;
}

/* The title of many a binary file begins with "solid" too, so the lines after it decide. */
static Match detect_text(Span head) {
    Span sample = {head.begin, span_length(head) > TEXT_SAMPLE ? head.begin + TEXT_SAMPLE : head.end};
    bool has_solid = false;
    for (Span rest = sample, line, word; span_line(&rest, &line);) {
        span_word(&line, &word);
        if (has_solid && span_among(word, "facet endsolid") && !memchr(line.begin, 0, span_length(line))) {
            return has_binary_size(head) ? MATCH_NO : MATCH_LIKELY;
        }
        has_solid = has_solid || span_starts(word, "solid");
    }
    return span_starts(span_trim(sample), "solid") && !memchr(sample.begin, 0, span_length(sample))
               ? MATCH_POSSIBLE
               : MATCH_NO;
}

/* Nothing marks a binary file. Where its size does not show, most corners must be of an everyday size. */
static Match detect_binary(Span head) {
    if (has_binary_size(head)) {
        return MATCH_LIKELY;
    }
    size_t usual = 0, odd = 0;
    for (size_t at = HEADER_SIZE; at + RECORD_SIZE <= span_length(head); at += RECORD_SIZE) {
        for (size_t corner = 0; corner < 3; corner++) {
            Triple point = corner_at(head.begin + at, corner);
            double size = fabs(point.x) + fabs(point.y) + fabs(point.z);
            usual += size > 1e-15 && size < 1e15;
            odd += size != 0 && !(size > 1e-15 && size < 1e15);
        }
    }
    return usual > 8 * odd && memchr(head.begin, 0, span_length(head)) ? MATCH_POSSIBLE : MATCH_NO;
}

static Match detect(Span head) {
    Match text = detect_text(head);
    return text != MATCH_NO ? text : detect_binary(head);
}

static bool read_vertex(Stl *stl, Span *line, orbray_error *error) {
    Triple point;
    for (int axis = 0; axis < 3; axis++) {
        Span before = *line;
        if (!take_number(line, &point.at[axis]) || !isfinite(point.at[axis])) {
            return fail_at(error, stream_place(&stl->reader->stream),
                           "expected a finite number for the vertex's %c, but found %s", 'x' + axis,
                           quote_next(before).chars);
        }
    }
    uint32_t row;
    return weld_point(&stl->welder, point, &row, error) && face_list_corner(&stl->faces, row, error);
}

typedef enum Depth { OUTSIDE, IN_SOLID, IN_FACET } Depth;

static bool end_facet(Stl *stl, orbray_error *error) {
    return stl->faces.corners >= 3 ? face_list_close(&stl->faces, error)
                                   : fail_at(error, stream_place(&stl->reader->stream),
                                             "the facet has only %zu of 3 vertices", stl->faces.corners);
}

static bool read_line(Stl *stl, Span line, Depth *depth, orbray_error *error) {
    bool ok = true;
    for (Span word; ok && span_word(&line, &word);) {
        bool in_facet = *depth == IN_FACET;
        if (in_facet && span_is(word, "vertex")) {
            ok = read_vertex(stl, &line, error);
        } else if (in_facet && span_is(word, "normal")) {
            for (int axis = 0; axis < 3; axis++) {
                span_word(&line, &word);
            }
        } else if (in_facet && span_is(word, "endfacet")) {
            ok = end_facet(stl, error);
            *depth = IN_SOLID;
        } else if (!in_facet && span_is(word, "facet")) {
            *depth = IN_FACET;
        } else if (!in_facet && (span_starts(word, "solid") || span_starts(word, "end"))) {
            *depth = span_starts(word, "solid") ? IN_SOLID : OUTSIDE;
            return true; /* the rest is the solid's name */
        } else if (span_is(word, "color") || *depth == OUTSIDE) {
            return true; /* a colour that no standard defines, a title, or padding */
        } else if (!in_facet || !span_among(word, "outer loop endloop")) {
            ok = fail_at(error, stream_place(&stl->reader->stream), "expected %s, but found %s",
                         in_facet ? "vertex, endloop or endfacet" : "facet or endsolid",
                         span_quote(word).chars);
        }
    }
    return ok;
}

static bool read_text(Stl *stl, orbray_error *error) {
    Reader *reader = stl->reader;
    Depth depth = OUTSIDE;
    for (Span line; rows_next_line(reader, &line, error);) {
        if (!line.begin) {
            if (depth == IN_FACET || (depth == IN_SOLID && stl->faces.mesh->face_count == 0)) {
                return fail_truncated(reader, error, "the file ends before %s",
                                      depth == IN_FACET ? "endfacet" : "endsolid");
            }
            if (depth == IN_SOLID) {
                notify_at(reader->notices, stream_place(&reader->stream),
                          "there is no endsolid, so the file may be cut short");
            }
            return true;
        }
        if (!read_line(stl, line, &depth, error)) {
            bool is_cut = error->status == ORBRAY_ERROR_INPUT && stream_line_is_open(&reader->stream, line);
            return is_cut && fail_truncated(reader, error, "the file ends inside a facet");
        }
    }
    return false;
}

/* The window holds the `count` records. */
static bool read_records(Stl *stl, size_t count, orbray_error *error) {
    Span *window = &stl->reader->stream.window;
    const size_t first = stl->faces.mesh->face_count;
    Triple corners[BATCH][3];
    if (!array_reserve(&stl->attributes, &stl->attribute_capacity, first + count, sizeof(uint16_t), error)) {
        return false;
    }
    for (size_t i = 0; i < count; i++, window->begin += RECORD_SIZE) {
        stl->attributes[first + i] = (uint16_t)scalar_bits(SCALAR_U16, window->begin + ATTRIBUTE_AT, false);
        for (size_t k = 0; k < 3; k++) {
            Triple point = corners[i][k] = corner_at(window->begin, k);
            if (!isfinite(point.x + point.y + point.z)) {
                return fail_binary(stl->reader, error, "triangle %zu has a corner that is not finite",
                                   first + i + 1);
            }
            weld_prefetch(&stl->welder, point);
        }
    }
    for (size_t i = 0; i < count; i++) {
        Face face;
        if (!weld_point(&stl->welder, corners[i][0], &face.rows[0], error) ||
            !weld_point(&stl->welder, corners[i][1], &face.rows[1], error) ||
            !weld_point(&stl->welder, corners[i][2], &face.rows[2], error) ||
            !face_list_add(&stl->faces, face, error)) {
            return false;
        }
    }
    return true;
}

/* Two conventions keep five bits a channel in the attribute. Magics has COLOR= and the object's colour in the
 * title, red lowest, and the flag clear on a face with its own colour. VisCAM has blue lowest and the flag
 * set. Other writers leave a constant there, or a region's number. */
static bool color_faces(Stl *stl, const char title[TITLE_SIZE], orbray_error *error) {
    Mesh *mesh = stl->faces.mesh;
    const unsigned char *magics = memmem(title, TITLE_SIZE - 3, "COLOR=", 6);
    size_t flagged = 0;
    bool varies = false;
    for (size_t i = 0; i < mesh->face_count; i++) {
        flagged += stl->attributes[i] >= COLOR_FLAG;
        varies = varies || stl->attributes[i] != stl->attributes[0];
    }
    if (!varies) {
        return true;
    }
    if ((magics != NULL) == (flagged == mesh->face_count)) {
        notify_at(stl->reader->notices, (Place){.file = stl->faces.file},
                  "the triangles' attributes are left out, since they are not colours of VisCAM or Magics");
        return true;
    }
    if (!face_list_use_colors(&stl->faces, error)) {
        return false;
    }
    stl->faces.decoded_srgb = true;
    float levels[32];
    for (int i = 0; i < 32; i++) {
        levels[i] = (float)srgb_decode(i / 31.0);
    }
    for (int channel = 0; channel < 3; channel++) {
        float of_object = magics ? (float)srgb_decode(magics[6 + channel] / 255.0) : 0;
        for (size_t i = 0; i < mesh->face_count; i++) {
            unsigned bits = stl->attributes[i];
            mesh->face_colors[i][channel] = magics && bits >= COLOR_FLAG
                                                ? of_object
                                                : levels[bits >> 5 * (magics ? channel : 2 - channel) & 31];
        }
    }
    return true;
}

/* Some writers pad the file, but a further record means that the count is wrong. */
static bool check_end(Reader *reader, uint64_t count, orbray_error *error) {
    Span *window = &reader->stream.window;
    if (!stream_fill(&reader->stream, RECORD_SIZE, error)) {
        return false;
    }
    bool has_record =
        span_length(*window) >= RECORD_SIZE && memcmp(window->begin, window->begin + 1, RECORD_SIZE - 1) != 0;
    return !has_record ||
           fail_binary(reader, error,
                       "there is more data than the %" PRIu64 " triangles that the file declares", count);
}

static bool read_binary(Stl *stl, orbray_error *error) {
    Reader *reader = stl->reader;
    Stream *stream = &reader->stream;
    const char *bytes;
    char title[TITLE_SIZE];
    if (!binary_take(reader, HEADER_SIZE, "the header", &bytes, error)) {
        return false;
    }
    memcpy(title, bytes, sizeof title);
    const uint64_t count = declared_count((Span){bytes, bytes + HEADER_SIZE});
    /* A closed surface has about half as many vertices as triangles. */
    if (stream_left(stream) != UNKNOWN_SIZE && count <= stream_left(stream) / RECORD_SIZE &&
        (!face_list_reserve(&stl->faces, count, error) ||
         !weld_reserve(&stl->welder, count * 5 / 9, error))) {
        return false;
    }
    for (uint64_t done = 0; done < count; done += BATCH) {
        size_t batch = count - done < BATCH ? count - done : BATCH;
        if (!stream_fill(stream, batch * RECORD_SIZE, error)) {
            return false;
        }
        if (stream_left(stream) / RECORD_SIZE < count - done) {
            return fail_truncated(reader, error,
                                  "the file holds %" PRIu64 " of the %" PRIu64 " triangles that it declares",
                                  done + stream_left(stream) / RECORD_SIZE, count);
        }
        if (!read_records(stl, batch, error)) {
            return false;
        }
    }
    return check_end(reader, count, error) && color_faces(stl, title, error);
}

static bool read_stl(Reader *reader, Particles *particles, orbray_error *error) {
    Particles unwanted = {0};
    Particles *frame = particles ? particles : &unwanted;
    Stl stl = {.reader = reader, .faces = {.mesh = &frame->mesh, .file = reader->stream.name}};
    frame->kind = PARTICLES_MESH;
    bool ok = stream_fill(&reader->stream, HEAD_SIZE, error);
    bool is_text = detect_text(reader->stream.window) != MATCH_NO;
    ok = ok && (is_text ? read_text(&stl, error) : read_binary(&stl, error)) &&
         weld_finish(&stl.welder, is_text ? COLUMN_F64 : COLUMN_F32, frame, error) &&
         face_list_finish(&stl.faces, frame, error);
    weld_free(&stl.welder);
    face_list_free(&stl.faces);
    free(stl.attributes);
    particles_free(&unwanted);
    return ok;
}

const Format stl_format = {
    .name = "stl",
    .extensions = "stl",
    .signature = "An STL file starts with \"solid\", or has 84 bytes of header and 50 for each triangle",
    .single_frame = true,
    .detect = detect,
    .read = read_stl,
};
