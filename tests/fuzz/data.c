/* Data files, expressions over their columns, and the images of textures. */
#include <stdio.h>
#include <stdlib.h>
#include <zlib.h>

#include "base/memory.h"
#include "expression/expression.h"
#include "formats/describe.h"
#include "formats/image_file.h"
#include "formats/source.h"
#include "fuzz.h"

enum { MOST_FRAMES = 4, MOST_PIXELS = 1 << 18 };

/* The promises of particles.h. */
static void check_particles(const Particles *particles) {
    require(particles_find(particles, "x") && particles_find(particles, "y") &&
            particles_find(particles, "z"));
    for (size_t i = 0; i < particles->column_count; i++) {
        const Column *column = &particles->columns[i];
        bool is_radius = strcmp(column->name, "radius") == 0;
        bool is_length = is_radius || span_among(span_of(column->name), "x y z");
        require(particles_find(particles, column->name) == column);
        require(!is_length || column->type != COLUMN_LABEL);
        for (size_t row = 0; row < particles->count; row++) {
            double value = column_value(column, row);
            require(!is_length || isfinite(value));
            require(!is_radius || value >= 0);
            require(column->type != COLUMN_LABEL || value < (double)column->label_count);
        }
    }
    for (size_t i = 0; i < particles->bond_count; i++) {
        const uint32_t *rows = particles->bonds[i].rows;
        require(rows[0] < particles->count && rows[1] < particles->count);
    }
}

/* Every index of a scenery is in range. */
static void check_scenery(const Scenery *scenery) {
    for (size_t i = 0; i < 3 * scenery->face_count; i++) {
        require(scenery->faces[i / 3].face.rows[i % 3] < scenery->vertex_count);
        require(scenery->faces[i / 3].material < scenery->material_count);
    }
    for (size_t i = 0; i < scenery->tube_count; i++) {
        require(scenery->tubes[i].paint.material < scenery->material_count);
    }
    for (size_t i = 0; i < scenery->material_count; i++) {
        require(scenery->materials[i].pattern < PATTERN_FLAT_IMAGE ||
                scenery->materials[i].image < scenery->image_count);
    }
}

/* The promises of mesh.h. */
static void check_mesh(const Mesh *mesh, size_t row_count) {
    MeshPart part = {0, (uint32_t)mesh->face_count, 0, (uint32_t)row_count};
    if (mesh->part_count > 0) {
        part = (MeshPart){0, mesh->parts[0].first_face, 0, mesh->parts[0].first_row};
    }
    for (size_t i = 0, next = 0; i < mesh->face_count; i++) {
        while (i == part.first_face + part.face_count) {
            require(next < mesh->part_count);
            part = mesh->parts[next++];
        }
        for (int k = 0; k < 3; k++) {
            const uint32_t row = mesh->faces[i].rows[k];
            require(row < row_count && row - part.first_row < part.row_count);
            require(!mesh->face_colors || (mesh->face_colors[i][k] >= 0 && mesh->face_colors[i][k] <= 1));
        }
        require(!mesh->face_materials || mesh->face_materials[i] < mesh->material_count);
    }
    for (size_t i = 0; i < mesh->material_count; i++) {
        require(mesh->materials[i].opacity >= 0 && mesh->materials[i].opacity <= 1);
        require(mesh->materials[i].texture.image <= mesh->image_count);
    }
    for (size_t i = 0; i < mesh->instance_count; i++) {
        require(mesh->instances[i].part < mesh->part_count);
    }
}

static bool read_frame(Source *source, size_t frame) {
    orbray_error error = {0};
    Particles particles = {0};
    bool found = false;
    if (explained(source_try_read(source, frame, &particles, &found, &error), &error) && found) {
        Text text = {0};
        Text json = {0};
        check_particles(&particles);
        check_mesh(&particles.mesh, particles.count);
        if (particles.scenery) {
            check_scenery(particles.scenery);
        }
        explained(describe(&(Description){source_format(source), 1, &particles, 1}, &text, &json, &error),
                  &error);
        text_free(&text);
        text_free(&json);
    }
    particles_free(&particles);
    return found;
}

/* Forwards, then past the rest without parsing, then back, and then as the next file of a series. */
static void read_file(const char *path, SourceOptions options) {
    orbray_error error = {0};
    options.threads = 1;
    Source *source = source_open(path, &options, &error);
    require(source || error.status != ORBRAY_ERROR_ARGUMENT || !strstr(error.message, "there is no format"));
    if (explained(source != NULL, &error)) {
        size_t frames = 0;
        while (frames < MOST_FRAMES && read_frame(source, frames)) {
            frames++;
        }
        if (explained(source_count(source, SIZE_MAX, &frames, &error), &error) && frames > 1) {
            read_frame(source, frames - 1);
        }
        if (frames > 1 && explained(source_switch(source, path, &error), &error)) {
            read_frame(source, 1);
        }
    }
    source_close(source);
}

/* A reader cannot know the size of a compressed file, and so cannot check a header's counts against it. */
static const char *write_compressed(Span input) {
    const char *path = scratch_path("input.gz");
    remove(path);
    gzFile file = gzopen(path, "wb0");
    require(file && gzfwrite(input.begin, 1, span_length(input), file) == span_length(input) &&
            gzclose(file) == Z_OK);
    return path;
}

/* An assembly grows as the product of its bracketed lists, and a large one is slow by right. */
static bool has_few_brackets(Span input) {
    int count = 0;
    for (const char *at = input.begin; at < input.end; at++) {
        count += *at == '(';
    }
    return count <= 2;
}

/* OBJ, PLY, glTF and VTK name other files. A path that leaves the folder has two dots, starts with a slash,
 * or is escaped. */
static bool could_name_outside(Span input) {
    static const char *const signs[] = {"..", "\"/", "\\", "%2", "'/", "&"};
    const size_t length = span_length(input);
    const bool has_links = memmem(input.begin, length, "uri", 3) || memmem(input.begin, length, "file", 4) ||
                           memmem(input.begin, length, "Source", 6);
    bool found = false;
    for (const char *at = input.begin; at < input.end && !found; at++) {
        const Span rest = {at, input.end};
        if (span_starts(rest, "mtllib") || span_starts(rest, "map_Kd") || span_starts(rest, "TextureFile")) {
            const size_t size = (size_t)(line_end(rest) - at);
            found = memchr(at, '/', size) || memchr(at, '\\', size);
        }
    }
    for (size_t i = 0; has_links && !found && i < COUNT_OF(signs); i++) {
        found = memmem(input.begin, length, signs[i], strlen(signs[i]));
    }
    return found;
}

/* The length chooses among the ways to read, so that the input stays a plain file of its format. */
void fuzz_data(Span input, const char *format) {
    if (could_name_outside(input)) {
        return;
    }
    if (format && strcmp(format, "obj") == 0) {
        scratch_write("obj_two_materials.mtl",
                      input); /* a seed names it, so each input is its own MTL file too */
    }
    size_t way = span_length(input) % 8;
    char *path = strdup(way == 0 ? write_compressed(input) : scratch_write("input", input));
    require(path);
    read_file(path, (SourceOptions){.format = format});
    Span name = span_of(format ? format : "");
    if (way == 1 || span_is(name, "psf")) {
        read_file(way == 1 ? path : scratch_path(SAMPLE), (SourceOptions){.topology = path});
    } else if (span_among(name, "pdb mmcif") && has_few_brackets(input)) {
        read_file(path, (SourceOptions){.format = format, .assembly = "1"});
    } else if (way == 2) {
        read_file(path, (SourceOptions){.format = format, .columns = "x,y,z,radius"});
    }
    free(path);
}

/* A large image is slow by right. */
void fuzz_image(Span input) {
    static uint32_t texels[MOST_PIXELS];
    orbray_error error = {0};
    ImageSize size;
    if (explained(image_file_measure(input, "image", &size, &error), &error) &&
        (size_t)size.width * size.height <= MOST_PIXELS) {
        explained(image_file_decode(input, "image", texels, &error), &error);
    }
}

void fuzz_expression(Span input) {
    static Particles sample;
    orbray_error error = {0};
    if (!sample.count) {
        Source *source = source_open(scratch_path(SAMPLE), &(SourceOptions){.threads = 1}, &error);
        require(source && source_read(source, 0, &sample, &error));
        source_close(source);
    }
    char *text = strndup(input.begin, span_length(input));
    Column column;
    require(text);
    explained(expression_evaluate((Formula){text, "select", {0}}, &sample, 1, &column, &error), &error);
    column_free(&column);
    free(text);
}
