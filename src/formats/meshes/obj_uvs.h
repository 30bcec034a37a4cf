/* The texture coordinates of an OBJ file. A face may name one before the file gives it, so their indices are
 * kept until the end. */
#ifndef ORBRAY_FORMATS_MESHES_OBJ_UVS_H
#define ORBRAY_FORMATS_MESHES_OBJ_UVS_H

#include "base/lines.h"
#include "formats/meshes/face_list.h"

/* Starts zeroed. */
typedef struct ObjUvs {
    float (*points)[2];
    size_t count, capacity;
    Face *indices; /* by face, up to the last that has any; from 1, or 0 for none */
    size_t face_count, face_capacity;
    uint32_t first, last; /* of the polygon that is being added */
} ObjUvs;

/* `line` is what follows `vt`. */
bool obj_uvs_read(ObjUvs *uvs, Span line, orbray_error *error);

/* Call it after each face_list_corner. `index` is as the file gives it, or 0. */
bool obj_uvs_corner(ObjUvs *uvs, const FaceList *faces, int64_t index, orbray_error *error);

/* Gives the faces their coordinates. Call it once all materials are known, and before face_list_finish. */
bool obj_uvs_finish(const ObjUvs *uvs, FaceList *faces, Notices notices, orbray_error *error);

void obj_uvs_free(ObjUvs *uvs);

#endif
