#include "base/error.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

PRINTF_LIKE(4, 0)
static void fill(orbray_error *error, orbray_status status, Place place, const char *format, va_list values) {
    /* Built aside, because the values may point into the error that is being replaced. */
    orbray_error filled = {.status = status, .line = place.line, .column = place.column};
    snprintf(filled.file, sizeof filled.file, "%s", place.file ? place.file : "");
    vsnprintf(filled.message, sizeof filled.message, format, values);
    *error = filled;
}

void error_set(orbray_error *error, orbray_status status, const char *format, ...) {
    va_list values;
    va_start(values, format);
    fill(error, status, (Place){0}, format, values);
    va_end(values);
}

void error_set_at(orbray_error *error, Place place, const char *format, ...) {
    va_list values;
    va_start(values, format);
    fill(error, ORBRAY_ERROR_INPUT, place, format, values);
    va_end(values);
}

void error_set_system(orbray_error *error, const char *file, const char *action) {
    char reason[256];
    orbray_status status = errno == ENOMEM ? ORBRAY_ERROR_MEMORY : ORBRAY_ERROR_IO;
    error_set_at(error, (Place){.file = file}, "%s: %s", action, strerror_r(errno, reason, sizeof reason));
    error->status = status;
}

bool blame_scene(Place place, orbray_error *error) {
    if (place.file && error->status == ORBRAY_ERROR_IO) {
        error_set_at(error, place, "%s: %s", error->file, error->message);
        error->status = ORBRAY_ERROR_IO;
    }
    return false;
}

orbray_status error_return(bool ok, const orbray_error *failure, orbray_error *error) {
    if (ok) {
        return ORBRAY_OK;
    }
    if (error) {
        *error = *failure;
    }
    return failure->status;
}

char *orbray_error_format(const orbray_error *error, char *text, size_t capacity) {
    static const orbray_error none = {0};
    error = error ? error : &none;
    capacity = text ? capacity : 0;
    char position[48] = "";
    if (error->line > 0 && error->column > 0) {
        snprintf(position, sizeof position, ":%" PRId64 ":%" PRId64, error->line, error->column);
    } else if (error->line > 0) {
        snprintf(position, sizeof position, ":%" PRId64, error->line);
    }
    if (error->file[0]) {
        snprintf(text, capacity, "%s%s: %s", error->file, position, error->message);
    } else {
        snprintf(text, capacity, "%s", error->message);
    }
    return text;
}

PRINTF_LIKE(3, 0)
static void deliver(Notices notices, Place place, const char *format, va_list values) {
    if (notices.function) {
        orbray_error notice;
        char line[sizeof notice + 64];
        fill(&notice, ORBRAY_OK, place, format, values);
        notices.function(notices.context, orbray_error_format(&notice, line, sizeof line));
    }
}

void notify(Notices notices, const char *format, ...) {
    va_list values;
    va_start(values, format);
    deliver(notices, (Place){0}, format, values);
    va_end(values);
}

void notify_at(Notices notices, Place place, const char *format, ...) {
    va_list values;
    va_start(values, format);
    deliver(notices, place, format, values);
    va_end(values);
}
