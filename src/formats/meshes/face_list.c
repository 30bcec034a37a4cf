#include "formats/meshes/face_list.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "formats/meshes/polygon.h"

static bool set_capacity(FaceList *list, size_t capacity, orbray_error *error) {
    Mesh *mesh = list->mesh;
    bool ok =
        array_resize(&mesh->faces, capacity, sizeof(Face), error) &&
        (!mesh->face_colors || array_resize(&mesh->face_colors, capacity, sizeof(float[3]), error)) &&
        (!mesh->face_materials || array_resize(&mesh->face_materials, capacity, sizeof(uint32_t), error)) &&
        (!mesh->face_uvs || array_resize(&mesh->face_uvs, capacity, sizeof(FaceUvs), error));
    list->capacity = ok ? capacity : list->capacity;
    return ok;
}

bool face_list_reserve(FaceList *list, uint64_t more, orbray_error *error) {
    if (more > MAX_TRIANGLES - list->mesh->face_count) {
        return fail_at(error, (Place){.file = list->file}, "there are more triangles than the limit of %zu",
                       MAX_TRIANGLES);
    }
    size_t needed = list->mesh->face_count + more;
    size_t doubled = 2 * list->capacity < MAX_TRIANGLES ? 2 * list->capacity : MAX_TRIANGLES;
    return needed <= list->capacity || set_capacity(list, needed > doubled ? needed : doubled, error);
}

bool face_list_use_colors(FaceList *list, orbray_error *error) {
    Mesh *mesh = list->mesh;
    if (mesh->face_colors) {
        return true;
    }
    mesh->face_colors = array_new(list->capacity, sizeof(float[3]), error);
    for (size_t i = 0; mesh->face_colors && i < mesh->face_count; i++) {
        memcpy(mesh->face_colors[i], (float[3]){1, 1, 1}, sizeof(float[3]));
    }
    return mesh->face_colors;
}

bool face_list_use_materials(FaceList *list, orbray_error *error) {
    Mesh *mesh = list->mesh;
    if (!mesh->face_materials) {
        mesh->face_materials = array_zeroed(list->capacity, sizeof(uint32_t), error);
    }
    return mesh->face_materials;
}

bool face_list_use_uvs(FaceList *list, orbray_error *error) {
    Mesh *mesh = list->mesh;
    if (!mesh->face_uvs) {
        mesh->face_uvs = array_zeroed(list->capacity, sizeof(FaceUvs), error);
    }
    return mesh->face_uvs;
}

bool face_list_close(FaceList *list, orbray_error *error) {
    size_t corners = list->corners;
    list->corners = 0;
    if (corners <= 3) {
        return true;
    }
    if (!array_reserve(&list->fans, &list->fan_capacity, list->fan_count + 1, sizeof(Fan), error)) {
        return false;
    }
    list->fans[list->fan_count++] =
        (Fan){(uint32_t)(list->mesh->face_count - (corners - 2)), (uint32_t)(corners - 2)};
    return true;
}

bool face_list_finish(FaceList *list, Particles *vertices, orbray_error *error) {
    Mesh *mesh = list->mesh;
    const Column *const axes[3] = {particles_find(vertices, "x"), particles_find(vertices, "y"),
                                   particles_find(vertices, "z")};
    vertices->faces_were_srgb = list->decoded_srgb;
    for (size_t i = 0; i < list->fan_count; i++) {
        Fan fan = list->fans[i];
        FaceUvs *uvs = mesh->face_uvs ? mesh->face_uvs + fan.first_face : NULL;
        if (!polygon_recut(mesh->faces + fan.first_face, uvs, fan.face_count, axes, list->file, error)) {
            return false;
        }
    }
    return mesh->face_count == list->capacity || set_capacity(list, mesh->face_count, error);
}

void face_list_free(FaceList *list) {
    free(list->fans);
    *list = (FaceList){0};
}
