// Starting a kernel, with its arguments' types checked.
#ifndef ORBRAY_CUDA_LAUNCH_CUH
#define ORBRAY_CUDA_LAUNCH_CUH

#include "runtime.h"

struct Shape {
    dim3 blocks;
    uint32_t threads;
    size_t shared_bytes;
};

template <typename... Arguments>
static bool launch(Shape shape, cudaStream_t stream, orbray_error *error, void (*kernel)(Arguments...),
                   Arguments... arguments) {
    void *pointers[] = {&arguments...};
    return cuda_ok(cudaLaunchKernel((const void *)kernel, shape.blocks, shape.threads, pointers,
                                    shape.shared_bytes, stream),
                   "start a kernel", error);
}

#endif
