// Kernels with one thread to an item.
#include "kernels.h"
#include "traverse.cuh"

constexpr uint32_t BLOCK = 256;

template <typename... Arguments>
static bool launch_over(size_t count, cudaStream_t stream, orbray_error *error, void (*kernel)(Arguments...),
                        Arguments... arguments) {
    void *pointers[] = {&arguments...};
    return cuda_ok(
        cudaLaunchKernel((const void *)kernel, (uint32_t)(count / BLOCK + 1), BLOCK, pointers, 0, stream),
        "start a kernel", error);
}

KERNEL size_t item_index() {
    return (size_t)blockIdx.x * BLOCK + threadIdx.x;
}

static __global__ void resolve(const FilmPixel *film, size_t count, uint32_t samples, bool opaque,
                               Rgba backdrop, Rgba *pixels) {
    size_t i = item_index();
    if (i < count) {
        pixels[i] = film_resolve(&film[i], samples, opaque, backdrop);
    }
}

bool resolve_launch(const FilmPixel *film, size_t count, uint32_t samples, bool opaque, Rgba backdrop,
                    Rgba *pixels, cudaStream_t stream, orbray_error *error) {
    return launch_over(count, stream, error, resolve, film, count, samples, opaque, backdrop, pixels);
}

static __global__ void cast(Tree tree, const Ray *rays, size_t count, uint32_t *indices) {
    size_t i = item_index();
    if (i < count) {
        uint32_t slot = tree_walk(tree, rays[i], FAR_AWAY, false);
        indices[i] = slot == NO_SPHERE ? NO_SPHERE : tree.indices[slot];
    }
}

bool cast_launch(Tree tree, const Ray *rays, size_t count, uint32_t *indices, cudaStream_t stream,
                 orbray_error *error) {
    return launch_over(count, stream, error, cast, tree, rays, count, indices);
}
