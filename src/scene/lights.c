#include "scene/lights.h"

#include <stdlib.h>

#include "base/memory.h"
#include "represent/mesh_arrays.h"
#include "represent/paint.h"

/* In degrees. */
#define SUN_ANGLE 0.53

bool suns_add(World *world, const Settings *settings, orbray_error *error) {
    Sun *suns = array_new(settings->lights.count, sizeof *suns, error);
    free((void *)world->suns);
    world->suns = suns;
    world->sun_count = 0;
    for (size_t i = 0; suns && i < settings->lights.count; i++) {
        const LightSettings *light = &settings->lights.items[i];
        if (light->type != LIGHT_SUN) {
            continue;
        }
        Vec3 direction = narrow(triple_unit(light->direction));
        if (light->space == LIGHT_WITH_CAMERA) {
            direction =
                normalize(from_frame(world->camera.frame, vec3(direction.x, -direction.y, -direction.z)));
        }
        /* A sun whose disc is too small for directions in float to hit is treated as a point. */
        double angle = or_else(light->angle, SUN_ANGLE);
        double opening = angle < 0.01 ? 0 : 1 - cos(0.5 * angle * RADIANS_PER_DEGREE);
        double mean_cosine = 1 - 0.5 * opening;
        Sun sun = {direction, (float)opening,
                   narrow(triple_scale(light->color, light->strength * M_PI / mean_cosine)), 0.0f};
        if (luminance(sun.power) > 0.0f) {
            suns[world->sun_count++] = sun;
            world->features |= FEATURE_SUNS;
        }
    }
    return suns != NULL;
}

static bool add_area_light(Geometry *geometry, const LightSettings *light, Triple up, const Space *space,
                           Materials *materials, orbray_error *error) {
    static const int SIDES[4][2] = {{-1, -1}, {1, -1}, {1, 1}, {-1, 1}};
    MaterialSettings material = plain_diffuse();
    material.type = MATERIAL_EMISSIVE;
    material.strength = light->strength;
    material.is_one_sided = true;
    uint32_t index;
    MeshArrays arrays = {.vertex_count = 4, .quad_count = 1, .mesh_count = 1};
    bool ok = materials_find(materials, &material, MATERIAL_EMISSIVE, light->color, &index, error) &&
              (arrays.vertices = array_new(4, sizeof(Vec3), error)) &&
              (arrays.quads = array_new(1, sizeof(Quad), error)) &&
              (arrays.meshes = array_new(1, sizeof(TriangleMesh), error)) &&
              (!geometry->vertex_rows || (arrays.vertex_rows = array_new(4, sizeof(uint32_t), error)));
    Triple facing = triple_unit(triple_sub(light->look_at, light->position));
    Triple level = triple_cross(triple_unit(up), facing);
    Triple across = triple_length(level) > 1e-9 ? triple_unit(level) : axes_around(up).right;
    for (int i = 0; ok && i < 4; i++) {
        Triple corner = triple_along(light->position, across, SIDES[i][0] * light->width / 2);
        corner = triple_along(corner, triple_cross(facing, across),
                              SIDES[i][1] * or_else(light->height, light->width) / 2);
        corner = space_enter(space, corner);
        ok = triple_length(corner) < SPACE_REACH ||
             fail_at(error, light->place, "the light reaches more than %g radii from the scene", SPACE_REACH);
        arrays.vertices[i] = ok ? narrow(corner) : splat(0.0f);
        arrays.quads->corners[i] = (uint32_t)i;
        if (arrays.vertex_rows) {
            arrays.vertex_rows[i] = NO_ROW;
        }
    }
    if (ok) {
        *arrays.meshes = (TriangleMesh){.paint = paint_plain(index), .quad_count = 1};
        ok = mesh_arrays_move(&arrays, geometry, light->place, error);
    }
    mesh_arrays_free(&arrays);
    return ok;
}

bool area_lights_add(Geometry *geometry, const Settings *settings, const Space *space, Materials *materials,
                     orbray_error *error) {
    bool ok = true;
    for (size_t i = 0; ok && settings->shading == SHADING_LIT && i < settings->lights.count; i++) {
        const LightSettings *light = &settings->lights.items[i];
        ok = light->type != LIGHT_AREA ||
             add_area_light(geometry, light, settings->up, space, materials, error);
    }
    return ok;
}

bool point_light_make(LampNode *leaf, Emitter *emitter, const LightSettings *light, const Space *space) {
    Triple position = space_enter(space, light->position);
    bool has_falloff = light->falloff != false;
    double intensity = fmin(M_PI * light->strength / (has_falloff ? space->unit * space->unit : 1), 1e28);
    if ((light->type != LIGHT_POINT && light->type != LIGHT_SPOT) ||
        !(triple_length(position) < SPACE_REACH)) {
        return false;
    }
    memset(emitter, 0, sizeof *emitter);
    emitter->kind = EMITTER_POINT;
    emitter->point.has_falloff = has_falloff;
    emitter->point.outer_cosine = -3.0f;
    emitter->point.inner_cosine = -2.0f;
    if (light->type == LIGHT_SPOT) {
        double half = 0.5 * or_else(light->angle, SPOT_ANGLE) * RADIANS_PER_DEGREE;
        emitter->point.axis = narrow(triple_unit(triple_sub(light->look_at, light->position)));
        emitter->point.outer_cosine = (float)cos(half);
        emitter->point.inner_cosine =
            (float)fmax(cos(half * (1 - or_else(light->softness, SPOT_SOFTNESS))), cos(half) + 1e-6);
    }
    *leaf = (LampNode){{narrow(position), 0.0f}, narrow(triple_scale(light->color, intensity)), 0.0f};
    /* The tree weighs a lamp by its power over the squared distance, which must cancel where there is no
     * falloff. */
    double reach = has_falloff ? 1 : 1 + triple_dot(position, position);
    leaf->power = (float)fmin((double)luminance(leaf->radiance) * reach / M_PI, 1e28);
    return leaf->power > 1e-30f;
}

/* Lamps, a sky map and the suns get equal shares, since which matters most depends on the point. Among suns
 * the square root of the power counts, so that a dim one is still sampled where the others are hidden. */
void lights_share_samples(World *world) {
    Sun *suns = (Sun *)world->suns;
    int kinds = (world->lamps.count > 0) + (world->sky.texels != NULL) + (world->sun_count > 0);
    float share = kinds ? 1.0f / (float)kinds : 0.0f;
    float total = 0.0f;
    world->lamps.chance = world->lamps.count ? share : 0.0f;
    world->sky.chance = world->sky.texels ? share : 0.0f;
    for (uint32_t i = 0; i < world->sun_count; i++) {
        total += sqrtf(luminance(suns[i].power));
    }
    for (uint32_t i = 0; i < world->sun_count; i++) {
        suns[i].chance = share * sqrtf(luminance(suns[i].power)) / total;
    }
}
