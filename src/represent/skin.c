#include "represent/skin.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/threads.h"
#include "represent/mesh_arrays.h"
#include "represent/normals.h"

typedef struct Skinning {
    const Skin *skin;
    const Drawing *drawing;
    MeshArrays arrays;
} Skinning;

bool skin_reserve(Skin *skin, size_t vertices, size_t quads, orbray_error *error) {
    if (skin->quad_count + quads > MOST_OF_A_KIND || skin->vertex_count + vertices >= NO_ROW) {
        return fail(error, ORBRAY_ERROR_INPUT, "a scene can have at most %u pairs of triangles",
                    MOST_OF_A_KIND);
    }
    size_t capacity = skin->vertex_capacity;
    return (!skin->has_paints ||
            array_reserve(&skin->paints, &capacity, skin->vertex_count + vertices, sizeof(Paint), error)) &&
           array_reserve(&skin->vertices, &skin->vertex_capacity, skin->vertex_count + vertices,
                         sizeof(SkinVertex), error) &&
           array_reserve(&skin->quads, &skin->quad_capacity, skin->quad_count + quads, sizeof(Quad), error);
}

/* A vertex that is out of reach goes to the origin with NO_NORMAL, which drops its quads. */
static void place_vertices(void *context, size_t begin, size_t end) {
    const Skinning *skinning = context;
    const Drawing *drawing = skinning->drawing;
    const MeshArrays *arrays = &skinning->arrays;
    for (size_t i = begin; i < end; i++) {
        const SkinVertex *vertex = &skinning->skin->vertices[i];
        Triple point = drawing_point(drawing, vertex->point);
        Triple normal = triple_scale(widen(vertex->normal), 1 / drawing->layer->scale);
        uint32_t packed = normal_pack(affine_vector(&drawing->layer->placement, normal));
        bool is_near = fabs(point.x) + fabs(point.y) + fabs(point.z) < SPACE_REACH;
        arrays->vertices[i] = is_near ? narrow(point) : splat(0.0f);
        arrays->vertex_normals[i] = !is_near ? NO_NORMAL : packed == NO_NORMAL ? NO_NORMAL + 1 : packed;
        if (arrays->vertex_paints) {
            arrays->vertex_paints[i] =
                skinning->skin->has_paints ? skinning->skin->paints[i] : drawing_paint(drawing, vertex->row);
        }
        if (arrays->vertex_rows) {
            const Layer *layer = drawing->layer;
            arrays->vertex_rows[i] =
                vertex->row == NO_ROW ? NO_ROW
                                      : (uint32_t)(layer->rows_before + layer_source_row(layer, vertex->row));
        }
    }
}

static bool has_area(const MeshArrays *arrays, Face face) {
    for (int corner = 0; corner < 3; corner++) {
        if (arrays->vertex_normals[face.rows[corner]] == NO_NORMAL) {
            return false;
        }
    }
    Triple cross = face_cross(arrays->vertices, face);
    return triple_dot(cross, cross) > 0;
}

/* Keeps the halves of quads that have an area, and returns their number. */
static uint64_t keep_quads(MeshArrays *arrays, size_t count) {
    uint64_t triangles = 0;
    for (size_t i = 0; i < count; i++) {
        const uint32_t *at = arrays->quads[i].corners;
        bool first = has_area(arrays, (Face){{at[0], at[1], at[2]}});
        bool second = has_area(arrays, (Face){{at[0], at[2], at[3]}});
        Quad quad = {{at[0], at[first ? 1 : 2], at[first ? 2 : 3], at[second ? 3 : 2]}};
        arrays->quads[arrays->quad_count] = quad;
        arrays->quad_count += first || second;
        triangles += first + second;
    }
    return triangles;
}

/* Colours blend between vertices, but a material cannot. Where rows differ in it, each quad takes that of its
 * first corner. */
static bool paint_quads(MeshArrays *arrays, orbray_error *error) {
    const Paint *paints = arrays->vertex_paints;
    size_t alike = 0;
    while (alike < arrays->vertex_count && paints[alike].material == paints->material) {
        alike++;
    }
    arrays->meshes->paint = paint_plain(paints->material);
    if (alike == arrays->vertex_count) {
        return true;
    }
    arrays->quad_paints = array_new(arrays->quad_count, sizeof(Paint), error);
    for (size_t i = 0; arrays->quad_paints && i < arrays->quad_count; i++) {
        arrays->quad_paints[i] = paint_plain(paints[arrays->quads[i].corners[0]].material);
    }
    return arrays->quad_paints != NULL;
}

/* Each quad takes the opacity that is left at its middle. The skin stays one mesh, so a ray that passes its
 * near side where that has faded passes an equally faint far side too. */
static bool fade_quads(Skinning *skinning, orbray_error *error) {
    const Drawing *drawing = skinning->drawing;
    MeshArrays *arrays = &skinning->arrays;
    bool has_paints = arrays->quad_paints != NULL;
    bool ok = has_paints || (arrays->quad_paints = array_new(arrays->quad_count, sizeof(Paint), error));
    for (size_t i = 0; ok && i < arrays->quad_count; i++) {
        const uint32_t *corners = arrays->quads[i].corners;
        Vec3 middle = scale(add(arrays->vertices[corners[0]], arrays->vertices[corners[2]]), 0.5f);
        arrays->quad_paints[i] = has_paints ? arrays->quad_paints[i] : arrays->meshes->paint;
        ok = !drawing_fades(drawing, skinning->skin->vertices[corners[0]].row) ||
             drawing_fade(drawing, widen(middle), &arrays->quad_paints[i], error);
    }
    return ok;
}

static bool make_arrays(Skinning *skinning, const Paint *paint, orbray_error *error) {
    const Drawing *drawing = skinning->drawing;
    MeshArrays *arrays = &skinning->arrays;
    size_t count = arrays->vertex_count;
    bool has_paints = !paint && drawing->geometry->sphere_paints;
    if (!(arrays->vertices = array_new(count, sizeof(Vec3), error)) ||
        !(arrays->vertex_normals = array_new(count, sizeof(uint32_t), error)) ||
        !(arrays->meshes = array_new(1, sizeof(TriangleMesh), error)) ||
        (has_paints && !(arrays->vertex_paints = array_new(count, sizeof(Paint), error))) ||
        (drawing->from->wants_rows && !(arrays->vertex_rows = array_new(count, sizeof(uint32_t), error)))) {
        return false;
    }
    parallel_for(drawing->from->threads, count, 1 << 15, place_vertices, skinning);
    drawing->counts->triangles += keep_quads(arrays, skinning->skin->quad_count);
    *arrays->meshes =
        (TriangleMesh){.paint = paint ? *paint : paint_plain(0), .quad_count = (uint32_t)arrays->quad_count};
    return (!has_paints || paint_quads(arrays, error)) &&
           (!drawing->from->fade || fade_quads(skinning, error));
}

bool skin_draw(Skin *skin, const Drawing *drawing, const Paint *paint, orbray_error *error) {
    Skinning skinning = {
        skin, drawing, {.quads = skin->quads, .vertex_count = skin->vertex_count, .mesh_count = 1}};
    skin->quads = NULL;
    bool ok = skin->quad_count == 0 || make_arrays(&skinning, paint, error);
    skin_free(skin);
    ok = ok && mesh_arrays_move(&skinning.arrays, drawing->geometry, layer_place(drawing->layer), error);
    mesh_arrays_free(&skinning.arrays);
    return ok;
}

void skin_free(Skin *skin) {
    free(skin->vertices);
    free(skin->quads);
    free(skin->paints);
    *skin = (Skin){0};
}
