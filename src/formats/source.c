/* Frames are found as they are asked for. Each one passed leaves a mark, 16 bytes, so that any earlier
 * frame is one seek away. This is also the one place that decides what an unfinished frame means. */
#include "formats/source.h"

#include <stdlib.h>

#include "base/memory.h"
#include "formats/parsing/biomolecule.h"
#include "formats/topology.h"

struct Source {
    SourceOptions options;
    Topology topology;
    const Format *first_format;
    char *first_path; /* NULL if the first file cannot serve as the topology of the others */
    bool delivered;   /* a frame, whose choices have been announced */
    bool had_gaps;    /* in one of those frames */

    /* The open file. */
    const Format *format;
    Reader reader;
    Mark *starts; /* of each of the `known` frames, and of what follows them */
    size_t start_capacity;
    size_t known;
    bool counted; /* `known` is all there are */
};

static bool mark_start(Source *source, orbray_error *error) {
    if (!array_reserve(&source->starts, &source->start_capacity, source->known + 1, sizeof(Mark), error)) {
        return false;
    }
    source->starts[source->known] = stream_mark(&source->reader.stream);
    return true;
}

/* Runs the format on one frame, and turns every sign of an early end into FRAME_TRUNCATED. */
static bool run_format(Source *source, Particles *particles, orbray_error *error) {
    Reader *reader = &source->reader;
    reader->outcome = FRAME_WHOLE;
    reader->allows_gaps = false;
    bool ok = stream_seek(&reader->stream, source->starts[reader->frame], error) &&
              source->format->read(reader, particles, error) && stream_fill(&reader->stream, 1, error);
    table_free(&reader->table);
    if (ok && stream_was_cut(&reader->stream)) {
        return fail_truncated(reader, error, "the compressed data stops early");
    }
    if (ok && reader->outcome == FRAME_OPEN_LINE && source->format->ends_every_line && reader->frame > 0) {
        return fail_truncated(reader, error, "the last line has no ending");
    }
    return ok;
}

/* Reads or passes over a known frame, or the one after them. */
static bool visit(Source *source, size_t frame, Particles *particles, orbray_error *error) {
    Reader *reader = &source->reader;
    bool is_new = frame == source->known;
    reader->frame = frame;
    if (!run_format(source, particles, error)) {
        if (reader->outcome != FRAME_TRUNCATED || frame == 0 || !is_new) {
            return false;
        }
        notify_at(source->options.notices, stream_place(&reader->stream),
                  "the unfinished last frame is dropped (%s)", error->message);
        reader->outcome = FRAME_ABSENT;
    }
    if (reader->outcome == FRAME_ABSENT) {
        if (frame == 0 || !is_new) {
            return fail_at(error, stream_place(&reader->stream), "the file %s",
                           is_new ? "holds no particles" : "changed while it was being read");
        }
        source->counted = true;
        return true;
    }
    if (!is_new) {
        return true;
    }
    /* A single frame with no final newline is how editors save; a trajectory's may be mid-write. */
    if (reader->outcome == FRAME_OPEN_LINE && (frame > 0 || source->format->ends_every_line)) {
        notify_at(source->options.notices, stream_place(&reader->stream),
                  "the last line has no ending, so its last number may be cut short");
    }
    source->known++;
    source->counted = source->format->single_frame;
    return mark_start(source, error);
}

static bool pass_until(Source *source, size_t frame, orbray_error *error) {
    while (source->known < frame && !source->counted) {
        if (!visit(source, source->known, NULL, error)) {
            return false;
        }
    }
    return true;
}

/* `notices` takes what the format says before a frame is asked for. */
static bool open_file(Source *source, const char *path, Notices notices, orbray_error *error) {
    const SourceOptions *options = &source->options;
    Reader *reader = &source->reader;
    *reader = (Reader){.threads = options->threads,
                       .columns = options->columns,
                       .assembly = options->assembly,
                       .has_topology = options->topology != NULL,
                       .notices = notices};
    if (!stream_open(&reader->stream, path, error)) {
        return false;
    }
    /* A pipe cannot be read again if its faces are wanted later. */
    reader->skips_faces = options->wants_points && decoder_can_rewind(reader->stream.decoder);
    const Format *format = source->format =
        registry_choose(options->format, options->columns, &reader->stream, error);
    if (!format) {
        return false;
    }
    if (options->columns && !format->takes_columns) {
        return fail(error, ORBRAY_ERROR_ARGUMENT, "the columns of a %s file are fixed, and cannot be named",
                    format->name);
    }
    if (options->assembly && !format->has_assemblies) {
        return fail_at(error, (Place){.file = path}, "a %s file has no assemblies; PDB and mmCIF files do",
                       format->name);
    }
    reader->state = array_zeroed(1, format->state_size ? format->state_size : 1, error);
    return reader->state && (!format->open || format->open(reader, error)) && mark_start(source, error);
}

static void close_file(Source *source) {
    if (source->reader.state && source->format->close) {
        source->format->close(source->reader.state);
    }
    free(source->reader.state);
    table_free(&source->reader.table);
    stream_close(&source->reader.stream);
    source->reader = (Reader){0};
    source->known = 0;
    source->counted = false;
}

static bool open_frames(Source *source, const char *path, Notices notices, orbray_error *error) {
    return open_file(source, path, notices, error) &&
           (!source->format->topology_only ||
            fail_at(error, (Place){.file = path},
                    "a %s file has no coordinates; give it as the topology of a trajectory",
                    source->format->name));
}

static bool read_topology(Topology *topology, const SourceOptions *options, orbray_error *error) {
    Source file = {.options = {.threads = options->threads, .notices = options->notices}};
    bool ok = open_file(&file, options->topology, options->notices, error) &&
              visit(&file, 0, &topology->particles, error) &&
              (file.format->topology_only || frame_complete(&file.reader, &topology->particles, error));
    topology->format = file.format;
    close_file(&file);
    free(file.starts);
    return ok;
}

Source *source_open(const char *path, const SourceOptions *options, orbray_error *error) {
    Source *source = array_zeroed(1, sizeof *source, error);
    if (!source) {
        return NULL;
    }
    source->options = *options;
    if (!open_frames(source, path, options->notices, error) ||
        (options->topology && !read_topology(&source->topology, options, error))) {
        source_close(source);
        return NULL;
    }
    source->first_format = source->format;
    if (!options->topology && !source->format->needs_topology && source_can_rewind(source) &&
        !(source->first_path = strdup(path))) {
        error_set(error, ORBRAY_ERROR_MEMORY, "out of memory");
        source_close(source);
        return NULL;
    }
    if (source->format->needs_topology && !options->topology) {
        notify_at(source->options.notices, (Place){.file = source->reader.stream.name},
                  "the file holds only coordinates; for elements, names and bonds add --topology FILE, "
                  "such as a PDB, GRO or PSF file of the same atoms");
    }
    return source;
}

/* The first file is read for this only when a file in another format follows it. */
static bool imply_topology(Source *source, orbray_error *error) {
    Topology *topology = &source->topology;
    if (!source->first_path || source->options.columns || topology->format ||
        source->format == source->first_format) {
        return true;
    }
    SourceOptions options = {.topology = source->first_path, .threads = source->options.threads};
    source->delivered = false; /* the new format's choices are yet to be announced */
    topology->is_implied = read_topology(topology, &options, error);
    if (!topology->is_implied) {
        particles_free(&topology->particles);
        topology->format = NULL;
    }
    return topology->is_implied;
}

bool source_switch(Source *source, const char *path, orbray_error *error) {
    close_file(source);
    return open_frames(source, path, (Notices){0}, error) && imply_topology(source, error);
}

bool source_rest(Source *source) {
    bool rests = source->known <= 1 && source->reader.stream.decoder && source_can_rewind(source);
    if (rests) {
        close_file(source);
    }
    return rests;
}

bool source_try_read(Source *source, size_t frame, Particles *particles, bool *found, orbray_error *error) {
    Reader *reader = &source->reader;
    bool ok = pass_until(source, frame, error);
    if (ok && (frame < source->known || !source->counted)) {
        reader->notices = source->delivered ? (Notices){0} : source->options.notices;
        reader->gap_notices = source->had_gaps ? (Notices){0} : source->options.notices;
        ok = visit(source, frame, particles, error);
    }
    *found = ok && frame < source->known;
    if (*found) {
        ok = *found = frame_complete(reader, particles, error) &&
                      (!source->topology.format ||
                       topology_add(&source->topology, reader, source->format, particles, error)) &&
                      biomolecule_complete(particles, error);
        reader->notices = (Notices){0};
        source->delivered = true;
        source->had_gaps = source->had_gaps || particles_find(particles, FILE_ROW_COLUMN);
    }
    if (!*found) {
        particles_free(particles);
    }
    return ok;
}

bool source_read(Source *source, size_t frame, Particles *particles, orbray_error *error) {
    bool found;
    if (!source_try_read(source, frame, particles, &found, error)) {
        return false;
    }
    return found || fail_at(error, (Place){.file = source->reader.stream.name},
                            "there is no frame %zu: the last is frame %zu", frame, source->known - 1);
}

bool source_count(Source *source, size_t enough, size_t *frames, orbray_error *error) {
    bool ok = pass_until(source, enough, error);
    *frames = source->known;
    return ok;
}

bool source_was_truncated(const Source *source) {
    return source->known == 0 && source->reader.outcome == FRAME_TRUNCATED;
}

bool source_can_rewind(const Source *source) {
    return decoder_can_rewind(source->reader.stream.decoder);
}

const char *source_format(const Source *source) {
    return source->format->name;
}

void source_close(Source *source) {
    if (source) {
        close_file(source);
        particles_free(&source->topology.particles);
        free(source->first_path);
        free(source->starts);
        free(source);
    }
}
