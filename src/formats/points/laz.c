/* LAZ, through the C interface of LASzip 3, which is loaded when the first such file is read. */
#include <dlfcn.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>

#include "base/memory.h"
#include "formats/points/las.h"

/* The start of the library's laszip_point. It has bit fields, whose layout is that of the record's bytes. */
typedef struct LaszipPoint {
    int32_t steps[3];
    uint16_t intensity;
    uint8_t returns, classification, scan_angle, user_data;
    uint16_t source, extended_scan_angle;
    uint8_t extended_flags, extended_classification, extended_returns;
    uint8_t unused[7];
    double gps_time;
    uint16_t color[3];
} LaszipPoint;

/* Each returns 0 for success. */
typedef struct Laszip {
    int32_t (*laszip_create)(void **handle);
    int32_t (*laszip_open_reader)(void *handle, const char *path, int *is_compressed);
    int32_t (*laszip_get_point_pointer)(void *handle, LaszipPoint **point);
    int32_t (*laszip_read_point)(void *handle);
    int32_t (*laszip_get_error)(void *handle, char **message);
    int32_t (*laszip_close_reader)(void *handle);
    int32_t (*laszip_destroy)(void *handle);
} Laszip;

struct Laz {
    Laszip library;
    const char *path;
    void *handle;
    bool is_open;
    LaszipPoint *point;
    uint64_t taken;
};

#define BIND(name) (*(void **)&calls->name = dlsym(library, #name))

/* LASzip needs libstdc++, and Open Image Denoise fails once an older one than its own is in the process. So
 * LASzip gets a namespace to itself. There are few of those, so it is loaded once and stays. */
static bool load(Laszip *calls, const char *file, orbray_error *error) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static void *loaded;
    const char *path = getenv("ORBRAY_LASZIP");
    pthread_mutex_lock(&lock);
    loaded = loaded ? loaded : dlmopen(LM_ID_NEWLM, path && *path ? path : "liblaszip.so.8", RTLD_NOW);
    void *library = loaded;
    pthread_mutex_unlock(&lock);
    if (library && BIND(laszip_create) && BIND(laszip_open_reader) && BIND(laszip_get_point_pointer) &&
        BIND(laszip_read_point) && BIND(laszip_get_error) && BIND(laszip_close_reader) &&
        BIND(laszip_destroy)) {
        return true;
    }
    return fail_at(
        error, (Place){.file = file},
        "a LAZ file needs LASzip 3 (%s). Install liblaszip8 if your system has that package, or run "
        "'conda install -c conda-forge laszip' and set ORBRAY_LASZIP to the path of liblaszip.so.8",
        dlerror());
}

static Quote reason(const Laz *laz) {
    char *message = NULL;
    laz->library.laszip_get_error(laz->handle, &message);
    return span_quote(span_of(message ? message : ""));
}

Laz *laz_open(const char *path, orbray_error *error) {
    Laz *laz = array_zeroed(1, sizeof *laz, error);
    int is_compressed;
    bool ok = laz && load(&laz->library, path, error) &&
              (laz->library.laszip_create(&laz->handle) == 0 || fail_memory(error));
    if (ok) {
        laz->path = path;
        laz->is_open = laz->library.laszip_open_reader(laz->handle, path, &is_compressed) == 0;
        ok = (laz->is_open && laz->library.laszip_get_point_pointer(laz->handle, &laz->point) == 0) ||
             fail_at(error, (Place){.file = path}, "LASzip cannot open it: %s", reason(laz).chars);
    }
    if (!ok) {
        laz_close(laz);
        return NULL;
    }
    return laz;
}

bool laz_next(Laz *laz, bool is_extended, LasPoint *point, orbray_error *error) {
    laz->taken++;
    if (laz->library.laszip_read_point(laz->handle) != 0) {
        return fail_at(error, (Place){.file = laz->path},
                       "the LAZ file is truncated or damaged at point %" PRIu64 "; LASzip says %s",
                       laz->taken, reason(laz).chars);
    }
    const LaszipPoint *from = laz->point;
    *point =
        (LasPoint){.intensity = from->intensity,
                   .classification = is_extended ? from->extended_classification : from->classification & 31,
                   .return_number = is_extended ? from->extended_returns & 15 : from->returns & 7,
                   .number_of_returns = is_extended ? from->extended_returns >> 4 : from->returns >> 3 & 7,
                   .is_withheld = from->classification >> 7,
                   .gps_time = from->gps_time};
    memcpy(point->steps, from->steps, sizeof point->steps);
    memcpy(point->color, from->color, sizeof point->color);
    return true;
}

void laz_close(Laz *laz) {
    if (laz && laz->is_open) {
        laz->library.laszip_close_reader(laz->handle);
    }
    if (laz && laz->handle) {
        laz->library.laszip_destroy(laz->handle);
    }
    free(laz);
}
