/* The calls and constants are those of the library's header, oidn.h. */
#include "image/oidn.h"

#include <dlfcn.h>
#include <stdlib.h>

#include "base/memory.h"

enum { OIDN_DEVICE_TYPE_CPU = 1, OIDN_FORMAT_FLOAT3 = 3 };

struct Oidn {
    void *device;
    void *(*oidnNewDevice)(int type);
    void (*oidnSetDeviceInt)(void *device, const char *name, int value);
    void (*oidnSetDeviceBool)(void *device, const char *name, bool value);
    void (*oidnCommitDevice)(void *device);
    int (*oidnGetDeviceError)(void *device, const char **message);
    void (*oidnReleaseDevice)(void *device);
    void *(*oidnNewFilter)(void *device, const char *type);
    void (*oidnSetSharedFilterImage)(void *filter, const char *name, const void *data, int format,
                                     size_t width, size_t height, size_t offset, size_t pixel_stride,
                                     size_t row_stride);
    void (*oidnSetFilterBool)(void *filter, const char *name, bool value);
    void (*oidnCommitFilter)(void *filter);
    void (*oidnExecuteFilter)(void *filter);
    void (*oidnReleaseFilter)(void *filter);
};

#define BIND(name) (*(void **)&oidn->name = dlsym(library, #name))

/* The library is never unloaded, since its threads outlive its devices. */
static bool load(Oidn *oidn, orbray_error *error) {
    const char *path = getenv("ORBRAY_OIDN");
    void *library = dlopen(path && *path ? path : "libOpenImageDenoise.so.2", RTLD_NOW | RTLD_LOCAL);
    if (library && BIND(oidnNewDevice) && BIND(oidnSetDeviceInt) && BIND(oidnSetDeviceBool) &&
        BIND(oidnCommitDevice) && BIND(oidnGetDeviceError) && BIND(oidnReleaseDevice) &&
        BIND(oidnNewFilter) && BIND(oidnSetSharedFilterImage) && BIND(oidnSetFilterBool) &&
        BIND(oidnCommitFilter) && BIND(oidnExecuteFilter) && BIND(oidnReleaseFilter)) {
        return true;
    }
    return fail(error, ORBRAY_ERROR_DEVICE,
                "the denoiser oidn needs Open Image Denoise 2 (%s). Get it from "
                "https://www.openimagedenoise.org, or with "
                "'conda install -c conda-forge openimagedenoise', and set ORBRAY_OIDN to the path of "
                "libOpenImageDenoise.so.2",
                dlerror());
}

bool oidn_is_installed(void) {
    return load(&(Oidn){0}, &(orbray_error){0});
}

static bool succeeded(const Oidn *oidn, orbray_error *error) {
    const char *message = NULL;
    return oidn->oidnGetDeviceError(oidn->device, &message) == 0 ||
           fail(error, ORBRAY_ERROR_DEVICE, "Open Image Denoise failed: %s",
                message ? message : "it gives no reason");
}

Oidn *oidn_open(int threads, orbray_error *error) {
    Oidn *oidn = array_zeroed(1, sizeof *oidn, error);
    bool ok = oidn && load(oidn, error);
    if (ok && (oidn->device = oidn->oidnNewDevice(OIDN_DEVICE_TYPE_CPU))) {
        oidn->oidnSetDeviceInt(oidn->device, "numThreads", threads);
        oidn->oidnSetDeviceBool(oidn->device, "setAffinity", false);
        oidn->oidnCommitDevice(oidn->device);
    }
    if (!ok || !succeeded(oidn, error)) {
        oidn_close(oidn);
        return NULL;
    }
    return oidn;
}

static bool filter_colors(Oidn *oidn, Rgba *pixels, const Guide *guides, size_t width, size_t height,
                          orbray_error *error) {
    void *filter = oidn->oidnNewFilter(oidn->device, "RT");
    if (filter) {
        oidn->oidnSetSharedFilterImage(filter, "color", pixels, OIDN_FORMAT_FLOAT3, width, height, 0,
                                       sizeof *pixels, 0);
        oidn->oidnSetSharedFilterImage(filter, "output", pixels, OIDN_FORMAT_FLOAT3, width, height, 0,
                                       sizeof *pixels, 0);
        oidn->oidnSetSharedFilterImage(filter, "albedo", guides, OIDN_FORMAT_FLOAT3, width, height,
                                       offsetof(Guide, albedo), sizeof *guides, 0);
        oidn->oidnSetSharedFilterImage(filter, "normal", guides, OIDN_FORMAT_FLOAT3, width, height,
                                       offsetof(Guide, normal), sizeof *guides, 0);
        oidn->oidnSetFilterBool(filter, "hdr", true);
        oidn->oidnCommitFilter(filter);
        oidn->oidnExecuteFilter(filter);
        oidn->oidnReleaseFilter(filter);
    }
    return succeeded(oidn, error);
}

/* Whether the pixel has a surface on every side. That holds within a see-through sphere, but not on a
 * silhouette. */
static bool is_amid_surface(const Rgba *pixels, size_t i, size_t width, size_t count) {
    size_t apart[2] = {2, 2 * width};
    bool amid = true;
    for (int axis = 0; axis < 2; axis++) {
        amid = amid && i >= apart[axis] && i + apart[axis] < count &&
               largest(pixels[i - apart[axis]].color) > 0.0f && largest(pixels[i + apart[axis]].color) > 0.0f;
    }
    return amid;
}

/* Partly covered pixels on a silhouette keep their own colour, which their alpha matches, so they gain no
 * fringe. */
bool oidn_run(Oidn *oidn, Rgba *pixels, const Guide *guides, size_t width, size_t height, bool has_shadow,
              orbray_error *error) {
    size_t count = width * height;
    Rgba *work = array_new(count, sizeof *work, error);
    bool ok =
        work && filter_colors(oidn, memcpy(work, pixels, count * sizeof *work), guides, width, height, error);
    for (size_t i = 0; ok && i < count; i++) {
        bool is_covered =
            pixels[i].alpha == 1.0f || (pixels[i].alpha > 0.0f && is_amid_surface(pixels, i, width, count));
        pixels[i].color = is_covered ? work[i].color : pixels[i].color;
        work[i].color = splat(1.0f - pixels[i].alpha);
    }
    ok = ok && (!has_shadow || filter_colors(oidn, work, guides, width, height, error));
    for (size_t i = 0; ok && has_shadow && i < count; i++) {
        if (largest(pixels[i].color) == 0.0f && largest(absolute(guides[i].normal)) == 0.0f &&
            pixels[i].alpha < 1.0f) {
            float alpha = clamped(1.0f - work[i].color.y, 0.0f, 1.0f);
            pixels[i].alpha = pixels[i].alpha == 0.0f && alpha < 0.01f ? 0.0f : alpha;
        }
    }
    free(work);
    return ok;
}

void oidn_close(Oidn *oidn) {
    if (oidn && oidn->device) {
        oidn->oidnReleaseDevice(oidn->device);
    }
    free(oidn);
}
