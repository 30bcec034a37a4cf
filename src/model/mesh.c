#include "model/mesh.h"

#include <stdlib.h>

uint64_t mesh_triangle_count(const Mesh *mesh) {
    uint64_t count = mesh->part_count ? mesh->parts[0].first_face : mesh->face_count;
    for (size_t i = 0; i < mesh->instance_count; i++) {
        count += mesh->parts[mesh->instances[i].part].face_count;
    }
    return count;
}

void mesh_free(Mesh *mesh) {
    free(mesh->faces);
    free(mesh->face_colors);
    free(mesh->face_materials);
    free(mesh->materials);
    free(mesh->parts);
    free(mesh->instances);
    *mesh = (Mesh){0};
}
