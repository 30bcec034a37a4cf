#include "support/render.h"

#include <stdio.h>
#include <string.h>

void require_device(const char *device) {
    orbray_device_info info;
    if (strcmp(device, "cuda") == 0 && orbray_device_at(1, &info, sizeof info, NULL) != ORBRAY_OK) {
        skip();
    }
}

orbray_scene *scene_of(const char *format, ...) {
    char *text;
    va_list values;
    va_start(values, format);
    assert_true(vasprintf(&text, format, values) >= 0);
    va_end(values);
    orbray_error error;
    orbray_scene *scene;
    assert_ok(!orbray_scene_open(scratch_text("scene.yaml", text), &scene, &error), &error);
    free(text);
    return scene;
}

void set(orbray_scene *scene, const char *key, const char *value) {
    orbray_error error;
    assert_ok(!orbray_scene_set(scene, key, value, &error), &error);
}

orbray_renderer *renderer_on(const char *device, int threads, orbray_sphere_cache cache) {
    orbray_renderer_options options;
    orbray_renderer_options_init(&options, sizeof options);
    options.device = device;
    options.threads = threads;
    options.sphere_cache = cache;
    orbray_error error;
    orbray_renderer *renderer;
    assert_ok(!orbray_renderer_create(&options, &renderer, &error), &error);
    return renderer;
}

orbray_renderer *picker_on(const char *device, const orbray_scene *scene) {
    orbray_renderer_options options;
    orbray_renderer_options_init(&options, sizeof options);
    options.device = device;
    options.keeps_data = true;
    orbray_error error;
    orbray_renderer *renderer = NULL;
    assert_ok(!orbray_renderer_create(&options, &renderer, &error) &&
                  !orbray_renderer_load(renderer, scene, &error),
              &error);
    return renderer;
}

orbray_image *render_with(orbray_renderer *renderer, const orbray_scene *scene, uint32_t step) {
    orbray_error error;
    orbray_stats stats;
    orbray_image *image;
    assert_ok(!orbray_renderer_load(renderer, scene, &error), &error);
    do {
        assert_ok(!orbray_renderer_add_samples(renderer, step, &error), &error);
        orbray_renderer_stats(renderer, &stats, sizeof stats);
    } while (!stats.finished);
    assert_ok(!orbray_renderer_image(renderer, &image, &error), &error);
    return image;
}

orbray_image *render_on(const char *device, orbray_scene *scene) {
    orbray_renderer *renderer = renderer_on(device, 0, ORBRAY_SPHERE_CACHE_AUTO);
    orbray_image *image = render_with(renderer, scene, 0);
    orbray_renderer_destroy(renderer);
    orbray_scene_destroy(scene);
    return image;
}

static size_t float_count(const orbray_image *image) {
    uint32_t width;
    uint32_t height;
    orbray_image_pixels(image, &width, &height);
    return (size_t)width * height * 4;
}

double image_mean(orbray_image *image, int channel) {
    const float *values = orbray_image_pixels(image, NULL, NULL);
    size_t count = float_count(image);
    double sum = 0;
    for (size_t i = (size_t)channel; i < count; i += 4) {
        sum += (double)values[i];
    }
    orbray_image_destroy(image);
    return 4 * sum / (double)count;
}

double mean_difference(orbray_image *a, orbray_image *b) {
    const float *first = orbray_image_pixels(a, NULL, NULL);
    const float *second = orbray_image_pixels(b, NULL, NULL);
    size_t count = float_count(a);
    double sum = 0;
    assert_int_equal(count, float_count(b));
    for (size_t i = 0; i < count; i++) {
        sum += fabs((double)first[i] - (double)second[i]);
    }
    orbray_image_destroy(a);
    orbray_image_destroy(b);
    return sum / (double)count;
}

void assert_same_bytes(orbray_image *a, orbray_image *b) {
    assert_near(mean_difference(a, b), 0, 0);
}

double uniform(uint64_t *seed, double low, double high) {
    uint64_t bits = *seed += 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return low + (high - low) * (double)(bits >> 11) * 0x1p-53;
}
