/* Rendering in tests, on each back end. */
#ifndef ORBRAY_TESTS_RENDER_H
#define ORBRAY_TESTS_RENDER_H

#include "base/error.h"
#include "support/check.h"

/* A test that gets the name of a `device`. It is skipped if that is absent. */
#define DEVICE_TEST(name)                                                                                    \
    static void name##_on(const char *device);                                                               \
    static void name(void **state) {                                                                         \
        require_device(*state);                                                                              \
        name##_on(*state);                                                                                   \
    }                                                                                                        \
    static void name##_on(const char *device)

#define ON_DEVICE(name, device)                                                                              \
    { #name " on " device, name, NULL, NULL, (void *)(device) }
#define ON_BOTH(name) ON_DEVICE(name, "cpu"), ON_DEVICE(name, "cuda")

void require_device(const char *device);

/* From the text of a scene file. */
orbray_scene *scene_of(const char *format, ...) PRINTF_LIKE(1, 2);

void set(orbray_scene *scene, const char *key, const char *value);

orbray_renderer *renderer_on(const char *device, int threads, orbray_sphere_cache cache);

/* With the scene loaded and its data kept, so that it can be picked. */
orbray_renderer *picker_on(const char *device, const orbray_scene *scene);

/* The scene's samples, `step` at a time, or as the renderer likes for 0. */
orbray_image *render_with(orbray_renderer *renderer, const orbray_scene *scene, uint32_t step);

/* Also destroys the scene. */
orbray_image *render_on(const char *device, orbray_scene *scene);

/* These destroy the images. */
double image_mean(orbray_image *image, int channel);
void assert_same_bytes(orbray_image *a, orbray_image *b);
double mean_difference(orbray_image *a, orbray_image *b);

/* Seeded, in [low, high). */
double uniform(uint64_t *seed, double low, double high);

#endif
