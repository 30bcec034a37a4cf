#include "resident.h"

#include <string.h>

#include "launch.cuh"
#include "warp.cuh"

constexpr uint32_t THREADS = 256;
constexpr uint32_t MOST_BLOCKS = 1024;

static LaunchShape over_rows(size_t count, uint32_t threads) {
    size_t blocks = count / threads + 1;
    return {dim3(blocks < MOST_BLOCKS ? (uint32_t)blocks : MOST_BLOCKS), threads, 0};
}

static __device__ size_t first_row() {
    return (size_t)blockIdx.x * blockDim.x + threadIdx.x;
}

static __device__ size_t row_step() {
    return (size_t)gridDim.x * blockDim.x;
}

// Selects the back end's device, and gives nullptr if that fails.
static Residence *enter(Backend *backend, orbray_error *error) {
    Residence *home = backend->residence;
    return cuda_ok(cudaSetDevice(home->device), "open the GPU", error) ? home : nullptr;
}

static bool claim(Backend *backend, const void *first, size_t bytes, orbray_error *error) {
    int device = backend->residence->device;
    bool ok = enter(backend, error) != nullptr;
    for (size_t end = 0; ok && end < 2; end++) {
        cudaPointerAttributes found;
        ok = cuda_ok(cudaPointerGetAttributes(&found, (const char *)first + end * (bytes - 1)),
                     "look at an array", error);
        if (ok && found.type != cudaMemoryTypeManaged &&
            (found.type != cudaMemoryTypeDevice || found.device != device)) {
            return fail(error, ORBRAY_ERROR_DEVICE, "an array is not in the memory of cuda:%d", device);
        }
    }
    return ok && cuda_ok(cudaDeviceSynchronize(), "finish earlier work", error);
}

using Key = unsigned long long;

// Whole numbers in the order of the doubles, for the atomics.
static __device__ Key key_of(double value) {
    Key bits = (Key)__double_as_longlong(value);
    return bits >> 63 ? ~bits : bits | 1ULL << 63;
}

static double value_of(Key key) {
    double value;
    key = key >> 63 ? key & ~(1ULL << 63) : ~key;
    memcpy(&value, &key, sizeof value);
    return value;
}

// Each is the greatest so far, so that they can start at 0.
struct Extremes {
    Key high, minus_low, not_fault;
};

static __global__ void measure_rows(ResidentColumn column, size_t count, Extremes *all) {
    Extremes own = {};
    for (size_t row = first_row(); row < count; row += row_step()) {
        double value = resident_value(column, row);
        own.high = max(own.high, key_of(value));
        own.minus_low = max(own.minus_low, key_of(-value));
        own.not_fault = max(own.not_fault, (Key)(isfinite(value) ? 0 : ~(uint32_t)row));
    }
    for (int apart = WARP / 2; apart > 0; apart /= 2) {
        own.high = max(own.high, __shfl_xor_sync(ALL_LANES, own.high, apart));
        own.minus_low = max(own.minus_low, __shfl_xor_sync(ALL_LANES, own.minus_low, apart));
        own.not_fault = max(own.not_fault, __shfl_xor_sync(ALL_LANES, own.not_fault, apart));
    }
    if (lane_index() == 0) {
        atomicMax(&all->high, own.high);
        atomicMax(&all->minus_low, own.minus_low);
        atomicMax(&all->not_fault, own.not_fault);
    }
}

static bool clear_output(Residence *home, size_t bytes, orbray_error *error) {
    return buffer_reserve(&home->output, bytes, error) &&
           buffer_clear(&home->output, bytes, home->channel->stream, error);
}

static bool measure(Backend *backend, ResidentColumn column, size_t count, ResidentRange *range,
                    orbray_error *error) {
    Residence *home = enter(backend, error);
    Extremes found = {};
    bool ok = home && clear_output(home, sizeof found, error) &&
              launch(over_rows(count, THREADS), home->channel->stream, error, measure_rows, column, count,
                     (Extremes *)home->output.data) &&
              buffer_download(&home->output, &found, sizeof found, home->channel, error);
    *range = {-value_of(found.minus_low), value_of(found.high), ~(uint32_t)found.not_fault};
    return ok;
}

// A block has a thread for each query, and takes that many rows at a time through shared memory. A winner's
// key has its score above the complement of its row, so that the first of equal rows wins.
static __global__ void __launch_bounds__(MOST_RESIDENT_QUERIES)
    search_rows(const __grid_constant__ ResidentShape shape, size_t count, const ResidentQuery *queries,
                Key *winners) {
    __shared__ Sphere spheres[MOST_RESIDENT_QUERIES];
    ResidentQuery query = queries[threadIdx.x];
    if (query.neighbor != NO_ROW) {
        query.weights = resident_sphere(&shape, query.neighbor);
    }
    float best = -INFINITY;
    uint32_t winner = 0;
    for (size_t begin = first_row() - threadIdx.x; begin < count; begin += row_step()) {
        uint32_t size = count - begin < blockDim.x ? (uint32_t)(count - begin) : blockDim.x;
        if (threadIdx.x < size) {
            spheres[threadIdx.x] = resident_sphere(&shape, begin + threadIdx.x);
        }
        __syncthreads();
        for (uint32_t i = 0; i < size; i++) {
            float score = resident_score(query, spheres[i]);
            winner = score > best ? (uint32_t)begin + i : winner;
            best = score > best ? score : best;
        }
        __syncthreads();
    }
    atomicMax(&winners[threadIdx.x], (Key)((int64_t)ordered(best) - INT32_MIN) << 32 | ~winner);
}

static bool search(Backend *backend, const ResidentShape *shape, size_t count, const ResidentQuery *queries,
                   size_t query_count, uint32_t *rows, orbray_error *error) {
    Residence *home = enter(backend, error);
    Key winners[MOST_RESIDENT_QUERIES];
    bool ok = home && clear_output(home, sizeof winners, error) &&
              buffer_upload(&home->input, queries, query_count * sizeof *queries, home->channel, error) &&
              launch(over_rows(count, (uint32_t)query_count), home->channel->stream, error, search_rows,
                     *shape, count, (const ResidentQuery *)home->input.data, (Key *)home->output.data) &&
              buffer_download(&home->output, winners, sizeof winners, home->channel, error);
    for (size_t i = 0; ok && i < query_count; i++) {
        rows[i] = ~(uint32_t)winners[i];
    }
    return ok;
}

static __global__ void gather_rows(ResidentColumn column, const uint32_t *rows, size_t count,
                                   double *values) {
    for (size_t i = first_row(); i < count; i += row_step()) {
        values[i] = resident_value(column, rows[i]);
    }
}

static bool gather(Backend *backend, ResidentColumn column, const uint32_t *rows, size_t count,
                   double *values, orbray_error *error) {
    Residence *home = enter(backend, error);
    return home && buffer_upload(&home->input, rows, count * sizeof *rows, home->channel, error) &&
           buffer_reserve(&home->output, count * sizeof *values, error) &&
           launch(over_rows(count, THREADS), home->channel->stream, error, gather_rows, column,
                  (const uint32_t *)home->input.data, count, (double *)home->output.data) &&
           buffer_download(&home->output, values, count * sizeof *values, home->channel, error);
}

static __global__ void place_rows(const __grid_constant__ ResidentShape shape,
                                  const __grid_constant__ ResidentLook look, size_t count, Sphere *spheres,
                                  PackedPaint *paints) {
    for (size_t row = first_row(); row < count; row += row_step()) {
        spheres[row] = resident_sphere(&shape, row);
        if (paints) {
            paints[row] = resident_paint(&look, row);
        }
    }
}

static bool append(Backend *backend, const ResidentShape *shape, const ResidentLook *look, size_t count,
                   Geometry *geometry, orbray_error *error) {
    Residence *home = enter(backend, error);
    size_t before = geometry->sphere_count;
    size_t paint_size = geometry->sphere_paints ? sizeof(PackedPaint) : 0;
    if (!home || !buffer_reserve(&home->spheres, (before + count) * sizeof(Sphere), error) ||
        !buffer_reserve(&home->paints, (before + count) * paint_size, error) ||
        !buffer_upload(&home->spheres, geometry->spheres, before * sizeof(Sphere), home->channel, error) ||
        !buffer_upload(&home->paints, geometry->sphere_paints, before * paint_size, home->channel, error) ||
        !buffer_upload(&home->input, look->ramp, look->ramp_steps * sizeof(Vec3), home->channel, error)) {
        return false;
    }
    ResidentLook moved = *look;
    moved.ramp = (const Vec3 *)home->input.data;
    geometry->spheres = (Sphere *)home->spheres.data;
    geometry->sphere_paints = paint_size ? (PackedPaint *)home->paints.data : nullptr;
    geometry->sphere_count += (uint32_t)count;
    return launch(over_rows(count, THREADS), home->channel->stream, error, place_rows, *shape, moved, count,
                  geometry->spheres + before, paint_size ? geometry->sphere_paints + before : nullptr) &&
           channel_wait(home->channel, error);
}

static void release(Backend *backend) {
    orbray_error unused;
    if (Residence *home = enter(backend, &unused)) {
        buffer_free(&home->spheres);
        buffer_free(&home->paints);
    }
}

static bool write_bytes(Backend *backend, void *to, const void *from, size_t bytes, orbray_error *error) {
    const Residence *home = enter(backend, error);
    DeviceBuffer target = {to, bytes};
    return home && buffer_upload(&target, from, bytes, home->channel, error);
}

void residence_free(Residence *residence) {
    buffer_free(&residence->input);
    buffer_free(&residence->output);
    buffer_free(&residence->spheres);
    buffer_free(&residence->paints);
}

const ResidentFunctions GPU_RESIDENT_FUNCTIONS = {claim,  measure, search,     gather,
                                                  append, release, write_bytes};
