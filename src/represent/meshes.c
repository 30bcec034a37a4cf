#include "represent/meshes.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/threads.h"
#include "represent/instances.h"
#include "represent/mesh_paint.h"
#include "represent/normals.h"
#include "represent/quads.h"
#include "represent/winding.h"

/* One layer on its way into the geometry. */
typedef struct Meshing {
    const Representation *from;
    const Layer *layer;
    const Mesh *mesh;
    Space *part_spaces; /* by part */
    Triangles triangles;
    Quads quads;
    size_t *quad_ends; /* by run */
    MeshPaints paints;
    uint32_t flags;          /* of all its meshes */
    uint64_t triangle_count; /* with instances expanded */
    atomic_bool lacks_normals;
    atomic_size_t lost; /* points that are out of reach */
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

/* The faces and rows that are drawn in place are run 0, and each part is a further run. */
static MeshPart run_of(const Meshing *meshing, size_t run) {
    const Mesh *mesh = meshing->mesh;
    return run ? mesh->parts[run - 1]
               : (MeshPart){0, (uint32_t)mesh_faces_in_place(mesh), 0,
                            (uint32_t)mesh_rows_in_place(mesh, meshing->layer->count)};
}

/* Some files give each face its own vertices, or split them wherever their normals differ. A surface whose
 * faces do share them has about half as many vertices as faces. */
static bool weld_points(Meshing *meshing, bool is_split, orbray_error *error) {
    Triangles *triangles = &meshing->triangles;
    if (!is_split && 4 * triangles->point_count < 3 * triangles->face_count) {
        return true;
    }
    uint32_t *kept = array_new(triangles->point_count, sizeof *kept, error);
    bool ok = kept != NULL;
    for (size_t i = 0; ok && i <= meshing->mesh->part_count; i++) {
        MeshPart run = run_of(meshing, i);
        ok = triangles_find_twins(triangles, meshing->paints.of_row, run.first_row,
                                  (size_t)run.first_row + run.row_count, kept, error);
    }
    for (size_t i = 0; ok && i < 3 * triangles->face_count; i++) {
        uint32_t *row = &triangles->faces[i / 3].rows[i % 3];
        *row = *row == NO_ROW ? NO_ROW : kept[*row];
    }
    free(kept);
    return ok;
}

static void copy_normals(void *context, size_t begin, size_t end) {
    Meshing *meshing = context;
    const Layer *layer = meshing->layer;
    const Column *columns[3];
    layer_find_normals(layer, columns);
    size_t in_place = mesh_rows_in_place(meshing->mesh, layer->count);
    bool lacks = false;
    for (size_t row = begin; row < end; row++) {
        Triple normal = columns_triple(columns, row);
        normal = row < in_place ? affine_vector(&layer->placement, triple_scale(normal, 1 / layer->scale))
                                : normal;
        meshing->triangles.normals[row] = normal_pack(normal);
        lacks = lacks || meshing->triangles.normals[row] == NO_NORMAL;
    }
    if (lacks) {
        meshing->lacks_normals = true;
    }
}

static bool turn_outward(Meshing *meshing, orbray_error *error) {
    bool ok = true;
    for (size_t i = 0; ok && i <= meshing->mesh->part_count; i++) {
        MeshPart run = run_of(meshing, i);
        ok = winding_make_outward(&meshing->triangles, run.first_face,
                                  (size_t)run.first_face + run.face_count, error);
    }
    return ok;
}

/* Left unset, `smooth` takes the file's normals, and makes those that it lacks with creases. True makes all
 * anew with none, and false makes none. */
static bool make_normals(Meshing *meshing, orbray_error *error) {
    const LayerSettings *settings = meshing->layer->settings;
    Triangles *triangles = &meshing->triangles;
    const Column *columns[3];
    bool in_file = layer_find_normals(meshing->layer, columns);
    bool uses_file = in_file && settings->smooth == UNSET;
    meshing->lacks_normals = settings->smooth != false && !uses_file;
    if (settings->smooth != false &&
        !(triangles->normals = array_zeroed(triangles->point_count, sizeof(uint32_t), error))) {
        return false;
    }
    if (uses_file) {
        parallel_for(triangles->threads, triangles->point_count, 1 << 16, copy_normals, meshing);
    }
    bool is_glass = settings->material.type == MATERIAL_GLASS;
    if (!is_glass && !meshing->lacks_normals) {
        return true;
    }
    return (uses_file || weld_points(meshing, in_file, error)) &&
           (is_glass ? turn_outward(meshing, error) : winding_make_consistent(triangles, error)) &&
           (!meshing->lacks_normals || normals_complete(triangles, settings->smooth != true, error));
}

static bool make_quads(Meshing *meshing, orbray_error *error) {
    const Mesh *mesh = meshing->mesh;
    meshing->quad_ends = array_new(mesh->part_count + 1, sizeof(size_t), error);
    for (size_t i = 0; meshing->quad_ends && i <= mesh->part_count; i++) {
        meshing->quad_ends[i] = (size_t)run_of(meshing, i).first_face + run_of(meshing, i).face_count;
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

/* What a run has become. */
typedef struct Built {
    uint32_t mesh; /* its index in the geometry */
    uint32_t triangle_count;
} Built;

static bool add_instances(Meshing *meshing, const Built *parts, Geometry *geometry, orbray_error *error) {
    const Mesh *mesh = meshing->mesh;
    Instance *instances = array_new(mesh->instance_count, sizeof *instances, error);
    uint32_t count = 0;
    for (size_t i = 0; instances && i < mesh->instance_count; i++) {
        uint32_t part = mesh->instances[i].part;
        Affine placement = affine_compose(&meshing->layer->placement, &mesh->instances[i].placement);
        if (parts[part].triangle_count && instance_place(&instances[count], &placement,
                                                         &meshing->part_spaces[part], meshing->from->space)) {
            instances[count++].mesh = parts[part].mesh;
            meshing->triangle_count += parts[part].triangle_count;
        }
    }
    bool ok = instances && (count == 0 || move_items(&geometry->instances, geometry->instance_count,
                                                     &instances, count, sizeof(Instance), error));
    geometry->instance_count += ok ? count : 0;
    free(instances);
    return ok;
}

/* Each run that has quads becomes a mesh. */
static bool add_meshes(Meshing *meshing, Geometry *geometry, orbray_error *error) {
    size_t runs = meshing->mesh->part_count + 1;
    TriangleMesh *meshes = array_new(runs, sizeof *meshes, error);
    Built *built = meshes ? array_zeroed(runs, sizeof *built, error) : NULL;
    uint32_t count = 0;
    for (size_t i = 0; built && i < runs; i++) {
        size_t first = i ? meshing->quad_ends[i - 1] : 0;
        for (const Quad *quad = meshing->quads.items + first;
             quad < meshing->quads.items + meshing->quad_ends[i]; quad++) {
            built[i].triangle_count += 1 + (quad->corners[2] != quad->corners[3]);
        }
        if (built[i].triangle_count) {
            built[i].mesh = geometry->mesh_count + count;
            meshes[count++] = (TriangleMesh){.paint = meshing->paints.whole,
                                             .first_quad = geometry->quad_count + (uint32_t)first,
                                             .quad_count = (uint32_t)(meshing->quad_ends[i] - first),
                                             .flags = meshing->flags | (i ? FLAG_INSTANCED : 0)};
        }
    }
    meshing->triangle_count = built ? built->triangle_count : 0;
    bool ok = built && add_instances(meshing, built + 1, geometry, error) &&
              move_items(&geometry->meshes, geometry->mesh_count, &meshes, count, sizeof *meshes, error);
    geometry->mesh_count += ok ? count : 0;
    free(meshes);
    free(built);
    return ok;
}

static bool paint_copies(Meshing *meshing, orbray_error *error) {
    const Triangles *triangles = &meshing->triangles;
    size_t capacity = meshing->layer->count;
    Paint **paints = &meshing->paints.of_row;
    if (*paints && !array_reserve(paints, &capacity, triangles->point_count, sizeof(Paint), error)) {
        return false;
    }
    for (size_t i = meshing->layer->count; *paints && i < triangles->point_count; i++) {
        (*paints)[i] = (*paints)[triangles_original(triangles, i)];
    }
    return true;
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
    bool ok =
        (rows || !meshing->from->wants_rows) && paint_copies(meshing, error) &&
        move_items(&geometry->vertex_rows, before, &rows, added, sizeof *rows, error) &&
        move_items(&geometry->vertices, before, &triangles->points, added, sizeof(Vec3), error) &&
        move_items(&geometry->vertex_normals, before, &triangles->normals, added, sizeof *rows, error) &&
        move_items(&geometry->vertex_paints, before, &meshing->paints.of_row, added, sizeof(Paint), error);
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
                       "a scene can have at most %u pairs of triangles, and as many instances",
                       MOST_OF_A_KIND);
    }
    for (size_t i = 0; geometry->vertex_count && i < 4 * quads->count; i++) {
        quads->items[i / 4].corners[i % 4] += geometry->vertex_count;
    }
    meshing->flags = (meshing->triangles.normals ? FLAG_SMOOTH : 0) |
                     (meshing->paints.of_row ? FLAG_VERTEX_PAINTS : 0) |
                     (quads->paints ? FLAG_QUAD_PAINTS : 0);
    bool ok = add_meshes(meshing, geometry, error) && add_points(meshing, geometry, error) &&
              move_items(&geometry->quads, geometry->quad_count, &quads->items, quads->count, sizeof(Quad),
                         error) &&
              move_items(&geometry->quad_paints, geometry->quad_count, &quads->paints, quads->count,
                         sizeof(Paint), error);
    geometry->quad_count += ok ? (uint32_t)quads->count : 0;
    return ok;
}

bool meshes_add_layer(const Representation *from, size_t index, Geometry *geometry, Materials *materials,
                      uint64_t *triangles, orbray_error *error) {
    const Layer *layer = &from->layers->items[index];
    Meshing meshing = {.from = from,
                       .layer = layer,
                       .mesh = &layer->particles->mesh,
                       .triangles = {.threads = from->threads}};
    bool ok = mesh_paints_make(&meshing.paints, layer, &from->scales[index], materials, from->threads, error);
    meshing.triangles.face_paints = meshing.paints.of_face;
    ok = ok && make_triangles(&meshing, error) && make_normals(&meshing, error) &&
         make_quads(&meshing, error) &&
         (meshing.quads.count == 0 || add_to_geometry(&meshing, geometry, error));
    *triangles += meshing.triangle_count;
    triangles_free(&meshing.triangles);
    free(meshing.part_spaces);
    free(meshing.quads.items);
    free(meshing.quads.paints);
    free(meshing.quad_ends);
    free(meshing.paints.of_row);
    return ok;
}
