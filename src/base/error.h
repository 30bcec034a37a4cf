/* Errors and notices. Inside the library a function that can fail returns false and fills an error. */
#ifndef ORBRAY_BASE_ERROR_H
#define ORBRAY_BASE_ERROR_H

#include "orbray.h"

#ifdef __cplusplus
extern "C" {
#endif

#define PRINTF_LIKE(format_at, values_at) __attribute__((format(printf, format_at, values_at)))

/* A place in a user's file. `file` may be NULL, and `line` and `column` 0. */
typedef struct Place {
    const char *file;
    int64_t line;
    int64_t column;
} Place;

void error_set(orbray_error *error, orbray_status status, const char *format, ...) PRINTF_LIKE(3, 4);
void error_set_at(orbray_error *error, Place place, const char *format, ...) PRINTF_LIKE(3, 4);
void error_set_system(orbray_error *error, const char *file, const char *action);

/* For `return fail(...)`. They are macros so that the compiler and the analyser see the false. */
#define fail(error, status, ...) (error_set(error, status, __VA_ARGS__), false)
#define fail_at(error, place, ...) (error_set_at(error, place, __VA_ARGS__), false)     /* bad input */
#define fail_system(error, file, action) (error_set_system(error, file, action), false) /* from errno */
#define fail_memory(error) fail(error, ORBRAY_ERROR_MEMORY, "out of memory")

/* If the error is that a file cannot be read, this points it at the line of the scene file that names the
 * file. It always returns false. */
bool blame_scene(Place place, orbray_error *error);

/* Ends a public call: copies `failure` to the caller's `error`, which may be NULL, unless `ok`. */
orbray_status error_return(bool ok, const orbray_error *failure, orbray_error *error);

/* Where notices go. With no function they are dropped. */
typedef struct Notices {
    orbray_notice_fn function;
    void *context;
} Notices;

static inline Notices notices_of(const orbray_renderer_options *options) {
    Notices notices = {options->notice, options->notice_context};
    return notices;
}

void notify(Notices notices, const char *format, ...) PRINTF_LIKE(2, 3);
void notify_at(Notices notices, Place place, const char *format, ...) PRINTF_LIKE(3, 4);

#ifdef __cplusplus
}
#endif

#endif
