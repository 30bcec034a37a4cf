/* Each node splits its lamps at the median of their longest axis. Equal halves let a leaf's number spell the
 * way to it, so nodes need no links. */
#include "scene/lamp_tree.h"

#include <stdlib.h>

#include "base/memory.h"
#include "kernel/convex.h"

typedef struct Lamp {
    float center[3];
    uint32_t sphere;
} Lamp;

typedef struct LampBuild {
    const World *world;
    const Sphere *spheres;
    Lamp *lamps;
    uint32_t *of_sphere;
} LampBuild;

static int longest_axis(const Lamp *lamps, size_t count) {
    int longest = 0;
    float most = 0.0f;
    for (int axis = 0; axis < 3; axis++) {
        float low = lamps[0].center[axis];
        float high = low;
        for (size_t i = 1; i < count; i++) {
            low = lesser(lamps[i].center[axis], low);
            high = greater(lamps[i].center[axis], high);
        }
        longest = high - low > most ? axis : longest;
        most = greater(high - low, most);
    }
    return longest;
}

/* Hoare's selection, with pivots chosen by hashing. */
static void put_lower_half_first(Lamp *lamps, int64_t count, int axis) {
    int64_t middle = count / 2;
    for (int64_t low = 0, high = count - 1; low < high;) {
        float pivot = lamps[low + hash((uint32_t)(low ^ high << 8)) % (high - low + 1)].center[axis];
        int64_t left = low;
        int64_t right = high;
        while (left <= right) {
            while (lamps[left].center[axis] < pivot) {
                left++;
            }
            while (lamps[right].center[axis] > pivot) {
                right--;
            }
            if (left <= right) {
                Lamp swapped = lamps[left];
                lamps[left++] = lamps[right];
                lamps[right--] = swapped;
            }
        }
        low = right < middle ? left : low;
        high = left > middle ? right : high;
    }
}

/* A node is centred where its light is, which gives the best estimate for a distant point. */
static LampNode join(const LampNode *a, const LampNode *b) {
    float power = a->power + b->power;
    Vec3 center = blend(a->bound.center, b->bound.center, b->power / power);
    Vec3 to_a = sub(a->bound.center, center);
    Vec3 to_b = sub(b->bound.center, center);
    float radius =
        greater(sqrtf(dot(to_a, to_a)) + a->bound.radius, sqrtf(dot(to_b, to_b)) + b->bound.radius);
    return (LampNode){.bound = {center, radius}, .power = power};
}

static LampNode leaf_of(const LampBuild *build, uint32_t sphere) {
    Vec3 radiance = sphere_color(build->world, sphere);
    return (LampNode){build->spheres[sphere], radiance,
                      lesser(luminance(radiance) * squared(build->spheres[sphere].radius), 1e28f)};
}

static void build_node(const LampBuild *build, LampNode *node, uint32_t first, uint32_t count) {
    if (count == 1) {
        *node = leaf_of(build, build->lamps[first].sphere);
        build->of_sphere[build->lamps[first].sphere] = first;
        return;
    }
    uint32_t half = count / 2;
    put_lower_half_first(build->lamps + first, count, longest_axis(build->lamps + first, count));
    build_node(build, node + 1, first, half);
    build_node(build, node + 2 * (size_t)half, first + half, count - half);
    *node = join(node + 1, node + 2 * (size_t)half);
}

/* Only whole, opaque spheres are sampled. Bounces find the rest. */
static bool is_lamp(const LampBuild *build, uint32_t sphere) {
    const World *world = build->world;
    const Material *material = sphere_material(world, sphere);
    return material->type == MATERIAL_EMISSIVE && material->opacity == 1.0f &&
           ((world->geometry.sphere_flags & FLAG_UNCUT) || cuts_keep(world, build->spheres[sphere])) &&
           leaf_of(build, sphere).power > 1e-30f;
}

bool lamp_tree_build(World *world, orbray_error *error) {
    const Sphere *spheres = world->geometry.spheres;
    LampBuild build = {world, spheres, NULL, NULL};
    uint32_t count = 0;
    for (uint32_t i = 0; (world->features & FEATURE_LAMPS) && i < world->geometry.sphere_count; i++) {
        count += is_lamp(&build, i);
    }
    if (count == 0) {
        return true;
    }
    LampNode *nodes = array_new(2 * (size_t)count - 1, sizeof *nodes, error);
    build.of_sphere = array_new(world->geometry.sphere_count, sizeof *build.of_sphere, error);
    build.lamps = array_new(count, sizeof *build.lamps, error);
    world->lamps = (Lamps){.nodes = nodes, .of_sphere = build.of_sphere};
    bool ok = nodes && build.of_sphere && build.lamps;
    for (uint32_t i = 0; ok && i < world->geometry.sphere_count; i++) {
        Vec3 center = spheres[i].center;
        build.of_sphere[i] = NO_LAMP;
        if (is_lamp(&build, i)) {
            build.lamps[world->lamps.count++] = (Lamp){{center.x, center.y, center.z}, i};
        }
    }
    if (ok) {
        build_node(&build, nodes, 0, count);
    }
    free(build.lamps);
    return ok;
}
