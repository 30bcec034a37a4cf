#include "model/mesh.h"

#include <stdlib.h>
#include <string.h>

#include "base/digest.h"
#include "base/memory.h"

bool mesh_check(const Mesh *mesh, orbray_error *error) {
    if (mesh->fault) {
        *error = *mesh->fault;
    }
    return !mesh->fault;
}

bool mesh_keep_fault(Mesh *mesh, orbray_error *error) {
    if (error->status != ORBRAY_ERROR_INPUT) {
        return false;
    }
    if (!mesh->fault) {
        mesh_free(mesh);
        mesh->fault = array_new(1, sizeof *error, error);
        if (mesh->fault) {
            *mesh->fault = *error;
        }
    }
    return mesh->fault;
}

uint64_t mesh_triangle_count(const Mesh *mesh) {
    uint64_t count = mesh->part_count ? mesh->parts[0].first_face : mesh->face_count;
    for (size_t i = 0; i < mesh->instance_count; i++) {
        count += mesh->parts[mesh->instances[i].part].face_count;
    }
    return count;
}

bool mesh_add_image(Mesh *mesh, const char *name, const char *bytes, size_t size, orbray_error *error) {
    if (!array_reserve(&mesh->images, &mesh->image_capacity, mesh->image_count + 1, sizeof(ImageSource),
                       error)) {
        return false;
    }
    ImageSource *image = &mesh->images[mesh->image_count++];
    *image = (ImageSource){.name = strdup(name), .size = size};
    if (bytes && (image->bytes = array_new(size, 1, error))) {
        memcpy(image->bytes, bytes, size);
        image->digest = digest_bytes(0, bytes, size, 1);
    }
    return (image->name && (!bytes || image->bytes)) || fail_memory(error);
}

void image_sources_free(ImageSource *images, size_t count) {
    for (size_t i = 0; i < count; i++) {
        free(images[i].name);
        free(images[i].bytes);
    }
    free(images);
}

void mesh_free(Mesh *mesh) {
    image_sources_free(mesh->images, mesh->image_count);
    free(mesh->face_uvs);
    free(mesh->faces);
    free(mesh->face_colors);
    free(mesh->face_materials);
    free(mesh->materials);
    free(mesh->parts);
    free(mesh->instances);
    free(mesh->fault);
    *mesh = (Mesh){0};
}
