// Kernels with a thread to a pixel, in square blocks.
#include "launch.cuh"
#include "traverse.cuh"
#include "warp.cuh"

constexpr uint32_t SIDE = NOISE_PATCH;
constexpr uint32_t BLOCK = SIDE * SIDE;

template <typename... Arguments>
static bool launch_over(size_t width, size_t height, size_t shared_bytes, cudaStream_t stream,
                        orbray_error *error, void (*kernel)(Arguments...), Arguments... arguments) {
    dim3 blocks((uint32_t)((width + SIDE - 1) / SIDE), (uint32_t)((height + SIDE - 1) / SIDE));
    return launch({blocks, BLOCK, shared_bytes}, stream, error, kernel, arguments...);
}

struct Pixel {
    uint32_t x, y, index;
    bool exists;
};

KERNEL Pixel own_pixel(uint32_t width, uint32_t height) {
    uint32_t x = blockIdx.x * SIDE + threadIdx.x % SIDE;
    uint32_t y = blockIdx.y * SIDE + threadIdx.x / SIDE;
    return {x, y, y * width + x, x < width && y < height};
}

KERNEL Hit camera_hit(const TraceWork &work, Ray ray) {
    return hit_of(FEATURES_ALL, work.tree, work.world,
                  tree_walk({FEATURES_ALL, work.world, work.tree, ray, true}, FAR_AWAY, false).found);
}

static TraceWork with_least_opacity(const TraceWork *work, float opacity) {
    TraceWork changed = *work;
    changed.world.least_opacity = opacity;
    return changed;
}

// Lanes sum within warps, and warps through shared memory. One thread then adds the patch to the total.
static __global__ void check_noise(const __grid_constant__ TraceWork work, NoiseCheck check, float *shown,
                                   NoiseLeft *left) {
    __shared__ NoiseSum of_warp[BLOCK / WARP];
    Pixel pixel = own_pixel(work.world.camera.width, work.world.camera.height);
    uint32_t &stopped = work.stopped[blockIdx.y * gridDim.x + blockIdx.x];
    bool goes_on = stopped == 0;
    NoiseSum sum = pixel.exists && goes_on
                       ? noise_of_pixel(&work.film[pixel.index], check, &shown[pixel.index])
                       : NoiseSum{};
    sum = {warp_sum(sum.squares), warp_sum(sum.changed)};
    if (lane_index() == 0) {
        of_warp[threadIdx.x / WARP] = sum;
    }
    __syncthreads();
    if (threadIdx.x == 0 && goes_on) {
        for (uint32_t warp = 1; warp < BLOCK / WARP; warp++) {
            sum = {sum.squares + of_warp[warp].squares, sum.changed + of_warp[warp].changed};
        }
        unsigned long long samples = noise_samples_left(sum, check);
        if (samples) {
            atomicAdd(&left->patches, 1ULL);
            atomicAdd(&left->samples, samples);
        } else {
            stopped = check.samples;
        }
    }
}

bool noise_launch(const TraceWork *work, NoiseCheck check, float *shown, NoiseLeft *left, cudaStream_t stream,
                  orbray_error *error) {
    const Camera &camera = work->world.camera;
    return launch_over(camera.width, camera.height, 0, stream, error, check_noise, *work, check, shown, left);
}

static __global__ void resolve(const __grid_constant__ TraceWork work, uint32_t samples, Rgba *pixels) {
    Pixel pixel = own_pixel(work.world.camera.width, work.world.camera.height);
    if (pixel.exists) {
        samples = samples_at(&work.world.camera, work.stopped, pixel.index, samples);
        pixels[pixel.index] = film_resolve(&work.film[pixel.index], samples, work.world.sky_is_background);
    }
}

bool resolve_launch(const TraceWork *work, uint32_t samples, Rgba *pixels, cudaStream_t stream,
                    orbray_error *error) {
    const Camera &camera = work->world.camera;
    return launch_over(camera.width, camera.height, 0, stream, error, resolve, *work, samples, pixels);
}

static __global__ void show(const __grid_constant__ TraceWork work, Display display, const float *ink) {
    Pixel pixel = own_pixel(work.world.camera.width, work.world.camera.height);
    if (pixel.exists) {
        uint32_t samples = samples_at(&work.world.camera, work.stopped, pixel.index, display.samples);
        Rgba mean = film_resolve(&work.film[pixel.index], samples, work.world.sky_is_background);
        display.pixels[pixel.y * display.stride + pixel.x] =
            display_pixel(&display, pixel.x, pixel.y, mean, ink ? ink[pixel.index] : 0.0f);
    }
}

bool show_launch(const TraceWork *work, Display display, const float *ink, cudaStream_t stream,
                 orbray_error *error) {
    const Camera &camera = work->world.camera;
    return launch_over(camera.width, camera.height, 0, stream, error, show, *work, display, ink);
}

static __global__ void add_guides(const __grid_constant__ TraceWork work, uint32_t number, Guide *guides) {
    Pixel pixel = own_pixel(work.world.camera.width, work.world.camera.height);
    if (pixel.exists) {
        Ray ray = guide_sample_ray(&work.world, pixel.x, pixel.y, number);
        guide_add(&guides[pixel.index], &work.world, number, ray, camera_hit(work, ray));
    }
}

bool guides_launch(const TraceWork *work, uint32_t number, Guide *guides, cudaStream_t stream,
                   orbray_error *error) {
    const Camera &camera = work->world.camera;
    return launch_over(camera.width, camera.height, 0, stream, error, add_guides,
                       with_least_opacity(work, guide_least_opacity(number)), number, guides);
}

static __global__ void fill_gbuffer(const __grid_constant__ TraceWork work, uint32_t halo, uint32_t round,
                                    GBufferSample *gbuffer) {
    const Camera &camera = work.world.camera;
    Pixel pixel = own_pixel(camera.width + 2 * halo, camera.height + 2 * halo);
    if (pixel.exists) {
        Ray ray = outline_ray(&camera, (int)(pixel.x - halo), (int)(pixel.y - halo), round);
        gbuffer[pixel.index] = gbuffer_sample(&work.world, ray, camera_hit(work, ray));
    }
}

// The block's threads load its pixels and their halo into shared memory together, then each reads its
// neighbours from there.
static __global__ void add_ink(const __grid_constant__ TraceWork work, float width, uint32_t halo,
                               uint32_t round, const GBufferSample *gbuffer, float *ink) {
    extern __shared__ GBufferSample tile[];
    const Camera &camera = work.world.camera;
    uint32_t side = SIDE + 2 * halo;
    for (uint32_t i = threadIdx.x; i < side * side; i += BLOCK) {
        uint32_t x = blockIdx.x * SIDE + i % side;
        uint32_t y = blockIdx.y * SIDE + i / side;
        if (x < camera.width + 2 * halo && y < camera.height + 2 * halo) {
            tile[i] = gbuffer[y * (camera.width + 2 * halo) + x];
        }
    }
    __syncthreads();
    Pixel pixel = own_pixel(camera.width, camera.height);
    if (pixel.exists) {
        const GBufferSample *here = &tile[(threadIdx.x / SIDE + halo) * side + threadIdx.x % SIDE + halo];
        ink[pixel.index] += ink_at(&work.world, here, (int)side, width, round) / OUTLINE_ROUNDS;
    }
}

bool outline_launch(const TraceWork *work, float width, uint32_t round, GBufferSample *gbuffer, float *ink,
                    cudaStream_t stream, orbray_error *error) {
    const Camera &camera = work->world.camera;
    uint32_t halo = (uint32_t)ceilf(width);
    size_t side = SIDE + 2 * halo; // 36 KB at the widest, which every GPU has
    return launch_over(camera.width + 2 * halo, camera.height + 2 * halo, 0, stream, error, fill_gbuffer,
                       with_least_opacity(work, outline_least_opacity(round)), halo, round, gbuffer) &&
           launch_over(camera.width, camera.height, side * side * sizeof(GBufferSample), stream, error,
                       add_ink, *work, width, halo, round, (const GBufferSample *)gbuffer, ink);
}

static __global__ void cast(const __grid_constant__ TraceWork work, const Ray *rays, size_t count,
                            Hit *hits) {
    size_t i = (size_t)blockIdx.x * BLOCK + threadIdx.x;
    if (i < count) {
        hits[i] = camera_hit(work, rays[i]);
    }
}

bool cast_launch(const TraceWork *work, const Ray *rays, size_t count, Hit *hits, cudaStream_t stream,
                 orbray_error *error) {
    return launch_over(count / SIDE + 1, 1, 0, stream, error, cast, with_least_opacity(work, SOLID_ENOUGH),
                       rays, count, hits);
}
