#include "formats/parsing/gaps.h"

#include <stdlib.h>

#include "base/memory.h"

#define LEFT_OUT UINT32_MAX

static const char *const axis_names[] = {"x", "y", "z"};

void gaps_allow(Reader *reader) {
    reader->allows_gaps = !reader->has_topology;
    for (size_t i = 0; reader->allows_gaps && i < COUNT_OF(axis_names); i++) {
        Field *field = table_find(&reader->table, axis_names[i]);
        if (field) {
            field->rule = RULE_ANY;
        }
    }
}

static void close_column(Column *column, const uint32_t *new_rows, size_t count) {
    const size_t size = column_type_size(column->type);
    char *values = column->values;
    for (size_t row = 0; row < count; row++) {
        if (new_rows[row] < row) {
            memcpy(values + new_rows[row] * size, values + row * size, size);
        }
    }
}

static void close_faces(Mesh *mesh, const uint32_t *new_rows) {
    size_t kept = 0;
    for (size_t i = 0; i < mesh->face_count; i++) {
        const uint32_t *rows = mesh->faces[i].rows;
        Face face = {{new_rows[rows[0]], new_rows[rows[1]], new_rows[rows[2]]}};
        if (face.rows[0] == LEFT_OUT || face.rows[1] == LEFT_OUT || face.rows[2] == LEFT_OUT) {
            continue;
        }
        if (mesh->face_colors) {
            memmove(mesh->face_colors[kept], mesh->face_colors[i], sizeof *mesh->face_colors);
        }
        if (mesh->face_uvs) {
            mesh->face_uvs[kept] = mesh->face_uvs[i];
        }
        if (mesh->face_materials) {
            mesh->face_materials[kept] = mesh->face_materials[i];
        }
        mesh->faces[kept++] = face;
    }
    mesh->face_count = kept;
}

/* Gives each row its number among those that stay, and returns how many do. */
static size_t renumber(const Column *const axes[3], size_t count, uint32_t *new_rows) {
    uint32_t kept = 0;
    for (size_t row = 0; row < count; row++) {
        Triple center = columns_triple(axes, row);
        new_rows[row] = isfinite(center.x) && isfinite(center.y) && isfinite(center.z) ? kept++ : LEFT_OUT;
    }
    return kept;
}

static bool keep_rows(Particles *particles, const uint32_t *new_rows, size_t kept, orbray_error *error) {
    const size_t count = particles->count;
    for (size_t i = 0; i < particles->column_count; i++) {
        close_column(&particles->columns[i], new_rows, count);
    }
    close_faces(&particles->mesh, new_rows);
    particles->count = kept;
    Column *file_rows = particles_add(particles, FILE_ROW_COLUMN, COLUMN_F64, error);
    for (size_t row = 0; file_rows && row < count; row++) {
        if (new_rows[row] != LEFT_OUT) {
            ((double *)file_rows->values)[new_rows[row]] = (double)row;
        }
    }
    return file_rows;
}

bool gaps_close(const Reader *reader, Particles *particles, orbray_error *error) {
    const size_t count = particles->count, faces = particles->mesh.face_count;
    const Column *const axes[3] = {particles_find(particles, "x"), particles_find(particles, "y"),
                                   particles_find(particles, "z")};
    uint32_t *new_rows = array_new(count, sizeof *new_rows, error);
    if (!new_rows) {
        return false;
    }
    const Place place = {.file = reader->stream.name};
    const size_t kept = renumber(axes, count, new_rows);
    bool ok =
        kept == count || (kept > 0 ? keep_rows(particles, new_rows, kept, error)
                                   : fail_at(error, place, "no point has a centre of three finite numbers"));
    size_t first = 0;
    while (first < count && new_rows[first] != LEFT_OUT) {
        first++;
    }
    free(new_rows);
    if (ok && kept < count) {
        notify_at(
            reader->gap_notices, place,
            "%zu of the %zu points %s left out%s: x, y or z is missing or not finite, first at index %zu",
            count - kept, count, count - kept == 1 ? "is" : "are",
            particles->mesh.face_count < faces ? ", with the faces that meet there" : "", first);
    }
    return ok;
}
