#include "base/stream.h"

#include <stdlib.h>

#include "base/memory.h"

/* Room beyond what a caller asks for, so that small requests share one read. */
#ifndef ORBRAY_FUZZING
enum { READ_AHEAD = 1 << 17 };

static void fit_buffer(Stream *stream __attribute__((unused)), size_t held __attribute__((unused))) {
}
#else
/* Small files are read in many steps too, and each step moves the buffer and leaves no slack in it. So the
 * sanitizer sees a stale pointer, or a read past the padding. */
enum { READ_AHEAD = 32 };

static void fit_buffer(Stream *stream, size_t held) {
    stream->capacity = held + WINDOW_PADDING;
    stream->buffer = realloc(stream->buffer, stream->capacity);
}
#endif

static void empty_window(Stream *stream, uint64_t offset) {
    stream->window = (Span){stream->buffer, stream->buffer};
    memset(stream->buffer, 0, WINDOW_PADDING);
    stream->buffer_offset = offset;
}

static uint64_t offset_of(const Stream *stream, const char *at) {
    return stream->buffer_offset + (uint64_t)(at - stream->buffer);
}

bool stream_open(Stream *stream, const char *path, orbray_error *error) {
    bool piped = strcmp(path, "-") == 0;
    *stream = (Stream){.name = strdup(piped ? "standard input" : path), .buffer = malloc(WINDOW_PADDING)};
    if (!stream->name || !stream->buffer) {
        return fail_memory(error);
    }
    empty_window(stream, 0);
    stream->decoder = decoder_open(piped ? NULL : path, stream->name, error);
    if (!stream->decoder || !stream_fill(stream, 3, error)) {
        return false;
    }
    stream->window.begin += span_starts(stream->window, "\xef\xbb\xbf") ? 3 : 0;
    return true;
}

Stream stream_of_bytes(char *name, char *bytes, size_t size) {
    return (Stream){.name = name, .window = {bytes, bytes + size}, .ended = true, .buffer = bytes};
}

void stream_close(Stream *stream) {
    decoder_close(stream->decoder);
    free(stream->buffer);
    free(stream->name);
    *stream = (Stream){0};
}

bool stream_fill(Stream *stream, size_t wanted, orbray_error *error) {
    size_t held = span_length(stream->window);
    if (held >= wanted || stream->ended) {
        return true;
    }
    stream->buffer_offset = offset_of(stream, stream->window.begin);
    memmove(stream->buffer, stream->window.begin, held);
    size_t room = wanted + READ_AHEAD;
    bool ok = array_reserve(&stream->buffer, &stream->capacity, room + WINDOW_PADDING, 1, error);
    while (ok && held < wanted && !stream->ended) {
        size_t got = 0;
        ok = decoder_read(stream->decoder, stream->buffer + held, room - held, &got, error);
        stream->ended = ok && got == 0;
        held += got;
    }
    fit_buffer(stream, held);
    memset(stream->buffer + held, 0, WINDOW_PADDING);
    stream->window = (Span){stream->buffer, stream->buffer + held};
    return ok;
}

uint64_t stream_left(const Stream *stream) {
    uint64_t size = stream->ended ? offset_of(stream, stream->window.end) : decoder_size(stream->decoder);
    return size == UNKNOWN_SIZE ? size : size - offset_of(stream, stream->window.begin);
}

bool stream_was_cut(const Stream *stream) {
    return stream_left(stream) == 0 && decoder_was_cut(stream->decoder);
}

bool stream_is_plain(const Stream *stream) {
    return decoder_size(stream->decoder) != UNKNOWN_SIZE;
}

bool stream_copy(const Stream *stream, uint64_t offset, char *bytes, size_t count) {
    return decoder_copy(stream->decoder, offset, bytes, count);
}

Mark stream_mark(const Stream *stream) {
    return (Mark){offset_of(stream, stream->window.begin), stream->line};
}

bool stream_seek(Stream *stream, Mark mark, orbray_error *error) {
    uint64_t size = stream->decoder ? decoder_size(stream->decoder) : UNKNOWN_SIZE;
    bool behind = mark.offset < stream->buffer_offset;
    if (behind && !decoder_can_rewind(stream->decoder)) {
        return fail_at(error, (Place){.file = stream->name},
                       "a pipe is read once, forward; save it to a file to go back in it");
    }
    if (behind || (size != UNKNOWN_SIZE && mark.offset > offset_of(stream, stream->window.end))) {
        uint64_t start = size == UNKNOWN_SIZE ? 0 : mark.offset < size ? mark.offset : size;
        if (!decoder_seek(stream->decoder, start, error)) {
            return false;
        }
        empty_window(stream, start);
        stream->ended = false;
    }
    while (mark.offset > offset_of(stream, stream->window.end) && !stream->ended) {
        stream->window.begin = stream->window.end;
        if (!stream_fill(stream, 1, error)) {
            return false;
        }
    }
    bool inside = mark.offset <= offset_of(stream, stream->window.end);
    stream->window.begin =
        inside ? stream->buffer + (mark.offset - stream->buffer_offset) : stream->window.end;
    stream->line = mark.line;
    return true;
}

bool stream_skip(Stream *stream, uint64_t count, bool *whole, orbray_error *error) {
    *whole = count <= span_length(stream->window);
    if (*whole) {
        stream->window.begin += count;
        return true;
    }
    Mark goal = stream_mark(stream);
    goal.offset = count < UINT64_MAX - goal.offset ? goal.offset + count : UINT64_MAX;
    bool ok = stream_seek(stream, goal, error);
    *whole = stream_mark(stream).offset == goal.offset;
    return ok;
}

bool stream_line(Stream *stream, Span *line, orbray_error *error) {
    while (!stream_buffered_line(stream, line)) {
        if (span_length(*line) > LONGEST_LINE) {
            Place place = {.file = stream->name, .line = stream->line + 1};
            return fail_at(error, place, "the line is longer than the limit of %d bytes", LONGEST_LINE);
        }
        if (stream->ended) {
            *line = (Span){0};
            break;
        }
        if (!stream_fill(stream, 2 * span_length(stream->window) + 1, error)) {
            return false;
        }
    }
    return true;
}

Span stream_extension(const char *path) {
    Span name = span_of(path);
    for (const char *dot; (dot = memrchr(name.begin, '.', span_length(name))); name.end = dot) {
        Span extension = {dot + 1, name.end};
        if (!span_among(extension, "gz zst zstd bz2 xz")) {
            return extension;
        }
    }
    return span_of("");
}
