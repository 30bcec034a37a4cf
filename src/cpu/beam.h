/* The walk of a beam, which holds all the camera rays of a few pixels, through a tree. It goes from near to
 * far by depth before the camera, which unlike distance is the same for all the beam's rays. */
#ifndef ORBRAY_CPU_BEAM_H
#define ORBRAY_CPU_BEAM_H

#include "cpu/columns.h"

/* The least depth of a body that spans `half_depth` before and behind its centre. */
KERNEL float depth_before(const Camera *camera, const Beam *beam, Vec3 center, float half_depth) {
    return greater(dot(sub(center, beam->axis.origin), camera->frame.z) - half_depth * 1.0001f - beam->width,
                   0.0f);
}

/* The depth of a child's box, or -1 if the beam passes it by. */
KERNEL float beam_box_depth(const Camera *camera, const Beam *beam, const Slabs *slabs, const WideNode *node,
                            size_t lane) {
    Vec3 low = vec3(node->sides[0][0][lane], node->sides[1][0][lane], node->sides[2][0][lane]);
    Vec3 high = vec3(node->sides[0][1][lane], node->sides[1][1][lane], node->sides[2][1][lane]);
    Vec3 center = scale(add(low, high), 0.5f);
    Vec3 half = scale(sub(high, low), 0.5f);
    float half_depth = dot(half, absolute(camera->frame.z));
    Vec3 reach =
        mul(add(half, splat(beam_radius_beside(camera, beam, center, half_depth))), absolute(slabs->inverse));
    Vec3 middle = mul(sub(center, beam->axis.origin), slabs->inverse);
    float enter = greater(largest(sub(middle, reach)), 0.0f);
    float leave = -largest(negate(add(middle, reach)));
    float depth = enter <= leave * BOX_FAR_SLACK ? depth_before(camera, beam, center, half_depth) : -1.0f;
    return half.x >= 0.0f ? depth : -1.0f;
}

KERNEL float beam_sphere_depth(const Camera *camera, const Beam *beam, const SphereLeaf *leaf, size_t lane) {
    Sphere sphere = leaf_sphere(leaf, lane);
    float depth = depth_before(camera, beam, sphere.center, sphere.radius);
    return beam_meets_sphere(camera, beam, sphere) && sphere.radius > 0.0f ? depth : -1.0f;
}

/* Seen along the beam, the capsule is a line segment that must come near enough to the beam's axis. */
KERNEL float beam_solid_depth(const Camera *camera, const Beam *beam, const SolidLeaf *leaf, size_t lane) {
    Vec3 center = wide_lane(&leaf->center, lane);
    Vec3 to_end = wide_lane(&leaf->to_end, lane);
    Vec3 to_center = sub(center, beam->axis.origin);
    Vec3 direction = beam->axis.direction;
    Vec3 aside = along(to_center, direction, -dot(to_center, direction));
    Vec3 drift = along(to_end, direction, -dot(to_end, direction));
    Vec3 gap = along(aside, drift, -clamped(dot(aside, drift) / (dot(drift, drift) + 1e-30f), -1.0f, 1.0f));
    float half_depth = fabsf(dot(to_end, camera->frame.z)) + leaf->radius[lane];
    float reach = leaf->radius[lane] + beam_radius_beside(camera, beam, center, half_depth);
    float depth = depth_before(camera, beam, center, half_depth);
    return dot(gap, gap) <= reach * fabsf(reach) ? depth : -1.0f;
}

/* The least and the most that edge_side() can be for a ray within `radius` of the beam's axis. */
KERNEL Vec2 beam_edge_sides(Vec3 from, Vec3 to, float radius) {
    Vec2 edge = {to.x - from.x, to.y - from.y};
    float side = from.x * edge.y - from.y * edge.x;
    float doubt = radius * (fabsf(edge.x) + fabsf(edge.y));
    return (Vec2){side - doubt, side + doubt};
}

KERNEL Vec3 in_view(const Beam *beam, Frame view, Vec3 point) {
    return to_frame(view, sub(point, beam->axis.origin));
}

/* The x and y of `view` lie across the beam, and its z is the camera's. */
KERNEL float beam_triangle_depth(const Camera *camera, const Beam *beam, Frame view, Triangle triangle) {
    Vec3 a = in_view(beam, view, triangle.a);
    Vec3 b = in_view(beam, view, triangle.b);
    Vec3 c = in_view(beam, view, triangle.c);
    Box box = box_join(box_at(a), box_join(box_at(b), box_at(c)));
    float size = largest(sub(box.high, box.low));
    float radius = greater(beam_radius(camera, beam, box.low.z), beam_radius(camera, beam, box.high.z)) +
                   0x1p-19f * size;
    Vec2 ab = beam_edge_sides(a, b, radius);
    Vec2 bc = beam_edge_sides(b, c, radius);
    Vec2 ca = beam_edge_sides(c, a, radius);
    float outside = lesser(greater(greater(ab.x, bc.x), ca.x), -lesser(lesser(ab.y, bc.y), ca.y));
    float aside = greater(greater(box.low.x, box.low.y), -lesser(box.high.x, box.high.y)) - radius;
    float depth = greater(box.low.z - 1e-4f * size - beam->width, 0.0f);
    return greater(greater(outside, aside), -box.high.z - radius) <= 0.0f && size > 0.0f ? depth : -1.0f;
}

/* The depths of a leaf's primitives, with -1 for those that the beam passes by. */
KERNEL Lanes beam_leaf_depths(const Camera *camera, const Beam *beam, TreeKind kind, const void *leaf) {
    float depths[WIDTH];
    if (kind == TREE_SPHERES) {
        EACH_ROW (lane, WIDTH) {
            depths[lane] = beam_sphere_depth(camera, beam, leaf, lane);
        }
    } else if (kind == TREE_SOLIDS) {
        EACH_ROW (lane, WIDTH) {
            depths[lane] = beam_solid_depth(camera, beam, leaf, lane);
        }
    } else {
        const WideVec3 *corners = ((const QuadLeaf *)leaf)->corners;
        WideVec3 third = wide_swap_pairs(corners[0]);
        Frame view = frame_around(beam->axis.direction);
        view.z = camera->frame.z;
        EACH_ROW (lane, WIDTH) {
            depths[lane] =
                beam_triangle_depth(camera, beam, view,
                                    (Triangle){wide_lane(&corners[0], lane), wide_lane(&corners[1], lane),
                                               wide_lane(&third, lane)});
        }
    }
    return lanes_load(depths);
}

KERNEL Lanes beam_node_depths(const Camera *camera, const Beam *beam, const Slabs *slabs,
                              const WideNode *node) {
    float depths[WIDTH];
    EACH_ROW (lane, WIDTH) {
        depths[lane] = beam_box_depth(camera, beam, slabs, node, lane);
    }
    return lanes_load(depths);
}

/* Walks on to the next leaf with primitives in the beam, and returns their lanes; or 0 at the end, when the
 * last pop has emptied the stack. It does not look into instances. The copies of the camera and the beam can
 * stay in registers. */
KERNEL uint32_t beam_next_leaf(Walk *walk, const WideNode *root, TreeKind kind, Camera camera, Beam beam) {
    Slabs slabs = slabs_of(beam.axis);
    for (; walk->size > 0; walk_pop(walk)) {
        bool at_leaf = walk->at & LINK_LEAF;
        if (at_leaf && kind == TREE_INSTANCES) {
            return 1;
        }
        Lanes found = at_leaf ? beam_leaf_depths(&camera, &beam, kind, leaf_at(root, walk->at))
                              : beam_node_depths(&camera, &beam, &slabs, node_at(root, walk->at));
        Ints met = lanes_at_most(lanes_splat(0.0f), found) & lanes_at_most(found, lanes_splat(walk->limit));
        if (!at_leaf) {
            walk_push(walk, node_at(root, walk->at), met, found);
        } else if (lanes_where(met)) {
            return lanes_where(met);
        }
    }
    return 0;
}

static bool beam_is_empty(const Trees *trees, const Camera *camera, const Beam *beam) {
    for (TreeKind kind = 0; kind < TREE_KINDS; kind++) {
        Walk walk;
        walk_start(&walk, beam->axis, FAR_AWAY, true);
        if (trees->of[kind].nodes && beam_next_leaf(&walk, trees->of[kind].nodes, kind, *camera, *beam)) {
            return false;
        }
    }
    return true;
}

#endif
