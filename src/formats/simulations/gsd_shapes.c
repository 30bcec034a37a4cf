/* `particles/type_shapes` has a definition for each type (gsd_forms.h). HOOMD-blue 2 could instead save its
 * hard particles as arrays under `state/hpmc`. */
#include "formats/simulations/gsd_shapes.h"

#include <stdlib.h>

#include "base/memory.h"
#include "formats/simulations/gsd_forms.h"

typedef struct TypeShape {
    Span json; /* empty unless it is another shape than a sphere */
    bool is_read, is_good, is_sphere;
    double diameter; /* of a sphere */
    uint32_t label;  /* in FORM_COLUMN, plus 1 */
} TypeShape;

/* The chunk that defines the shapes. */
typedef struct Definitions {
    const Chunk *chunk;
    const char *bytes;
    bool is_json;
    TypeShape *types; /* and one more, for the types that the chunk lacks */
} Definitions;

static bool read_type(const Definitions *definitions, size_t id, orbray_error *error) {
    TypeShape *type = &definitions->types[id];
    size_t width = definitions->chunk->width * scalar_size(definitions->chunk->scalar);
    const char *bytes = definitions->bytes + id * width;
    *type = (TypeShape){span_of(""), .is_read = true, .is_good = true};
    if (id == definitions->chunk->rows) {
        return true;
    }
    if (!definitions->is_json) {
        type->diameter = 2 * scalar_value(definitions->chunk->scalar, bytes, false);
        type->is_good = type->is_sphere = rule_allows(RULE_SIZE, type->diameter);
        return true;
    }
    Span json = {bytes, bytes + strnlen(bytes, width)};
    Form form = {0};
    bool ok = form_parse(&form, json, &type->is_good, error);
    type->is_sphere =
        form.kind == FORM_ELLIPSOID && form.stretch.x == form.stretch.y && form.stretch.y == form.stretch.z;
    type->diameter = 2 * form.stretch.x;
    type->json = form.kind == FORM_NONE || type->is_sphere ? type->json : json;
    form_free(&form);
    return ok;
}

static size_t type_of_row(const Definitions *definitions, const Column *ids, size_t row) {
    double id = column_value(ids, row);
    return id >= 0 && id < (double)definitions->chunk->rows ? (size_t)id : definitions->chunk->rows;
}

static bool has_own_diameters(const Column *diameters, size_t count) {
    size_t row = 0;
    while (row < count && column_value(diameters, row) == 1) {
        row++;
    }
    return row < count;
}

static bool add_form_column(const Definitions *definitions, Particles *particles, orbray_error *error) {
    Column *column = particles_add(particles, FORM_COLUMN, COLUMN_LABEL, error);
    if (!column) {
        return false;
    }
    const Column *ids = particles_find(particles, "typeid");
    Labels labels = {0};
    bool ok = true;
    for (size_t row = 0; ok && row < particles->count; row++) {
        TypeShape *type = &definitions->types[type_of_row(definitions, ids, row)];
        if (!type->label) {
            ok = labels_intern(&labels, type->json, &type->label, error);
            type->label++;
        }
        ((uint32_t *)column->values)[row] = type->label - 1;
    }
    column->labels = labels_release(&labels, &column->label_count);
    return ok;
}

static bool apply_shapes(const Reader *reader, const Definitions *definitions, Particles *particles,
                         orbray_error *error) {
    const Column *ids = particles_find(particles, "typeid");
    Column *diameters = (Column *)particles_find(particles, "diameter");
    const bool are_own = has_own_diameters(diameters, particles->count);
    double *values = array_new(particles->count, sizeof *values, error);
    if (!values) {
        return false;
    }
    size_t damaged = 0;
    bool has_forms = false;
    for (size_t row = 0; row < particles->count; row++) {
        size_t id = type_of_row(definitions, ids, row);
        const TypeShape *type = &definitions->types[id];
        if (!type->is_read && !read_type(definitions, id, error)) {
            free(values);
            return false;
        }
        values[row] = type->is_sphere && !are_own ? type->diameter : column_value(diameters, row);
        damaged += !type->is_good;
        has_forms = has_forms || span_length(type->json) > 0;
    }
    free(diameters->values);
    diameters->values = values;
    diameters->type = COLUMN_F64;
    if (damaged > 0) {
        notify_at(reader->notices, stream_place(&reader->stream),
                  "particles are drawn as spheres where their shape is unknown, too large or damaged (%zu)",
                  damaged);
    }
    return !has_forms || add_form_column(definitions, particles, error);
}

static void report_hard_shapes(const Reader *reader, const GsdFile *file) {
    for (size_t i = 0; i < file->names.count; i++) {
        Span name = span_of(file->names.names[i]);
        if (span_starts(name, "state/hpmc/") && !span_starts(name, "state/hpmc/integrate/")) {
            notify_at(reader->notices, stream_place(&reader->stream),
                      "the shapes under state/hpmc are not read; write type_shapes, or give --shape");
            return;
        }
    }
}

bool gsd_shapes_apply(Reader *reader, const GsdFile *file, Particles *particles, orbray_error *error) {
    const Chunk *json = gsd_chunk(file, gsd_name(file, "particles/type_shapes"), reader->frame, true);
    const Chunk *chunk =
        json ? json : gsd_chunk(file, gsd_name(file, "state/hpmc/sphere/radius"), reader->frame, true);
    if (!chunk || chunk->width == 0) {
        report_hard_shapes(reader, file);
        return true;
    }
    Definitions definitions = {chunk, .is_json = json != NULL};
    bool ok = gsd_fetch(reader, chunk, &definitions.bytes, error) &&
              (definitions.types = array_zeroed(chunk->rows + 1, sizeof(TypeShape), error)) &&
              apply_shapes(reader, &definitions, particles, error);
    free(definitions.types);
    return ok;
}
