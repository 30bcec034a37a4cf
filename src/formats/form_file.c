#include "formats/form_file.h"

#include "base/memory.h"
#include "formats/source.h"

#define MAX_FORM_TRIANGLES ((size_t)10000000)

/* Adds a run of the file's faces and rows, once they are placed. */
static void add_part(Form *form, const Particles *file, MeshPart part, const Affine *placement) {
    const Column *axes[3];
    particles_find_vector(file, "", "", axes);
    for (size_t i = 0; i < part.face_count; i++) {
        Face *face = &form->faces[form->face_count++];
        *face = file->mesh.faces[part.first_face + i];
        for (int k = 0; k < 3; k++) {
            face->rows[k] += (uint32_t)form->point_count - part.first_row;
        }
    }
    for (size_t i = 0; i < part.row_count; i++) {
        form->points[form->point_count++] = affine_point(placement, columns_triple(axes, part.first_row + i));
    }
}

static bool take_mesh(Form *form, const Particles *file, Place place, orbray_error *error) {
    const Mesh *mesh = &file->mesh;
    MeshPart in_place = {0, (uint32_t)mesh_faces_in_place(mesh), 0,
                         (uint32_t)mesh_rows_in_place(mesh, file->count)};
    size_t triangles = mesh_triangle_count(mesh);
    size_t rows = in_place.row_count;
    for (size_t i = 0; i < mesh->instance_count; i++) {
        rows += mesh->parts[mesh->instances[i].part].row_count;
    }
    if (triangles == 0 || triangles > MAX_FORM_TRIANGLES || rows > 3 * MAX_FORM_TRIANGLES) {
        return fail_at(error, place, "a shape needs a mesh of 1 to %zu triangles, and this file has %zu",
                       MAX_FORM_TRIANGLES, triangles);
    }
    if (!(form->points = array_new(rows, sizeof(Triple), error)) ||
        !(form->faces = array_new(triangles, sizeof(Face), error))) {
        return false;
    }
    Affine identity = affine_identity();
    add_part(form, file, in_place, &identity);
    for (size_t i = 0; i < mesh->instance_count; i++) {
        add_part(form, file, mesh->parts[mesh->instances[i].part], &mesh->instances[i].placement);
    }
    form->kind = FORM_MESH;
    return form_normalise(form) || fail_at(error, place, "this mesh has no size, so it cannot be a shape");
}

bool form_read(Form *form, const char *path, int threads, orbray_error *error) {
    Source *source = source_open(path, &(SourceOptions){.threads = threads}, error);
    Particles file = {0};
    bool ok = source && source_read(source, 0, &file, error) && mesh_check(&file.mesh, error) &&
              take_mesh(form, &file, (Place){.file = path}, error);
    particles_free(&file);
    if (source) {
        source_close(source);
    }
    return ok;
}
