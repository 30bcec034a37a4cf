/* An output is made from three things: the World that a back end traces, the annotations that are drawn over
 * it, and the settings. Each goes into the record whole, so what is added to one of them needs no line here.
 */
#include "render/record.h"

#include <inttypes.h>

#include "backend/geometry_arrays.h"
#include "base/digest.h"

void prepared_digest(PreparedScene *prepared) {
    int threads = prepared->styling.threads;
    /* A window keeps the rows for picking, and its picture must still have the record of a plain render. */
    bool shows_rows = prepared->settings.render.passes & PASS_INDEX;
    uint64_t digest = world_digest_arrays(&prepared->device_scenes->world, OWNER_SHARED, threads);
    for (size_t i = 0; i < prepared->styling.panel_count; i++) {
        DeviceScene *device_scene = &prepared->device_scenes[i];
        const World *world = &device_scene->world;
        device_scene->shape_digest = geometry_digest(&world->geometry, ROLE_SHAPE, threads);
        const uint64_t parts[] = {device_scene->shape_digest,
                                  geometry_digest(&world->geometry, ROLE_LOOK, threads),
                                  shows_rows ? geometry_digest(&world->geometry, ROLE_ROWS, threads) : 0,
                                  world_digest_arrays(world, OWNER_SCENE, threads)};
        digest = digest_bytes(digest, parts, sizeof parts, 1);
    }
    prepared->digest = digest;
}

/* Adds what a move of the camera can change. The unit scales the depth pass. */
static uint64_t digest_with_view(const PreparedScene *prepared) {
    uint64_t digest = digest_bytes(prepared->digest, &prepared->styling.space.unit, sizeof(double), 1);
    for (size_t i = 0; i < prepared->styling.panel_count; i++) {
        const World *world = &prepared->device_scenes[i].world;
        const uint64_t parts[] = {world_digest_fields(world), world_digest_arrays(world, OWNER_VIEW, 1)};
        digest = digest_bytes(digest, parts, sizeof parts, 1);
    }
    return digest;
}

void prepared_add_exposure(PreparedScene *prepared, const PreparedScene *exposure) {
    prepared->digest =
        digest_bytes(prepared->digest, &(uint64_t){digest_with_view(exposure)}, sizeof(uint64_t), 1);
}

bool prepared_record(const PreparedScene *prepared, Text *record, orbray_error *error) {
    uint64_t digest = digest_string(digest_with_view(prepared), orbray_version());
    if (!figure_digest(&prepared->figure, &digest, error)) {
        return false;
    }
    text_append(record, "# content %016" PRIx64 "\n", digest);
    return settings_write(&prepared->settings, NULL, record, error);
}
