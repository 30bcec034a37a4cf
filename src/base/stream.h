/* A file or standard input, plain or compressed, read as bytes or as lines through one window.
 *
 * Callers read straight from the window, so nothing is copied twice. A span into it lasts until the next
 * call that can fail. Reaching the end of the input is never a failure.
 */
#ifndef ORBRAY_BASE_STREAM_H
#define ORBRAY_BASE_STREAM_H

#include "base/lines.h"
#include "base/stream_decoder.h"

enum {
    LONGEST_LINE = 1 << 20, /* bytes */
    WINDOW_PADDING = 24     /* zero bytes after the window, so that a parser can load whole words */
};

typedef struct Stream {
    char *name;   /* for messages */
    Span window;  /* fetched and not yet taken; advance `begin` to take bytes */
    int64_t line; /* the number of the last line taken */
    bool ended;   /* nothing follows the window */
    Decoder *decoder;
    char *buffer;
    size_t capacity;
    uint64_t buffer_offset; /* where buffer[0] lies in the decoded input */
} Stream;

/* A position to come back to. */
typedef struct Mark {
    uint64_t offset;
    int64_t line;
} Mark;

/* Opens `path`, or standard input for "-", and skips a UTF-8 byte-order mark. Close it even on failure. */
bool stream_open(Stream *stream, const char *path, orbray_error *error);

/* A stream of bytes in memory, which WINDOW_PADDING zeros follow. It owns neither them nor the name, and is
 * not closed. */
Stream stream_of_bytes(char *name, char *bytes, size_t size);

void stream_close(Stream *stream);

/* A path's extension, without the dot, and looking past that of a compressor. */
Span stream_extension(const char *path);

/* Makes the window at least `wanted` bytes long, or all that is left. */
bool stream_fill(Stream *stream, size_t wanted, orbray_error *error);

/* Passes over `count` bytes. `*whole` is false if the input ended first. */
bool stream_skip(Stream *stream, uint64_t count, bool *whole, orbray_error *error);

/* The bytes not yet taken; UNKNOWN_SIZE until the end of compressed or piped input is in the window. */
uint64_t stream_left(const Stream *stream);

/* Whether every byte is taken and they stop inside a compressed member. */
bool stream_was_cut(const Stream *stream);

/* Whether it is an uncompressed file, and no pipe. */
bool stream_is_plain(const Stream *stream);

/* Copies bytes from anywhere in a plain file, on any thread, and leaves the stream where it stands. False
 * unless all arrive; reading them through the window then gives the reason. */
bool stream_copy(const Stream *stream, uint64_t offset, char *bytes, size_t count);

Mark stream_mark(const Stream *stream);

/* A plain file jumps. A compressed one is decoded up to the mark, from its start if the mark lies behind
 * the window; a pipe then fails. A mark past the end goes to the end. */
bool stream_seek(Stream *stream, Mark mark, orbray_error *error);

/* Takes the next line, without its ending. At the end of the input `line->begin` is NULL. */
bool stream_line(Stream *stream, Span *line, orbray_error *error);

/* The line that the stream is about to give. */
static inline Place stream_next_place(const Stream *stream) {
    return (Place){.file = stream->name, .line = stream->line + 1};
}

/* Puts back the line just taken. */
static inline void stream_unread(Stream *stream, Span line) {
    if (line.begin) {
        stream->window.begin = line.begin;
        stream->line--;
    }
}

/* Takes the next line if all of it is in the window and it is within the limit. Earlier spans last. */
static inline bool stream_buffered_line(Stream *stream, Span *line) {
    Span rest = stream->window;
    /* A CR at the end of the window may be half of a CRLF. */
    if (!span_line(&rest, line) || span_length(*line) > LONGEST_LINE ||
        (rest.begin == rest.end && !stream->ended && rest.end[-1] != '\n')) {
        return false;
    }
    stream->window = rest;
    stream->line++;
    return true;
}

/* Whether the line just taken stops at the end of the input, with no line ending. */
static inline bool stream_line_is_open(const Stream *stream, Span line) {
    return line.end == stream->window.end;
}

/* The last line taken. */
static inline Place stream_place(const Stream *stream) {
    return (Place){.file = stream->name, .line = stream->line};
}

#endif
