#include "render/record.h"

#include <inttypes.h>

#include "backend/geometry_arrays.h"
#include "base/digest.h"
#include "image/font_file.h"

/* Digests what comes from the data files, which the settings only name. */
static uint64_t digest_world(uint64_t digest, const World *world, int threads) {
    digest += 3 * geometry_digest(&world->geometry, ROLE_LOOK, threads);
    for (uint32_t i = 0; i < world->material_count; i++) {
        digest = digest_bytes(digest, &world->materials[i], offsetof(Material, albedo), 1);
    }
    for (uint32_t i = 0; i < world->plane_count; i++) {
        digest = digest_bytes(digest, &world->planes[i].point, sizeof(Vec3), 1);
    }
    return digest_bytes(digest, &world->frame_key, sizeof world->frame_key, 1);
}

void prepared_digest(PreparedScene *prepared) {
    int threads = prepared->styling.threads;
    const Sky *sky = &prepared->device_scenes->world.sky;
    const Figure *figure = &prepared->figure;
    uint64_t digest = digest_bytes(0, sky->texels, (size_t)sky->width * sky->height * sizeof(Vec3), threads);
    for (size_t i = 0; i < prepared->styling.panel_count; i++) {
        DeviceScene *device_scene = &prepared->device_scenes[i];
        device_scene->shape_digest = geometry_digest(&device_scene->world.geometry, ROLE_SHAPE, threads);
        digest = digest_world(digest + device_scene->shape_digest, &device_scene->world, threads);
        digest = digest_string(digest, figure->labels[i]);
    }
    for (const Key *key = figure->keys; key < figure->keys + figure->key_count; key++) {
        for (size_t i = 0; !key->ramp && i < key->count; i++) {
            digest = digest_string(digest, key->names[i]);
        }
    }
    prepared->digest = digest_string(digest + font_file_digest(figure->font), figure->caption);
}

bool prepared_record(const PreparedScene *prepared, Text *record, orbray_error *error) {
    /* A fitted camera is not written in the settings, so it goes into the digest. */
    uint64_t digest = digest_bytes(prepared->digest, &prepared->device_scenes->world.camera,
                                   offsetof(Camera, orthographic), 1);
    text_append(record, "# content %016" PRIx64 "\n", digest);
    return settings_write(&prepared->settings, NULL, record, error);
}
