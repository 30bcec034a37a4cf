#include "represent/mesh_uvs.h"

#include "base/memory.h"
#include "base/threads.h"

/* Beyond this a float tells no two places in an image apart. */
#define FARTHEST_UV 1e9

typedef struct UvCopying {
    Triangles *triangles;
    const Mesh *mesh;
    const Column *columns[2];
} UvCopying;

/* These are the names that PLY's writers use. */
static bool find_columns(const Layer *layer, const Column *columns[2]) {
    static const char *const names[][2] = {
        {"texture_u", "texture_v"}, {"texture_s", "texture_t"}, {"s", "t"}, {"u", "v"}};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if ((columns[0] = particles_find(layer->particles, names[i][0])) &&
            (columns[1] = particles_find(layer->particles, names[i][1]))) {
            return true;
        }
    }
    return false;
}

bool mesh_has_uvs(const Layer *layer) {
    const Column *columns[2];
    return layer->particles->mesh.face_uvs || find_columns(layer, columns);
}

/* Welding, creases and winding change a face's points and their order, but not where they are. */
static int corner_in_file(const Triangles *triangles, Face given, uint32_t point) {
    Vec3 at = triangles->points[point];
    for (int corner = 0; corner < 2; corner++) {
        Vec3 other = triangles->points[given.rows[corner]];
        if (at.x == other.x && at.y == other.y && at.z == other.z) {
            return corner;
        }
    }
    return 2;
}

static void copy_uvs(void *context, size_t begin, size_t end) {
    const UvCopying *copying = context;
    const Mesh *mesh = copying->mesh;
    Triangles *triangles = copying->triangles;
    for (size_t i = begin; i < end; i++) {
        const FaceTexture *texture =
            mesh->material_count
                ? &mesh->materials[mesh->face_materials ? mesh->face_materials[i] : 0].texture
                : NULL;
        for (int k = 0; k < 3 && !face_is_dropped(triangles->faces[i]); k++) {
            int corner = corner_in_file(triangles, mesh->faces[i], triangles->faces[i].rows[k]);
            Triple given = triple(0, 0, 1);
            for (int axis = 0; axis < 2; axis++) {
                given.at[axis] = mesh->face_uvs
                                     ? (double)mesh->face_uvs[i].corners[corner][axis]
                                     : column_value(copying->columns[axis], mesh->faces[i].rows[corner]);
            }
            for (int axis = 0; axis < 2; axis++) {
                double value = texture && texture->image ? triple_dot(triple_from(texture->map[axis]), given)
                                                         : given.at[axis];
                triangles->face_uvs[i].corners[k][axis] = fabs(value) < FARTHEST_UV ? (float)value : 0.0f;
            }
        }
    }
}

bool mesh_uvs_set(Triangles *triangles, const Layer *layer, orbray_error *error) {
    UvCopying copying = {.triangles = triangles, .mesh = &layer->particles->mesh};
    if (!copying.mesh->face_uvs && !find_columns(layer, copying.columns)) {
        return true;
    }
    triangles->face_uvs = array_new(triangles->face_count, sizeof(FaceUvs), error);
    if (triangles->face_uvs) {
        parallel_for(triangles->threads, triangles->face_count, FACES_PER_TASK, copy_uvs, &copying);
    }
    return triangles->face_uvs != NULL;
}
