/* Scenes whose answers are known, on both back ends. */
#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "support/render.h"

#define WHITE_SKY "environment: {color: [1, 1, 1]}\nlights: []\nbackground: environment\n"
#define NO_SKY "environment: {color: black}\nbackground: environment\n"
/* A unit sphere at the origin fills pi / 4 of this picture. */
#define CLOSE_UP "camera: {position: [0, -9, 0], look_at: [0, 0, 0], orthographic: true, height: 2}\n"
/* Sees only the origin of the plane z = 0. */
#define ON_THE_GROUND                                                                                        \
    "camera: {position: [0, -0.1, 0.1], look_at: [0, 0, 0], fov: 0.01}\nrender: {size: [8, 8], spp: 2048}\n"

static const char *const MATERIALS[] = {"diffuse",
                                        "glossy",
                                        "{type: glossy, roughness: 0}",
                                        "{type: glossy, roughness: 1, ior: 2}",
                                        "{type: metal, roughness: 0}",
                                        "{type: metal, roughness: 0.4}",
                                        "{type: metal, roughness: 1}",
                                        "glass",
                                        "{type: glass, roughness: 0.3}",
                                        "{type: glass, roughness: 0.9}",
                                        "{type: glass, ior: 0.7}",
                                        "emissive"};

static orbray_scene *furnace(const char *material, const char *spheres) {
    return scene_of(WHITE_SKY CLOSE_UP "render: {size: [32, 32], spp: 128, max_bounces: 500, filter: box}\n"
                                       "layers: [{material: %s, color: white, spheres: [%s]}]",
                    material, spheres);
}

DEVICE_TEST(white_spheres_vanish_in_a_furnace) {
    for (size_t i = 0; i < COUNT_OF(MATERIALS); i++) {
        assert_near(image_mean(render_on(device, furnace(MATERIALS[i], "[0, 0, 0, 1]")), 1), 1, 0.006);
        const char *clump = "[-0.4, 0, 0, 0.6], [0.4, 0, 0, 0.6], [0, -0.3, 0.5, 0.5], [0.4, 0, 0, 0.6]";
        assert_near(image_mean(render_on(device, furnace(MATERIALS[i], clump)), 1), 1, 0.008);
    }
}

DEVICE_TEST(a_convex_body_shows_its_albedo) {
    orbray_scene *scene = furnace("diffuse", "[0, 0, 0, 1, 0.2, 0.5, 0.8]");
    set(scene, "camera.zoom", "2");
    orbray_image *image = render_on(device, scene);
    assert_near(orbray_image_pixels(image, NULL, NULL)[0], 0.2, 2e-4);
    assert_near(image_mean(image, 2), 0.8, 3e-4);
}

/* A surface that shadowed itself would be darker. */
DEVICE_TEST(no_size_or_distance_causes_self_shadowing) {
    static const double cases[][2] = {{1, 1e5}, {1e4, 3e4}, {1e-3, 1e3}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        orbray_scene *scene =
            scene_of(WHITE_SKY "camera: {position: [0, %g, 0], look_at: [0, 0, 0], fov: %.9g}\n"
                               "render: {size: [16, 16], spp: 512, max_bounces: 1}\n"
                               "layers: [{material: diffuse, color: white, spheres: [[0, 0, 0, %g]]}]",
                     cases[i][1], fmax(100 * cases[i][0] / cases[i][1], 1e-3), cases[i][0]);
        assert_near(image_mean(render_on(device, scene), 1), 1, 1e-6);
    }
}

/* Under a sphere of radiance L the irradiance is pi L (r / d)^2 cos. */
DEVICE_TEST(irradiance_under_a_sphere_light) {
    static const double lamps[][4] = {{0, 0, 2, 1}, {0, 0, 50, 0.01}, {3, 1, 2, 0.5}, {0, 0, 1.3, 1.1}};
    for (size_t i = 0; i < COUNT_OF(lamps); i++) {
        const double *at = lamps[i];
        double distance = sqrt(at[0] * at[0] + at[1] * at[1] + at[2] * at[2]);
        double strength = pow(distance / at[3], 2) * distance / at[2];
        orbray_scene *scene =
            scene_of(NO_SKY ON_THE_GROUND "lights: []\nplanes: [{color: [0.5, 0.5, 0.5]}]\n"
                                          "layers: [{material: {type: emissive, strength: %.9g}, color: "
                                          "white, spheres: [[%g, %g, %g, %g]]}]",
                     strength, at[0], at[1], at[2], at[3]);
        assert_near(image_mean(render_on(device, scene), 1), 0.5, 0.002);
    }
}

/* Tiny lamps hide almost none of each other, so their irradiances add. Picking one blindly would leave each
 * pixel's 2048 samples several times as far out. */
DEVICE_TEST(thousands_of_lamps_add_up_with_little_noise) {
    Text spheres = {0};
    uint64_t seed = 1;
    double expected = 0;
    for (int i = 0; i < 3000; i++) {
        double x = uniform(&seed, -40, 40);
        double y = uniform(&seed, -40, 40);
        double z = uniform(&seed, 0.5, 1);
        double green = uniform(&seed, 0.1, 1);
        text_append(&spheres, "[%.9g, %.9g, %.9g, 0.002, 1, %.9g, 1],", x, y, z, green);
        expected += 0.5 * 1e5 * green * 4e-6 * z / pow(x * x + y * y + z * z, 1.5);
    }
    orbray_image *image =
        render_on(device, scene_of(NO_SKY ON_THE_GROUND
                                   "lights: []\nplanes: [{color: [0.5, 0.5, 0.5]}]\n"
                                   "layers: [{material: {type: emissive, strength: 1e5}, spheres: [%s]}]",
                                   text_chars(&spheres)));
    for (size_t pixel = 0; pixel < 64; pixel++) {
        assert_near((double)orbray_image_pixels(image, NULL, NULL)[4 * pixel + 1] / expected, 1, 0.08);
    }
    assert_near(image_mean(image, 1) / expected, 1, 0.01);
    text_free(&spheres);
}

DEVICE_TEST(a_sun_gives_its_strength_times_the_cosine) {
    static const double angles[] = {0, 0.53, 17, 70};
    for (size_t i = 0; i < COUNT_OF(angles); i++) {
        orbray_scene *scene =
            scene_of(NO_SKY ON_THE_GROUND "planes: [{color: [0.5, 0.5, 0.5]}]\nlayers: []\n"
                                          "lights: [{direction: [3, 0, 4], strength: 2, angle: %g}, "
                                          "{direction: z, strength: 0.1}, {direction: -z}]",
                     angles[i]);
        assert_near(image_mean(render_on(device, scene), 1), 0.5 * (2 * 0.8 + 0.1), 0.003);
    }
}

/* A 16 by 8 map of 1, with 65 in one texel if `spot`. */
static const char *sky_file(bool spot) {
    static const char header[] = "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 8 +X 16\n";
    struct {
        char header[sizeof header - 1];
        uint8_t texels[8][16][4];
    } file;
    memcpy(file.header, header, sizeof file.header);
    for (int i = 0; i < 8 * 16; i++) {
        bool bright = spot && i == 1 * 16 + 5;
        memset(file.texels[i / 16][i % 16], bright ? 130 : 128, 3);
        file.texels[i / 16][i % 16][3] = bright ? 135 : 129;
    }
    return scratch_file("sky.hdr", &file, sizeof file);
}

/* The same white light, found by bounces alone or also sampled, as a map or as a sun that fills half the sky.
 */
DEVICE_TEST(sampling_a_light_does_not_change_the_answer) {
    for (size_t i = 0; i + 1 < COUNT_OF(MATERIALS); i++) {
        const char *ball = "[0, 0, 0, 1, 0.6, 0.6, 0.6]";
        orbray_scene *mapped = furnace(MATERIALS[i], ball);
        orbray_scene *sunlit = furnace(MATERIALS[i], ball);
        set(mapped, "environment.file", sky_file(false));
        set(sunlit, "environment.color", "black");
        set(sunlit, "lights",
            "[{direction: z, angle: 180, strength: 1}, {direction: -z, angle: 180, strength: 1}]");
        double plain = image_mean(render_on(device, furnace(MATERIALS[i], ball)), 1);
        assert_near(image_mean(render_on(device, mapped), 1), plain, 0.005);
        assert_near(image_mean(render_on(device, sunlit), 1), plain - (1 - M_PI / 4), 0.005);
    }
}

DEVICE_TEST(a_bright_spot_of_a_map_lights_the_ground) {
    double gain = 0; /* the integral of cos sin over the texel's tent */
    for (int i = 0; i < 1000; i++) {
        double offset = (i + 0.5) / 500 - 1;
        double angle = (1.5 + offset) * M_PI / 8;
        gain += (1 - fabs(offset)) * cos(angle) * sin(angle) * (M_PI / 8 / 500) * (2 * M_PI / 16);
    }
    orbray_scene *scene = scene_of(ON_THE_GROUND "environment: {file: %s, rotation: 40}\nlights: []\n"
                                                 "planes: [{color: [0.5, 0.5, 0.5]}]\nlayers: []",
                                   sky_file(true));
    assert_near(image_mean(render_on(device, scene), 1), 0.5 * (1 + 64 * gain / M_PI), 0.005);
}

/* The cosine-weighted mean of the height is 2 / 3. */
DEVICE_TEST(a_gradient_lights_the_ground) {
    orbray_scene *scene =
        scene_of(ON_THE_GROUND "environment: {gradient: {top: [3, 3, 3], horizon: black}}\nlights: []\n"
                               "planes: [{color: [0.5, 0.5, 0.5]}]\nlayers: []");
    assert_near(image_mean(render_on(device, scene), 1), 1, 0.002);
}

static orbray_image *glass_picture(const char *device, const char *spheres) {
    orbray_scene *scene = furnace("glass", spheres);
    set(scene, "environment.gradient", "{top: [2, 2, 2], bottom: black}");
    return render_on(device, scene);
}

DEVICE_TEST(glass_refracts_only_at_the_outside_of_its_union) {
    const char *buried = "[0, 0, 0, 1], [0.2, 0, 0.1, 0.5], [0, 0, 0, 1], [-0.2, 0.1, 0, 0.6]";
    assert_near(mean_difference(glass_picture(device, buried), glass_picture(device, "[0, 0, 0, 1]")), 0,
                2e-4);
    assert_true(mean_difference(glass_picture(device, "[0, 0, 0, 0.5]"),
                                glass_picture(device, "[0, 0, 0, 1]")) > 0.05);
}

/* A lamp of radiance 1 and radius r in the middle of a room of radius 1 and albedo a. The wall sees the lamp
 * with weight f = r^2 and itself with the rest, so its radiance is a f / (1 - a (1 - f)). */
DEVICE_TEST(rays_can_start_inside_a_sphere) {
    for (int roulette = 0; roulette < 2; roulette++) {
        orbray_scene *scene =
            scene_of(WHITE_SKY "camera: {position: [0, 0.7, 0], look_at: [0, 1, 0]}\n"
                               "render: {size: [16, 16], spp: 512, max_bounces: 60, roulette: %s}\nlayers:\n"
                               "- {material: diffuse, color: [0.7, 0.7, 0.7], spheres: [[0, 0, 0, 1]]}\n"
                               "- {material: emissive, color: white, spheres: [[0, 0, 0, 0.5]]}",
                     roulette ? "true" : "false");
        assert_near(image_mean(render_on(device, scene), 1), 0.175 / (1 - 0.7 * 0.75), 0.002);
    }
}

DEVICE_TEST(max_bounces_allows_one_ray_more) {
    orbray_scene *scene =
        scene_of(WHITE_SKY "camera: {position: [0, 0.1, 0], look_at: [0, 1, 0]}\n"
                           "render: {size: [7, 5], spp: 3, max_bounces: 8, roulette: false}\n"
                           "layers: [{material: diffuse, spheres: [[0, 0, 0, 1]]}]");
    orbray_renderer *renderer = renderer_on(device, 0, ORBRAY_SPHERE_CACHE_AUTO);
    orbray_stats stats;
    assert_near(image_mean(render_with(renderer, scene, 0), 1), 0, 0);
    orbray_renderer_stats(renderer, &stats, sizeof stats);
    assert_int_equal(stats.rays, 7 * 5 * 3 * 9);
    assert_int_equal(stats.shadow_rays, 0);
    orbray_renderer_destroy(renderer);
    orbray_scene_destroy(scene);
}

/* The camera sees the sky in two mirrors, one after the other. */
DEVICE_TEST(the_clamp_caps_indirect_light_only) {
    for (int mirrors = 1; mirrors <= 2; mirrors++) {
        orbray_scene *scene = scene_of("environment: {color: [8, 8, 8]}\nlights: []\nlayers: []\n"
                                       "camera: {position: [2, 0, 1], look_at: [1.5, 0, 0], fov: 0.01}\n"
                                       "render: {size: [2, 2], spp: 4, clamp: 3}\nplanes:\n"
                                       "- &mirror {material: {type: metal, roughness: 0}, color: white}\n%s",
                                       mirrors == 2 ? "- {<<: *mirror, normal: x}" : "");
        assert_near(image_mean(render_on(device, scene), 1), mirrors == 2 ? 3 : 8, 1e-4);
    }
}

DEVICE_TEST(misses_add_no_colour_to_a_transparent_picture) {
    static const char *const filters[] = {"box", "tent", "gaussian"};
    for (size_t i = 0; i < COUNT_OF(filters); i++) {
        orbray_scene *scene = furnace("diffuse", "[0, 0, 0, 0.5, 0.5, 0.5, 0.5]");
        set(scene, "background", "transparent");
        set(scene, "render.filter", filters[i]);
        orbray_image *image = render_on(device, scene);
        const float *pixels = orbray_image_pixels(image, NULL, NULL);
        for (size_t pixel = 0; pixel < (size_t)32 * 32; pixel++) {
            assert_near(pixels[4 * pixel], 0.5f * pixels[4 * pixel + 3], 1e-6);
        }
        assert_near(image_mean(image, 3), M_PI / 16, 5e-4);
    }
}

DEVICE_TEST(checkers_alternate) {
    orbray_image *image = render_on(
        device,
        scene_of(WHITE_SKY
                 "camera: {position: [0, 0, 5], look_at: [0, 0, 0], orthographic: true, height: 4}\n"
                 "render: {size: [2, 2], spp: 16, filter: box}\nlayers: []\n"
                 "planes: [{color: [0.75, 0.75, 0.75], checker: {color: [0.25, 0.25, 0.25], size: 2}}]"));
    const float *pixels = orbray_image_pixels(image, NULL, NULL);
    assert_near(pixels[0], 0.25, 1e-6);
    assert_near(pixels[4], 0.75, 1e-6);
    assert_near(image_mean(image, 0), 0.5, 1e-6);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_BOTH(white_spheres_vanish_in_a_furnace),
        ON_BOTH(a_convex_body_shows_its_albedo),
        ON_BOTH(no_size_or_distance_causes_self_shadowing),
        ON_BOTH(irradiance_under_a_sphere_light),
        ON_BOTH(thousands_of_lamps_add_up_with_little_noise),
        ON_BOTH(a_sun_gives_its_strength_times_the_cosine),
        ON_BOTH(sampling_a_light_does_not_change_the_answer),
        ON_BOTH(a_bright_spot_of_a_map_lights_the_ground),
        ON_BOTH(a_gradient_lights_the_ground),
        ON_BOTH(glass_refracts_only_at_the_outside_of_its_union),
        ON_BOTH(rays_can_start_inside_a_sphere),
        ON_BOTH(max_bounces_allows_one_ray_more),
        ON_BOTH(the_clamp_caps_indirect_light_only),
        ON_BOTH(misses_add_no_colour_to_a_transparent_picture),
        ON_BOTH(checkers_alternate),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
