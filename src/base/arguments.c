#include "base/arguments.h"

#include <string.h>

orbray_status refuse_null(const char *function, const char *argument, orbray_error *error) {
    if (error) {
        error_set(error, ORBRAY_ERROR_ARGUMENT, "%s: '%s' is NULL", function, argument);
    }
    return ORBRAY_ERROR_ARGUMENT;
}

bool paths_are_given(const char *const *paths, size_t count, orbray_error *error) {
    if (count > 0 && !paths) {
        return fail(error, ORBRAY_ERROR_ARGUMENT, "'paths' is NULL");
    }
    for (size_t i = 0; i < count; i++) {
        if (!paths[i]) {
            return fail(error, ORBRAY_ERROR_ARGUMENT, "'paths[%zu]' is NULL", i);
        }
    }
    return true;
}

/* `loses_fields` says that the size is 0 and a field is set. Such a struct may come from any release's
 * header, so only the fields of the first release are looked at. They go by name, since padding can hold
 * anything. */
static bool take(void *full, size_t full_size, const void *given, bool loses_fields, const char *type,
                 orbray_error *error) {
    if (loses_fields) {
        return fail(error, ORBRAY_ERROR_ARGUMENT,
                    "the %s has fields set, but its size is 0; set its size to sizeof(%s)", type, type);
    }
    if (given) {
        size_t size = *(const size_t *)given;
        memcpy(full, given, size < full_size ? size : full_size);
    }
    return true;
}

bool take_data_options(orbray_data_options *full, const orbray_data_options *given, orbray_error *error) {
    bool loses = given && given->size == 0 &&
                 (given->format || given->columns || given->topology || given->threads || given->notice ||
                  given->notice_context || given->assembly);
    return take(full, sizeof *full, given, loses, "orbray_data_options", error);
}

bool take_renderer_options(orbray_renderer_options *full, const orbray_renderer_options *given,
                           orbray_error *error) {
    bool loses = given && given->size == 0 &&
                 (given->device || given->threads || given->sphere_cache || given->notice ||
                  given->notice_context || given->keeps_data);
    return take(full, sizeof *full, given, loses, "orbray_renderer_options", error);
}

bool take_batch_options(orbray_batch_options *full, const orbray_batch_options *given, orbray_error *error) {
    bool loses = given && given->size == 0 &&
                 (given->shard || given->shard_count || given->resume || given->checkpoint_seconds != 0 ||
                  given->dry_run || given->event || given->event_context);
    return take(full, sizeof *full, given, loses, "orbray_batch_options", error);
}

static bool view_is_set(const orbray_view *view) {
    bool is_set = view->width || view->height || view->orthographic || view->fov != 0 || view->span != 0 ||
                  view->aperture != 0 || view->focus != 0;
    for (int i = 0; i < 3; i++) {
        is_set = is_set || view->position[i] != 0 || view->look_at[i] != 0 || view->up[i] != 0;
    }
    return is_set;
}

bool take_view(orbray_view *full, const orbray_view *given, orbray_error *error) {
    return take(full, sizeof *full, given, given && given->size == 0 && view_is_set(given), "orbray_view",
                error);
}
