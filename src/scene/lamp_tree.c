/* Each node splits its lamps at the median of their longest axis. Equal halves let a leaf's number spell the
 * way to it, so nodes need no links. */
#include "scene/lamp_tree.h"

#include <stdlib.h>

#include "base/memory.h"
#include "kernel/convex.h"
#include "kernel/mesh.h"
#include "represent/triangles.h"
#include "scene/lights.h"

/* Sources number what could be a lamp: the spheres, then the halves of the quads, then the scene's lights. */
typedef struct Lamp {
    float center[3];
    uint32_t source;
} Lamp;

typedef struct LampBuild {
    const World *world;
    const Settings *settings;
    const Space *space;
    size_t first_light; /* among the sources */
    Lamp *lamps;
    uint32_t *of_sphere, *of_triangle;
    Emitter *emitters;
} LampBuild;

static bool is_plain_lamp(const Material *material) {
    return material->type == MATERIAL_EMISSIVE && material->opacity == 1.0f && !material->texture;
}

static bool sphere_lamp_make(const World *world, uint32_t index, LampNode *leaf) {
    Sphere sphere = world->geometry.spheres[index];
    if (!is_plain_lamp(sphere_material(world, index))) {
        return false;
    }
    Vec3 radiance = sphere_color(world, index);
    *leaf = (LampNode){sphere, radiance, lesser(luminance(radiance) * squared(sphere.radius), 1e28f)};
    return leaf->power > 1e-30f && ((world->geometry.sphere_flags & FLAG_UNCUT) || cuts_keep(world, sphere));
}

static bool triangle_lamp_make(const World *world, uint32_t half, LampNode *leaf, Emitter *emitter) {
    const Geometry *geometry = &world->geometry;
    const TriangleMesh *mesh = &geometry->meshes[mesh_of_quad(geometry, half / 2)];
    Paint paint = quad_paint(geometry, mesh, NULL, half / 2);
    const Material *material = &world->materials[paint.material];
    bool is_lamp = is_plain_lamp(material) && !(mesh->flags & FLAG_INSTANCED);
    Quad at = triangle_vertices(geometry, primitive_id(PRIMITIVE_QUAD, half / 2) | half % 2);
    Vec3 *corners = emitter->corners;
    const Paint *tints = mesh->flags & FLAG_VERTEX_PAINTS ? geometry->vertex_paints : NULL;
    for (int k = 0; is_lamp && k < 3; k++) {
        corners[k] = geometry->vertices[at.corners[k]];
        is_lamp = cuts_keep(world, (Sphere){corners[k], 0.0f}) &&
                  (!tints || memcmp(&tints[at.corners[k]], &tints[at.corners[0]], sizeof(Paint)) == 0);
    }
    if (!is_lamp) {
        return false;
    }
    *leaf = (LampNode){{scale(add(add(corners[0], corners[1]), corners[2]), 1.0f / 3), 0.0f},
                       paint_color(world, paint),
                       0.0f};
    if (tints) {
        leaf->radiance = mul(leaf->radiance, paint_tint(tints[at.corners[0]]));
    }
    for (int k = 0; k < 3; k++) {
        leaf->bound.radius =
            greater((float)triple_length(widen(sub(corners[k], leaf->bound.center))), leaf->bound.radius);
    }
    double area = triple_length(face_cross(corners, (Face){{0, 1, 2}})) / 2;
    leaf->power = (float)fmin((double)luminance(leaf->radiance) * area / (2 * M_PI), 1e28);
    emitter->kind = material->is_one_sided ? EMITTER_FRONT_OF_TRIANGLE : EMITTER_TRIANGLE;
    return leaf->power > 1e-30f;
}

/* Only what is whole, opaque, of one colour and not instanced is sampled as a lamp. Bounces find the rest. */
static bool lamp_make(const LampBuild *build, size_t source, LampNode *leaf, Emitter *emitter) {
    size_t spheres = build->world->geometry.sphere_count;
    memset(emitter, 0, sizeof *emitter);
    return source < spheres ? sphere_lamp_make(build->world, (uint32_t)source, leaf)
           : source < build->first_light
               ? triangle_lamp_make(build->world, (uint32_t)(source - spheres), leaf, emitter)
               : point_light_make(leaf, emitter, &build->settings->lights.items[source - build->first_light],
                                  build->space);
}

static uint32_t *place_of(const LampBuild *build, uint32_t source) {
    uint32_t spheres = build->world->geometry.sphere_count;
    return source < spheres ? &build->of_sphere[source] : &build->of_triangle[source - spheres];
}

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

static void build_node(const LampBuild *build, LampNode *node, uint32_t first, uint32_t count) {
    if (count == 1) {
        const Lamp *lamp = &build->lamps[first];
        Emitter emitter;
        lamp_make(build, lamp->source, node, &emitter);
        if (build->emitters) {
            build->emitters[first] = emitter;
        }
        if (lamp->source < build->first_light) {
            *place_of(build, lamp->source) = first;
        }
        return;
    }
    uint32_t half = count / 2;
    put_lower_half_first(build->lamps + first, count, longest_axis(build->lamps + first, count));
    build_node(build, node + 1, first, half);
    build_node(build, node + 2 * (size_t)half, first + half, count - half);
    *node = join(node + 1, node + 2 * (size_t)half);
}

static bool has_emissive_material(const World *world) {
    uint32_t i = 0;
    while (i < world->material_count && world->materials[i].type != MATERIAL_EMISSIVE) {
        i++;
    }
    return i < world->material_count;
}

static bool find_lamps(LampBuild *build, size_t *count, orbray_error *error) {
    size_t capacity = 0;
    size_t end = build->first_light + build->settings->lights.count;
    for (size_t source = has_emissive_material(build->world) ? 0 : build->first_light; source < end;
         source++) {
        LampNode leaf;
        Emitter emitter;
        if (lamp_make(build, source, &leaf, &emitter)) {
            if (!array_reserve(&build->lamps, &capacity, *count + 1, sizeof(Lamp), error)) {
                return false;
            }
            Vec3 center = leaf.bound.center;
            build->lamps[(*count)++] = (Lamp){{center.x, center.y, center.z}, (uint32_t)source};
        }
    }
    return true;
}

static uint32_t *no_lamps(size_t count, orbray_error *error) {
    uint32_t *places = array_new(count, sizeof *places, error);
    return places ? memset(places, 0xff, count * sizeof *places) : NULL;
}

bool lamp_tree_build(World *world, const Settings *settings, const Space *space, orbray_error *error) {
    const Geometry *geometry = &world->geometry;
    LampBuild build = {world, settings, space,
                       .first_light = geometry->sphere_count + 2 * (size_t)geometry->quad_count};
    size_t count = 0;
    bool ok = find_lamps(&build, &count, error);
    if (ok && count > 0) {
        bool has_emitters = build.lamps[count - 1].source >= geometry->sphere_count;
        LampNode *nodes = array_new(2 * count - 1, sizeof *nodes, error);
        ok = nodes && (build.of_sphere = no_lamps(geometry->sphere_count, error)) &&
             (!has_emitters || ((build.emitters = array_new(count, sizeof(Emitter), error)) &&
                                (build.of_triangle = no_lamps(2 * (size_t)geometry->quad_count, error))));
        world->lamps =
            (Lamps){nodes, build.of_sphere, build.of_triangle, build.emitters, (uint32_t)count, 0.0f};
        world->features |= FEATURE_LAMPS | (has_emitters ? FEATURE_EMITTERS : 0);
        if (ok) {
            build_node(&build, nodes, 0, (uint32_t)count);
        }
    }
    free(build.lamps);
    return ok;
}
