#include "support/reading.h"

#include <stdio.h>
#include <string.h>

static Reading last;
static char joined[4096];

static void keep_notice(void *context, const char *message) {
    char *notices = context;
    size_t length = strlen(notices);
    snprintf(notices + length, sizeof last.notices - length, "%s\n", message);
}

static bool try_reading(const char *path, SourceOptions options, size_t frame, orbray_error *error) {
    particles_free(&last.particles);
    last.notices[0] = '\0';
    options.threads = options.threads ? options.threads : 1;
    options.notices = (Notices){keep_notice, last.notices};
    Source *source = source_open(path, &options, error);
    bool ok = source && source_read(source, frame, &last.particles, error) &&
              source_count(source, SIZE_MAX, &last.frames, error);
    source_close(source);
    return ok;
}

const Reading *read_with(const char *path, SourceOptions options, size_t frame) {
    orbray_error error;
    assert_ok(try_reading(path, options, frame, &error), &error);
    return &last;
}

const Reading *read_path(const char *path, size_t frame) {
    return read_with(path, (SourceOptions){0}, frame);
}

const Reading *read_text(const char *text, size_t frame) {
    return read_path(scratch_text("input", text), frame);
}

const char *refusal_with(const char *path, SourceOptions options) {
    orbray_error error = {0};
    assert_false(try_reading(path, options, 0, &error));
    return orbray_error_format(&error, joined, sizeof joined);
}

const char *refusal_of(const char *text) {
    return refusal_with(scratch_text("input", text), (SourceOptions){0});
}

const Column *column_of(const Reading *reading, const char *name) {
    const Column *column = particles_find(&reading->particles, name);
    if (!column) {
        print_error("there is no column %s\n", name);
        _fail(__FILE__, __LINE__);
        abort();
    }
    return column;
}

const char *column_text(const Reading *reading, const char *name) {
    const Column *column = column_of(reading, name);
    size_t length = 0;
    joined[0] = joined[1] = '\0';
    for (size_t row = 0; row < reading->particles.count && length < sizeof joined; row++) {
        double value = column_value(column, row);
        length +=
            column->type == COLUMN_LABEL
                ? snprintf(joined + length, sizeof joined - length, " %s", column->labels[(size_t)value])
                : snprintf(joined + length, sizeof joined - length, " %.10g", value);
    }
    return joined + 1;
}

const char *bonds_text(const Reading *reading) {
    size_t length = 0;
    joined[0] = joined[1] = '\0';
    for (size_t i = 0; i < reading->particles.bond_count && length < sizeof joined; i++) {
        const uint32_t *rows = reading->particles.bonds[i].rows;
        length += snprintf(joined + length, sizeof joined - length, " %u%c%u", rows[0],
                           "-=#:"[reading->particles.bonds[i].order], rows[1]);
    }
    return joined + 1;
}

const char *faces_text(const Reading *reading) {
    size_t length = 0;
    joined[0] = joined[1] = '\0';
    for (size_t i = 0; i < reading->particles.mesh.face_count && length < sizeof joined; i++) {
        const uint32_t *rows = reading->particles.mesh.faces[i].rows;
        length += snprintf(joined + length, sizeof joined - length, " %u-%u-%u", rows[0], rows[1], rows[2]);
    }
    return joined + 1;
}
