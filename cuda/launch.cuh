// Starting a kernel, with its arguments' types checked.
#ifndef ORBRAY_CUDA_LAUNCH_CUH
#define ORBRAY_CUDA_LAUNCH_CUH

#include "runtime.h"

struct LaunchShape {
    dim3 blocks;
    uint32_t threads;
    size_t shared_bytes;
};

template <typename... Arguments>
static bool launch(LaunchShape shape, cudaStream_t stream, orbray_error *error, void (*kernel)(Arguments...),
                   Arguments... arguments) {
    void *pointers[] = {&arguments...};
    return cuda_ok(cudaLaunchKernel((const void *)kernel, shape.blocks, shape.threads, pointers,
                                    shape.shared_bytes, stream),
                   "start a kernel", error);
}

// The driver loads a kernel when it is first used. This does it ahead of the work that is timed.
template <typename... Arguments> static bool kernel_load(void (*kernel)(Arguments...), orbray_error *error) {
    cudaFuncAttributes unused;
    return cuda_ok(cudaFuncGetAttributes(&unused, (const void *)kernel), "load a kernel", error);
}

#endif
