/* The long stretches of a plain file, with no step left to one thread. The bytes are cut into chunks, and
 * a chunk owns the lines that start in it. A thread reads the next chunk into a buffer that fits its cache,
 * counts the rows, waits for the chunk before to say where its own rows end, and parses. It waits only for
 * counting, never for parsing.
 *
 * The run stops before the first chunk with anything but ordinary rows: the end of the frame, the start
 * of another, a very long line, a failed read. The window in rows.c deals with those. */
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/threads.h"
#include "formats/parsing/rows_batch.h"

enum {
    CHUNK_BYTES = 1 << 17,
    MAX_CHUNKS = 1 << 13, /* in a run; each holds a Piece until the run ends */
    CHUNKS_A_THREAD = 2,  /* fewer do not repay waking it */
    LEAST_OVERLAP = 1 << 10,
    MASK_BYTES = 64
};

typedef struct Run {
    Batch *batch;
    uint64_t start;
    size_t chunk_count;
    size_t overlap; /* bytes read past a chunk, for the end of its last line */
    size_t most_rows;
    char *buffers; /* one a thread */
    Piece *pieces; /* one a chunk; NULL when skipping */
    atomic_size_t next;
    atomic_size_t turn; /* the chunk that may change `reached` and the batch's rows */
    atomic_bool stopped;
    Mark reached;
} Run;

typedef struct Chunk {
    Span text;
    size_t rows;
    int64_t lines;
} Chunk;

/* The byte before a chunk is read too, since it tells whether a line starts with the chunk. */
static size_t bytes_read(const Run *run) {
    return 1 + CHUNK_BYTES + run->overlap;
}

/* A bit for each LF or CR among MASK_BYTES bytes. */
static inline uint64_t line_end_mask(const char *at) {
    uint64_t mask = 0;
#ifdef __SSE2__
#pragma GCC unroll 4
    for (int i = 0; i < MASK_BYTES; i += 16) {
        mask |= (uint64_t)line_ends_in_sixteen(at + i) << i;
    }
#else
    for (const char *end = at; (end = line_end((Span){end, at + MASK_BYTES})) < at + MASK_BYTES; end++) {
        mask |= 1ULL << (end - at);
    }
#endif
    return mask;
}

static const char *next_line_start(const char *at, const char *end) {
    Span rest = {at, end}, line;
    span_line(&rest, &line);
    return rest.begin;
}

/* False if the line starts a frame. */
static inline bool count_line(const Dialect *dialect, Span line, Chunk *chunk) {
    chunk->lines++;
    if (!dialect_is_row(dialect, line)) {
        return true;
    }
    chunk->rows++;
    return !dialect->starts_frame || !dialect->starts_frame(line);
}

/* Line ends come from masks at fixed steps, so that the search for one does not wait for the one before. */
static bool count_lines(Dialect dialect, Chunk *chunk) {
    Span text = chunk->text;
    for (const char *at = text.begin; text.end - at > MASK_BYTES; at += MASK_BYTES) {
        for (uint64_t ends = line_end_mask(at); ends; ends &= ends - 1) {
            const char *end = at + __builtin_ctzll(ends);
            if (end >= text.begin && !count_line(&dialect, (Span){text.begin, end}, chunk)) {
                return false;
            }
            text.begin = end + (end[0] == '\r' && end[1] == '\n' ? 2 : 1);
        }
    }
    for (Span line; span_line(&text, &line);) {
        if (!count_line(&dialect, line, chunk)) {
            return false;
        }
    }
    return true;
}

/* False if the chunk holds anything but ordinary rows. */
static bool load_chunk(const Run *run, size_t index, char *buffer, Chunk *chunk) {
    const char *end = buffer + bytes_read(run);
    if (!stream_copy(&run->batch->reader->stream, run->start + index * CHUNK_BYTES - 1, buffer,
                     bytes_read(run))) {
        return false;
    }
    chunk->text = (Span){next_line_start(buffer, end), next_line_start(buffer + CHUNK_BYTES, end)};
    return chunk->text.end < end && count_lines(*run->batch->dialect, chunk);
}

/* Gives the chunk its first row and line, in file order, or stops the run. */
static bool place_chunk(Run *run, size_t index, const Chunk *chunk, bool ordinary) {
    while (atomic_load(&run->turn) != index) {
        if (atomic_load(&run->stopped)) {
            return false;
        }
        sched_yield();
    }
    Batch *batch = run->batch;
    if (!ordinary || batch->rows + chunk->rows >= run->most_rows) {
        atomic_store(&run->stopped, true);
        return false;
    }
    if (run->pieces) {
        run->pieces[index] = (Piece){.text = chunk->text,
                                     .lines_before = run->reached.line,
                                     .first_row = batch->rows,
                                     .end_row = batch->rows + chunk->rows};
    }
    batch->rows += chunk->rows;
    run->reached.offset += span_length(chunk->text);
    run->reached.line += chunk->lines;
    atomic_store(&run->turn, index + 1);
    return true;
}

static void take_chunks(void *context, size_t thread, size_t end) {
    (void)end;
    Run *run = context;
    char *buffer = run->buffers + thread * (bytes_read(run) + WINDOW_PADDING);
    memset(buffer + bytes_read(run), 0, WINDOW_PADDING);
    for (size_t index;
         !atomic_load(&run->stopped) && (index = atomic_fetch_add(&run->next, 1)) < run->chunk_count;) {
        Chunk chunk = {0};
        bool ordinary = load_chunk(run, index, buffer, &chunk);
        if (place_chunk(run, index, &chunk, ordinary) && run->pieces) {
            piece_parse(run->batch, &run->pieces[index]);
        }
    }
}

/* The chunks that the rows wanted are likely to fill, and that the file surely does. Rows lengthen as ids
 * grow, and a run that is too long stops by itself, while one too short has to be followed by another. */
static size_t chunks_ahead(const Run *run, double row_bytes) {
    const double margin = 1.125;
    double wanted = (double)(run->most_rows - run->batch->rows) * row_bytes * margin;
    double left = (double)stream_left(&run->batch->reader->stream) - (double)run->overlap;
    return (size_t)fmax(0, fmin(fmin(wanted, left) / CHUNK_BYTES, MAX_CHUNKS));
}

bool rows_take_direct(Batch *batch, double row_bytes, orbray_error *error) {
    Reader *reader = batch->reader;
    Table *table = &reader->table;
    if (!stream_is_plain(&reader->stream) || row_bytes > CHUNK_BYTES) {
        return true;
    }
    Run run = {.batch = batch,
               .start = stream_mark(&reader->stream).offset,
               .overlap = LEAST_OVERLAP + (size_t)(2 * row_bytes),
               .most_rows =
                   batch->pieces && table->row_capacity < batch->count ? table->row_capacity : batch->count,
               .reached = stream_mark(&reader->stream)};
    run.chunk_count = chunks_ahead(&run, row_bytes);
    size_t threads = run.chunk_count / CHUNKS_A_THREAD;
    threads = threads < (size_t)reader->threads ? threads : (size_t)reader->threads;
    if (threads == 0) {
        return true;
    }
    run.buffers = array_new(threads, bytes_read(&run) + WINDOW_PADDING, error);
    bool ok =
        run.buffers && (!batch->pieces || (run.pieces = array_new(run.chunk_count, sizeof(Piece), error)));
    if (ok && run.pieces) {
        table_touch(table, (size_t)((double)run.chunk_count * CHUNK_BYTES / row_bytes), (int)threads);
    }
    if (ok) {
        parallel_for((int)threads, threads, 1, take_chunks, &run);
    }
    if (run.pieces) {
        table->rows = batch->rows;
        ok = pieces_gather(table, run.pieces, atomic_load(&run.turn), error);
    }
    free(run.pieces);
    free(run.buffers);
    return ok && stream_seek(&reader->stream, run.reached, error);
}
