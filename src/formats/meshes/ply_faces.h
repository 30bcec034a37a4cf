/* The `face` and `tristrips` elements of a PLY file.
 *
 * The file is its points unless the mesh is asked for. So a fault that concerns only the faces is kept as the
 * mesh's `fault`, and the reading goes on. */
#ifndef ORBRAY_FORMATS_MESHES_PLY_FACES_H
#define ORBRAY_FORMATS_MESHES_PLY_FACES_H

#include "formats/meshes/face_list.h"
#include "formats/points/ply.h"

/* Reads an element that `has_faces`, which starts where the stream stands. */
bool ply_faces_read(Reader *reader, const PlyHeader *header, const PlyElement *element, FaceList *faces,
                    orbray_error *error);

/* Call it once `particles` has the vertices. */
bool ply_faces_finish(FaceList *faces, Particles *particles, orbray_error *error);

#endif
