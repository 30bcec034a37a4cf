#include "render/record.h"

#include <inttypes.h>

#include "base/digest.h"

/* The large arrays, which the settings only name. */
static uint64_t digest_world(uint64_t digest, const World *world, int threads) {
    size_t items = world->item_count;
    digest = digest_bytes(digest, world->paints, world->paints ? items * sizeof(Paint) : 0, threads);
    digest = digest_bytes(digest, world->capsules, (items - world->first_capsule) * sizeof(Capsule), threads);
    for (uint32_t i = 0; i < world->material_count; i++) {
        digest = digest_bytes(digest, &world->materials[i], offsetof(Material, albedo), 1);
    }
    for (uint32_t i = 0; i < world->plane_count; i++) {
        digest = digest_bytes(digest, &world->planes[i].point, sizeof(Vec3), 1);
    }
    return digest_bytes(digest, &world->frame_key, sizeof world->frame_key, 1);
}

void shot_digest(Shot *shot) {
    int threads = shot->plan.threads;
    const Sky *sky = &shot->stages->world.sky;
    const Figure *figure = &shot->figure;
    uint64_t digest = digest_bytes(0, sky->texels, (size_t)sky->width * sky->height * sizeof(Vec3), threads);
    for (size_t i = 0; i < shot->plan.panel_count; i++) {
        Stage *stage = &shot->stages[i];
        stage->geometry = digest_bytes(0, stage->spheres, stage->world.item_count * sizeof(Sphere), threads);
        digest = digest_world(digest + stage->geometry, &stage->world, threads);
        digest = digest_string(digest, figure->labels[i]);
    }
    for (const Key *key = figure->keys; key < figure->keys + figure->key_count; key++) {
        for (size_t i = 0; !key->ramp && i < key->count; i++) {
            digest = digest_string(digest, key->names[i]);
        }
    }
    shot->digest = digest_string(digest, figure->caption);
}

bool shot_record(const Shot *shot, Text *record, orbray_error *error) {
    /* A camera that is fitted is not in the settings. */
    uint64_t digest =
        digest_bytes(shot->digest, &shot->stages->world.camera, offsetof(Camera, orthographic), 1);
    text_append(record, "# content %016" PRIx64 "\n", digest);
    return settings_write(&shot->settings, NULL, record, error);
}
