/* Makes a layer by copying columns from the caller's arrays. */
#include <stdatomic.h>
#include <string.h>

#include "base/memory.h"
#include "base/threads.h"
#include "render/scene.h"

typedef struct Copying {
    const orbray_column *given;
    Column *column;
    atomic_bool is_finite;
} Copying;

/* It is inlined with a constant `size`, so that each memcpy compiles to one move. */
static inline void copy_strided(const orbray_column *given, char *values, size_t size, size_t begin,
                                size_t end) {
    for (size_t row = begin; row < end; row++) {
        memcpy(values + row * size,
               (const char *)given->values + row * (given->stride ? given->stride : size), size);
    }
}

static void copy_rows(void *context, size_t begin, size_t end) {
    Copying *copying = context;
    const orbray_column *given = copying->given;
    void *values = copying->column->values;
    if (given->type == ORBRAY_FLOAT32) {
        copy_strided(given, values, sizeof(float), begin, end);
    } else if (given->type == ORBRAY_FLOAT64) {
        copy_strided(given, values, sizeof(double), begin, end);
    } else if (given->type == ORBRAY_UINT8) {
        copy_strided(given, values, 1, begin, end);
    }
    bool is_finite = true;
    for (size_t row = begin; row < end; row++) {
        if (given->type == ORBRAY_INT32) {
            int32_t whole;
            memcpy(&whole, (const char *)given->values + row * (given->stride ? given->stride : sizeof whole),
                   sizeof whole);
            ((double *)values)[row] = whole;
        }
        is_finite = is_finite && isfinite(column_value(copying->column, row));
    }
    if (!is_finite) {
        copying->is_finite = false;
    }
}

static bool copy_column(Particles *particles, const orbray_column *given, orbray_error *error) {
    static const ColumnType types[] = {[ORBRAY_FLOAT32] = COLUMN_F32,
                                       [ORBRAY_FLOAT64] = COLUMN_F64,
                                       [ORBRAY_UINT8] = COLUMN_U8,
                                       [ORBRAY_INT32] = COLUMN_F64};
    if (!given->name || (!given->values && particles->count) || (size_t)given->type >= COUNT_OF(types) ||
        particles_find(particles, given->name)) {
        return fail(error, ORBRAY_ERROR_ARGUMENT, "each column needs a name of its own, values and a type");
    }
    Copying copying = {given, particles_add(particles, given->name, types[given->type], error), true};
    if (!copying.column) {
        return false;
    }
    parallel_for(threads_resolve(0), particles->count, 1 << 20, copy_rows, &copying);
    bool is_center = given->name[0] && !given->name[1] && strchr("xyz", given->name[0]);
    for (size_t row = 0; is_center && !copying.is_finite; row++) {
        if (!isfinite(column_value(copying.column, row))) {
            return fail(error, ORBRAY_ERROR_INPUT, "%s[%zu] is not finite", given->name, row);
        }
    }
    return true;
}

static bool check_centers(const Particles *particles, orbray_error *error) {
    for (const char *const *name = (const char *const[]){"x", "y", "z", NULL}; *name; name++) {
        if (!particles_find(particles, *name)) {
            return fail(error, ORBRAY_ERROR_ARGUMENT, "the spheres lack a column '%s'", *name);
        }
    }
    return true;
}

orbray_status orbray_scene_add_spheres(orbray_scene *scene, size_t count, const orbray_column *columns,
                                       size_t column_count, orbray_error *error) {
    orbray_error failure;
    Particles particles = {.count = count};
    Settings *settings = &scene->settings;
    bool ok = count <= MAX_PARTICLES ||
              fail(&failure, ORBRAY_ERROR_ARGUMENT, "a scene can have at most %zu spheres", MAX_PARTICLES);
    for (size_t i = 0; ok && i < column_count; i++) {
        ok = copy_column(&particles, &columns[i], &failure);
    }
    ok = ok && check_centers(&particles, &failure) &&
         array_reserve(&scene->arrays, &scene->array_capacity, scene->array_count + 1, sizeof particles,
                       &failure) &&
         settings_set(settings, "layers.+", "{}", &failure);
    if (ok) {
        const Column *red = particles_find(&particles, "red");
        particles.color_coding = red && red->type == COLUMN_U8 ? COLOR_SRGB_8BIT : COLOR_LINEAR;
        scene->arrays[scene->array_count++] = particles;
        settings->layers.items[settings->layers.count - 1].given_arrays = scene->array_count;
    } else {
        particles_free(&particles);
    }
    return error_return(ok, &failure, error);
}
