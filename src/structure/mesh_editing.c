#include "structure/mesh_editing.h"

#include <string.h>

#include "base/memory.h"

static void *copy_of(const void *items, size_t count, size_t size, orbray_error *error) {
    void *copy = array_new(count, size, error);
    return copy && count ? memcpy(copy, items, count * size) : copy;
}

/* Makes room for `count` faces like those of `from`, and copies its materials and images. */
static bool mesh_begin(Mesh *into, const Mesh *from, size_t count, orbray_error *error) {
    into->material_count = from->material_count;
    for (const ImageSource *image = from->images; into->image_count < from->image_count; image++) {
        if (!mesh_add_image(into, image->name, image->bytes, image->size, error)) {
            return false;
        }
    }
    return (into->faces = array_new(count, sizeof(Face), error)) &&
           (!from->face_colors || (into->face_colors = array_new(count, sizeof *into->face_colors, error))) &&
           (!from->face_materials || (into->face_materials = array_new(count, sizeof(uint32_t), error))) &&
           (!from->face_uvs || (into->face_uvs = array_new(count, sizeof(FaceUvs), error))) &&
           (into->materials = copy_of(from->materials, from->material_count, sizeof(FaceMaterial), error));
}

/* Appends a face that looks like face `index` of `from`. */
static void append_face(Mesh *into, Face face, const Mesh *from, size_t index) {
    if (from->face_colors) {
        memcpy(into->face_colors[into->face_count], from->face_colors[index], sizeof *from->face_colors);
    }
    if (from->face_materials) {
        into->face_materials[into->face_count] = from->face_materials[index];
    }
    if (from->face_uvs) {
        into->face_uvs[into->face_count] = from->face_uvs[index];
    }
    into->faces[into->face_count++] = face;
}

bool mesh_select(Mesh *into, const Mesh *from, const double *places, orbray_error *error) {
    bool ok = mesh_begin(into, from, from->face_count, error);
    for (size_t i = 0; ok && i < from->face_count; i++) {
        const uint32_t *rows = from->faces[i].rows;
        if (places[rows[0]] >= 0 && places[rows[1]] >= 0 && places[rows[2]] >= 0) {
            append_face(
                into,
                (Face){{(uint32_t)places[rows[0]], (uint32_t)places[rows[1]], (uint32_t)places[rows[2]]}},
                from, i);
        }
    }
    return ok;
}

/* A placement that mirrors would turn the faces inside out, so their winding is reversed. */
bool mesh_expand(Mesh *into, const Mesh *from, orbray_error *error) {
    bool ok = mesh_begin(into, from, mesh_triangle_count(from), error);
    for (size_t i = 0; ok && i < mesh_faces_in_place(from); i++) {
        append_face(into, from->faces[i], from, i);
    }
    uint32_t first_row = (uint32_t)mesh_rows_in_place(from, 0);
    for (size_t k = 0; ok && k < from->instance_count; k++) {
        const MeshPart *part = &from->parts[from->instances[k].part];
        bool mirrors = affine_determinant(&from->instances[k].placement) < 0;
        for (size_t i = part->first_face; i < (size_t)part->first_face + part->face_count; i++) {
            Face face;
            for (int corner = 0; corner < 3; corner++) {
                face.rows[mirrors ? 2 - corner : corner] =
                    from->faces[i].rows[corner] - part->first_row + first_row;
            }
            append_face(into, face, from, i);
            for (int corner = 0; mirrors && from->face_uvs && corner < 3; corner++) {
                memcpy(into->face_uvs[into->face_count - 1].corners[2 - corner],
                       from->face_uvs[i].corners[corner], sizeof(float[2]));
            }
        }
        first_row += part->row_count;
    }
    return ok;
}

bool meshes_match(const Mesh *first, const Mesh *second) {
    bool match = first->face_count > 0 && first->face_count == second->face_count &&
                 first->part_count == second->part_count && first->instance_count == second->instance_count &&
                 memcmp(first->faces, second->faces, first->face_count * sizeof(Face)) == 0 &&
                 (!first->part_count ||
                  memcmp(first->parts, second->parts, first->part_count * sizeof(MeshPart)) == 0);
    for (size_t i = 0; match && i < first->instance_count; i++) {
        match = first->instances[i].part == second->instances[i].part;
    }
    return match;
}

static void move_toward(Triple *from, Triple to, double share) {
    *from = triple_along(*from, triple_sub(to, *from), share);
}

bool mesh_blend(Mesh *into, const Mesh *near, const Mesh *far, double weight, orbray_error *error) {
    if (!mesh_begin(into, near, near->face_count, error) ||
        !(into->parts = copy_of(near->parts, near->part_count, sizeof(MeshPart), error)) ||
        !(into->instances = copy_of(near->instances, near->instance_count, sizeof(MeshInstance), error))) {
        return false;
    }
    into->part_count = near->part_count;
    into->instance_count = near->instance_count;
    for (size_t i = 0; i < near->face_count; i++) {
        append_face(into, near->faces[i], near, i);
    }
    for (size_t i = 0; i < near->instance_count; i++) {
        Affine *placement = &into->instances[i].placement;
        move_toward(&placement->shift, far->instances[i].placement.shift, weight);
        for (int row = 0; row < 3; row++) {
            move_toward(&placement->rows[row], far->instances[i].placement.rows[row], weight);
        }
    }
    return true;
}
