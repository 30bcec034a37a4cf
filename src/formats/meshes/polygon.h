/* Cutting a polygon into triangles. */
#ifndef ORBRAY_FORMATS_MESHES_POLYGON_H
#define ORBRAY_FORMATS_MESHES_POLYGON_H

#include "model/particles.h"

enum { MAX_CONCAVE_CORNERS = 10000 }; /* cutting takes time as their square */

/* `faces` is the fan (a, b, c), (a, c, d) and so on, over the rows of `axes`. It stays if it covers the
 * polygon once, and is otherwise replaced by as many triangles that do, which turn the same way. `uvs` follow
 * them, and may be NULL. `file` is for messages. */
bool polygon_recut(Face *faces, FaceUvs *uvs, size_t face_count, const Column *const axes[3],
                   const char *file, orbray_error *error);

#endif
