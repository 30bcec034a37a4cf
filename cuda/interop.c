#include "interop.h"

#include <cuda_gl_interop.h>

#include "runtime.h"

/* Fails unless this GPU also draws the OpenGL window, since only then can the two share a buffer. That is not
 * the case when the monitor is on another GPU, on WSL2, or on a remote desktop. */
static bool is_drawn_by(int device, orbray_error *error) {
    unsigned count = 0;
    int drawing = -1;
    return cuda_ok(cudaGLGetDevices(&count, &drawing, 1, cudaGLDeviceListAll),
                   "share memory with this OpenGL", error) &&
           ((count > 0 && drawing == device) ||
            fail(error, ORBRAY_ERROR_DEVICE, "another GPU draws the window"));
}

bool interop_map(SharedBuffer *interop, int device, unsigned buffer, size_t bytes, void **pixels,
                 orbray_error *error) {
    if (!cuda_ok(cudaSetDevice(device), "open the GPU", error)) {
        return false;
    }
    if (interop->buffer != buffer) {
        if (!interop_release(interop, error) || !is_drawn_by(device, error) ||
            !cuda_ok(cudaGraphicsGLRegisterBuffer(&interop->resource, buffer,
                                                  cudaGraphicsRegisterFlagsWriteDiscard),
                     "register the OpenGL buffer", error)) {
            return false;
        }
        interop->buffer = buffer;
    }
    size_t size = 0;
    if (!cuda_ok(cudaGraphicsMapResources(1, &interop->resource, NULL), "map the OpenGL buffer", error)) {
        return false;
    }
    /* The back ends' streams do not wait for the default one, on which mapping is ordered. */
    bool ok = cuda_ok(cudaGraphicsResourceGetMappedPointer(pixels, &size, interop->resource),
                      "map the OpenGL buffer", error) &&
              (size >= bytes || fail(error, ORBRAY_ERROR_ARGUMENT,
                                     "the OpenGL buffer has %zu bytes, and needs %zu", size, bytes)) &&
              cuda_ok(cudaMemsetAsync(*pixels, 0, bytes, NULL), "clear memory", error) &&
              cuda_ok(cudaStreamSynchronize(NULL), "finish its work", error);
    orbray_error unused;
    if (!ok) {
        interop_unmap(interop, &unused);
    }
    return ok;
}

bool interop_unmap(SharedBuffer *interop, orbray_error *error) {
    return cuda_ok(cudaGraphicsUnmapResources(1, &interop->resource, NULL), "unmap the OpenGL buffer", error);
}

bool interop_release(SharedBuffer *interop, orbray_error *error) {
    bool ok = !interop->buffer ||
              cuda_ok(cudaGraphicsUnregisterResource(interop->resource), "release the OpenGL buffer", error);
    *interop = (SharedBuffer){0};
    return ok;
}
