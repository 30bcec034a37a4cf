#include "represent/arrows.h"

#include "backend/geometry_arrays.h"
#include "represent/bodies.h"
#include "structure/vectors.h"

/* In radii of the shaft. An arrow that is shorter than LEAST_LENGTH shrinks as a whole. */
#define HEAD_RADIUS 2.6
#define HEAD_LENGTH 7.5
#define LEAST_LENGTH 12.0

/* The head's pose. Its turn takes z to `way` by the shortest arc, or by half a turn about x. */
static Pose head_pose(Triple tip, Triple way, double radius) {
    double half = HEAD_LENGTH * radius / 2;
    bool is_reversed = way.z < -1 + 1e-12;
    return (Pose){triple_along(tip, way, -half),
                  {is_reversed ? 0 : 1 + way.z, is_reversed ? 1 : -way.y, way.x, 0},
                  triple(HEAD_RADIUS * radius, HEAD_RADIUS * radius, half)};
}

static bool add_arrow(const Drawing *drawing, size_t row, Solid like, orbray_error *error) {
    const Layer *layer = drawing->layer;
    Triple step = triple_scale(affine_vector(&layer->placement, layer_vector(layer, row)),
                               layer->settings->arrow_scale / drawing->from->space->unit);
    double length = triple_length(step);
    if (!has_direction(length)) {
        return true;
    }
    double presence = layer->presence ? column_value(layer->presence, row) : 1;
    double radius =
        presence * fmin(drawing_length(drawing, layer->settings->arrow_radius), length / LEAST_LENGTH);
    Triple start = drawing_point(drawing, layer_center(layer, row));
    Triple way = triple_scale(step, 1 / length);
    Pose pose = head_pose(triple_along(start, step, 1), way, radius);
    Solid head = like;
    uint32_t picked = geometry_row(drawing->geometry, (uint32_t)(layer->first + row));
    return !solid_make_cone(&head, &pose, 0) ||
           (rods_add(drawing->rods, start, triple_scale(way, length - HEAD_LENGTH * radius), radius, like,
                     picked, error) &&
            rods_add_solid(drawing->rods, head, picked, error));
}

bool arrows_draw(const Drawing *drawing, orbray_error *error) {
    const Layer *layer = drawing->layer;
    Triple color = layer->settings->arrow_color;
    MaterialSettings diffuse = plain_diffuse();
    uint32_t material = 0;
    bool ok = !is_set(color.x) ||
              materials_find(drawing->materials, &diffuse, MATERIAL_DIFFUSE, color, &material, error);
    /* Where spheres are cut whole, an arrow goes with its sphere. */
    bool needs_sphere = drawing->geometry->sphere_flags & FLAG_UNCUT;
    for (size_t row = 0; ok && row < layer->count; row++) {
        Solid like = solid_like_sphere(drawing->geometry, layer->first + row);
        like.paint = is_set(color.x) ? paint_plain(material) : like.paint;
        ok = (needs_sphere && drawing_sphere(drawing, row)->radius == 0.0f) ||
             add_arrow(drawing, row, like, error);
    }
    return ok;
}
