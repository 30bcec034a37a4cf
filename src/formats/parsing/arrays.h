/* Formats that keep each property of the points as a named array, as VTK and NPZ do. */
#ifndef ORBRAY_FORMATS_PARSING_ARRAYS_H
#define ORBRAY_FORMATS_PARSING_ARRAYS_H

#include "formats/parsing/binary.h"

typedef enum ArrayRole { ARRAY_OTHER, ARRAY_CENTRES, ARRAY_NORMALS, ARRAY_COLORS } ArrayRole;

/* What an array's name and width say that it holds. */
ArrayRole array_role(Span name, size_t width);

/* Long enough to show that a name is past the limit. */
typedef struct ColumnName {
    char chars[2 * LONGEST_NAME];
} ColumnName;

/* The column for one of an array's `width` components: `velocity_x`, `vx` or `stress_0`. */
ColumnName array_column_name(Span name, ArrayRole role, size_t width, size_t component);

/* Lengthens `width` neighbouring fields from `row` rows to `row + count`, and fills the new rows. `from` is
 * the first component, and each of the others lies `step` bytes after the one before. */
bool array_append(Field *fields, size_t width, size_t row, size_t count, Strided from, size_t step,
                  int threads, orbray_error *error);

/* Points with sizes, types or velocities are a simulation's, and others are a cloud. */
ParticleKind array_kind(const Table *table);

#endif
