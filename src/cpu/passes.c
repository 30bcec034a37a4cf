/* Loops over the picture, around functions of the kernel. */
#include <stdlib.h>

#include "base/memory.h"
#include "cpu/state.h"

typedef struct NoiseJob {
    Cpu *cpu;
    NoiseCheck check;
    NoiseSum *sums;
} NoiseJob;

static NoiseSum noise_of_patch(Cpu *cpu, NoiseCheck check, size_t patch) {
    const Camera *camera = &cpu->world.camera;
    size_t left = patch % patches_along(camera->width) * NOISE_PATCH;
    size_t top = patch / patches_along(camera->width) * NOISE_PATCH;
    NoiseSum sum = {0, 0};
    for (size_t y = top; y < top + NOISE_PATCH && y < camera->height; y++) {
        for (size_t x = left; x < left + NOISE_PATCH && x < camera->width; x++) {
            size_t i = y * camera->width + x;
            sum = noise_add(
                sum, noise_of_pixel(&cpu->film[i], check, cpu->world.sky_is_background, &cpu->shown[i]));
        }
    }
    return sum;
}

static void check_patches(void *context, size_t begin, size_t end) {
    NoiseJob *job = context;
    for (size_t patch = begin; patch < end; patch++) {
        if (!job->cpu->stopped[patch]) {
            job->sums[patch] = noise_of_patch(job->cpu, job->check, patch);
        }
    }
}

bool cpu_measure_noise(Backend *backend, NoiseCheck check, NoiseSum *sums, uint32_t *stopped,
                       orbray_error *error) {
    (void)error;
    Cpu *cpu = (Cpu *)backend;
    memset(sums, 0, cpu->patch_count * sizeof *sums);
    memcpy(stopped, cpu->stopped, cpu->patch_count * sizeof *stopped);
    if (cpu->world.is_denoised) {
        cpu_denoise_and_measure(cpu, check, sums);
    } else {
        parallel_for(cpu->threads, cpu->patch_count, 64, check_patches, &(NoiseJob){cpu, check, sums});
    }
    return true;
}

typedef struct ResolveJob {
    const Cpu *cpu;
    uint32_t samples;
    Rgba *pixels;
} ResolveJob;

static void resolve_pixels(void *context, size_t begin, size_t end) {
    const ResolveJob *job = context;
    const Cpu *cpu = job->cpu;
    for (size_t i = begin; i < end; i++) {
        uint32_t samples = samples_at(&cpu->world.camera, cpu->stopped, i, job->samples);
        job->pixels[i] = film_resolve(&cpu->film[i], samples, cpu->world.sky_is_background);
    }
}

bool cpu_resolve(Backend *backend, uint32_t samples, Rgba *pixels, orbray_error *error) {
    (void)error;
    ResolveJob job = {(Cpu *)backend, samples, pixels};
    if (job.cpu->world.is_denoised) {
        cpu_denoise_and_resolve(job.cpu, samples, pixels);
    } else {
        parallel_for(job.cpu->threads, job.cpu->pixel_count, 1 << 16, resolve_pixels, &job);
    }
    return true;
}

typedef struct GuideJob {
    const Cpu *cpu;
    Guide *guides;
} GuideJob;

static void guide_pixels(void *context, size_t begin, size_t end) {
    const GuideJob *job = context;
    World seen = job->cpu->world;
    const World *world = &seen;
    uint32_t width = world->camera.width;
    uint32_t count = cast_count(begin, end);
    Ray rays[CAST_RAYS];
    Hit hits[CAST_RAYS];
    for (uint32_t number = 0; number <= GUIDE_SAMPLES; number++) {
        seen.least_opacity = guide_least_opacity(number);
        for (uint32_t i = 0, pixel = (uint32_t)begin; i < count; i++, pixel++) {
            rays[i] = guide_sample_ray(world, pixel % width, pixel / width, number);
        }
        job->cpu->tracer->cast(&job->cpu->trees, world, rays, count, hits);
        for (uint32_t i = 0; i < count; i++) {
            guide_add(&job->guides[begin + i], world, number, rays[i], hits[i]);
        }
    }
}

bool cpu_guides(Backend *backend, Guide *guides, orbray_error *error) {
    (void)error;
    GuideJob job = {(Cpu *)backend, guides};
    parallel_for(job.cpu->threads, job.cpu->pixel_count, CAST_RAYS, guide_pixels, &job);
    return true;
}

typedef struct OutlineJob {
    const Cpu *cpu;
    float width;
    uint32_t round;
    GBufferSample *gbuffer; /* with a halo on every side */
    size_t halo, stride;
    float *ink;
} OutlineJob;

static void fill_gbuffer(void *context, size_t begin, size_t end) {
    const OutlineJob *job = context;
    World seen = job->cpu->world;
    const World *world = &seen;
    seen.least_opacity = outline_least_opacity(job->round);
    uint32_t count = cast_count(begin, end);
    Ray rays[CAST_RAYS];
    Hit hits[CAST_RAYS];
    for (size_t i = begin; i < end; i++) {
        rays[i - begin] = outline_ray(&world->camera, (int)(i % job->stride - job->halo),
                                      (int)(i / job->stride - job->halo), job->round);
    }
    job->cpu->tracer->cast(&job->cpu->trees, world, rays, count, hits);
    for (uint32_t i = 0; i < count; i++) {
        job->gbuffer[begin + i] = gbuffer_sample(world, rays[i], hits[i]);
    }
}

static void ink_rows(void *context, size_t begin, size_t end) {
    const OutlineJob *job = context;
    const World *world = &job->cpu->world;
    for (size_t y = begin; y < end; y++) {
        const GBufferSample *here = &job->gbuffer[(y + job->halo) * job->stride + job->halo];
        for (size_t x = 0; x < world->camera.width; x++) {
            job->ink[y * world->camera.width + x] +=
                ink_at(world, here + x, (int)job->stride, job->width, job->round) / OUTLINE_ROUNDS;
        }
    }
}

bool cpu_outline(Backend *backend, float width, float *ink, orbray_error *error) {
    const Cpu *cpu = (Cpu *)backend;
    const Camera *camera = &cpu->world.camera;
    size_t halo = (size_t)ceilf(width);
    size_t rows = camera->height + 2 * halo;
    OutlineJob job = {
        cpu, width, 0, NULL, halo, camera->width + 2 * halo, memset(ink, 0, cpu->pixel_count * sizeof *ink)};
    job.gbuffer = array_new(rows * job.stride, sizeof *job.gbuffer, error);
    for (; job.gbuffer && job.round < OUTLINE_ROUNDS; job.round++) {
        parallel_for(cpu->threads, rows * job.stride, CAST_RAYS, fill_gbuffer, &job);
        parallel_for(cpu->threads, camera->height, 16, ink_rows, &job);
    }
    free(job.gbuffer);
    return job.round == OUTLINE_ROUNDS;
}

typedef struct ShowJob {
    const Cpu *cpu;
    const Display *display;
} ShowJob;

static void show_rows(void *context, size_t begin, size_t end) {
    const ShowJob *job = context;
    const Cpu *cpu = job->cpu;
    const Camera *camera = &cpu->world.camera;
    for (uint32_t y = (uint32_t)begin; y < end; y++) {
        for (uint32_t x = 0; x < camera->width; x++) {
            size_t i = (size_t)y * camera->width + x;
            uint32_t own = cpu->stopped[patch_at(camera, x, y)];
            Rgba mean =
                film_resolve(&cpu->film[i], own ? own : job->display->samples, cpu->world.sky_is_background);
            cpu_show_pixel(cpu, job->display, x, y, mean);
        }
    }
}

bool cpu_show(Backend *backend, const Display *display, bool on_device, orbray_error *error) {
    (void)on_device;
    Cpu *cpu = (Cpu *)backend;
    if (display->outline_width > 0.0f && !cpu->ink &&
        !((cpu->ink = array_new(cpu->pixel_count, sizeof *cpu->ink, error)) &&
          cpu_outline(backend, display->outline_width, cpu->ink, error))) {
        return false;
    }
    if (display->is_denoised) {
        cpu_denoise_and_show(cpu, display);
    } else {
        parallel_for(cpu->threads, cpu->world.camera.height, 16, show_rows, &(ShowJob){cpu, display});
    }
    return true;
}
