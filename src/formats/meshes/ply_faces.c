#include "formats/meshes/ply_faces.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/color.h"
#include "base/memory.h"
#include "formats/meshes/words.h"
#include "formats/parsing/rows.h"

enum { TRIANGLE_BYTES = 13 }; /* a byte for the count, and three indices of 32 bits */

typedef struct Walk {
    Reader *reader;
    const PlyHeader *header;
    const PlyElement *element;
    const PlyProperty *properties; /* the element's */
    FaceList *faces;
    uint64_t record; /* from 0 */
    Span line;       /* what is left of a record of text */
    float color[3];  /* of the record */
    float *uvs;      /* of the record: two for each corner */
    size_t uv_count, uv_capacity;
    double image;      /* of the record, from 0 */
    float levels[256]; /* the linear value of each 8-bit one */
} Walk;

static Place place_of(const Walk *walk) {
    const Stream *stream = &walk->reader->stream;
    return (Place){.file = stream->name, .line = walk->header->binary ? 0 : stream->line};
}

static bool fail_short(const Walk *walk, orbray_error *error) {
    return fail_truncated(walk->reader, error, "the file ends inside an element of %" PRIu64 " records",
                          walk->element->count);
}

static bool take_value(Walk *walk, Scalar scalar, double *value, orbray_error *error) {
    if (!walk->header->binary) {
        return take_number(&walk->line, value) ||
               fail_at(error, place_of(walk), "expected a number in face %" PRIu64 ", but found %s",
                       walk->record + 1, quote_next(walk->line).chars);
    }
    Stream *stream = &walk->reader->stream;
    size_t size = scalar_size(scalar);
    if (span_length(stream->window) < size && !stream_fill(stream, size, error)) {
        return false;
    }
    if (span_length(stream->window) < size) {
        return fail_short(walk, error);
    }
    *value = scalar_value(scalar, stream->window.begin, walk->header->big_endian);
    stream->window.begin += size;
    return true;
}

/* Every other triangle of a strip is listed the wrong way round. */
static bool add_to_strip(FaceList *faces, uint32_t row, orbray_error *error) {
    bool is_odd = faces->corners % 2;
    Face face = {
        {is_odd ? faces->last_row : faces->first_row, is_odd ? faces->first_row : faces->last_row, row}};
    faces->first_row = faces->last_row;
    faces->last_row = row;
    return ++faces->corners < 3 || face_list_add(faces, face, error);
}

static bool add_corner(Walk *walk, double index, orbray_error *error) {
    const uint64_t vertices = walk->header->vertex->count;
    if (walk->element->has_strips && index == -1) {
        walk->faces->corners = 0;
        return true;
    }
    if (!(index >= 0 && index < (double)vertices && index <= UINT32_MAX && index == (uint32_t)index)) {
        return fail_at(error, place_of(walk),
                       "face %" PRIu64 " has the vertex index %.15g, but there are %" PRIu64
                       " vertices, counted from 0",
                       walk->record + 1, index, vertices);
    }
    return walk->element->has_strips ? add_to_strip(walk->faces, (uint32_t)index, error)
                                     : face_list_corner(walk->faces, (uint32_t)index, error);
}

static bool read_list(Walk *walk, const PlyProperty *property, orbray_error *error) {
    double length, value;
    if (!take_value(walk, property->length, &length, error)) {
        return false;
    }
    if (!(length >= 0 && length <= UINT32_MAX)) {
        return fail_at(error, place_of(walk), "a list has a length of %g", length);
    }
    Mesh *mesh = walk->faces->mesh;
    for (uint32_t i = 0; i < (uint32_t)length; i++) {
        if (!take_value(walk, property->scalar, &value, error)) {
            return false;
        }
        if (property->role == PLY_UVS) {
            if (!array_reserve(&walk->uvs, &walk->uv_capacity, walk->uv_count + 1, sizeof(float), error)) {
                return false;
            }
            walk->uvs[walk->uv_count++] = (float)value;
        }
        if (property->role == PLY_INDICES && !mesh->fault && !add_corner(walk, value, error) &&
            !mesh_keep_fault(mesh, error)) {
            return false;
        }
    }
    walk->faces->corners = walk->element->has_strips || mesh->fault ? 0 : walk->faces->corners;
    return face_list_close(walk->faces, error);
}

/* Whole numbers are sRGB. Fractions wait for decode_fractions. */
static float decode_channel(const Walk *walk, Scalar scalar, double value) {
    value = fmax(value, 0);
    walk->faces->decoded_srgb |= scalar < SCALAR_F32 || value > 16;
    if (scalar == SCALAR_U16 && value > UINT8_MAX) {
        return (float)srgb_decode(fmin(value / UINT16_MAX, 1));
    }
    return scalar < SCALAR_F32 || value > 16 ? walk->levels[(int)fmin(value, UINT8_MAX)]
                                             : (float)fmin(value, 1);
}

/* The record's faces are a fan from `first`. The material after the last image's is for faces that have none.
 */
static void texture_faces(const Walk *walk, size_t first) {
    Mesh *mesh = walk->faces->mesh;
    const bool has_uvs = walk->uv_count >= 2 * (mesh->face_count - first + 2);
    const bool has_image =
        walk->image >= 0 && walk->image < (double)mesh->image_count && (has_uvs || !mesh->face_uvs);
    for (size_t face = first; face < mesh->face_count; face++) {
        for (size_t k = 0; mesh->face_uvs && k < 6; k++) {
            mesh->face_uvs[face].corners[k / 2][k % 2] =
                has_uvs ? walk->uvs[k < 2 ? k : 2 * (face - first) + k] : 0;
        }
        if (mesh->face_materials) {
            mesh->face_materials[face] = has_image ? (uint32_t)walk->image : (uint32_t)mesh->image_count;
        }
    }
}

static bool read_record(Walk *walk, orbray_error *error) {
    Mesh *mesh = walk->faces->mesh;
    const size_t first = mesh->face_count;
    walk->uv_count = 0;
    for (size_t i = 0; i < walk->element->property_count; i++) {
        const PlyProperty *property = &walk->properties[i];
        double value = 0;
        if (property->is_list ? !read_list(walk, property, error)
                              : !take_value(walk, property->scalar, &value, error)) {
            return false;
        }
        walk->image = property->role == PLY_IMAGE ? value : walk->image;
        if (property->role >= PLY_RED) {
            walk->color[property->role - PLY_RED] = decode_channel(walk, property->scalar, value);
        }
    }
    for (size_t face = first; mesh->face_colors && face < mesh->face_count; face++) {
        memcpy(mesh->face_colors[face], walk->color, sizeof walk->color);
    }
    texture_faces(walk, first);
    return walk->header->binary || !skip_blanks(&walk->line) ||
           fail_at(error, place_of(walk), "face %" PRIu64 " has more values than the header declares",
                   walk->record + 1);
}

static bool read_text_record(Walk *walk, orbray_error *error) {
    if (!rows_next_line(walk->reader, &walk->line, error)) {
        return false;
    }
    if (!walk->line.begin) {
        return fail_short(walk, error);
    }
    Mesh *mesh = walk->faces->mesh;
    return mesh->fault || read_record(walk, error) || mesh_keep_fault(mesh, error);
}

/* Nearly every large file has this layout. */
static bool has_bare_triangles(const Walk *walk) {
    const PlyProperty *list = walk->properties;
    return walk->header->binary && !walk->header->big_endian && !walk->element->has_strips &&
           walk->element->property_count == 1 && list->length == SCALAR_U8 &&
           (list->scalar == SCALAR_I32 || list->scalar == SCALAR_U32) && !walk->faces->mesh->face_colors &&
           !walk->faces->mesh->face_uvs && !walk->faces->mesh->face_materials;
}

/* Takes records from the window for as long as they are good triangles and there is room. It leaves the last
 * one, and all that is unusual, to read_record. */
static void take_bare_triangles(Walk *walk) {
    Span *window = &walk->reader->stream.window;
    Mesh *mesh = walk->faces->mesh;
    const uint64_t vertices = walk->header->vertex->count;
    size_t most = span_length(*window) / TRIANGLE_BYTES, taken = 0;
    most = most < walk->faces->capacity - mesh->face_count ? most : walk->faces->capacity - mesh->face_count;
    most = most < walk->element->count - walk->record - 1 ? most : walk->element->count - walk->record - 1;
    for (const char *at = window->begin; taken < most && *at == 3; taken++, at += TRIANGLE_BYTES) {
        Face face;
        memcpy(&face, at + 1, sizeof face);
        face = (Face){{le32toh(face.rows[0]), le32toh(face.rows[1]), le32toh(face.rows[2])}};
        if (face.rows[0] >= vertices || face.rows[1] >= vertices || face.rows[2] >= vertices) {
            break;
        }
        mesh->faces[mesh->face_count + taken] = face;
    }
    window->begin += taken * TRIANGLE_BYTES;
    mesh->face_count += taken;
    walk->record += taken;
}

static bool make_materials(FaceList *faces, orbray_error *error) {
    Mesh *mesh = faces->mesh;
    if (!array_resize(&mesh->materials, mesh->image_count + 1, sizeof(FaceMaterial), error)) {
        return false;
    }
    mesh->material_count = mesh->image_count + 1;
    for (size_t i = 0; i < mesh->material_count; i++) {
        mesh->materials[i] = face_material_default();
        mesh->materials[i].texture = face_texture_of(i < mesh->image_count ? (uint32_t)i + 1 : 0);
    }
    return face_list_use_materials(faces, error);
}

static bool prepare(Walk *walk, orbray_error *error) {
    unsigned roles = 0;
    for (size_t i = 0; i < walk->element->property_count; i++) {
        roles |= 1U << walk->properties[i].role;
    }
    for (int i = 0; i < 256; i++) {
        walk->levels[i] = (float)srgb_decode(i / 255.0);
    }
    /* A triangle takes at least four bytes, so a false count cannot claim much memory. */
    const uint64_t count = walk->element->count, left = stream_left(&walk->reader->stream);
    bool is_plausible = left != UNKNOWN_SIZE && count <= left / 4;
    return (!is_plausible || face_list_reserve(walk->faces, count, error)) &&
           (!(roles >> PLY_UVS & 1) || face_list_use_uvs(walk->faces, error)) &&
           (!walk->faces->mesh->image_count || make_materials(walk->faces, error)) &&
           (roles >> PLY_RED != 7 || face_list_use_colors(walk->faces, error));
}

bool ply_faces_read(Reader *reader, const PlyHeader *header, const PlyElement *element, FaceList *faces,
                    orbray_error *error) {
    Walk walk = {.reader = reader,
                 .header = header,
                 .element = element,
                 .properties = header->properties + element->first_property,
                 .faces = faces,
                 .color = {1, 1, 1}};
    if (!faces->mesh->fault && !prepare(&walk, error) && !mesh_keep_fault(faces->mesh, error)) {
        return false;
    }
    bool ok = true;
    for (const bool is_bare = has_bare_triangles(&walk); ok && walk.record < element->count; walk.record++) {
        if (is_bare && !faces->mesh->fault) {
            take_bare_triangles(&walk);
        }
        ok = header->binary ? read_record(&walk, error) : read_text_record(&walk, error);
    }
    free(walk.uvs);
    return ok;
}

/* As for vertices, fractions are sRGB if all of them are bytes over 255. */
static void decode_fractions(FaceList *faces) {
    const Mesh *mesh = faces->mesh;
    bool from_bytes = mesh->face_colors && !faces->decoded_srgb;
    for (size_t i = 0; from_bytes && i < 3 * mesh->face_count; i++) {
        from_bytes = color_is_byte_fraction((double)mesh->face_colors[i / 3][i % 3]);
    }
    for (size_t i = 0; from_bytes && i < 3 * mesh->face_count; i++) {
        mesh->face_colors[i / 3][i % 3] = (float)srgb_decode((double)mesh->face_colors[i / 3][i % 3]);
    }
    faces->decoded_srgb |= from_bytes;
}

bool ply_faces_finish(FaceList *faces, Particles *particles, orbray_error *error) {
    decode_fractions(faces);
    /* frame_complete refuses a file without these. */
    bool has_axes =
        particles_find(particles, "x") && particles_find(particles, "y") && particles_find(particles, "z");
    return faces->mesh->fault || !has_axes || face_list_finish(faces, particles, error) ||
           mesh_keep_fault(faces->mesh, error);
}
