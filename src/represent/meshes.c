#include "represent/meshes.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/threads.h"
#include "represent/instances.h"
#include "represent/paint.h"
#include "represent/quads.h"

/* One layer on its way into the geometry. */
typedef struct Meshing {
    const Representation *from;
    const Layer *layer;
    const Mesh *mesh;
    Space *part_spaces; /* by part */
    Triangles triangles;
    Quads quads;
    size_t *quad_ends;   /* of what is drawn in place, and then of each part */
    Paint *point_paints; /* NULL unless the points have colours */
    TriangleMesh like;   /* the paint and flags of all its meshes */
    atomic_size_t lost;  /* points that are out of reach */
} Meshing;

static Vec3 point_within_reach(Meshing *meshing, Triple point) {
    if (fabs(point.x) + fabs(point.y) + fabs(point.z) < SPACE_REACH) {
        return narrow(point);
    }
    meshing->lost++;
    return splat(NAN);
}

static void place_rows(void *context, size_t begin, size_t end) {
    Meshing *meshing = context;
    for (size_t row = begin; row < end; row++) {
        Triple point = space_enter(meshing->from->space, layer_position(meshing->layer, row));
        meshing->triangles.points[row] = point_within_reach(meshing, point);
    }
}

static void place_parts(void *context, size_t begin, size_t end) {
    Meshing *meshing = context;
    for (size_t i = begin; i < end; i++) {
        const MeshPart *part = &meshing->mesh->parts[i];
        for (size_t row = part->first_row; row < (size_t)part->first_row + part->row_count; row++) {
            Triple point = space_enter(&meshing->part_spaces[i], layer_center(meshing->layer, row));
            meshing->triangles.points[row] = point_within_reach(meshing, point);
        }
    }
}

static bool make_triangles(Meshing *meshing, orbray_error *error) {
    const Layer *layer = meshing->layer;
    const Mesh *mesh = meshing->mesh;
    Triangles *triangles = &meshing->triangles;
    if (!(meshing->part_spaces = array_new(mesh->part_count, sizeof(Space), error)) ||
        !(triangles->points = array_new(layer->count, sizeof(Vec3), error))) {
        return false;
    }
    triangles->point_count = layer->count;
    parts_choose_spaces(layer, meshing->from->space, meshing->part_spaces);
    parallel_for(triangles->threads, mesh_rows_in_place(mesh, layer->count), 1 << 16, place_rows, meshing);
    parallel_for(triangles->threads, mesh->part_count, 1, place_parts, meshing);
    if (meshing->lost) {
        notify_at(meshing->from->notices, layer_place(layer),
                  "left out %zu vertices that lie too far from the rest", (size_t)meshing->lost);
    }
    return triangles_set_faces(triangles, mesh->faces, mesh->face_count, error);
}

static bool make_quads(Meshing *meshing, orbray_error *error) {
    const Mesh *mesh = meshing->mesh;
    meshing->quad_ends = array_new(mesh->part_count + 1, sizeof(size_t), error);
    for (size_t i = 0; meshing->quad_ends && i <= mesh->part_count; i++) {
        meshing->quad_ends[i] = i < mesh->part_count ? mesh->parts[i].first_face : mesh->face_count;
    }
    return meshing->quad_ends &&
           quads_make(&meshing->quads, &meshing->triangles, meshing->quad_ends, mesh->part_count + 1, error);
}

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

static bool add_instances(const Meshing *meshing, const uint32_t *mesh_of_part, Geometry *geometry,
                          orbray_error *error) {
    const Mesh *mesh = meshing->mesh;
    Instance *instances = array_new(mesh->instance_count, sizeof *instances, error);
    uint32_t count = 0;
    for (size_t i = 0; instances && i < mesh->instance_count; i++) {
        const MeshInstance *given = &mesh->instances[i];
        Affine placement = affine_compose(&meshing->layer->placement, &given->placement);
        instances[count].mesh = mesh_of_part[given->part];
        count += mesh_of_part[given->part] != NO_ROW &&
                 instance_place(&instances[count], &placement, &meshing->part_spaces[given->part],
                                meshing->from->space);
    }
    bool ok = instances && (count == 0 || move_items(&geometry->instances, geometry->instance_count,
                                                     &instances, count, sizeof(Instance), error));
    geometry->instance_count += ok ? count : 0;
    free(instances);
    return ok;
}

/* One mesh for what is drawn in place, and one for each part. Those with no quads are left out. */
static bool add_meshes(const Meshing *meshing, Geometry *geometry, orbray_error *error) {
    size_t runs = meshing->mesh->part_count + 1;
    TriangleMesh *meshes = array_new(runs, sizeof *meshes, error);
    uint32_t *mesh_of_run = meshes ? array_new(runs, sizeof *mesh_of_run, error) : NULL;
    uint32_t count = 0;
    for (size_t i = 0; mesh_of_run && i < runs; i++) {
        size_t first = i ? meshing->quad_ends[i - 1] : 0;
        meshes[count] = meshing->like;
        meshes[count].first_quad = geometry->quad_count + (uint32_t)first;
        meshes[count].quad_count = (uint32_t)(meshing->quad_ends[i] - first);
        meshes[count].flags |= i ? FLAG_INSTANCED : 0;
        mesh_of_run[i] = meshes[count].quad_count ? geometry->mesh_count + count++ : NO_ROW;
    }
    bool ok = mesh_of_run && add_instances(meshing, mesh_of_run + 1, geometry, error) &&
              move_items(&geometry->meshes, geometry->mesh_count, &meshes, count, sizeof *meshes, error);
    geometry->mesh_count += ok ? count : 0;
    free(meshes);
    free(mesh_of_run);
    return ok;
}

static bool add_points(Meshing *meshing, Geometry *geometry, orbray_error *error) {
    Triangles *triangles = &meshing->triangles;
    const Layer *layer = meshing->layer;
    size_t before = geometry->vertex_count;
    size_t added = triangles->point_count;
    uint32_t *rows = meshing->from->wants_rows ? array_new(added, sizeof *rows, error) : NULL;
    for (size_t i = 0; rows && i < added; i++) {
        rows[i] = (uint32_t)(layer->rows_before + layer_source_row(layer, triangles_original(triangles, i)));
    }
    bool ok = (rows || !meshing->from->wants_rows) &&
              move_items(&geometry->vertex_rows, before, &rows, added, sizeof *rows, error) &&
              move_items(&geometry->vertices, before, &triangles->points, added, sizeof(Vec3), error) &&
              move_items(&geometry->vertex_normals, before, &triangles->normals, added, sizeof *rows, error) &&
              move_items(&geometry->vertex_paints, before, &meshing->point_paints, added, sizeof(Paint), error);
    geometry->vertex_count += ok ? (uint32_t)added : 0;
    free(rows);
    return ok;
}

static bool add_to_geometry(Meshing *meshing, Geometry *geometry, orbray_error *error) {
    Quads *quads = &meshing->quads;
    if (geometry->quad_count + quads->count > MOST_OF_A_KIND ||
        geometry->vertex_count + meshing->triangles.point_count >= NO_ROW ||
        geometry->instance_count + meshing->mesh->instance_count > MOST_OF_A_KIND) {
        return fail_at(error, layer_place(meshing->layer),
                       "a scene can have at most %u pairs of triangles, and as many instances", MOST_OF_A_KIND);
    }
    for (size_t i = 0; geometry->vertex_count && i < 4 * quads->count; i++) {
        quads->items[i / 4].corners[i % 4] += geometry->vertex_count;
    }
    meshing->like.flags = (meshing->triangles.normals ? FLAG_SMOOTH : 0) |
                          (meshing->point_paints ? FLAG_VERTEX_PAINTS : 0) |
                          (quads->paints ? FLAG_QUAD_PAINTS : 0);
    bool ok =
        add_meshes(meshing, geometry, error) && add_points(meshing, geometry, error) &&
        move_items(&geometry->quads, geometry->quad_count, &quads->items, quads->count, sizeof(Quad), error) &&
        move_items(&geometry->quad_paints, geometry->quad_count, &quads->paints, quads->count, sizeof(Paint),
                   error);
    geometry->quad_count += ok ? (uint32_t)quads->count : 0;
    return ok;
}

bool meshes_add_layer(const Representation *from, size_t index, Geometry *geometry, Materials *materials,
                      orbray_error *error) {
    const Layer *layer = &from->layers->items[index];
    Meshing meshing = {
        .from = from, .layer = layer, .mesh = &layer->particles->mesh, .triangles = {.threads = from->threads}};
    uint32_t material = 0;
    Triple color = is_set(layer->settings->color.x) ? layer->settings->color : triple(0.6, 0.6, 0.6);
    bool ok = make_triangles(&meshing, error) &&
              materials_find(materials, &layer->settings->material, MATERIAL_GLOSSY, color, &material, error);
    meshing.like.paint = paint_plain(material);
    ok = ok && make_quads(&meshing, error) &&
         (meshing.quads.count == 0 || add_to_geometry(&meshing, geometry, error));
    triangles_free(&meshing.triangles);
    free(meshing.part_spaces);
    free(meshing.quads.items);
    free(meshing.quads.paints);
    free(meshing.quad_ends);
    free(meshing.point_paints);
    return ok;
}
