/* The rows are visited twice, in blocks that run side by side. The first visit counts each block's solids and
 * instances, and notes which meshes they need. The second writes them into their places. */
#include "represent/shapes.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "backend/geometry_arrays.h"
#include "base/memory.h"
#include "base/threads.h"
#include "model/hull.h"
#include "represent/bodies.h"
#include "represent/shape_meshes.h"
#include "structure/shapes.h"

enum {
    BLOCK_ROWS = 1 << 14,
    MOST_PLANES = 64, /* a ray tests them all, so a polyhedron with more is quicker as a mesh */
    /* A superquadric's 1 / blockiness is rounded to steps of 1 / LEVELS, so that there are few meshes. That
     * moves its surface by less than 0.5% of its size for each exponent. The usual ones stay exact. */
    LEVELS = 120
};

typedef struct Planes {
    uint32_t first, count; /* among the geometry's faces; none for a form that is not a plain polyhedron */
} Planes;

/* Counts at first, and then where the block's own begin. */
typedef struct Block {
    size_t solids, instances;
} Block;

typedef struct Shaping {
    const Drawing *drawing;
    const Shapes *shapes;
    Quaternion placement;
    Planes *planes; /* by form */
    Block *blocks;
    atomic_uint *recipe_of; /* plus 1, by slot: one for each form, and then for each pair of levels */
    MeshRecipe *recipes;
    MeshArrays arrays;
    atomic_uint_least64_t triangle_count;
} Shaping;

static size_t find_planes(const Form *form, Halfspace planes[MOST_PLANES]) {
    size_t count = 0;
    for (int side = 0; form->kind == FORM_BOX && side < 6; side++) {
        Triple normal = triple(0, 0, 0);
        normal.at[side / 2] = side % 2 ? 1 : -1;
        planes[count++] = (Halfspace){narrow(normal), 1.0f};
    }
    for (size_t i = 0; form->kind == FORM_HULL && form->rounding == 0 && i < form->face_count; i++) {
        const uint32_t *rows = form->faces[i].rows;
        bool is_new = true;
        for (size_t k = 0; is_new && k < count; k++) {
            is_new = false;
            for (int corner = 0; corner < 3; corner++) {
                is_new = is_new || halfspace_height(&planes[k], narrow(form->points[rows[corner]])) < -1e-5f;
            }
        }
        if (is_new && count == MOST_PLANES) {
            return 0;
        }
        if (is_new) {
            Triple normal = hull_normal(form->points, form->faces[i]);
            planes[count++] = (Halfspace){narrow(normal), (float)triple_dot(normal, form->points[rows[0]])};
        }
    }
    return count;
}

static bool add_planes(Shaping *shaping, orbray_error *error) {
    Geometry *geometry = shaping->drawing->geometry;
    size_t capacity = geometry->face_count;
    for (size_t i = 0; i < shaping->shapes->form_count; i++) {
        Halfspace planes[MOST_PLANES];
        size_t count = find_planes(&shaping->shapes->forms[i], planes);
        if (count == 0) {
            continue;
        }
        if (!array_reserve(&geometry->faces, &capacity, geometry->face_count + count, sizeof *planes,
                           error)) {
            return false;
        }
        memcpy(geometry->faces + geometry->face_count, planes, count * sizeof *planes);
        shaping->planes[i] = (Planes){geometry->face_count, (uint32_t)count};
        geometry->face_count += (uint32_t)count;
    }
    return true;
}

static Planes planes_of(const Shaping *shaping, const Form *form) {
    return shaping->planes[form - shaping->shapes->forms];
}

static bool is_instanced(const Shaping *shaping, const Form *form) {
    return form->kind == FORM_SUPERQUADRIC || form->kind == FORM_MESH ||
           (form->kind == FORM_HULL && planes_of(shaping, form).count == 0);
}

static size_t level_of(double blockiness) {
    return (size_t)fmin(fmax(round(LEVELS / blockiness), 1), LEVELS) - 1;
}

static size_t slot_of(const Shaping *shaping, const RowShape *shape) {
    return shape->form->kind == FORM_SUPERQUADRIC
               ? shaping->shapes->form_count + level_of(shape->blockiness[0]) * LEVELS +
                     level_of(shape->blockiness[1])
               : (size_t)(shape->form - shaping->shapes->forms);
}

/* It has no form if the row stays a sphere, or the cuts have dropped it. */
static RowShape shape_to_draw(const Drawing *drawing, size_t row) {
    return drawing_sphere(drawing, row)->radius > 0.0f ? layer_shape(drawing->layer, row) : (RowShape){0};
}

static void count_block(void *context, size_t begin, size_t end) {
    Shaping *shaping = context;
    Block block = {0};
    for (size_t row = begin; row < end; row++) {
        RowShape shape = shape_to_draw(shaping->drawing, row);
        if (shape.form && is_instanced(shaping, shape.form)) {
            atomic_uint *wanted = &shaping->recipe_of[slot_of(shaping, &shape)];
            if (!*wanted) {
                *wanted = 1;
            }
            block.instances++;
        } else if (shape.form) {
            block.solids += shape.form->kind == FORM_SPHERES ? shape.form->point_count : 1;
        }
    }
    shaping->blocks[begin / BLOCK_ROWS] = block;
}

/* A row's form in the tracer's coordinates. */
typedef struct Placed {
    Triple center, stretch;
    Quaternion turn;
    double radius;
} Placed;

static Triple placed_point(const Placed *placed, Triple point) {
    const Triple *by = &placed->stretch;
    return triple_along(
        placed->center,
        quaternion_turn(placed->turn, triple(point.x * by->x, point.y * by->y, point.z * by->z)), 1);
}

static Pose pose_of(const Placed *placed) {
    const Quaternion *turn = &placed->turn;
    return (Pose){placed->center, {turn->w, turn->v.x, turn->v.y, turn->v.z}, placed->stretch};
}

/* Renames the axes, so that `axis` is z. */
static Placed stand_along(Placed placed, int axis) {
    for (int i = 0; i < (axis + 1) % 3; i++) {
        placed.turn = quaternion_compose(placed.turn, (Quaternion){0.5, triple(0.5, 0.5, 0.5)});
        placed.stretch = triple(placed.stretch.y, placed.stretch.z, placed.stretch.x);
    }
    return placed;
}

static bool make_capsule(Solid *solid, Triple from, Triple to, double radius) {
    Triple step = triple_sub(to, from);
    double length = triple_length(step);
    solid->flags |= FLAG_STUB;
    solid->capsule =
        (Capsule){narrow(triple_along(from, step, 0.5)), (float)radius,
                  length > 0 ? narrow(triple_unit(step)) : vec3(0.0f, 0.0f, 1.0f), (float)(length / 2)};
    return true;
}

static bool make_solid(const Shaping *shaping, const Form *form, Placed placed, size_t piece, Solid *solid) {
    const Triple size = placed.stretch;
    double thinnest = fmin(fmin(size.x, size.y), size.z);
    Pose pose = pose_of(&placed);
    switch (form->kind) {
    case FORM_ELLIPSOID:
        return solid_make_ellipsoid(solid, &pose);
    case FORM_SPHERES:
        pose.center = placed_point(&placed, form->points[piece]);
        pose.half_size = triple_scale(size, form->radii[piece]);
        return solid_make_ellipsoid(solid, &pose);
    case FORM_CYLINDER:
        placed = stand_along(placed, cylinder_axis(size));
        pose = pose_of(&placed);
        return solid_make_cone(solid, &pose, 1);
    case FORM_CAPSULE: {
        placed = stand_along(placed, size.z >= fmax(size.x, size.y) ? 2 : size.y > size.x);
        double end = 1 - thinnest / placed.stretch.z;
        return make_capsule(solid, placed_point(&placed, triple(0, 0, -end)),
                            placed_point(&placed, triple(0, 0, end)), thinnest);
    }
    case FORM_ROD:
        return make_capsule(solid, placed_point(&placed, form->points[0]),
                            placed_point(&placed, form->points[1]), thinnest * form->rounding);
    default:
        return solid_make_polyhedron(solid, &pose, planes_of(shaping, form).first,
                                     (uint16_t)planes_of(shaping, form).count, 1.002 * placed.radius);
    }
}

/* A piece that has no volume keeps its place in the array, as a speck. */
static void add_solids(const Shaping *shaping, const Form *form, const Placed *placed, size_t row,
                       Block *next) {
    Geometry *geometry = shaping->drawing->geometry;
    size_t sphere = shaping->drawing->layer->first + row;
    for (size_t piece = 0; piece < (form->kind == FORM_SPHERES ? form->point_count : 1); piece++) {
        Solid solid = solid_like_sphere(geometry, sphere);
        if (!make_solid(shaping, form, *placed, piece, &solid)) {
            make_capsule(&solid, placed->center, placed->center, 1 / SPACE_REACH);
        }
        if (geometry->solid_rows) {
            geometry->solid_rows[next->solids] = geometry_row(geometry, (uint32_t)sphere);
        }
        geometry->solids[next->solids++] = solid;
    }
}

static void add_instance(const Shaping *shaping, uint32_t mesh, const Placed *placed, size_t row,
                         Block *next) {
    const Drawing *drawing = shaping->drawing;
    Instance instance = {.origin = narrow(placed->center),
                         .mesh = mesh,
                         .is_particle = true,
                         .paint = drawing_paint(drawing, row)};
    for (int axis = 0; axis < 3; axis++) {
        /* The kernel multiplies three of these, and the product must fit a float. */
        Triple own = triple(0, 0, 0);
        own.at[axis] = fmin(fmax(1 / placed->stretch.at[axis], 1e-9), 1e9);
        instance.to_mesh[axis] = narrow(quaternion_turn(placed->turn, own));
    }
    if (shaping->arrays.instance_rows) {
        shaping->arrays.instance_rows[next->instances] =
            geometry_row(drawing->geometry, (uint32_t)(drawing->layer->first + row));
    }
    shaping->arrays.instances[next->instances++] = instance;
}

static void fill_block(void *context, size_t begin, size_t end) {
    Shaping *shaping = context;
    const Drawing *drawing = shaping->drawing;
    Block next = shaping->blocks[begin / BLOCK_ROWS];
    uint64_t triangles = 0;
    for (size_t row = begin; row < end; row++) {
        RowShape shape = shape_to_draw(drawing, row);
        if (!shape.form) {
            continue;
        }
        Placed placed = {
            drawing_point(drawing, layer_center(drawing->layer, row)),
            triple_scale(shape.stretch, drawing_length(drawing, 1)),
            quaternion_compose(shaping->placement, orientation_at(&shaping->shapes->orientation, row)),
            drawing_length(drawing, shape.radius)};
        if (is_instanced(shaping, shape.form)) {
            const MeshRecipe *recipe = &shaping->recipes[shaping->recipe_of[slot_of(shaping, &shape)] - 1];
            add_instance(shaping, recipe->mesh, &placed, row, &next);
            triangles += recipe->triangle_count;
        } else {
            add_solids(shaping, shape.form, &placed, row, &next);
        }
        drawing_sphere(drawing, row)->radius = 0.0f; /* it still counts, as a particle that is drawn */
    }
    shaping->triangle_count += triangles;
}

static size_t count_slots(const Shapes *shapes) {
    return shapes->form_count + (size_t)LEVELS * LEVELS;
}

static bool make_meshes(Shaping *shaping, orbray_error *error) {
    const Drawing *drawing = shaping->drawing;
    size_t forms = shaping->shapes->form_count;
    MeshArrays *arrays = &shaping->arrays;
    uint32_t count = 0;
    if (!(shaping->recipes = array_new(count_slots(shaping->shapes), sizeof(MeshRecipe), error))) {
        return false;
    }
    for (size_t slot = 0; slot < count_slots(shaping->shapes); slot++) {
        if (shaping->recipe_of[slot]) {
            size_t levels[2] = {(slot - forms) / LEVELS + 1, (slot - forms) % LEVELS + 1};
            shaping->recipes[count++] =
                slot < forms
                    ? (MeshRecipe){.form = &shaping->shapes->forms[slot]}
                    : (MeshRecipe){.blockiness = {LEVELS / (double)levels[0], LEVELS / (double)levels[1]}};
            shaping->recipe_of[slot] = count;
        }
    }
    if (!shape_meshes_make(arrays, shaping->recipes, count, drawing->layer->settings->smooth,
                           drawing->from->threads, error)) {
        return false;
    }
    for (size_t i = 0; i < arrays->mesh_count; i++) {
        arrays->meshes[i].flags |= drawing->geometry->sphere_flags;
    }
    return (arrays->mesh_count == count || fail_at(error, layer_place(drawing->layer),
                                                   "the mesh of a shape has no triangle with an area")) &&
           (arrays->instances = array_new(arrays->instance_count, sizeof(Instance), error)) &&
           (!drawing->from->wants_rows ||
            ((arrays->instance_rows = array_new(arrays->instance_count, sizeof(uint32_t), error)) &&
             (arrays->vertex_rows = array_zeroed(arrays->vertex_count, sizeof(uint32_t), error))));
}

/* Turns the blocks' counts into their places, and makes the room. */
static bool make_room(Shaping *shaping, size_t block_count, orbray_error *error) {
    Rods *rods = shaping->drawing->rods;
    Geometry *geometry = rods->geometry;
    Block total = {geometry->solid_count, 0};
    for (Block *block = shaping->blocks; block < shaping->blocks + block_count; block++) {
        Block own = *block;
        *block = total;
        total = (Block){total.solids + own.solids, total.instances + own.instances};
    }
    if (total.solids > MOST_OF_A_KIND || total.instances > MOST_OF_A_KIND) {
        return fail_at(error, layer_place(shaping->drawing->layer), "a scene can have at most %u shapes",
                       MOST_OF_A_KIND);
    }
    if (total.solids > geometry->solid_count &&
        (!array_reserve(&geometry->solids, &rods->capacity, total.solids, sizeof(Solid), error) ||
         (geometry->sphere_rows && !array_reserve(&geometry->solid_rows, &rods->row_capacity, total.solids,
                                                  sizeof(uint32_t), error)))) {
        return false;
    }
    geometry->solid_count = (uint32_t)total.solids;
    shaping->arrays.instance_count = total.instances;
    return total.instances == 0 || make_meshes(shaping, error);
}

bool shapes_draw(Drawing *drawing, orbray_error *error) {
    const Layer *layer = drawing->layer;
    size_t block_count = (layer->count + BLOCK_ROWS - 1) / BLOCK_ROWS;
    Shaping shaping = {drawing,
                       layer->shapes,
                       quaternion_of_map(&layer->placement),
                       array_zeroed(layer->shapes->form_count, sizeof(Planes), error),
                       array_zeroed(block_count, sizeof(Block), error),
                       .recipe_of = array_zeroed(count_slots(layer->shapes), sizeof(atomic_uint), error)};
    bool ok = shaping.planes && shaping.blocks && shaping.recipe_of && add_planes(&shaping, error);
    if (ok) {
        parallel_for(drawing->from->threads, layer->count, BLOCK_ROWS, count_block, &shaping);
        ok = make_room(&shaping, block_count, error);
    }
    if (ok) {
        parallel_for(drawing->from->threads, layer->count, BLOCK_ROWS, fill_block, &shaping);
        drawing->counts->triangles += shaping.triangle_count;
        ok = mesh_arrays_move(&shaping.arrays, drawing->geometry, layer_place(layer), error);
    }
    mesh_arrays_free(&shaping.arrays);
    free(shaping.planes);
    free(shaping.blocks);
    free((void *)shaping.recipe_of);
    free(shaping.recipes);
    return ok;
}
