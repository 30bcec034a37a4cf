/* Both styles show the same facts. Names and labels come from users' files, so they are quoted in JSON,
 * and in text wherever they hold more than plain characters. Long lists of labels are cut short. */
#include "formats/describe.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "formats/meshes/instance_bounds.h"
#include "formats/summary.h"

enum { MOST_SHOWN = 12, LABEL_WIDTH = 8 };

typedef struct Report {
    Text *text;
    bool json;
    const Particles *particles;
    const Summary *summary;
    const Triple *corners; /* the bounds, where they are not the ranges of x, y and z; or NULL */
} Report;

/* JSON keeps every digit. Text keeps ten, and seven of a float, whose later ones are noise. */
static void put_number(const Report *report, double value, bool is_float) {
    if (!isfinite(value)) {
        text_append(report->text, "%s", report->json ? "null" : "none");
        return;
    }
    if (!report->json && value != floor(value)) {
        double scale = pow(10, (is_float ? 6 : 9) - floor(log10(fabs(value))));
        value = scale >= 1 && scale < 1e22 ? round(value * scale) / scale : value;
    }
    text_append_number(report->text, value + 0.0);
}

static void put_triple(const Report *report, const double values[3], bool is_float) {
    for (int i = 0; i < 3; i++) {
        text_append(report->text, "%s", i ? ", " : "[");
        put_number(report, values[i], is_float);
    }
    text_append(report->text, "]");
}

static void put_name(const Report *report, const char *name) {
    bool plain = !report->json && *name;
    for (const char *at = name; plain && *at; at++) {
        plain = *at > ' ' && *at <= '~' && *at != '"' && *at != ',';
    }
    if (plain) {
        text_append(report->text, "%s", name);
    } else {
        text_append_quoted(report->text, name);
    }
}

/* Appends the wording of the style in use. */
static void put(const Report *report, const char *for_text, const char *for_json) {
    text_append(report->text, "%s", report->json ? for_json : for_text);
}

static void put_key(const Report *report, const char *key) {
    if (report->json) {
        text_append(report->text, ", \"%s\": ", key);
    } else {
        text_append(report->text, "\n%-*s ", LABEL_WIDTH, key);
    }
}

static void put_bounds(const Report *report) {
    put_key(report, "bounds");
    if (report->particles->count == 0) {
        put(report, "none", "null");
        return;
    }
    for (int end = 0; end < 2; end++) {
        double corner[3];
        bool is_float = true;
        for (int axis = 0; axis < 3; axis++) {
            const Column *column = particles_find(report->particles, (char[]){(char)('x' + axis), '\0'});
            corner[axis] = report->summary->ranges[column - report->particles->columns].ends[end];
            is_float = is_float && column->type == COLUMN_F32;
        }
        put(report, end ? " to " : "", end ? ", \"max\": " : "{\"min\": ");
        put_triple(report, report->corners ? report->corners[end].at : corner, is_float);
    }
    put(report, "", "}");
}

static void put_cell(const Report *report) {
    const Cell *cell = &report->particles->cell;
    put_key(report, "cell");
    if (!cell->present) {
        put(report, "none", "null");
        return;
    }
    put(report, "", "{\"vectors\": [");
    for (int i = 0; i < 3; i++) {
        text_append(report->text, "%s", i ? ", " : "");
        put_triple(report, cell->vectors[i], false);
    }
    put(report, " from ", "], \"origin\": ");
    put_triple(report, cell->origin, false);
    put(report, ", periodic [", ", \"periodic\": [");
    for (int i = 0; i < 3; i++) {
        put(report, cell->periodic[i] ? "yes" : "no", cell->periodic[i] ? "true" : "false");
        text_append(report->text, "%s", i < 2 ? ", " : "]");
    }
    put(report, "", "}");
}

/* The axes are in the order in which the values are stored, fastest first. */
static void put_grid(const Report *report, const Grid *grid) {
    put_key(report, "grid");
    text_append(report->text,
                report->json ? "{\"points\": [%zu, %zu, %zu], \"steps\": ["
                             : "%zu x %zu x %zu points, steps ",
                grid->counts[0], grid->counts[1], grid->counts[2]);
    for (int i = 0; i < 3; i++) {
        text_append(report->text, "%s", i ? ", " : "");
        put_triple(report, affine_vector(&grid->placement, triple(i == 0, i == 1, i == 2)).at, true);
    }
    put(report, " from ", "], \"origin\": ");
    put_triple(report, grid->placement.shift.at, true);
    put(report, "\nvalues   ", ", \"min\": ");
    put_number(report, grid->least, true);
    put(report, " to ", ", \"max\": ");
    put_number(report, grid->most, true);
    put(report, ", mean ", ", \"mean\": ");
    put_number(report, grid->mean, true);
    put(report, ", sigma ", ", \"sigma\": ");
    put_number(report, grid->deviation, true);
    put(report, "", "}");
}

static void put_types(const Report *report) {
    const Column *column = report->summary->types;
    const Tally tally = report->summary->tally;
    put_key(report, "types");
    put(report, tally.length ? "" : "none", "{");
    for (size_t i = 0; column && i < tally.length; i++) {
        text_append(report->text, "%s", i ? ", " : "");
        if (column->type == COLUMN_LABEL) {
            put_name(report, column->labels[(size_t)tally.values[i]]);
        } else {
            put(report, "", "\"");
            put_number(report, tally.values[i], column->type == COLUMN_F32);
            put(report, "", "\"");
        }
        text_append(report->text, report->json ? ": %zu" : " (%zu)", tally.counts[i]);
    }
    put(report, tally.more ? ", ..." : "", tally.more ? "}, \"more_types\": true" : "}");
}

static void put_labels(const Report *report, const Column *column) {
    size_t most = report->json ? MOST_LISTED : MOST_SHOWN;
    text_append(report->text,
                report->json ? "{\"distinct\": %zu, \"labels\": [" : "%zu distinct: ", column->label_count);
    for (size_t i = 0; i < column->label_count && i < most; i++) {
        text_append(report->text, "%s", i ? ", " : "");
        put_name(report, column->labels[i]);
    }
    put(report, column->label_count > most ? ", ..." : "", "]}");
}

static void put_range(const Report *report, const Column *column, Range range) {
    put(report, "", "{\"min\": ");
    put_number(report, range.ends[0], column->type == COLUMN_F32);
    if (report->json || !isnan(range.ends[1])) {
        put(report, " to ", ", \"max\": ");
        put_number(report, range.ends[1], column->type == COLUMN_F32);
    }
    if (range.missing > 0) {
        text_append(report->text, report->json ? ", \"missing\": %zu" : " (%zu missing)", range.missing);
    }
    put(report, "", "}");
}

static void put_columns(const Report *report) {
    const Particles *particles = report->particles;
    size_t count = particles->column_count;
    while (count > 0 && column_is_internal(&particles->columns[count - 1])) { /* a reader puts those last */
        count--;
    }
    put(report, "\ncolumns", ", \"columns\": [");
    for (size_t i = 0; report->json && i < count; i++) {
        put(report, "", i ? ", " : "");
        put_name(report, particles->columns[i].name);
    }
    put(report, "", "], \"ranges\": {");
    for (size_t i = 0; i < count; i++) {
        const Column *column = &particles->columns[i];
        put(report, "\n  ", i ? ", " : "");
        size_t start = report->text->length;
        put_name(report, column->name);
        size_t width = report->text->length - start;
        text_append(report->text, "%-*s", report->json || width > 12 ? 2 : 14 - (int)width,
                    report->json ? ":" : "");
        if (column->type == COLUMN_LABEL) {
            put_labels(report, column);
        } else {
            put_range(report, column, report->summary->ranges[i]);
        }
    }
    put(report, "\n", "}}\n");
}

static void put_report(const Report *report, const Description *description) {
    put(report, "format   ", "{\"format\": ");
    put_name(report, description->format);
    put_key(report, "frames");
    text_append(report->text, "%zu", description->frames);
    put_key(report, "count");
    text_append(report->text, "%zu", report->particles->count);
    if (report->particles->has_step) {
        put_key(report, "step");
        put_number(report, report->particles->step, false);
    }
    if (report->particles->has_time) {
        put_key(report, "time");
        put_number(report, report->particles->time, false);
    }
    put_bounds(report);
    put_cell(report);
    if (report->particles->grid) {
        put_grid(report, report->particles->grid);
    }
    const Scenery *scenery = report->particles->scenery;
    put_key(report, "bonds");
    text_append(report->text, "%zu", report->particles->bond_count);
    if (report->json || report->particles->mesh.face_count > 0 || scenery) {
        put_key(report, "triangles");
        text_append(report->text, "%" PRIu64,
                    scenery ? (uint64_t)scenery->face_count : mesh_triangle_count(&report->particles->mesh));
    }
    put_types(report);
    put_columns(report);
}

bool describe(const Description *description, Text *text, Text *json, orbray_error *error) {
    const Particles *particles = description->first;
    Summary summary;
    Triple placed[2];
    Triple *corners = particles->mesh.part_count > 0 ? placed : NULL;
    if ((corners && !instance_bounds(particles, corners, error)) ||
        !summarize(particles, description->threads, &summary, error)) {
        return false;
    }
    put_report(&(Report){text, false, particles, &summary, corners}, description);
    put_report(&(Report){json, true, particles, &summary, corners}, description);
    free(summary.ranges);
    return (!text->failed && !json->failed) || fail_memory(error);
}
