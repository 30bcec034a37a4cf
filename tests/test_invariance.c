/* What must not change a picture. */
#include <stdio.h>

#include "base/memory.h"
#include "support/render.h"

/* One for each compiled set of features. */
static const char *const LOOKS[] = {
    "lights: []\nbackground: environment\nenvironment: {gradient: {top: white, bottom: navy}}",
    "floor: solid", "planes: [{point: [0, 0, -6], checker: {size: 2}, material: glossy}]\nbackground: teal"};
static const char *const MATERIALS[] = {
    "[diffuse, diffuse]", "[glossy, diffuse]",
    "[glass, metal, {type: glass, roughness: 0.4}, {type: emissive, strength: 40}, glossy]"};

typedef struct Cloud {
    size_t look, count;
    double radius;
    double unit, offset;
    bool has_outlier;
} Cloud;

static orbray_scene *cloud_scene(Cloud cloud) {
    typedef struct Row {
        double center[3], radius;
        uint8_t rgb[3];
        int32_t material;
    } Row;
    Row *rows = calloc(cloud.count + 1, sizeof *rows);
    uint64_t seed = 11;
    for (size_t i = 0; i <= cloud.count; i++) {
        for (int axis = 0; axis < 3; axis++) {
            rows[i].center[axis] =
                (i == cloud.count ? 1e9 : uniform(&seed, -4, 4)) * cloud.unit + cloud.offset;
            rows[i].rgb[axis] = (uint8_t)uniform(&seed, 60, 256);
        }
        rows[i].radius = cloud.radius * uniform(&seed, 0.5, 1) * cloud.unit;
        rows[i].material = (int32_t)(i % (cloud.look == 2 ? 5 : 2));
    }
    const orbray_column columns[] = {{"x", &rows->center[0], ORBRAY_FLOAT64, sizeof *rows},
                                     {"y", &rows->center[1], ORBRAY_FLOAT64, sizeof *rows},
                                     {"z", &rows->center[2], ORBRAY_FLOAT64, sizeof *rows},
                                     {"radius", &rows->radius, ORBRAY_FLOAT64, sizeof *rows},
                                     {"red", &rows->rgb[0], ORBRAY_UINT8, sizeof *rows},
                                     {"green", &rows->rgb[1], ORBRAY_UINT8, sizeof *rows},
                                     {"blue", &rows->rgb[2], ORBRAY_UINT8, sizeof *rows},
                                     {"kind", &rows->material, ORBRAY_INT32, sizeof *rows}};
    orbray_scene *scene = scene_of("%s\nlayers: []\nrender: {size: [37, 29], spp: 30}", LOOKS[cloud.look]);
    orbray_error error;
    assert_ok(
        !orbray_scene_add_spheres(scene, cloud.count + cloud.has_outlier, columns, COUNT_OF(columns), &error),
        &error);
    set(scene, "layers.0.material_by", "kind");
    set(scene, "layers.0.materials", MATERIALS[cloud.look]);
    free(rows);
    return scene;
}

DEVICE_TEST(threads_and_batches_give_the_same_bytes) {
    static const uint32_t steps[] = {1, 3, 15, 30};
    orbray_renderer *first = renderer_on(device, 1, ORBRAY_SPHERE_CACHE_AUTO);
    for (size_t look = 0; look < COUNT_OF(LOOKS); look++) {
        orbray_scene *scene = cloud_scene((Cloud){look, 200, 0.7, 1, 0, false});
        for (size_t i = 0; i < COUNT_OF(steps); i++) {
            orbray_renderer *other = renderer_on(device, 2 + (int)i * 3, ORBRAY_SPHERE_CACHE_AUTO);
            assert_same_bytes(render_with(first, scene, 0), render_with(other, scene, steps[i]));
            orbray_renderer_destroy(other);
        }
        orbray_scene_destroy(scene);
    }
    orbray_renderer_destroy(first);
}

DEVICE_TEST(a_window_shows_the_denoised_picture_and_does_not_change_it) {
    enum { BYTES = 37 * 29 * 4 };
    orbray_error error;
    orbray_scene *scene = cloud_scene((Cloud){1, 200, 0.7, 1, 0, false});
    set(scene, "render.noise", "0.03");
    set(scene, "background", "white");
    orbray_renderer *renderer = renderer_on(device, 2, ORBRAY_SPHERE_CACHE_AUTO);
    orbray_image *unwatched = render_with(renderer, scene, 0);
    uint8_t shown[BYTES] = {0};
    assert_ok(!orbray_renderer_load(renderer, scene, &error), &error);
    for (orbray_stats stats = {0}; !stats.finished; orbray_renderer_stats(renderer, &stats, sizeof stats)) {
        assert_ok(!orbray_renderer_add_samples(renderer, 1, &error) &&
                      !orbray_renderer_show(renderer, shown, &error),
                  &error);
    }
    orbray_image *watched;
    assert_ok(!orbray_renderer_image(renderer, &watched, &error), &error);
    uint8_t written[BYTES];
    orbray_image_bytes(watched, written);
    for (size_t i = 0; i < BYTES; i++) {
        assert_near(shown[i], written[i], 1.5);
    }
    assert_same_bytes(unwatched, watched);
    orbray_renderer_destroy(renderer);
    orbray_scene_destroy(scene);
}

DEVICE_TEST(the_seed_changes_the_noise) {
    Cloud cloud = {1, 200, 0.7, 1, 0, false};
    orbray_scene *reseeded = cloud_scene(cloud);
    set(reseeded, "render.seed", "1");
    assert_near(mean_difference(render_on(device, cloud_scene(cloud)), render_on(device, reseeded)), 0.02,
                0.019);
}

DEVICE_TEST(unit_origin_and_outliers_do_not_matter) {
    static const Cloud clouds[] = {{1, 200, 0.7, 1e-10, 0, false},
                                   {1, 200, 0.7, 3e19, 0, false},
                                   {1, 200, 0.7, 1, 5e6, false},
                                   {1, 200, 0.7, 1, 0, true}};
    for (size_t i = 0; i < COUNT_OF(clouds); i++) {
        orbray_image *plain = render_on(device, cloud_scene((Cloud){1, 200, 0.7, 1, 0, false}));
        assert_near(mean_difference(plain, render_on(device, cloud_scene(clouds[i]))), 0, 2e-4);
    }
}

/* A large tree has kernels of its own, and tiles so dense that the cache holds only their nearest spheres. */
DEVICE_TEST(a_large_scene_is_the_same_with_any_cache_and_on_the_cpu) {
    static const char *const cameras[] = {"{zoom: 3}", "{orthographic: true, zoom: 3}",
                                          "{zoom: 9, aperture: 0.05}"};
    orbray_renderer *cached = renderer_on(device, 0, ORBRAY_SPHERE_CACHE_ON);
    orbray_renderer *plain = renderer_on(device, 0, ORBRAY_SPHERE_CACHE_OFF);
    for (size_t look = 0; look < COUNT_OF(LOOKS); look++) {
        orbray_scene *scene = cloud_scene((Cloud){look, 70000, 0.12, 1, 0, false});
        set(scene, "camera", cameras[look]);
        set(scene, "render", "{size: [60, 40], spp: 48, max_bounces: 3}");
        assert_same_bytes(render_with(cached, scene, 0), render_with(plain, scene, 0));
        orbray_image *image = render_with(cached, scene, 8);
        assert_near(mean_difference(image, render_on("cpu", scene)), 0, 0.004);
    }
    orbray_renderer_destroy(cached);
    orbray_renderer_destroy(plain);
}

DEVICE_TEST(the_sphere_cache_gives_the_same_bytes) {
    static const char *const cameras[] = {"{}", "{orthographic: true}", "{aperture: 0.3}",
                                          "{aperture: 0.2, orthographic: true}",
                                          "{position: [0.5, 0, 0], look_at: [3, 1, 0], fov: 150}"};
    static const char *const renders[] = {"{size: [1, 1], spp: 70}", "{size: [131, 67], spp: 1, filter: box}",
                                          "{size: [50, 41], spp: 24, filter: tent}",
                                          "{size: [61, 3], spp: 64}"};
    static const Cloud clouds[] = {{0, 0, 1, 1, 0, false},
                                   {1, 1, 3, 1, 0, false},
                                   {2, 60, 1, 1, 0, true},
                                   {0, 2000, 0.05, 1, 0, false},
                                   {1, 3000, 0.4, 1, 0, false}};
    orbray_renderer *renderers[3];
    for (orbray_sphere_cache cache = 0; cache < 3; cache++) {
        renderers[cache] = renderer_on(device, 0, cache);
    }
    for (size_t i = 0; i < COUNT_OF(cameras) * COUNT_OF(renders) * COUNT_OF(clouds); i++) {
        orbray_scene *scene = cloud_scene(clouds[i / COUNT_OF(cameras) / COUNT_OF(renders)]);
        if (i % 7 < 3) { /* where empty tiles are not traced */
            set(scene, "environment.gradient", "{top: auto, bottom: auto}");
            set(scene, "floor", "none");
        }
        set(scene, "camera", cameras[i % COUNT_OF(cameras)]);
        set(scene, "render", renders[i / COUNT_OF(cameras) % COUNT_OF(renders)]);
        assert_same_bytes(
            render_with(renderers[ORBRAY_SPHERE_CACHE_OFF], scene, 0),
            render_with(renderers[i % 3 ? ORBRAY_SPHERE_CACHE_ON : ORBRAY_SPHERE_CACHE_AUTO], scene, 0));
        orbray_scene_destroy(scene);
    }
    for (int cache = 0; cache < 3; cache++) {
        orbray_renderer_destroy(renderers[cache]);
    }
}

/* A picture's size chooses the tiles, the squares in which they are listed, and how many lanes share the
 * denoiser's rays of a pixel. So does the number of samples that are traced at a time. */
DEVICE_TEST(a_large_picture_is_the_same_with_any_cache_and_batch) {
    static const char *const sizes[] = {"[401, 303]", "[1003, 701]", "[1301, 803]", "[1999, 1203]"};
    static const Cloud clouds[] = {
        {0, 2000, 0.05, 1, 0, false}, {2, 60, 1, 1, 0, true}, {1, 70000, 0.12, 1, 0, false}};
    orbray_renderer *cached = renderer_on(device, 0, ORBRAY_SPHERE_CACHE_AUTO);
    orbray_renderer *plain = renderer_on(device, 0, ORBRAY_SPHERE_CACHE_OFF);
    for (size_t i = 0; i < COUNT_OF(sizes) * COUNT_OF(clouds); i++) {
        orbray_scene *scene = cloud_scene(clouds[i % COUNT_OF(clouds)]);
        set(scene, "render", "{spp: 45, max_bounces: 3, denoiser: builtin}");
        set(scene, "render.size", sizes[i / COUNT_OF(clouds)]);
        assert_same_bytes(render_with(cached, scene, 0), render_with(plain, scene, i % 2 ? 1 : 5));
        orbray_scene_destroy(scene);
    }
    orbray_renderer_destroy(cached);
    orbray_renderer_destroy(plain);
}

/* They draw the same random numbers, so they differ by far less than two seeds do. */
DEVICE_TEST(the_gpu_agrees_with_the_cpu) {
    for (size_t look = 0; look < COUNT_OF(LOOKS); look++) {
        Cloud cloud = {look, 200, 0.7, 1, 0, false};
        orbray_scene *reseeded = cloud_scene(cloud);
        set(reseeded, "render.seed", "1");
        double noise = mean_difference(render_on("cpu", cloud_scene(cloud)), render_on("cpu", reseeded));
        assert_near(
            mean_difference(render_on("cpu", cloud_scene(cloud)), render_on(device, cloud_scene(cloud))), 0,
            0.25 * noise);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_BOTH(threads_and_batches_give_the_same_bytes),
        ON_BOTH(a_window_shows_the_denoised_picture_and_does_not_change_it),
        ON_BOTH(the_seed_changes_the_noise),
        ON_BOTH(unit_origin_and_outliers_do_not_matter),
        ON_BOTH(the_sphere_cache_gives_the_same_bytes),
        ON_BOTH(a_large_scene_is_the_same_with_any_cache_and_on_the_cpu),
        ON_DEVICE(a_large_picture_is_the_same_with_any_cache_and_batch, "cuda"),
        ON_DEVICE(the_gpu_agrees_with_the_cpu, "cuda"),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
