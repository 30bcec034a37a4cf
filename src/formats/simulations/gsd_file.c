#include "formats/simulations/gsd_file.h"

#include <stdlib.h>

#include "base/memory.h"

#define MAGIC UINT64_C(0x65df65df65df65df)

/* Offsets in bytes: in the header, and in an entry of the index. A version is a major and a minor half. */
enum {
    AT_INDEX = 8,
    AT_INDEX_CAPACITY = 16,
    AT_NAMES = 24,
    AT_NAME_SLOTS = 32,
    AT_SCHEMA_MAJOR = 42,
    AT_MAJOR = 46,
    AT_SCHEMA = 112,
    HEADER_BYTES = 256
};
enum { AT_ROWS = 8, AT_OFFSET = 16, AT_WIDTH = 24, AT_NAME = 28, AT_TYPE = 30, ENTRY_BYTES = 32 };

enum { SLOT_BYTES = 64, NEWEST_MAJOR = 2, MOST_NAMES = 1 << 16 };

/* By type code, from 1. The last is text. */
static const Scalar scalars[] = {SCALAR_U8,  SCALAR_U16, SCALAR_U32, SCALAR_U64, SCALAR_I8, SCALAR_I16,
                                 SCALAR_I32, SCALAR_I64, SCALAR_F32, SCALAR_F64, SCALAR_I8};

Match gsd_detect(Span head) {
    return span_length(head) >= sizeof(uint64_t) && eight_bytes(head.begin) == MAGIC ? MATCH_CERTAIN
                                                                                     : MATCH_NO;
}

static bool lies_within(const GsdFile *file, uint64_t offset, uint64_t count, uint64_t item_size) {
    return offset <= file->size && (item_size == 0 || count <= (file->size - offset) / item_size);
}

static bool seek(Reader *reader, uint64_t offset, orbray_error *error) {
    return stream_seek(&reader->stream, (Mark){.offset = offset}, error);
}

static Span text_within(const char *bytes, size_t size) {
    return (Span){bytes, bytes + strnlen(bytes, size)};
}

/* Version 1 gives each name a slot, and version 2 packs them. An empty name ends the list. */
static bool read_names(Reader *reader, GsdFile *file, size_t size, bool packed, orbray_error *error) {
    const char *bytes;
    if (!binary_take(reader, size, "the list of names", &bytes, error)) {
        return false;
    }
    for (size_t at = 0; at < size && bytes[at] && file->names.count < MOST_NAMES;) {
        Span name = text_within(bytes + at, packed ? size - at : SLOT_BYTES);
        size_t next = file->names.count;
        uint32_t number;
        if (!labels_intern(&file->names, name, &number, error)) {
            return false;
        }
        if (number != next) {
            return fail_binary(reader, error, "the list of names has %s twice", span_quote(name).chars);
        }
        at += packed ? span_length(name) + 1 : SLOT_BYTES;
    }
    file->first = array_zeroed(file->names.count + 1, sizeof(Chunk), error);
    file->latest = array_zeroed(file->names.count + 1, sizeof(Chunk), error);
    return file->first && file->latest;
}

bool gsd_open(Reader *reader, GsdFile *file, orbray_error *error) {
    const char *header;
    file->size = decoder_size(reader->stream.decoder);
    if (file->size == UNKNOWN_SIZE) {
        return fail_binary(reader, error,
                           "a GSD file is not read in order, so it cannot be piped or compressed; "
                           "save it as a plain file");
    }
    if (!binary_take(reader, HEADER_BYTES, "the header", &header, error)) {
        return false;
    }
    if (eight_bytes(header) != MAGIC) {
        return fail_binary(reader, error, "the file does not start with a GSD header");
    }
    Span schema = text_within(header + AT_SCHEMA, SLOT_BYTES);
    if (!span_is(schema, "hoomd")) {
        return fail_binary(reader, error, "the schema is %s, but only hoomd is read",
                           span_quote(schema).chars);
    }
    int major = (int)scalar_bits(SCALAR_U16, header + AT_MAJOR, false);
    int schema_major = (int)scalar_bits(SCALAR_U16, header + AT_SCHEMA_MAJOR, false);
    if (major > NEWEST_MAJOR || schema_major > NEWEST_MAJOR) {
        return fail_binary(reader, error,
                           "the file has version %d and its schema %d, but the newest known is %d", major,
                           schema_major, NEWEST_MAJOR);
    }
    uint64_t index = eight_bytes(header + AT_INDEX), names = eight_bytes(header + AT_NAMES);
    uint64_t slots = eight_bytes(header + AT_NAME_SLOTS);
    file->index_capacity = eight_bytes(header + AT_INDEX_CAPACITY);
    if (!lies_within(file, index, file->index_capacity, ENTRY_BYTES) ||
        !lies_within(file, names, slots, SLOT_BYTES)) {
        return fail_truncated(reader, error, "the file ends before its index or its list of names does");
    }
    file->index_end = index + file->index_capacity * ENTRY_BYTES;
    return seek(reader, names, error) && read_names(reader, file, slots * SLOT_BYTES, major >= 2, error) &&
           seek(reader, index, error);
}

void gsd_close(GsdFile *file) {
    labels_free(&file->names);
    free(file->first);
    free(file->latest);
}

/* Takes the next entry. Its offset is 0 at the end of the index. */
static bool take_entry(Reader *reader, const GsdFile *file, Chunk *chunk, size_t *name, orbray_error *error) {
    const char *entry;
    *chunk = (Chunk){0};
    if (stream_mark(&reader->stream).offset >= file->index_end) {
        return true;
    }
    if (!binary_take(reader, ENTRY_BYTES, "the index", &entry, error)) {
        return false;
    }
    chunk->offset = eight_bytes(entry + AT_OFFSET);
    if (chunk->offset == 0) {
        return true;
    }
    size_t type = scalar_bits(SCALAR_U8, entry + AT_TYPE, false);
    *name = scalar_bits(SCALAR_U16, entry + AT_NAME, false);
    chunk->frame = eight_bytes(entry);
    chunk->rows = eight_bytes(entry + AT_ROWS);
    chunk->width = scalar_bits(SCALAR_U32, entry + AT_WIDTH, false);
    if (type < 1 || type > COUNT_OF(scalars) || *name >= file->names.count || chunk->width == 0 ||
        chunk->frame < reader->frame || chunk->frame >= file->index_capacity) {
        return fail_binary(reader, error, "the index is corrupt at frame %zu", reader->frame);
    }
    chunk->name = file->names.names[*name];
    chunk->scalar = scalars[type - 1];
    return true;
}

static bool is_whole(const GsdFile *file, const Chunk *chunk) {
    return lies_within(file, chunk->offset, chunk->rows, chunk->width * scalar_size(chunk->scalar));
}

bool gsd_index_frame(Reader *reader, GsdFile *file, orbray_error *error) {
    Mark start = stream_mark(&reader->stream), end = start;
    const char *cut = NULL;
    Chunk chunk;
    for (size_t name = 0;; end = stream_mark(&reader->stream)) {
        if (!take_entry(reader, file, &chunk, &name, error)) {
            return false;
        }
        if (!chunk.offset || chunk.frame != reader->frame) {
            break;
        }
        if (is_whole(file, &chunk)) {
            (reader->frame ? file->latest : file->first)[name] = chunk;
        } else {
            cut = chunk.name;
        }
    }
    /* Data is appended, so a file that was cut holds none of the next frame. */
    if (cut && chunk.offset && is_whole(file, &chunk)) {
        return fail_binary(reader, error, "the index puts %s of frame %zu outside the file",
                           span_quote(span_of(cut)).chars, reader->frame);
    }
    if (cut) {
        return fail_truncated(reader, error, "the file ends before %s of frame %zu does",
                              span_quote(span_of(cut)).chars, reader->frame);
    }
    /* A frame before the last may have no chunks of its own. */
    reader->outcome = chunk.offset || end.offset > start.offset ? FRAME_WHOLE : FRAME_ABSENT;
    return stream_seek(&reader->stream, end, error);
}

size_t gsd_name(const GsdFile *file, const char *name) {
    uint32_t number;
    return labels_find(&file->names, name, &number) ? number : file->names.count;
}

const Chunk *gsd_chunk(const GsdFile *file, size_t name, size_t frame, bool inherit) {
    const Chunk *first = &file->first[name], *latest = &file->latest[name];
    if (latest->offset && latest->frame == frame) {
        return latest;
    }
    return first->offset && (inherit || frame == 0) ? first : NULL;
}

bool gsd_fetch(Reader *reader, const Chunk *chunk, const char **bytes, orbray_error *error) {
    uint64_t size = chunk->rows * chunk->width * scalar_size(chunk->scalar);
    return seek(reader, chunk->offset, error) &&
           (!bytes || binary_take(reader, size, "a chunk", bytes, error));
}
