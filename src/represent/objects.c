#include "represent/objects.h"

#include "base/memory.h"
#include "base/quaternion.h"
#include "kernel/convex.h"
#include "represent/bodies.h"
#include "represent/mesh_arrays.h"
#include "represent/triangles.h"

typedef struct Building {
    const Drawing *drawing;
    MeshArrays arrays;
    size_t face_capacity;
    orbray_error *error;

    /* The object at hand: */
    const ObjectSettings *object;
    ObjectKind kind;
    Paint paint;
    uint32_t row; /* for picking */
    Affine map;   /* from the layer's coordinates to the tracer's */
} Building;

static const ObjectSettings *object_at(const Layer *layer, size_t row, ObjectKind *kind) {
    return layer_object(layer->settings, layer_source_row(layer, row), kind);
}

static bool has_objects(const Layer *layer) {
    return layer_object_count(layer->settings) > layer->settings->spheres.count;
}

void objects_hide_spheres(const Drawing *drawing) {
    ObjectKind kind;
    for (size_t row = 0; has_objects(drawing->layer) && row < drawing->layer->count; row++) {
        if (object_at(drawing->layer, row, &kind) && kind != OBJECT_SPHERE) {
            drawing_hide_sphere(drawing, row);
        }
    }
}

static void take_row(Building *building, size_t row) {
    const Layer *layer = building->drawing->layer;
    building->object = object_at(layer, row, &building->kind);
    building->paint = drawing_paint(building->drawing, row);
    building->row = (uint32_t)(layer->rows_before + layer_source_row(layer, row));
}

/* Only triangles are sampled as lamps, so a box that glows evenly is a mesh too. */
static size_t quads_in(const Building *building) {
    const Material *material = &building->drawing->materials->items[building->paint.material];
    bool glows = material->type == MATERIAL_EMISSIVE && !material->texture;
    return building->kind == OBJECT_QUAD           ? 1
           : building->kind == OBJECT_DISC         ? DISC_QUADS
           : building->kind == OBJECT_BOX && glows ? 6
                                                   : 0;
}

static size_t vertices_in(const Building *building) {
    return building->kind == OBJECT_DISC ? DISC_CORNERS : 4 * quads_in(building);
}

static void add_vertex(Building *building, Triple point) {
    MeshArrays *arrays = &building->arrays;
    if (arrays->vertex_rows) {
        arrays->vertex_rows[arrays->vertex_count] = building->row;
    }
    arrays->vertices[arrays->vertex_count++] = narrow(affine_point(&building->map, point));
}

/* One that floats leave no area is dropped. */
static void add_quad(Building *building, Quad quad, QuadUvs uvs) {
    MeshArrays *arrays = &building->arrays;
    const uint32_t *at = quad.corners;
    if (triple_length(face_cross(arrays->vertices, (Face){{at[0], at[1], at[2]}})) > 0 &&
        triple_length(face_cross(arrays->vertices, (Face){{at[0], at[2], at[3]}})) > 0) {
        if (arrays->quad_uvs) {
            arrays->quad_uvs[arrays->quad_count] = uvs;
        }
        arrays->quads[arrays->quad_count++] = quad;
        building->drawing->counts->triangles += 2;
    }
}

static void add_corners(Building *building, const Triple corners[4]) {
    uint32_t first = (uint32_t)building->arrays.vertex_count;
    for (int k = 0; k < 4; k++) {
        add_vertex(building, corners[k]);
    }
    add_quad(building, (Quad){{first, first + 1, first + 2, first + 3}},
             (QuadUvs){{{0, 0}, {1, 0}, {1, 1}, {0, 1}}});
}

static void add_parallelogram(Building *building) {
    const ObjectSettings *quad = building->object;
    Triple next = triple_along(quad->corner, quad->u, 1);
    add_corners(building, (Triple[]){quad->corner, next, triple_along(next, quad->v, 1),
                                     triple_along(quad->corner, quad->v, 1)});
}

static void add_box_sides(Building *building) {
    const ObjectSettings *box = building->object;
    for (int side = 0; side < 6; side++) {
        Triple corners[4];
        for (int k = 0; k < 12; k++) {
            int axis = (side / 2 + k % 3) % 3;
            int turned = side % 2 ? k / 3 : 3 - k / 3;
            const bool is_high[3] = {side % 2, turned == 1 || turned == 2, turned >= 2};
            corners[k / 3].at[axis] = (is_high[k % 3] ? fmax : fmin)(box->from.at[axis], box->to.at[axis]);
        }
        add_corners(building, corners);
    }
}

/* A fan of long, thin triangles would be slow to trace. The polygon has the circle's area. */
static void add_disc(Building *building) {
    const ObjectSettings *disc = building->object;
    uint32_t first = (uint32_t)building->arrays.vertex_count;
    Axes axes = axes_around(disc->normal);
    double step = 2 * M_PI / DISC_CORNERS;
    double radius = disc->radius * sqrt(step / sin(step));
    Triple up = building->drawing->from->settings->up; /* if it is automatic, it is not chosen yet */
    Axes image = image_axes(disc->normal, is_set(up.x) ? up : triple(0, 0, 1));
    Vec2 uvs[DISC_CORNERS];
    for (int i = 0; i < DISC_CORNERS; i++) {
        Triple spoke = triple_along(triple_scale(axes.right, cos(i * step)), axes.forward, sin(i * step));
        add_vertex(building, triple_along(disc->center, spoke, radius));
        uvs[i] = (Vec2){(float)(1 + triple_dot(spoke, image.right)) / 2,
                        (float)(1 + triple_dot(spoke, image.forward)) / 2};
    }
    for (uint32_t stride = DISC_CORNERS / 4; stride > 0; stride /= 3) {
        for (uint32_t i = 0; i + 3 * stride <= DISC_CORNERS; i += 3 * stride) {
            uint32_t last = (i + 3 * stride) % DISC_CORNERS;
            add_quad(building, (Quad){{first + i, first + i + stride, first + i + 2 * stride, first + last}},
                     (QuadUvs){{uvs[i], uvs[i + stride], uvs[i + 2 * stride], uvs[last]}});
        }
    }
}

static bool add_mesh(Building *building) {
    MeshArrays *arrays = &building->arrays;
    uint32_t first = (uint32_t)arrays->quad_count;
    (building->kind == OBJECT_QUAD   ? add_parallelogram
     : building->kind == OBJECT_DISC ? add_disc
                                     : add_box_sides)(building);
    if (arrays->quad_count > first) {
        arrays->meshes[arrays->mesh_count++] =
            (TriangleMesh){.paint = building->paint,
                           .first_quad = first,
                           .quad_count = (uint32_t)arrays->quad_count - first};
    }
    return arrays->quad_count > first;
}

/* `turn` and `half_size` are in the layer's coordinates. */
static Pose pose_of(const Building *building, Quaternion turn, Triple half_size) {
    turn = quaternion_compose(quaternion_of_map(&building->map), turn);
    return (Pose){affine_point(&building->map, object_center(building->object, building->kind)),
                  {turn.w, turn.v.x, turn.v.y, turn.v.z},
                  triple_scale(half_size, triple_length(building->map.rows[0]))};
}

static bool make_box(const Building *building, Solid *solid) {
    Geometry *geometry = building->drawing->geometry;
    Triple span = triple_sub(building->object->to, building->object->from);
    Pose pose =
        pose_of(building, (Quaternion){.w = 1}, triple(fabs(span.x) / 2, fabs(span.y) / 2, fabs(span.z) / 2));
    return solid_make_box(solid, &pose, geometry->faces, geometry->face_count);
}

static bool make_cone(const Building *building, Solid *solid) {
    const ObjectSettings *cone = building->object;
    double tip = building->kind == OBJECT_CYLINDER ? cone->radius : cone->tip_radius;
    double wide = fmax(cone->radius, tip);
    Triple axis = tip > cone->radius ? triple_sub(cone->from, cone->to) : triple_sub(cone->to, cone->from);
    Pose pose = pose_of(building, quaternion_from_z(axis), triple(wide, wide, triple_length(axis) / 2));
    if (!solid_make_cone(solid, &pose, fmin(cone->radius, tip) / wide)) {
        return false;
    }
    body_set_height(&solid->body, pose.half_size.z);
    return true;
}

static bool refuse_size(const Building *building) {
    return fail_at(building->error, building->object->place,
                   "this %s is too far from the rest of the scene, or too unlike it in size",
                   object_name(building->kind));
}

static bool add_object(Building *building) {
    const Drawing *drawing = building->drawing;
    Geometry *geometry = drawing->geometry;
    Triple center = affine_point(&building->map, object_center(building->object, building->kind));
    double reach = object_reach(building->object, building->kind) * triple_length(building->map.rows[0]);
    if (!(triple_length(center) + reach < SPACE_REACH)) {
        return refuse_size(building);
    }
    if (quads_in(building)) {
        return add_mesh(building) || refuse_size(building);
    }
    Solid solid = {.paint = building->paint, .flags = geometry->sphere_flags | FLAG_STUB};
    if ((solid.flags & FLAG_UNCUT) && !cuts_keep(drawing->world, (Sphere){narrow(center), 0.0f})) {
        return true;
    }
    bool is_box = building->kind == OBJECT_BOX;
    if (is_box && !array_reserve(&geometry->faces, &building->face_capacity, geometry->face_count + 6,
                                 sizeof(Halfspace), building->error)) {
        return false;
    }
    if (!(is_box ? make_box : make_cone)(building, &solid)) {
        return refuse_size(building);
    }
    geometry->face_count += is_box ? 6 : 0;
    return rods_add_solid(drawing->rods, solid, building->row, building->error);
}

static bool make_room(Building *building) {
    const Layer *layer = building->drawing->layer;
    MeshArrays *arrays = &building->arrays;
    size_t vertices = 0;
    size_t quads = 0;
    size_t meshes = 0;
    bool has_texture = false;
    for (size_t row = 0; row < layer->count; row++) {
        take_row(building, row);
        vertices += layer->copy_count * vertices_in(building);
        quads += layer->copy_count * quads_in(building);
        meshes += layer->copy_count * (quads_in(building) > 0);
        has_texture |= building->drawing->materials->items[building->paint.material].texture != 0;
    }
    return (arrays->vertices = array_new(vertices, sizeof(Vec3), building->error)) &&
           (arrays->quads = array_new(quads, sizeof(Quad), building->error)) &&
           (!has_texture || (arrays->quad_uvs = array_new(quads, sizeof(QuadUvs), building->error))) &&
           (arrays->meshes = array_new(meshes, sizeof(TriangleMesh), building->error)) &&
           (!building->drawing->from->wants_rows ||
            (arrays->vertex_rows = array_new(vertices, sizeof(uint32_t), building->error)));
}

/* From the layer's coordinates to the tracer's, in one of its copies. */
static Affine map_of_copy(const Drawing *drawing, size_t copy) {
    Affine map = layer_copy_map(drawing->layer, copy);
    map = affine_compose(&map, &drawing->layer->placement);
    for (int i = 0; i < 3; i++) {
        map.rows[i] = triple_scale(map.rows[i], 1 / drawing->from->space->unit);
    }
    map.shift = space_enter(drawing->from->space, map.shift);
    return map;
}

bool objects_draw(const Drawing *drawing, orbray_error *error) {
    const Layer *layer = drawing->layer;
    if (!has_objects(layer)) {
        return true;
    }
    Building building = {drawing, .face_capacity = drawing->geometry->face_count, .error = error};
    bool ok = make_room(&building);
    for (size_t copy = 0; ok && copy < layer->copy_count; copy++) {
        building.map = map_of_copy(drawing, copy);
        for (size_t row = 0; ok && row < layer->count; row++) {
            take_row(&building, row);
            ok = building.kind == OBJECT_SPHERE || add_object(&building);
        }
    }
    ok = ok && mesh_arrays_move(&building.arrays, drawing->geometry, layer_place(layer), error);
    mesh_arrays_free(&building.arrays);
    return ok;
}
