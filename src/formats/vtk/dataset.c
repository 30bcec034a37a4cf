#include "formats/vtk/dataset.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/number.h"
#include "base/number_scan.h"
#include "formats/parsing/gaps.h"

static bool is_space(char c) {
    return is_blank(c) || c == '\n' || c == '\r';
}

bool vtk_values_parse(VtkValues *values, Span *text, uint64_t most, int64_t *line, orbray_error *error) {
    values->scalar = SCALAR_F64;
    values->big_endian = HOST_IS_BIG_ENDIAN;
    while (values->count < most && text->begin < text->end) {
        if (is_space(*text->begin)) {
            *line += *text->begin++ == '\n';
            continue;
        }
        double value = 0;
        Span word = {text->begin, number_scan(text->begin, '.', &value)};
        if (!word.end || (word.end < text->end && !is_space(*word.end))) {
            for (word.end = word.begin; word.end < text->end && !is_space(*word.end);) {
                word.end++;
            }
            if (!number_parse_data(word.begin, word.end, '.', &value)) {
                return fail_at(error, ((Place){.file = values->place.file, .line = *line}),
                               "value %zu of the array is %s, which is not a number", values->count + 1,
                               span_quote(word).chars);
            }
        }
        if (values->are_bytes && !(value >= 0 && value <= UINT8_MAX && value == floor(value))) {
            return fail_at(error, ((Place){.file = values->place.file, .line = *line}),
                           "an array of bytes holds %s", span_quote(word).chars);
        }
        if (values->count == values->capacity &&
            !array_reserve(&values->bytes, &values->capacity, values->count + 1, sizeof value, error)) {
            return false;
        }
        memcpy(values->bytes + values->count++ * sizeof value, &value, sizeof value);
        text->begin = word.end;
    }
    return true;
}

bool vtk_scalar(Span name, Scalar *scalar) {
    /* In the order of Scalar. The legacy writer narrows vtkIdType to 32 bits. */
    static const char *const names[] = {
        "Int8 char signed_char vtktypeint8", "UInt8 unsigned_char vtktypeuint8",
        "Int16 short vtktypeint16",          "UInt16 unsigned_short vtktypeuint16",
        "Int32 int vtkIdType vtktypeint32",  "UInt32 unsigned_int vtktypeuint32",
        "Int64 long vtktypeint64",           "UInt64 unsigned_long vtktypeuint64",
        "Float32 float vtktypefloat32",      "Float64 double vtktypefloat64"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (span_among(name, names[i])) {
            *scalar = (Scalar)i;
            return true;
        }
    }
    return false;
}

void vtk_cells_free(VtkCells *cells) {
    free(cells->connectivity.bytes);
    free(cells->ends.bytes);
    free(cells->types.bytes);
    *cells = (VtkCells){0};
}

VtkDataset vtk_dataset(Reader *reader, Particles *particles) {
    return (VtkDataset){reader, particles, .faces = {.mesh = &particles->mesh, .file = reader->stream.name}};
}

static bool fail_unlike(Place place, orbray_error *error) {
    return fail_at(error, place,
                   "this piece's point arrays are not those of the first piece, in the same order");
}

bool vtk_add_array(VtkDataset *dataset, Span name, ArrayRole role, size_t width, const VtkValues *values,
                   orbray_error *error) {
    Table *table = &dataset->reader->table;
    const size_t rows = vtk_piece_rows(dataset), first = dataset->next_field,
                 size = scalar_size(values->scalar);
    if (rows == 0) {
        return true;
    }
    if (width == 0 || values->count / width != rows || values->count % width) {
        return fail_at(error, values->place,
                       "the array %s has %zu values, but should have %zu for each of %zu points",
                       span_quote(name).chars, values->count, width, rows);
    }
    /* VTK too shows three or four bytes as a colour, whatever they are called. */
    role = role != ARRAY_OTHER                               ? role
           : values->are_bytes && (width == 3 || width == 4) ? ARRAY_COLORS
                                                             : array_role(name, width);
    const FieldType type =
        values->are_bytes && role != ARRAY_CENTRES ? FIELD_U8 : scalar_field_type(values->scalar);
    for (size_t i = 0; i < width; i++, dataset->next_field++) {
        const ColumnName column = array_column_name(name, role, width, i);
        if (dataset->first_row == 0) {
            if (!table_add(table, span_of(column.chars), type, values->place, error)) {
                return false;
            }
        } else if (first + i == table->field_count ||
                   strcmp(table->fields[first + i].name, column.chars) != 0 ||
                   (table->fields[first + i].type == FIELD_U8 && type != FIELD_U8)) {
            return fail_unlike(values->place, error);
        }
    }
    const Strided from = {values->bytes, width * size, values->scalar, values->big_endian};
    return array_append(table->fields + first, width, dataset->first_row, rows, from, size,
                        dataset->reader->threads, error);
}

bool vtk_add_points(VtkDataset *dataset, const VtkValues *values, orbray_error *error) {
    Table *table = &dataset->reader->table;
    if (values->count / 3 > MAX_PARTICLES - table->rows) {
        return fail_at(error, values->place, "there are more points than the limit of %zu", MAX_PARTICLES);
    }
    dataset->first_row = table->rows;
    dataset->next_field = 0;
    table->row_capacity = table->rows += values->count / 3;
    return vtk_add_array(dataset, span_of("Points"), ARRAY_CENTRES, 3, values, error);
}

bool vtk_end_piece(const VtkDataset *dataset, Place place, orbray_error *error) {
    return vtk_piece_rows(dataset) == 0 || dataset->next_field == dataset->reader->table.field_count ||
           fail_unlike(place, error);
}

/* Whether a number from the file is a whole one below `limit`. */
static bool to_index(double value, size_t limit, size_t *index) {
    *index = value >= 0 && value < (double)limit ? (size_t)value : 0;
    return limit > 0 && (double)*index == value;
}

static bool row_at(const VtkDataset *dataset, const VtkValues *connectivity, size_t at, uint32_t *row,
                   orbray_error *error) {
    size_t index;
    if (!to_index(vtk_value(connectivity, at), vtk_piece_rows(dataset), &index)) {
        return fail_at(error, connectivity->place,
                       "a cell names point %.10g, but there are %zu, counted from 0",
                       vtk_value(connectivity, at), vtk_piece_rows(dataset));
    }
    *row = (uint32_t)(dataset->first_row + index);
    return true;
}

static bool add_strip(VtkDataset *dataset, const VtkValues *connectivity, size_t begin, size_t end,
                      orbray_error *error) {
    Face face = {0};
    for (size_t i = 0; begin + i < end; i++) {
        /* Each corner replaces the older of the two before it, so all the triangles turn the same way. */
        if (i > 2) {
            face.rows[(i - 1) % 2] = face.rows[2];
        }
        if (!row_at(dataset, connectivity, begin + i, &face.rows[i < 2 ? i : 2], error) ||
            (i >= 2 && !face_list_add(&dataset->faces, face, error))) {
            return false;
        }
    }
    return true;
}

static bool add_cell(VtkDataset *dataset, const VtkValues *connectivity, size_t type, size_t begin,
                     size_t end, orbray_error *error) {
    size_t corners = end - begin;
    switch (type) {
    case VTK_EMPTY_CELL:
        return true;
    case VTK_VERTEX:
    case VTK_POLY_VERTEX:
        dataset->vertices++;
        return true;
    case VTK_LINE:
    case VTK_POLY_LINE:
    case VTK_QUADRATIC_EDGE:
        dataset->lines++;
        return true;
    case VTK_TRIANGLE_STRIP:
    case VTK_PIXEL: /* its corners come in the order of a strip's */
        return add_strip(dataset, connectivity, begin, end, error);
    case VTK_QUADRATIC_TRIANGLE: /* a curved cell lists its corners first */
    case VTK_LAGRANGE_TRIANGLE:
        corners = corners < 3 ? corners : 3;
        break;
    case VTK_QUADRATIC_QUAD:
    case VTK_BIQUADRATIC_QUAD:
    case VTK_LAGRANGE_QUADRILATERAL:
        corners = corners < 4 ? corners : 4;
        break;
    case VTK_TRIANGLE:
    case VTK_POLYGON:
    case VTK_QUAD:
        break;
    default:
        dataset->volumes++;
        return true;
    }
    for (size_t i = 0; i < corners; i++) {
        uint32_t row;
        if (!row_at(dataset, connectivity, begin + i, &row, error) ||
            !face_list_corner(&dataset->faces, row, error)) {
            return false;
        }
    }
    return face_list_close(&dataset->faces, error);
}

bool vtk_add_cells(VtkDataset *dataset, const VtkCells *cells, orbray_error *error) {
    const VtkValues *connectivity = &cells->connectivity;
    if (cells->ends.count > 0 && cells->ends.count < cells->count) {
        return fail_at(error, cells->ends.place, "there are %zu offsets for %" PRIu64 " cells",
                       cells->ends.count, cells->count);
    }
    const size_t skipped = cells->ends.count > cells->count; /* a legacy file starts its offsets with 0 */
    size_t begin = 0, end = 0, type = cells->type;
    for (size_t i = 0; i < cells->count; i++, begin = end) {
        double stop = cells->ends.count > 0 ? vtk_value(&cells->ends, skipped + i) : -1;
        if (cells->ends.count == 0 && begin < connectivity->count) {
            stop = vtk_value(connectivity, begin) + (double)(begin + 1);
            begin++;
        }
        if (!to_index(stop, connectivity->count + 1, &end) || end < begin) {
            return fail_at(error, connectivity->place,
                           "cell %zu does not lie within the %zu values of the cells", i,
                           connectivity->count);
        }
        if (cells->types.count > 0 && !to_index(vtk_value(&cells->types, i), UINT8_MAX + 1, &type)) {
            return fail_at(error, cells->types.place, "cell %zu has the type %g", i,
                           vtk_value(&cells->types, i));
        }
        if (!add_cell(dataset, connectivity, type, begin, end, error)) {
            return false;
        }
    }
    return true;
}

void vtk_add_field(VtkDataset *dataset, Span name, const VtkValues *values) {
    Particles *particles = dataset->particles;
    if (values->count != 1 || !isfinite(vtk_value(values, 0))) {
        return;
    }
    if (span_among(name, VTK_TIME_NAMES)) {
        particles->has_time = true;
        particles->time = vtk_value(values, 0);
    } else if (span_among(name, VTK_STEP_NAMES)) {
        particles->has_step = true;
        particles->step = vtk_value(values, 0);
    }
}

static void notify_left_out(const VtkDataset *dataset) {
    const Notices notices = dataset->reader->notices;
    const Place place = {.file = dataset->reader->stream.name};
    if (dataset->volumes) {
        notify_at(notices, place,
                  "the volume cells (%" PRIu64
                  ") are left out; ParaView's Extract Surface makes polygons of them",
                  dataset->volumes);
    }
    if (dataset->lines) {
        notify_at(notices, place,
                  "the lines (%" PRIu64 ") are left out; ParaView's Tube makes polygons of them",
                  dataset->lines);
    }
    if (dataset->vertices && dataset->particles->mesh.face_count) {
        notify_at(notices, place,
                  "the vertex cells (%" PRIu64
                  ") are left out of the mesh; --style spacefill draws every point",
                  dataset->vertices);
    }
    if (dataset->has_cell_data) {
        notify_at(notices, place,
                  "the arrays over cells are left out; ParaView's Cell Data to Point Data moves them");
    }
    if (dataset->has_other_arrays) {
        notify_at(notices, place, "the arrays of text or bits are left out");
    }
}

static bool hand_over(VtkDataset *dataset, orbray_error *error) {
    Reader *reader = dataset->reader;
    Particles *particles = dataset->particles;
    Table *table = &reader->table;
    const Place place = {.file = reader->stream.name};
    for (char axis[] = "x"; table->rows == 0 && axis[0] <= 'z'; axis[0]++) {
        if (!table_add(table, span_of(axis), FIELD_F32, place, error)) {
            return false;
        }
    }
    if (!table_name(table, table->rows ? reader->columns : NULL, place, error)) {
        return false;
    }
    particles->kind = particles->mesh.face_count ? PARTICLES_MESH : array_kind(table);
    if (particles->kind == PARTICLES_POINTS) {
        gaps_allow(reader);
    }
    particles->is_often_y_up = true; /* the format says nothing, and graphics and SPH codes write it so */
    notify_left_out(dataset);
    const Column *axes[3];
    return table_finish(table, particles, error) && (!particles_find_vector(particles, "", "", axes) ||
                                                     face_list_finish(&dataset->faces, particles, error));
}

bool vtk_finish(VtkDataset *dataset, bool ok, orbray_error *error) {
    ok = ok && hand_over(dataset, error);
    face_list_free(&dataset->faces);
    return ok;
}
