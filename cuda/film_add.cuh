// Adding light to the film.
#ifndef ORBRAY_CUDA_FILM_ADD_CUH
#define ORBRAY_CUDA_FILM_ADD_CUH

#include "warp.cuh"

constexpr float SUMMABLE_STEPS = 0x1p27f; // 32 values below this fit a 32-bit sum

// For one lane on its own: the same light, that many times.
KERNEL void film_add_alone(FilmPixel *pixel, const World &world, Vec3 light, uint32_t times) {
    float channels[3] = {light.x, light.y, light.z};
    for (int channel = 0; channel < 3; channel++) {
        atomicAdd(&pixel->sums[channel],
                  (unsigned long long)film_steps(channels[channel], world.exposure) * times);
    }
}

// For the whole warp. Its lanes mostly share one pixel, so those sum among themselves and make one atomic
// addition a channel.
KERNEL void film_add(FilmPixel *film, const World &world, uint32_t pixel, Vec3 light, float coverage) {
    if (!lanes_where(largest(light) + coverage > 0.0f)) {
        return;
    }
    float steps[4] = {film_steps(light.x, world.exposure), film_steps(light.y, world.exposure),
                      film_steps(light.z, world.exposure), film_steps(coverage, 1.0f)};
    float most = fmaxf(fmaxf(steps[0], steps[1]), fmaxf(steps[2], steps[3]));
    uint32_t adding = lanes_where(most >= 1.0f);
    if (!adding) {
        return;
    }
    uint32_t shared_pixel = from_first_of(adding, pixel);
    bool joins = pixel == shared_pixel && most < SUMMABLE_STEPS;
    uint32_t own_sum = 0;
    for (uint32_t channel = 0; channel < 4; channel++) {
        uint32_t sum = warp_sum(joins ? (uint32_t)steps[channel] : 0);
        own_sum = lane_index() == channel ? sum : own_sum;
    }
    if (own_sum) {
        atomicAdd(&film[shared_pixel].sums[lane_index()], (unsigned long long)own_sum);
    }
    if (!joins && most >= 1.0f) {
        film_add_alone(&film[pixel], world, light, 1);
        if (coverage > 0.0f) {
            atomicAdd(&film[pixel].sums[3], (unsigned long long)steps[3]);
        }
    }
}

#endif
