#include "formats/parsing/arrays.h"

#include <stdio.h>

#include "base/memory.h"
#include "base/threads.h"

enum { GRAIN = 1 << 19, PIECE = 1 << 11 }; /* rows for a thread, which fill a huge page; rows in the cache */

ArrayRole array_role(Span name, size_t width) {
    if ((width == 3 || width == 4) && span_among(name, "rgb rgba color colors colour colours")) {
        return ARRAY_COLORS;
    }
    return width == 3 && span_among(name, "normal normals") ? ARRAY_NORMALS : ARRAY_OTHER;
}

ColumnName array_column_name(Span name, ArrayRole role, size_t width, size_t component) {
    static const char *const channels[] = {"red", "green", "blue", "alpha"};
    name = span_trim(name);
    name = span_length(name) ? name : span_of("array");
    const int length = span_length(name) > LONGEST_NAME ? LONGEST_NAME + 1 : (int)span_length(name);
    ColumnName column;
    if (role == ARRAY_COLORS && width >= 3 && width <= COUNT_OF(channels)) {
        snprintf(column.chars, sizeof column.chars, "%s", channels[component]);
    } else if ((role == ARRAY_CENTRES || role == ARRAY_NORMALS) && width <= 3) {
        snprintf(column.chars, sizeof column.chars, "%s%c", role == ARRAY_NORMALS ? "n" : "",
                 "xyz"[component]);
    } else if (width == 3) {
        snprintf(column.chars, sizeof column.chars, "%.*s%s%c", length, name.begin, length > 1 ? "_" : "",
                 "xyz"[component]);
    } else if (width == 1) {
        snprintf(column.chars, sizeof column.chars, "%.*s", length, name.begin);
    } else {
        snprintf(column.chars, sizeof column.chars, "%.*s_%zu", length, name.begin, component);
    }
    return column;
}

typedef struct Appending {
    const Field *fields;
    size_t width, row, step;
    Strided from;
} Appending;

static void append_rows(void *context, size_t begin, size_t end) {
    const Appending *job = context;
    for (; begin < end; begin += PIECE) {
        Strided from = job->from;
        for (size_t i = 0; i < job->width; i++) {
            from.bytes = job->from.bytes + begin * from.stride + i * job->step;
            binary_deal(&job->fields[i], job->row + begin, end - begin < PIECE ? end - begin : PIECE, from);
        }
    }
}

bool array_append(Field *fields, size_t width, size_t row, size_t count, Strided from, size_t step,
                  int threads, orbray_error *error) {
    for (size_t i = 0; i < width; i++) {
        size_t size = fields[i].type == FIELD_F64   ? sizeof(double)
                      : fields[i].type == FIELD_F32 ? sizeof(float)
                                                    : 1;
        if (!array_resize(&fields[i].values, row + count, size, error)) {
            return false;
        }
    }
    parallel_for(threads, count, GRAIN, append_rows, &(Appending){fields, width, row, step, from});
    return true;
}

ParticleKind array_kind(const Table *table) {
    for (size_t i = 0; i < table->field_count; i++) {
        if (span_among(span_of(table->fields[i].name),
                       "radius diameter type vx vel_x velocity_x velocities_x")) {
            return PARTICLES_SIMULATION;
        }
    }
    return PARTICLES_POINTS;
}
