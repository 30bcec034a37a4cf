#include "runtime.h"

#include <stdio.h>
#include <string.h>

#include "gpu.h"

enum { PINNED_BYTES = 4 << 20 };

bool cuda_ok(cudaError_t result, const char *action, orbray_error *error) {
    if (result == cudaSuccess) {
        return true;
    }
    (void)cudaGetLastError(); /* clears it, so that it is not blamed on a later launch */
    return fail(error, result == cudaErrorMemoryAllocation ? ORBRAY_ERROR_MEMORY : ORBRAY_ERROR_DEVICE,
                "CUDA could not %s: %s", action, cudaGetErrorString(result));
}

bool gpu_count(int *count, orbray_error *error) {
    int driver = 0;
    *count = 0;
    if (!cuda_ok(cudaDriverGetVersion(&driver), "ask for the driver's version", error)) {
        return false;
    }
    /* The runtime calls both of these an "insufficient" driver. */
    if (driver == 0) {
        return fail(error, ORBRAY_ERROR_DEVICE, "no NVIDIA driver is installed");
    }
    cudaError_t result = cudaGetDeviceCount(count);
    if (result == cudaErrorInsufficientDriver) {
        return fail(error, ORBRAY_ERROR_DEVICE,
                    "the NVIDIA driver supports CUDA %d.%d, and this build needs CUDA %d", driver / 1000,
                    driver % 1000 / 10, CUDART_VERSION / 1000);
    }
    return cuda_ok(result, "find a GPU", error);
}

bool gpu_describe(int device, char *text, size_t capacity, orbray_error *error) {
    struct cudaDeviceProp properties;
    if (!cuda_ok(cudaGetDeviceProperties(&properties, device), "describe the GPU", error)) {
        return false;
    }
    snprintf(text, capacity, "%s, %zu MiB, compute capability %d.%d", properties.name,
             properties.totalGlobalMem >> 20, properties.major, properties.minor);
    return true;
}

bool buffer_reserve(DeviceBuffer *buffer, size_t bytes, orbray_error *error) {
    if (bytes <= buffer->bytes) {
        return true;
    }
    buffer_free(buffer);
    cudaError_t result = cudaMalloc(&buffer->data, bytes);
    if (cuda_ok(result, "allocate memory", error)) {
        buffer->bytes = bytes;
        return true;
    }
    size_t spare;
    size_t total;
    buffer->data = NULL;
    if (result == cudaErrorMemoryAllocation &&
        cuda_ok(cudaMemGetInfo(&spare, &total), "measure memory", error)) {
        error_set(error, ORBRAY_ERROR_MEMORY,
                  "out of GPU memory: %zu more bytes are needed, and %zu of %zu are free", bytes, spare,
                  total);
    }
    return false;
}

bool buffer_clear(const DeviceBuffer *buffer, size_t bytes, cudaStream_t stream, orbray_error *error) {
    return cuda_ok(cudaMemsetAsync(buffer->data, 0, bytes, stream), "clear memory", error);
}

bool channel_open(Channel *channel, orbray_error *error) {
    return cuda_ok(cudaStreamCreateWithFlags(&channel->stream, cudaStreamNonBlocking), "make a stream",
                   error) &&
           cuda_ok(cudaMallocHost((void **)&channel->pinned, PINNED_BYTES), "pin memory", error);
}

bool channel_wait(const Channel *channel, orbray_error *error) {
    return cuda_ok(cudaStreamSynchronize(channel->stream), "finish its work", error);
}

void channel_close(Channel *channel) {
    orbray_error unused;
    if (channel->pinned) {
        cuda_ok(cudaFreeHost(channel->pinned), "free memory", &unused);
    }
    if (channel->stream) {
        cuda_ok(cudaStreamDestroy(channel->stream), "close its stream", &unused);
    }
}

static bool copy(void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind, const Channel *channel,
                 orbray_error *error) {
    return cuda_ok(cudaMemcpyAsync(to, from, bytes, kind, channel->stream), "copy memory", error) &&
           channel_wait(channel, error);
}

static size_t next_piece(size_t bytes, size_t done) {
    return bytes - done < PINNED_BYTES ? bytes - done : PINNED_BYTES;
}

bool buffer_upload(DeviceBuffer *buffer, const void *data, size_t bytes, const Channel *channel,
                   orbray_error *error) {
    bool ok = buffer_reserve(buffer, bytes, error);
    for (size_t done = 0, piece; ok && (piece = next_piece(bytes, done)); done += piece) {
        memcpy(channel->pinned, (const char *)data + done, piece);
        ok =
            copy((char *)buffer->data + done, channel->pinned, piece, cudaMemcpyHostToDevice, channel, error);
    }
    return ok;
}

bool buffer_download(const DeviceBuffer *buffer, void *data, size_t bytes, const Channel *channel,
                     orbray_error *error) {
    bool ok = true;
    for (size_t done = 0, piece; ok && (piece = next_piece(bytes, done)); done += piece) {
        ok = copy(channel->pinned, (const char *)buffer->data + done, piece, cudaMemcpyDeviceToHost, channel,
                  error);
        memcpy((char *)data + done, channel->pinned, piece);
    }
    return ok;
}

void buffer_free(DeviceBuffer *buffer) {
    orbray_error unused; /* it fails only on a lost context, which the next call reports */
    if (buffer->data) {
        cuda_ok(cudaFree(buffer->data), "free memory", &unused);
    }
    *buffer = (DeviceBuffer){0};
}
