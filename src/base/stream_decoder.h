/* The bytes of a file or of standard input, with gzip, zstd, bzip2 or xz taken off. Only stream.c uses it. */
#ifndef ORBRAY_BASE_STREAM_DECODER_H
#define ORBRAY_BASE_STREAM_DECODER_H

#include "base/error.h"

#define UNKNOWN_SIZE UINT64_MAX

typedef struct Decoder Decoder;

/* A NULL `path` is standard input. `name` is for messages, and must outlive the decoder. */
Decoder *decoder_open(const char *path, const char *name, orbray_error *error);

/* Reads up to `capacity` bytes. `*got` is 0 only at the end. */
bool decoder_read(Decoder *decoder, char *bytes, size_t capacity, size_t *got, orbray_error *error);

/* Reads at `offset` in a plain file, without moving. False unless all `count` bytes arrive. */
bool decoder_copy(const Decoder *decoder, uint64_t offset, char *bytes, size_t count);

/* Goes to `offset` in a plain file. A compressed one can only go to 0, and a pipe nowhere. */
bool decoder_seek(Decoder *decoder, uint64_t offset, orbray_error *error);

bool decoder_can_rewind(const Decoder *decoder);

/* The size of a plain file when it was opened; UNKNOWN_SIZE for a compressed one or a pipe. */
uint64_t decoder_size(const Decoder *decoder);

/* After the end: whether the input stopped inside a compressed member. */
bool decoder_was_cut(const Decoder *decoder);

void decoder_close(Decoder *decoder);

#endif
