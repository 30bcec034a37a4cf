/* HOOMD-blue's schema for GSD files.
 *
 * Writers leave out whatever a reader can supply. A chunk that a frame lacks comes from frame 0, provided,
 * for an array over particles or bonds, that the two frames have as many. Failing that it has a default.
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"
#include "formats/parsing/bond_list.h"
#include "formats/simulations/gsd_shapes.h"

enum { WIDEST = 16 }; /* columns from one chunk */

typedef struct Property {
    const char *name;
    size_t width;
    float defaults[4];
    bool always; /* a column even if no frame has the chunk */
} Property;

static const Property properties[] = {
    {"particles/position", 3, {0}, true},        {"particles/typeid", 1, {0}, true},
    {"particles/diameter", 1, {1}, true},        {"particles/mass", 1, {1}, false},
    {"particles/charge", 1, {0}, false},         {"particles/body", 1, {-1}, false},
    {"particles/velocity", 3, {0}, false},       {"particles/image", 3, {0}, false},
    {"particles/orientation", 4, {1}, false},    {"particles/angmom", 4, {0}, false},
    {"particles/moment_inertia", 3, {0}, false},
};

typedef struct Gsd {
    GsdFile file;
    size_t *extras; /* the names of chunks about single particles that are not among the properties */
    size_t extra_count;
} Gsd;

/* The particles or the bonds of the frame being read. */
typedef struct Group {
    size_t count;
    bool inherits; /* frame 0 has as many */
} Group;

typedef struct ColumnNames {
    char chars[WIDEST][LONGEST_NAME + 1];
    const char *list[WIDEST];
} ColumnNames;

static const GsdFile *file_of(const Reader *reader) {
    return &((const Gsd *)reader->state)->file;
}

static const Chunk *find(const Reader *reader, const char *name, bool inherit) {
    return gsd_chunk(file_of(reader), gsd_name(file_of(reader), name), reader->frame, inherit);
}

static bool check_shape(const Reader *reader, const Chunk *chunk, uint64_t rows, uint64_t width,
                        orbray_error *error) {
    return (chunk->rows == rows && chunk->width == width) ||
           fail_binary(reader, error,
                       "%s of frame %" PRIu64 " is %" PRIu64 " by %" PRIu64 ", but must be %" PRIu64
                       " by %" PRIu64,
                       chunk->name, chunk->frame, chunk->rows, chunk->width, rows, width);
}

/* Without a chunk, `values` keep their defaults. */
static bool read_numbers(Reader *reader, const Chunk *chunk, size_t count, double *values,
                         orbray_error *error) {
    const char *bytes;
    return !chunk ||
           (check_shape(reader, chunk, count, 1, error) && gsd_fetch(reader, chunk, &bytes, error) &&
            (scalar_values(chunk->scalar, bytes, false, count, values) ||
             fail_binary(reader, error, "%s of frame %" PRIu64 " is not finite", chunk->name, chunk->frame)));
}

static bool is_index(double value, size_t count) {
    return value >= 0 && value < (double)count && value == floor(value);
}

static bool read_group(Reader *reader, const char *name, Group *group, orbray_error *error) {
    const GsdFile *file = file_of(reader);
    double count = 0, first = 0;
    if (!read_numbers(reader, find(reader, name, true), 1, &count, error) ||
        !read_numbers(reader, gsd_chunk(file, gsd_name(file, name), 0, true), 1, &first, error)) {
        return false;
    }
    if (!is_index(count, MAX_PARTICLES + 1)) {
        return fail_binary(reader, error, "%s of frame %zu is %.17g, but must be a count up to %zu", name,
                           reader->frame, count, MAX_PARTICLES);
    }
    *group = (Group){(size_t)count, count == first};
    return true;
}

/* The box is three edges and the tilts xy, xz and yz, as fractions of an edge. It is centred on 0. */
static bool read_configuration(Reader *reader, Particles *particles, orbray_error *error) {
    double box[6] = {1, 1, 1}, dimensions = 3;
    if (!read_numbers(reader, find(reader, "configuration/step", true), 1, &particles->step, error) ||
        !read_numbers(reader, find(reader, "configuration/dimensions", true), 1, &dimensions, error) ||
        !read_numbers(reader, find(reader, "configuration/box", true), COUNT_OF(box), box, error)) {
        return false;
    }
    double height = dimensions == 2 ? 0 : box[2];
    Cell cell = {
        .present = box[0] > 0 && box[1] > 0,
        .periodic = {true, true, height != 0},
        .vectors = {{box[0]}, {box[3] * box[1], box[1]}, {box[4] * height, box[5] * height, height}}};
    for (int i = 0; i < 3; i++) {
        cell.origin[i] -= (cell.vectors[0][i] + cell.vectors[1][i] + cell.vectors[2][i]) / 2;
    }
    particles->cell = cell;
    particles->kind = PARTICLES_SIMULATION;
    particles->has_step = true;
    return true;
}

/* The part of a chunk's name that names its columns, or NULL if it is not about single particles. */
static const char *stem_of(const char *name) {
    const char *path = name + (span_starts(span_of(name), "log/") ? strlen("log/") : 0);
    return span_starts(span_of(path), "particles/") &&
                   !span_among(span_of(name), "particles/N particles/types particles/type_shapes")
               ? path + strlen("particles/")
               : NULL;
}

/* False if the columns are too many, or a name is too long. */
static bool name_columns(const char *name, size_t width, ColumnNames *names) {
    bool usable = width <= WIDEST;
    for (size_t i = 0; usable && i < width; i++) {
        char *chars = names->chars[i];
        size_t room = sizeof names->chars[i];
        const char *stem = stem_of(name);
        int length = strcmp(name, properties[0].name) == 0 ? snprintf(chars, room, "%c", (int)('x' + i))
                     : width == 1                          ? snprintf(chars, room, "%s", stem)
                     : width == 3 ? snprintf(chars, room, "%s_%c", stem, (int)('x' + i))
                                  : snprintf(chars, room, "%s_%zu", stem, i + 1);
        for (char *slash = chars; (slash = strchr(slash, '/'));) {
            *slash = '_';
        }
        names->list[i] = chars;
        usable = length > 0 && (size_t)length < room;
    }
    return usable;
}

static bool read_columns(Reader *reader, const Chunk *chunk, const ColumnNames *names, Particles *particles,
                         orbray_error *error) {
    return gsd_fetch(reader, chunk, NULL, error) &&
           binary_read_columns(reader, names->list, chunk->width, chunk->scalar, false, chunk->rows,
                               particles, error);
}

/* A chunk that only other frames have still gives columns, so that all frames have the same. */
static bool read_property(Reader *reader, const Property *property, Group group, Particles *particles,
                          orbray_error *error) {
    const GsdFile *file = file_of(reader);
    if (!property->always && gsd_name(file, property->name) == file->names.count) {
        return true;
    }
    ColumnNames names;
    name_columns(property->name, property->width, &names);
    const Chunk *chunk = find(reader, property->name, group.inherits);
    if (chunk) {
        return check_shape(reader, chunk, group.count, property->width, error) &&
               read_columns(reader, chunk, &names, particles, error);
    }
    for (size_t i = 0; i < property->width; i++) {
        Column *column = particles_add(particles, names.chars[i], COLUMN_F32, error);
        if (!column) {
            return false;
        }
        for (size_t row = 0; row < group.count; row++) {
            ((float *)column->values)[row] = property->defaults[i];
        }
    }
    return true;
}

static bool is_property(const char *name) {
    bool found = false;
    for (size_t i = 0; i < COUNT_OF(properties); i++) {
        found = found || strcmp(properties[i].name, name) == 0;
    }
    return found;
}

static bool are_free(const ColumnNames *names, size_t width, const Labels *taken) {
    bool are = taken->count + width <= MAX_FIELDS;
    for (uint32_t i = 0, index; are && i < width; i++) {
        are = !labels_find(taken, names->list[i], &index);
    }
    return are;
}

/* `taken` holds the names of the first columns, and is brought up to date. */
static bool read_extra(Reader *reader, const Chunk *chunk, Labels *taken, Particles *particles,
                       orbray_error *error) {
    for (size_t i = taken->count; i < particles->column_count; i++) {
        uint32_t index;
        if (!labels_intern(taken, span_of(particles->columns[i].name), &index, error)) {
            return false;
        }
    }
    ColumnNames names;
    if (chunk->rows == particles->count && name_columns(chunk->name, chunk->width, &names) &&
        are_free(&names, chunk->width, taken)) {
        return read_columns(reader, chunk, &names, particles, error);
    }
    notify_at(reader->notices, stream_place(&reader->stream), "%s is left out: %s",
              span_quote(span_of(chunk->name)).chars,
              chunk->rows != particles->count ? "it does not have a row for each particle"
                                              : "it has too many columns, or its name is too long or taken");
    return true;
}

/* Logged quantities, and chunks that other programs add. */
static bool read_extras(Reader *reader, Group group, Particles *particles, orbray_error *error) {
    const Gsd *gsd = reader->state;
    Labels taken = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < gsd->extra_count; i++) {
        const Chunk *chunk = gsd_chunk(&gsd->file, gsd->extras[i], reader->frame, group.inherits);
        ok = !chunk || read_extra(reader, chunk, &taken, particles, error);
    }
    labels_free(&taken);
    return ok;
}

/* `names` has `count` rows of `width` bytes, padded with zeros, and every one of `ids` is among them. */
static bool label_types(Column ids, const char *names, size_t count, size_t width, Particles *particles,
                        orbray_error *error) {
    uint32_t *known = array_zeroed(count + 1, sizeof *known, error); /* a type's label, plus 1 */
    Column *column = known ? particles_add(particles, "type", COLUMN_LABEL, error) : NULL;
    Labels labels = {0};
    bool ok = column;
    for (size_t row = 0; ok && row < particles->count; row++) {
        size_t id = (size_t)column_value(&ids, row);
        if (!known[id]) {
            ok = labels_intern(&labels, (Span){names + id * width, names + (id + 1) * width}, &known[id],
                               error);
            known[id]++;
        }
        ((uint32_t *)column->values)[row] = known[id] - 1;
    }
    if (column) {
        column->labels = labels_release(&labels, &column->label_count);
    }
    free(known);
    return ok;
}

static bool number_types(Column ids, Particles *particles, orbray_error *error) {
    Column *column = particles_add(particles, "type", ids.type, error);
    if (column) {
        memcpy(column->values, ids.values, particles->count * column_type_size(ids.type));
    }
    return column;
}

static bool read_types(Reader *reader, Particles *particles, orbray_error *error) {
    const Chunk *chunk = find(reader, "particles/types", true);
    const char *names = "A";
    if (chunk && !gsd_fetch(reader, chunk, &names, error)) {
        return false;
    }
    size_t count = chunk ? chunk->rows : 1, width = chunk ? chunk->width * scalar_size(chunk->scalar) : 1;
    Column ids = *particles_find(particles, "typeid");
    for (size_t row = 0; row < particles->count; row++) {
        if (!is_index(column_value(&ids, row), count)) {
            notify_at(reader->notices, stream_place(&reader->stream),
                      "type %.17g has no name in particles/types, so the types are numbers",
                      column_value(&ids, row));
            return number_types(ids, particles, error);
        }
    }
    return label_types(ids, names, count, width, particles, error);
}

static bool read_particles(Reader *reader, Particles *particles, orbray_error *error) {
    const GsdFile *file = file_of(reader);
    Group group;
    if (!read_group(reader, "particles/N", &group, error)) {
        return false;
    }
    /* Defaults take memory but no room in the file. */
    if (group.count > file->size / (3 * sizeof(float))) {
        return fail_binary(reader, error, "frame %zu declares %zu particles, more than the file has room for",
                           reader->frame, group.count);
    }
    particles->count = group.count;
    for (size_t i = 0; i < COUNT_OF(properties); i++) {
        if (!read_property(reader, &properties[i], group, particles, error)) {
            return false;
        }
    }
    return read_types(reader, particles, error) && gsd_shapes_apply(reader, file, particles, error) &&
           read_extras(reader, group, particles, error);
}

static bool read_bonds(Reader *reader, Particles *particles, orbray_error *error) {
    Group group;
    if (!read_group(reader, "bonds/N", &group, error)) {
        return false;
    }
    const Chunk *chunk = find(reader, "bonds/group", group.inherits);
    const char *bytes;
    if (!chunk) {
        return true;
    }
    if (!check_shape(reader, chunk, group.count, 2, error) || !gsd_fetch(reader, chunk, &bytes, error)) {
        return false;
    }
    particles->bonds = array_zeroed(group.count, sizeof(Bond), error);
    if (!particles->bonds) {
        return false;
    }
    for (size_t i = 0; i < 2 * group.count; i++) {
        double row = scalar_value(chunk->scalar, bytes + i * scalar_size(chunk->scalar), false);
        if (!is_index(row, particles->count)) {
            return fail_binary(reader, error,
                               "a bond of frame %zu joins particle %.17g, but there are %zu, from 0",
                               reader->frame, row, particles->count);
        }
        particles->bonds[i / 2].rows[i % 2] = (uint32_t)row;
    }
    particles->bond_count = group.count;
    bonds_tidy(particles);
    return true;
}

static bool open_gsd(Reader *reader, orbray_error *error) {
    Gsd *gsd = reader->state;
    if (!gsd_open(reader, &gsd->file, error)) {
        return false;
    }
    const Labels *names = &gsd->file.names;
    gsd->extras = array_new(names->count, sizeof *gsd->extras, error);
    for (size_t i = 0; gsd->extras && i < names->count; i++) {
        if (stem_of(names->names[i]) && !is_property(names->names[i])) {
            gsd->extras[gsd->extra_count++] = i;
        }
    }
    return gsd->extras;
}

static bool read_gsd(Reader *reader, Particles *particles, orbray_error *error) {
    Gsd *gsd = reader->state;
    bool ok = gsd_index_frame(reader, &gsd->file, error);
    if (!ok || !particles || reader->outcome == FRAME_ABSENT) {
        return ok;
    }
    Mark next = stream_mark(&reader->stream);
    return read_configuration(reader, particles, error) && read_particles(reader, particles, error) &&
           read_bonds(reader, particles, error) && stream_seek(&reader->stream, next, error);
}

static void close_gsd(void *state) {
    Gsd *gsd = state;
    gsd_close(&gsd->file);
    free(gsd->extras);
}

const Format gsd_format = {
    .name = "gsd",
    .extensions = "gsd",
    .signature = "A GSD file starts with the bytes DF 65, four times",
    .state_size = sizeof(Gsd),
    .detect = gsd_detect,
    .open = open_gsd,
    .read = read_gsd,
    .close = close_gsd,
};
