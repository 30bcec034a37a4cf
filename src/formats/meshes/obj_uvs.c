#include "formats/meshes/obj_uvs.h"

#include <stdlib.h>

#include "base/memory.h"
#include "formats/meshes/words.h"

bool obj_uvs_read(ObjUvs *uvs, Span line, orbray_error *error) {
    if (!array_reserve(&uvs->points, &uvs->capacity, uvs->count + 1, sizeof *uvs->points, error)) {
        return false;
    }
    float *point = uvs->points[uvs->count++];
    double u, v;
    point[0] = take_number(&line, &u) ? (float)u : NAN;
    point[1] = take_number(&line, &v) ? (float)v : skip_blanks(&line) && *line.begin != '#' ? NAN : 0;
    return true;
}

bool obj_uvs_corner(ObjUvs *uvs, const FaceList *faces, int64_t index, orbray_error *error) {
    index += index < 0 ? (int64_t)uvs->count + 1 : 0;
    const Face face = {{uvs->first, uvs->last, index > 0 && index <= UINT32_MAX ? (uint32_t)index : 0}};
    uvs->first = faces->corners == 1 ? face.rows[2] : uvs->first;
    uvs->last = face.rows[2];
    if (faces->corners < 3 || !face.rows[2]) {
        return true;
    }
    const size_t count = faces->mesh->face_count;
    if (!array_reserve(&uvs->indices, &uvs->face_capacity, count, sizeof face, error)) {
        return false;
    }
    memset(uvs->indices + uvs->face_count, 0, (count - uvs->face_count) * sizeof face);
    uvs->indices[count - 1] = face;
    uvs->face_count = count;
    return true;
}

/* False if the face lacks any of them. */
static bool look_up(const ObjUvs *uvs, size_t face, FaceUvs *found) {
    for (int k = 0; k < 3; k++) {
        uint32_t index = face < uvs->face_count ? uvs->indices[face].rows[k] : 0;
        if (index == 0 || index > uvs->count ||
            !isfinite(uvs->points[index - 1][0] + uvs->points[index - 1][1])) {
            return false;
        }
        memcpy(found->corners[k], uvs->points[index - 1], sizeof *uvs->points);
    }
    return true;
}

/* The specification multiplies an image by Kd. But modelling programs mean it to replace Kd, which they leave
 * at their default grey, or black. */
bool obj_uvs_finish(const ObjUvs *uvs, FaceList *faces, Notices notices, orbray_error *error) {
    Mesh *mesh = faces->mesh;
    if (uvs->count && uvs->face_count && !face_list_use_uvs(faces, error)) {
        return false;
    }
    size_t lacking = 0;
    for (size_t i = 0; (mesh->face_uvs || mesh->image_count) && i < mesh->face_count; i++) {
        FaceUvs found = {0};
        if (!look_up(uvs, i, &found)) {
            lacking += mesh->face_materials && mesh->materials[mesh->face_materials[i]].texture.image;
        }
        if (mesh->face_uvs) {
            mesh->face_uvs[i] = found;
        }
    }
    for (size_t i = 0; mesh->face_uvs && i < mesh->material_count; i++) {
        FaceMaterial *material = &mesh->materials[i];
        material->color = material->texture.image ? triple(1, 1, 1) : material->color;
    }
    if (lacking) {
        notify_at(notices, (Place){.file = faces->file},
                  "%zu triangles have no texture coordinates, so their image is left out", lacking);
    }
    return true;
}

void obj_uvs_free(ObjUvs *uvs) {
    free(uvs->points);
    free(uvs->indices);
}
