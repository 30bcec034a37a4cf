/* The host's side of the CUDA back end. Each has a stream of its own, and selects its device on every call,
 * since the caller's thread may change. */
#include "gpu.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"
#include "box_gather.h"
#include "kernels.h"
#include "resident.h"
#include "tree_collapse.h"

/* Roughly the GPU's memory for each byte of a geometry's shapes: with the tree, its scratch and the paints.
 */
enum { BYTES_A_SHAPE_BYTE = 5 };

/* Past this, tracing takes so long beside an upload that a second back end gains nothing. */
#define MOST_ALTERNATING_BYTES 2e9

/* A picture with more tiles gets larger ones, so that their lists take no more than 64 MB or 4 bytes a pixel.
 */
enum { MOST_SMALL_TILES = 1 << 18 };

/* Most tiles of a picture are empty or stop early, so it takes several to keep a warp busy. */
enum { FEWEST_TILES_A_WARP = 6 };

typedef enum BufferName {
    BUFFER_FILM,
    BUFFER_PIXELS,
    BUFFER_INK,
    BUFFER_GBUFFER,
    BUFFER_SHOWN,
    BUFFER_STOPPED,
    BUFFER_NOISE,
    BUFFER_CHANNELS,
    BUFFER_TALLY,
    BUFFER_LISTS,
    BUFFER_WORLD, /* the first of one for each array of a World */
    BUFFER_COUNT = BUFFER_WORLD + MOST_WORLD_ARRAYS
} BufferName;

typedef struct Gpu {
    Backend backend;
    int device;
    size_t spare_bytes; /* on the device, when this was opened */
    Channel channel;
    TreeBuffers tree;
    Residence residence;
    DeviceBuffer buffers[BUFFER_COUNT];
    TracePlan plan;
    TraceWork work;    /* with device pointers */
    Channels channels; /* of no size unless the world is denoised */
    size_t pixel_count, patch_count;
    bool has_lists;   /* of this view, for the work's tiles */
    bool has_ink;     /* of this view */
    bool is_resolved; /* the film as it is now, in BUFFER_PIXELS */
} Gpu;

static bool select_device(const Gpu *gpu, orbray_error *error) {
    return cuda_ok(cudaSetDevice(gpu->device), "open the GPU", error);
}

/* Each of the two back ends may take a third of the free memory. The last third is left for what this
 * estimate misses, such as the sky, the passes and the driver's own needs. */
static bool can_alternate(const Backend *backend, size_t shape_bytes, size_t pixels) {
    double bytes =
        (double)(shape_bytes * BYTES_A_SHAPE_BYTE +
                 pixels * (sizeof(FilmPixel) + sizeof(Rgba) + (1 + CHANNEL_COUNT) * sizeof(float)));
    return bytes <= fmin(MOST_ALTERNATING_BYTES, (double)((const Gpu *)backend)->spare_bytes / 3);
}

static bool send_geometry(Backend *backend, const Geometry *geometry, orbray_error *error) {
    Gpu *gpu = (Gpu *)backend;
    return select_device(gpu, error) && gpu_tree_send(&gpu->tree, geometry, &gpu->channel, error);
}

static bool set_geometry(Backend *backend, const Geometry *geometry, orbray_error *error) {
    Gpu *gpu = (Gpu *)backend;
    bool ok = select_device(gpu, error) && gpu_tree_build(&gpu->tree, geometry, &gpu->channel, error);
    gpu->work.tree = gpu->tree.tree;
    gpu->has_lists = false;
    return ok;
}

/* Copies the arrays that change with the view, or all the others, and points the kernel's world at the
 * copies. */
static bool send_world_arrays(Gpu *gpu, const World *world, bool of_view, orbray_error *error) {
    bool ok = true;
    WorldArray array;
    for (size_t which = 0; ok && world_array(world, which, &array); which++) {
        DeviceBuffer *buffer = &gpu->buffers[BUFFER_WORLD + which];
        if ((array.owner == OWNER_VIEW) == of_view && array.data) {
            ok = buffer_upload(buffer, array.data, array.bytes, &gpu->channel, error);
            memcpy((char *)&gpu->work.world + array.field, (const void *)&buffer->data, sizeof buffer->data);
        }
    }
    return ok;
}

static bool clear(Gpu *gpu, BufferName name, size_t bytes, orbray_error *error) {
    return buffer_reserve(&gpu->buffers[name], bytes, error) &&
           buffer_clear(&gpu->buffers[name], bytes, gpu->channel.stream, error);
}

static size_t tile_count(const Camera *camera, TileShape tile) {
    return (size_t)tiles_across(camera, tile) * tiles_down(camera, tile);
}

/* About 512 samples a tile pay for making its list, while its beam stays narrow. A small picture gets smaller
 * tiles than that, so that all the warps have some. */
static TileShape tile_for(const Gpu *gpu, uint32_t samples) {
    static const TileShape shapes[] = {{3, 3}, {3, 2}, {2, 2}, {2, 1}};
    const Camera *camera = &gpu->work.world.camera;
    size_t fewest = (size_t)FEWEST_TILES_A_WARP * gpu->plan.blocks * gpu->plan.warps;
    size_t choice = 0;
    while (choice + 1 < COUNT_OF(shapes) &&
           (samples >= 12U << choice || tile_count(camera, shapes[choice]) < fewest) &&
           tile_count(camera, shapes[choice + 1]) <= MOST_SMALL_TILES) {
        choice++;
    }
    return shapes[choice];
}

static bool set_view(Backend *backend, const World *world, bool keeps_film, orbray_error *error) {
    Gpu *gpu = (Gpu *)backend;
    gpu->work.world.camera = world->camera;
    gpu->pixel_count = (size_t)world->camera.width * world->camera.height;
    gpu->has_lists = gpu->has_ink = gpu->is_resolved = false;
    gpu->patch_count = (size_t)patches_along(world->camera.width) * patches_along(world->camera.height);
    gpu->channels = world->is_denoised ? channels_for(&world->camera) : (Channels){0};
    size_t list_count = gpu->work.cache == ORBRAY_SPHERE_CACHE_OFF
                            ? 0
                            : tile_count(&world->camera, tile_for(gpu, LAUNCH_SAMPLES));
    /* The resolved pixels are reserved now, so that a finished render cannot fail for want of memory. */
    bool ok = select_device(gpu, error) && send_world_arrays(gpu, world, true, error) &&
              (keeps_film ||
               (clear(gpu, BUFFER_FILM, gpu->pixel_count * sizeof(FilmPixel), error) &&
                (!world->is_denoised ||
                 (clear(gpu, BUFFER_CHANNELS, CHANNEL_COUNT * gpu->channels.size * sizeof(float), error) &&
                  clear(gpu, BUFFER_SHOWN, gpu->pixel_count * sizeof(float), error))) &&
                clear(gpu, BUFFER_STOPPED, gpu->patch_count * sizeof(uint32_t), error))) &&
              buffer_reserve(&gpu->buffers[BUFFER_PIXELS], gpu->pixel_count * sizeof(Rgba), error) &&
              buffer_reserve(&gpu->buffers[BUFFER_TALLY], sizeof(Tally), error) &&
              buffer_reserve(&gpu->buffers[BUFFER_LISTS], list_count * sizeof(TileList), error);
    gpu->work.lists = list_count ? gpu->buffers[BUFFER_LISTS].data : NULL;
    gpu->channels.data = gpu->buffers[BUFFER_CHANNELS].data;
    gpu->work.film = gpu->buffers[BUFFER_FILM].data;
    gpu->work.stopped = gpu->buffers[BUFFER_STOPPED].data;
    gpu->work.tally = gpu->buffers[BUFFER_TALLY].data;
    backend->rays *= keeps_film;
    backend->shadow_rays *= keeps_film;
    backend->bytes = gpu_tree_bytes(&gpu->tree);
    for (int name = 0; name < BUFFER_COUNT; name++) {
        backend->bytes += gpu->buffers[name].bytes;
    }
    return ok;
}

static bool has_plain_sky(const World *world) {
    bool is_plain =
        !(world->features & (FEATURE_SKY_MAP | FEATURE_MEDIA | FEATURE_NESTED_GLASS | FEATURE_PHONG));
    for (uint32_t i = 0; i < world->plane_count; i++) {
        is_plain = is_plain && world->planes[i].catches_shadow;
    }
    return is_plain;
}

static bool set_world(Backend *backend, const World *world, orbray_error *error) {
    Gpu *gpu = (Gpu *)backend;
    gpu->work.world = *world;
    gpu->work.has_plain_sky = has_plain_sky(world);
    gpu->has_lists = false;
    bool ok = select_device(gpu, error) && trace_plan(&gpu->plan, world, gpu->device, error) &&
              lists_load_kernel(world, error) &&
              gpu_tree_send_looks(&gpu->tree, &world->geometry, &gpu->channel, error) &&
              send_world_arrays(gpu, world, false, error);
    gpu->work.world.geometry = gpu_tree_geometry(&gpu->tree, &world->geometry);
    return ok;
}

static bool list_tiles(Gpu *gpu, orbray_error *error) {
    TraceWork *work = &gpu->work;
    TileShape tile = tile_for(gpu, work->sample_count);
    bool are_listed = gpu->has_lists && memcmp(&tile, &work->tile, sizeof tile) == 0;
    work->tile = tile;
    return gpu->has_lists = are_listed || !work->lists || lists_launch(work, gpu->channel.stream, error);
}

/* Launches until one ends without running out of time. */
static bool trace_pass(Gpu *gpu, orbray_error *error) {
    Tally tally = {0};
    uint32_t interruptions;
    if (!clear(gpu, BUFFER_TALLY, sizeof tally, error)) {
        return false;
    }
    do {
        interruptions = tally.interruptions;
        if (!trace_launch(&gpu->plan, &gpu->work, gpu->channel.stream, error) ||
            !buffer_download(&gpu->buffers[BUFFER_TALLY], &tally, offsetof(Tally, queues), &gpu->channel,
                             error)) {
            return false;
        }
    } while (tally.interruptions != interruptions);
    gpu->backend.rays += tally.rays;
    gpu->backend.shadow_rays += tally.shadow_rays;
    return true;
}

static bool trace(Backend *backend, uint32_t first, uint32_t count, orbray_error *error) {
    Gpu *gpu = (Gpu *)backend;
    bool ok = select_device(gpu, error);
    gpu->is_resolved = false;
    for (uint32_t done = 0; ok && done < count; done += LAUNCH_SAMPLES) {
        gpu->work.first_sample = first + done;
        gpu->work.sample_count = count - done < LAUNCH_SAMPLES ? count - done : LAUNCH_SAMPLES;
        ok = list_tiles(gpu, error) &&
             (!gpu->work.world.is_denoised ||
              gather_launch(&gpu->work, gpu->channels, gpu->channel.stream, error)) &&
             trace_pass(gpu, error);
    }
    return ok;
}

static bool denoise(Gpu *gpu, uint32_t samples, DenoiseWork job, orbray_error *error) {
    job.work = (Denoising){gpu->channels, gpu->work.film, gpu->buffers[BUFFER_SHOWN].data, gpu->work.stopped,
                           samples};
    return denoise_launch(&gpu->work.world, &job, gpu->channel.stream, error);
}

static bool resolve_on_device(Gpu *gpu, uint32_t samples, orbray_error *error) {
    Rgba *pixels = gpu->buffers[BUFFER_PIXELS].data;
    return gpu->is_resolved = gpu->is_resolved ||
                              (gpu->work.world.is_denoised
                                   ? denoise(gpu, samples, (DenoiseWork){.pixels = pixels}, error)
                                   : resolve_launch(&gpu->work, samples, pixels, gpu->channel.stream, error));
}

static bool resolve(Backend *backend, uint32_t samples, Rgba *pixels, orbray_error *error) {
    Gpu *gpu = (Gpu *)backend;
    return select_device(gpu, error) && resolve_on_device(gpu, samples, error) &&
           buffer_download(&gpu->buffers[BUFFER_PIXELS], pixels, gpu->pixel_count * sizeof *pixels,
                           &gpu->channel, error);
}

static bool measure_noise(Backend *backend, NoiseCheck check, NoiseSum *sums, uint32_t *stopped,
                          orbray_error *error) {
    Gpu *gpu = (Gpu *)backend;
    DeviceBuffer *shown = &gpu->buffers[BUFFER_SHOWN];
    DeviceBuffer *found = &gpu->buffers[BUFFER_NOISE];
    return select_device(gpu, error) && buffer_reserve(shown, gpu->pixel_count * sizeof(float), error) &&
           clear(gpu, BUFFER_NOISE, gpu->patch_count * sizeof *sums, error) &&
           (gpu->work.world.is_denoised
                ? denoise(gpu, check.samples, (DenoiseWork){.sums = found->data, .check = check}, error)
                : noise_launch(&gpu->work, check, shown->data, found->data, gpu->channel.stream, error)) &&
           (check.only_notes ||
            (buffer_download(found, sums, gpu->patch_count * sizeof *sums, &gpu->channel, error) &&
             buffer_download(&gpu->buffers[BUFFER_STOPPED], stopped, gpu->patch_count * sizeof *stopped,
                             &gpu->channel, error)));
}

static bool set_stopped(Backend *backend, const uint32_t *stopped, orbray_error *error) {
    Gpu *gpu = (Gpu *)backend;
    return select_device(gpu, error) &&
           buffer_upload(&gpu->buffers[BUFFER_STOPPED], stopped, gpu->patch_count * sizeof *stopped,
                         &gpu->channel, error);
}

static bool copy_film(Backend *backend, const FilmCopy *copy, bool restores, orbray_error *error) {
    Gpu *gpu = (Gpu *)backend;
    const struct {
        BufferName name;
        void *host;
        size_t bytes;
    } parts[] = {{BUFFER_FILM, copy->film, gpu->pixel_count * sizeof *copy->film},
                 {BUFFER_SHOWN, copy->shown, gpu->pixel_count * sizeof *copy->shown},
                 {BUFFER_STOPPED, copy->stopped, gpu->patch_count * sizeof *copy->stopped},
                 {BUFFER_CHANNELS, copy->channels, KEPT_CHANNELS * gpu->channels.size * sizeof(float)}};
    bool ok = select_device(gpu, error);
    for (size_t i = 0; ok && i < COUNT_OF(parts) && parts[i].bytes > 0; i++) {
        DeviceBuffer *buffer = &gpu->buffers[parts[i].name];
        ok = restores
                 ? buffer_upload(buffer, parts[i].host, parts[i].bytes, &gpu->channel, error)
                 : (buffer->bytes >= parts[i].bytes || clear(gpu, parts[i].name, parts[i].bytes, error)) &&
                       buffer_download(buffer, parts[i].host, parts[i].bytes, &gpu->channel, error);
    }
    return ok;
}

static bool guides(Backend *backend, Guide *found, orbray_error *error) {
    Gpu *gpu = (Gpu *)backend;
    DeviceBuffer buffer = {0};
    bool ok = select_device(gpu, error) && buffer_reserve(&buffer, gpu->pixel_count * sizeof *found, error);
    for (uint32_t number = 0; ok && number <= GUIDE_SAMPLES; number++) {
        ok = guides_launch(&gpu->work, number, buffer.data, gpu->channel.stream, error);
    }
    ok = ok && buffer_download(&buffer, found, gpu->pixel_count * sizeof *found, &gpu->channel, error);
    buffer_free(&buffer);
    return ok;
}

static bool find_ink(Gpu *gpu, float width, orbray_error *error) {
    const Camera *camera = &gpu->work.world.camera;
    size_t border = 2 * (size_t)ceilf(width);
    DeviceBuffer *gbuffer = &gpu->buffers[BUFFER_GBUFFER];
    bool ok =
        gpu->has_ink ||
        (clear(gpu, BUFFER_INK, gpu->pixel_count * sizeof(float), error) &&
         buffer_reserve(gbuffer, (camera->width + border) * (camera->height + border) * sizeof(GBufferSample),
                        error));
    for (uint32_t round = 0; ok && !gpu->has_ink && round < OUTLINE_ROUNDS; round++) {
        ok = outline_launch(&gpu->work, width, round, gbuffer->data, gpu->buffers[BUFFER_INK].data,
                            gpu->channel.stream, error);
    }
    return gpu->has_ink = ok;
}

static bool outline(Backend *backend, float width, float *ink, orbray_error *error) {
    Gpu *gpu = (Gpu *)backend;
    return select_device(gpu, error) && find_ink(gpu, width, error) &&
           buffer_download(&gpu->buffers[BUFFER_INK], ink, gpu->pixel_count * sizeof *ink, &gpu->channel,
                           error);
}

static bool settle(Backend *backend, uint32_t samples, float outline_width, orbray_error *error) {
    Gpu *gpu = (Gpu *)backend;
    return select_device(gpu, error) && resolve_on_device(gpu, samples, error) &&
           (outline_width == 0.0f || find_ink(gpu, outline_width, error)) &&
           channel_wait(&gpu->channel, error);
}

static bool show_on_device(Gpu *gpu, Display display, orbray_error *error) {
    const float *ink = gpu->has_ink ? gpu->buffers[BUFFER_INK].data : NULL;
    return display.is_denoised
               ? denoise(gpu, display.samples, (DenoiseWork){.display = display, .ink = ink}, error)
               : show_launch(&gpu->work, display, ink, gpu->channel.stream, error);
}

static bool show(Backend *backend, const Display *display, bool on_device, orbray_error *error) {
    Gpu *gpu = (Gpu *)backend;
    const Camera *camera = &gpu->work.world.camera;
    size_t row_bytes = camera->width * sizeof(uint32_t);
    Display target = *display;
    gpu->is_resolved = false;
    target.pixels = on_device ? display->pixels : gpu->buffers[BUFFER_PIXELS].data;
    target.stride = on_device ? display->stride : camera->width;
    return select_device(gpu, error) &&
           (display->outline_width == 0.0f || find_ink(gpu, display->outline_width, error)) &&
           show_on_device(gpu, target, error) &&
           (on_device || cuda_ok(cudaMemcpy2DAsync(display->pixels, display->stride * sizeof(uint32_t),
                                                   target.pixels, row_bytes, row_bytes, camera->height,
                                                   cudaMemcpyDeviceToHost, gpu->channel.stream),
                                 "copy memory", error)) &&
           channel_wait(&gpu->channel, error);
}

static bool cast(Backend *backend, const Ray *rays, size_t count, Hit *hits, orbray_error *error) {
    Gpu *gpu = (Gpu *)backend;
    DeviceBuffer in = {0};
    DeviceBuffer out = {0};
    bool ok = select_device(gpu, error) &&
              buffer_upload(&in, rays, count * sizeof *rays, &gpu->channel, error) &&
              buffer_reserve(&out, count * sizeof *hits, error) &&
              cast_launch(&gpu->work, in.data, count, out.data, gpu->channel.stream, error) &&
              buffer_download(&out, hits, count * sizeof *hits, &gpu->channel, error);
    buffer_free(&in);
    buffer_free(&out);
    return ok;
}

static void destroy(Backend *backend) {
    Gpu *gpu = (Gpu *)backend;
    orbray_error unused;
    if (gpu->channel.stream && select_device(gpu, &unused)) {
        for (int name = 0; name < BUFFER_COUNT; name++) {
            buffer_free(&gpu->buffers[name]);
        }
        gpu_tree_free(&gpu->tree);
        residence_free(&gpu->residence);
        channel_close(&gpu->channel);
    }
    free(gpu);
}

Backend *gpu_create(int device, orbray_sphere_cache cache, int threads, orbray_error *error) {
    static const BackendFunctions functions = {set_geometry,
                                               set_world,
                                               set_view,
                                               trace,
                                               measure_noise,
                                               set_stopped,
                                               copy_film,
                                               resolve,
                                               show,
                                               guides,
                                               outline,
                                               cast,
                                               destroy,
                                               can_alternate,
                                               send_geometry,
                                               settle,
                                               &GPU_RESIDENT_FUNCTIONS};
    int count;
    if (!gpu_count(&count, error)) {
        return NULL;
    }
    if (device >= count) {
        error_set(error, ORBRAY_ERROR_DEVICE, "there is no cuda:%d; the last GPU is cuda:%d", device,
                  count - 1);
        return NULL;
    }
    Gpu *gpu = array_zeroed(1, sizeof *gpu, error);
    if (!gpu) {
        return NULL;
    }
    *gpu = (Gpu){.backend = {.functions = &functions, .batch = LAUNCH_SAMPLES, .residence = &gpu->residence},
                 .device = device,
                 .residence = {.device = device, .channel = &gpu->channel},
                 .work = {.cache = cache}};
    snprintf(gpu->backend.name, sizeof gpu->backend.name, "cuda:%d", device);
    size_t total_bytes;
    if (!select_device(gpu, error) || !channel_open(&gpu->channel, threads, error) ||
        !build_load_kernels(error) || !gather_load_kernels(error) || !collapse_load_kernels(error) ||
        !cuda_ok(cudaMemGetInfo(&gpu->spare_bytes, &total_bytes), "measure memory", error)) {
        destroy(&gpu->backend);
        return NULL;
    }
    return &gpu->backend;
}
