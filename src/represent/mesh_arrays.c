#include "represent/mesh_arrays.h"

#include <stdlib.h>

#include "base/memory.h"

/* Moves `added` items from the array whose pointer is at `from` to the end of the one at `into`, which has
 * `count`. An array that is NULL counts as zeros, unless both are. */
static bool move_items(void *into, size_t count, void *from, size_t added, size_t size, orbray_error *error) {
    char *parts[2];
    memcpy((void *)&parts[0], into, sizeof(char *));
    memcpy((void *)&parts[1], from, sizeof(char *));
    char *joined = parts[1];
    if (count > 0 && (parts[0] || parts[1])) {
        if (!(joined = array_new(count + added, size, error))) {
            return false;
        }
        parts[0] ? memcpy(joined, parts[0], count * size) : memset(joined, 0, count * size);
        parts[1] ? memcpy(joined + count * size, parts[1], added * size)
                 : memset(joined + count * size, 0, added * size);
        free(parts[1]);
    }
    free(parts[0]);
    memcpy(into, (const void *)&joined, sizeof joined);
    memset(from, 0, sizeof(char *));
    return true;
}

static void renumber(MeshArrays *arrays, const Geometry *geometry) {
    uint32_t flags = (arrays->vertex_normals ? FLAG_SMOOTH : 0) |
                     (arrays->vertex_paints ? FLAG_VERTEX_PAINTS : 0) |
                     (arrays->quad_paints ? FLAG_QUAD_PAINTS : 0) | (arrays->quad_uvs ? FLAG_QUAD_UVS : 0);
    for (size_t i = 0; geometry->vertex_count && i < 4 * arrays->quad_count; i++) {
        arrays->quads[i / 4].corners[i % 4] += geometry->vertex_count;
    }
    for (size_t i = 0; i < arrays->mesh_count; i++) {
        arrays->meshes[i].first_quad += geometry->quad_count;
        arrays->meshes[i].flags |= flags;
    }
    for (size_t i = 0; i < arrays->instance_count; i++) {
        arrays->instances[i].mesh += geometry->mesh_count;
    }
}

static bool move_all(MeshArrays *from, Geometry *into, orbray_error *error) {
#define MOVE(array, count)                                                                                   \
    move_items(&into->array, into->count, &from->array, from->count, sizeof *into->array, error)
    if (!(MOVE(vertices, vertex_count) && MOVE(vertex_normals, vertex_count) &&
          MOVE(vertex_paints, vertex_count) && MOVE(vertex_rows, vertex_count) && MOVE(quads, quad_count) &&
          MOVE(quad_paints, quad_count) && MOVE(quad_uvs, quad_count) && MOVE(meshes, mesh_count) &&
          (from->instance_count == 0 ||
           (MOVE(instances, instance_count) && MOVE(instance_rows, instance_count))))) {
        return false;
    }
#undef MOVE
    into->vertex_count += (uint32_t)from->vertex_count;
    into->quad_count += (uint32_t)from->quad_count;
    into->mesh_count += (uint32_t)from->mesh_count;
    into->instance_count += (uint32_t)from->instance_count;
    return true;
}

bool mesh_arrays_move(MeshArrays *arrays, Geometry *geometry, Place place, orbray_error *error) {
    bool ok = (geometry->quad_count + arrays->quad_count <= MOST_OF_A_KIND &&
               geometry->vertex_count + arrays->vertex_count < NO_ROW &&
               geometry->instance_count + arrays->instance_count <= MOST_OF_A_KIND) ||
              fail_at(error, place, "a scene can have at most %u pairs of triangles, and as many instances",
                      MOST_OF_A_KIND);
    if (ok && arrays->quad_count > 0) {
        renumber(arrays, geometry);
        ok = move_all(arrays, geometry, error);
    }
    mesh_arrays_free(arrays);
    return ok;
}

void mesh_arrays_free(MeshArrays *arrays) {
    void *owned[] = {arrays->vertices,    arrays->vertex_normals, arrays->vertex_paints,
                     arrays->vertex_rows, arrays->quads,          arrays->quad_paints,
                     arrays->meshes,      arrays->instances,      arrays->instance_rows,
                     arrays->quad_uvs};
    for (size_t i = 0; i < COUNT_OF(owned); i++) {
        free(owned[i]);
    }
    *arrays = (MeshArrays){0};
}
