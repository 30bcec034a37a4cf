/* The faces of a mesh while it is being read.
 *
 * A polygon is stored as a fan of triangles as its corners arrive, since its vertices may come later in the
 * file. Once they are known, face_list_finish cuts each concave polygon again, in the same place. */
#ifndef ORBRAY_FORMATS_MESHES_FACE_LIST_H
#define ORBRAY_FORMATS_MESHES_FACE_LIST_H

#include "model/particles.h"

/* The triangles of one polygon of more than three corners. */
typedef struct Fan {
    uint32_t first_face, face_count;
} Fan;

/* Starts zeroed, but for `mesh` and `file`. */
typedef struct FaceList {
    Mesh *mesh;
    const char *file; /* for messages */
    size_t capacity;
    Fan *fans;
    size_t fan_count, fan_capacity;
    bool decoded_srgb; /* to make the faces' colours linear */

    /* The polygon that is being added. */
    size_t corners;
    uint32_t first_row, last_row;
} FaceList;

/* Makes room for `more` faces, and for their colours, materials and texture coordinates if the mesh has those
 * arrays. */
bool face_list_reserve(FaceList *list, uint64_t more, orbray_error *error);

/* These give the mesh the array, if it lacks it. The faces so far become white, or get material 0, or (0, 0).
 */
bool face_list_use_colors(FaceList *list, orbray_error *error);
bool face_list_use_materials(FaceList *list, orbray_error *error);
bool face_list_use_uvs(FaceList *list, orbray_error *error);

static inline bool face_list_add(FaceList *list, Face face, orbray_error *error) {
    Mesh *mesh = list->mesh;
    if (mesh->face_count == list->capacity && !face_list_reserve(list, 1, error)) {
        return false;
    }
    mesh->faces[mesh->face_count++] = face;
    return true;
}

/* Adds the next corner of a polygon. */
static inline bool face_list_corner(FaceList *list, uint32_t row, orbray_error *error) {
    Face face = {{list->first_row, list->last_row, row}};
    list->first_row = list->corners == 0 ? row : list->first_row;
    list->last_row = row;
    return ++list->corners < 3 || face_list_add(list, face, error);
}

/* Ends the polygon. One of fewer than three corners leaves no face. */
bool face_list_close(FaceList *list, orbray_error *error);

/* `vertices` has the columns x, y and z, and a row for each that the faces name. */
bool face_list_finish(FaceList *list, Particles *vertices, orbray_error *error);

/* The mesh keeps its faces. */
void face_list_free(FaceList *list);

#endif
