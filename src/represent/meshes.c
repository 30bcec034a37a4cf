#include "represent/meshes.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/threads.h"
#include "represent/instances.h"
#include "represent/mesh_arrays.h"
#include "represent/mesh_paint.h"
#include "represent/mesh_uvs.h"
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

/* What a run has become. */
typedef struct Built {
    uint32_t mesh; /* its index among the layer's meshes */
    uint32_t triangle_count;
} Built;

static bool make_instances(Meshing *meshing, const Built *parts, MeshArrays *arrays, orbray_error *error) {
    const Mesh *mesh = meshing->mesh;
    arrays->instances = array_zeroed(mesh->instance_count, sizeof(Instance), error);
    for (size_t i = 0; arrays->instances && i < mesh->instance_count; i++) {
        uint32_t part = mesh->instances[i].part;
        Instance *instance = &arrays->instances[arrays->instance_count];
        Affine placement = affine_compose(&meshing->layer->placement, &mesh->instances[i].placement);
        if (parts[part].triangle_count &&
            instance_place(instance, &placement, &meshing->part_spaces[part], meshing->from->space)) {
            instance->mesh = parts[part].mesh;
            arrays->instance_count++;
            meshing->triangle_count += parts[part].triangle_count;
        }
    }
    return arrays->instances != NULL;
}

/* Each run that has quads becomes a mesh. */
static bool make_meshes(Meshing *meshing, MeshArrays *arrays, orbray_error *error) {
    size_t runs = meshing->mesh->part_count + 1;
    arrays->meshes = array_new(runs, sizeof(TriangleMesh), error);
    Built *built = arrays->meshes ? array_zeroed(runs, sizeof *built, error) : NULL;
    for (size_t i = 0; built && i < runs; i++) {
        size_t first = i ? meshing->quad_ends[i - 1] : 0;
        for (size_t quad = first; quad < meshing->quad_ends[i]; quad++) {
            built[i].triangle_count += quad_triangle_count(meshing->quads.items[quad]);
        }
        if (built[i].triangle_count) {
            built[i].mesh = (uint32_t)arrays->mesh_count;
            arrays->meshes[arrays->mesh_count++] =
                (TriangleMesh){.paint = meshing->paints.whole,
                               .first_quad = (uint32_t)first,
                               .quad_count = (uint32_t)(meshing->quad_ends[i] - first),
                               .flags = i ? FLAG_INSTANCED : 0};
        }
    }
    meshing->triangle_count = built ? built->triangle_count : 0;
    bool ok = built && make_instances(meshing, built + 1, arrays, error);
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

static bool number_points(const Meshing *meshing, MeshArrays *arrays, orbray_error *error) {
    const Triangles *triangles = &meshing->triangles;
    const Layer *layer = meshing->layer;
    uint32_t *rows = arrays->vertex_rows = array_new(triangles->point_count, sizeof *rows, error);
    for (size_t i = 0; rows && i < triangles->point_count; i++) {
        rows[i] = (uint32_t)(layer->rows_before + layer_source_row(layer, triangles_original(triangles, i)));
    }
    return rows != NULL;
}

static bool add_to_geometry(Meshing *meshing, Geometry *geometry, orbray_error *error) {
    Triangles *triangles = &meshing->triangles;
    MeshArrays arrays = {.vertex_count = triangles->point_count, .quad_count = meshing->quads.count};
    if (!make_meshes(meshing, &arrays, error) || !paint_copies(meshing, error) ||
        (meshing->from->wants_rows && !number_points(meshing, &arrays, error))) {
        mesh_arrays_free(&arrays);
        return false;
    }
    arrays.vertices = triangles->points;
    arrays.vertex_normals = triangles->normals;
    arrays.vertex_paints = meshing->paints.of_row;
    arrays.quads = meshing->quads.items;
    arrays.quad_paints = meshing->quads.paints;
    arrays.quad_uvs = meshing->quads.uvs;
    triangles->points = NULL;
    triangles->normals = NULL;
    meshing->paints.of_row = NULL;
    meshing->quads = (Quads){0};
    return mesh_arrays_move(&arrays, geometry, layer_place(meshing->layer), error);
}

bool mesh_draw(Drawing *drawing, orbray_error *error) {
    const Representation *from = drawing->from;
    const Layer *layer = drawing->layer;
    Meshing meshing = {.from = from,
                       .layer = layer,
                       .mesh = &layer->particles->mesh,
                       .triangles = {.threads = from->threads}};
    bool ok = mesh_paints_make(&meshing.paints, layer, drawing_scale(drawing), drawing->materials,
                               from->threads, error);
    meshing.triangles.face_paints = meshing.paints.of_face;
    ok = ok && make_triangles(&meshing, error) && make_normals(&meshing, error) &&
         (!meshing.paints.has_image || mesh_uvs_set(&meshing.triangles, layer, error)) &&
         make_quads(&meshing, error) &&
         (meshing.quads.count == 0 || add_to_geometry(&meshing, drawing->geometry, error));
    drawing->counts->triangles += meshing.triangle_count;
    triangles_free(&meshing.triangles);
    free(meshing.part_spaces);
    free(meshing.quads.items);
    free(meshing.quads.paints);
    free(meshing.quads.uvs);
    free(meshing.quad_ends);
    free(meshing.paints.of_row);
    return ok;
}
