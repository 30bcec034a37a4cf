/* The first four bytes choose the codec, so a pipe works and the file's name does not matter. A plain
 * file is read only up to the size it had when opened: one that is still being written then looks the
 * same on every pass. */
#include "base/stream_decoder.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>

#include "base/memory.h"

enum { MAGIC_SIZE = 4, PACKED_SIZE = 1 << 17, LARGEST_READ = 1 << 30, GZIP_WINDOW_BITS = 16 + MAX_WBITS };

typedef enum Codec { CODEC_NONE, CODEC_GZIP, CODEC_ZSTD } Codec;

struct Decoder {
    const char *name;
    int file;
    uint64_t file_size; /* UNKNOWN_SIZE for a pipe */
    uint64_t file_offset;
    Codec codec;
    bool in_member;
    z_stream gzip;
    ZSTD_DStream *zstd;
    ZSTD_inBuffer input; /* the unread part of `packed`, for every codec */
    unsigned char packed[PACKED_SIZE];
};

static bool read_file(Decoder *decoder, void *bytes, size_t capacity, size_t *got, orbray_error *error) {
    uint64_t left = decoder->file_size - decoder->file_offset;
    ssize_t count;
    do {
        count = read(decoder->file, bytes, capacity < left ? capacity : left);
    } while (count < 0 && errno == EINTR);
    if (count < 0) {
        return fail_system(error, decoder->name, "cannot read");
    }
    *got = (size_t)count;
    decoder->file_offset += *got;
    return true;
}

static bool choose_codec(Decoder *decoder, orbray_error *error) {
    const unsigned char *magic = decoder->packed;
    for (size_t got = 1; got > 0 && decoder->input.size < MAGIC_SIZE; decoder->input.size += got) {
        size_t held = decoder->input.size;
        if (!read_file(decoder, decoder->packed + held, MAGIC_SIZE - held, &got, error)) {
            return false;
        }
    }
    if (memcmp(magic, "\x1f\x8b\x08", 3) == 0) {
        decoder->codec = CODEC_GZIP;
        return inflateInit2(&decoder->gzip, GZIP_WINDOW_BITS) == Z_OK || fail_memory(error);
    }
    /* Parallel zstd writers start with a skippable frame. */
    bool skippable = magic[0] >> 4 == 5 && memcmp(magic + 1, "\x2a\x4d\x18", 3) == 0;
    if (skippable || memcmp(magic, "\x28\xb5\x2f\xfd", 4) == 0) {
        decoder->codec = CODEC_ZSTD;
        decoder->zstd = ZSTD_createDStream();
        return decoder->zstd || fail_memory(error);
    }
    return true;
}

Decoder *decoder_open(const char *path, const char *name, orbray_error *error) {
    Decoder *decoder = array_zeroed(1, sizeof *decoder, error);
    if (!decoder) {
        return NULL;
    }
    decoder->name = name;
    decoder->input.src = decoder->packed;
    decoder->file = path ? open(path, O_RDONLY | O_CLOEXEC) : fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
    struct stat status;
    if (decoder->file < 0 || fstat(decoder->file, &status) != 0) {
        error_set_system(error, name, "cannot open");
    } else {
        decoder->file_size = path && S_ISREG(status.st_mode) ? (uint64_t)status.st_size : UNKNOWN_SIZE;
        if (choose_codec(decoder, error)) {
            return decoder;
        }
    }
    decoder_close(decoder);
    return NULL;
}

/* Each step moves bytes from `input` to `output`, and returns NULL or what is wrong with them. */
static const char *step_gzip(Decoder *decoder, ZSTD_outBuffer *output) {
    ZSTD_inBuffer *input = &decoder->input;
    z_stream *gzip = &decoder->gzip;
    if (!decoder->in_member) {
        /* Tape and archive tools pad the last member with zeros. */
        while (input->pos < input->size && decoder->packed[input->pos] == 0) {
            input->pos++;
        }
        if (input->pos == input->size) {
            return NULL;
        }
        inflateReset(gzip);
    }
    gzip->next_in = decoder->packed + input->pos;
    gzip->avail_in = (uInt)(input->size - input->pos);
    gzip->next_out = output->dst;
    gzip->avail_out = (uInt)output->size;
    int result = inflate(gzip, Z_NO_FLUSH);
    input->pos = input->size - gzip->avail_in;
    output->pos = output->size - gzip->avail_out;
    decoder->in_member = result != Z_STREAM_END;
    if (result == Z_OK || result == Z_STREAM_END || result == Z_BUF_ERROR) {
        return NULL;
    }
    return gzip->msg ? gzip->msg : zError(result);
}

static const char *step_zstd(Decoder *decoder, ZSTD_outBuffer *output) {
    if (!decoder->in_member && decoder->input.pos == decoder->input.size) {
        return NULL;
    }
    size_t result = ZSTD_decompressStream(decoder->zstd, output, &decoder->input);
    decoder->in_member = result != 0;
    return ZSTD_isError(result) ? ZSTD_getErrorName(result) : NULL;
}

bool decoder_read(Decoder *decoder, char *bytes, size_t capacity, size_t *got, orbray_error *error) {
    ZSTD_inBuffer *input = &decoder->input;
    ZSTD_outBuffer output = {.dst = bytes, .size = capacity < LARGEST_READ ? capacity : LARGEST_READ};
    if (decoder->codec == CODEC_NONE) {
        for (*got = 0; input->pos < input->size && *got < capacity; ++*got) {
            bytes[*got] = (char)decoder->packed[input->pos++];
        }
        return *got > 0 || read_file(decoder, bytes, output.size, got, error);
    }
    for (bool more = true; more && output.pos == 0;) {
        const char *fault = (decoder->codec == CODEC_GZIP ? step_gzip : step_zstd)(decoder, &output);
        if (fault) {
            return fail_at(error, (Place){.file = decoder->name}, "the compressed data is damaged: %s",
                           fault);
        }
        if (output.pos == 0 && input->pos == input->size) {
            input->pos = input->size = 0;
            if (!read_file(decoder, decoder->packed, PACKED_SIZE, &input->size, error)) {
                return false;
            }
            more = input->size > 0;
        }
    }
    *got = output.pos;
    return true;
}

bool decoder_copy(const Decoder *decoder, uint64_t offset, char *bytes, size_t count) {
    return pread(decoder->file, bytes, count, (off_t)offset) == (ssize_t)count;
}

bool decoder_seek(Decoder *decoder, uint64_t offset, orbray_error *error) {
    if (lseek(decoder->file, (off_t)offset, SEEK_SET) < 0) {
        return fail_system(error, decoder->name, "cannot seek");
    }
    decoder->file_offset = offset;
    decoder->input.pos = decoder->input.size = 0;
    decoder->in_member = false;
    if (decoder->zstd) {
        ZSTD_DCtx_reset(decoder->zstd, ZSTD_reset_session_only);
    }
    return true;
}

bool decoder_can_rewind(const Decoder *decoder) {
    return decoder->file_size != UNKNOWN_SIZE;
}

uint64_t decoder_size(const Decoder *decoder) {
    return decoder->codec == CODEC_NONE ? decoder->file_size : UNKNOWN_SIZE;
}

bool decoder_was_cut(const Decoder *decoder) {
    return decoder->in_member;
}

void decoder_close(Decoder *decoder) {
    if (decoder) {
        if (decoder->codec == CODEC_GZIP) {
            inflateEnd(&decoder->gzip);
        }
        ZSTD_freeDStream(decoder->zstd);
        if (decoder->file >= 0) {
            close(decoder->file);
        }
        free(decoder);
    }
}
