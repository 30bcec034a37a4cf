/* The first six bytes choose the codec, so a pipe works and the file's name does not matter. A plain
 * file is read only up to the size it had when opened: one that is still being written then looks the
 * same on every pass. */
#include "base/stream_decoder.h"

#include <bzlib.h>
#include <errno.h>
#include <fcntl.h>
#include <lzma.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>

#include "base/memory.h"

enum { MAGIC_SIZE = 6, PACKED_SIZE = 1 << 17, LARGEST_READ = 1 << 30, GZIP_WINDOW_BITS = 16 + MAX_WBITS };

#define XZ_MEMORY ((uint64_t)2 << 30) /* bytes: enough for the largest dictionary that xz writes */

typedef struct Codec {
    /* Gets ready for a member. False if memory runs out. */
    bool (*begin)(Decoder *decoder);

    /* Moves bytes from `input` to `output`, and sets `in_member`. Returns NULL, or what is wrong with them.
     */
    const char *(*step)(Decoder *decoder, ZSTD_outBuffer *output);
} Codec;

struct Decoder {
    const char *name;
    int file;
    uint64_t file_size; /* UNKNOWN_SIZE for a pipe */
    uint64_t file_offset;
    const Codec *codec; /* NULL for a plain file */
    bool in_member;
    z_stream gzip;
    ZSTD_DStream *zstd;
    bz_stream bzip2;
    lzma_stream xz;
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

static bool begin_gzip(Decoder *decoder) {
    return (decoder->gzip.state ? inflateReset(&decoder->gzip)
                                : inflateInit2(&decoder->gzip, GZIP_WINDOW_BITS)) == Z_OK;
}

static const char *step_gzip(Decoder *decoder, ZSTD_outBuffer *output) {
    ZSTD_inBuffer *input = &decoder->input;
    z_stream *gzip = &decoder->gzip;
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

static bool begin_zstd(Decoder *decoder) {
    decoder->zstd = decoder->zstd ? decoder->zstd : ZSTD_createDStream();
    return decoder->zstd && !ZSTD_isError(ZSTD_DCtx_reset(decoder->zstd, ZSTD_reset_session_only));
}

static const char *step_zstd(Decoder *decoder, ZSTD_outBuffer *output) {
    size_t result = ZSTD_decompressStream(decoder->zstd, output, &decoder->input);
    decoder->in_member = result != 0;
    return ZSTD_isError(result) ? ZSTD_getErrorName(result) : NULL;
}

static bool begin_bzip2(Decoder *decoder) {
    BZ2_bzDecompressEnd(&decoder->bzip2);
    return BZ2_bzDecompressInit(&decoder->bzip2, 0, 0) == BZ_OK;
}

static const char *step_bzip2(Decoder *decoder, ZSTD_outBuffer *output) {
    ZSTD_inBuffer *input = &decoder->input;
    bz_stream *bzip2 = &decoder->bzip2;
    bzip2->next_in = (char *)decoder->packed + input->pos;
    bzip2->avail_in = (unsigned)(input->size - input->pos);
    bzip2->next_out = output->dst;
    bzip2->avail_out = (unsigned)output->size;
    int result = BZ2_bzDecompress(bzip2);
    input->pos = input->size - bzip2->avail_in;
    output->pos = output->size - bzip2->avail_out;
    decoder->in_member = result != BZ_STREAM_END;
    return result == BZ_OK || result == BZ_STREAM_END ? NULL
           : result == BZ_MEM_ERROR                   ? "it needs more memory than there is"
                                                      : "it fails bzip2's checks";
}

static bool begin_xz(Decoder *decoder) {
    return lzma_stream_decoder(&decoder->xz, XZ_MEMORY, 0) == LZMA_OK;
}

static const char *step_xz(Decoder *decoder, ZSTD_outBuffer *output) {
    ZSTD_inBuffer *input = &decoder->input;
    lzma_stream *xz = &decoder->xz;
    xz->next_in = decoder->packed + input->pos;
    xz->avail_in = input->size - input->pos;
    xz->next_out = output->dst;
    xz->avail_out = output->size;
    lzma_ret result = lzma_code(xz, LZMA_RUN);
    input->pos = input->size - xz->avail_in;
    output->pos = output->size - xz->avail_out;
    decoder->in_member = result != LZMA_STREAM_END;
    return result == LZMA_OK || result == LZMA_STREAM_END || result == LZMA_BUF_ERROR ? NULL
           : result == LZMA_MEM_ERROR || result == LZMA_MEMLIMIT_ERROR ? "it needs too much memory"
                                                                       : "it fails xz's checks";
}

/* NULL for a plain file. */
static const Codec *codec_of(const unsigned char *magic) {
    static const Codec gzip = {begin_gzip, step_gzip}, zstd = {begin_zstd, step_zstd},
                       bzip2 = {begin_bzip2, step_bzip2}, xz = {begin_xz, step_xz};
    if (memcmp(magic, "\x1f\x8b\x08", 3) == 0) {
        return &gzip;
    }
    /* Parallel zstd writers start with a skippable frame. */
    bool skippable = magic[0] >> 4 == 5 && memcmp(magic + 1, "\x2a\x4d\x18", 3) == 0;
    if (skippable || memcmp(magic, "\x28\xb5\x2f\xfd", 4) == 0) {
        return &zstd;
    }
    /* A title could start with BZh, so the mark of the first block, or of the end, must follow. */
    if (memcmp(magic, "BZh", 3) == 0 && (memcmp(magic + 4, "1A", 2) == 0 || magic[4] == 0x17)) {
        return &bzip2;
    }
    return memcmp(magic, "\3757zXZ", MAGIC_SIZE) == 0 ? &xz : NULL;
}

static bool choose_codec(Decoder *decoder, orbray_error *error) {
    for (size_t got = 1; got > 0 && decoder->input.size < MAGIC_SIZE; decoder->input.size += got) {
        size_t held = decoder->input.size;
        if (!read_file(decoder, decoder->packed + held, MAGIC_SIZE - held, &got, error)) {
            return false;
        }
    }
    decoder->codec = codec_of(decoder->packed);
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

static bool unpack(Decoder *decoder, ZSTD_outBuffer *output, orbray_error *error) {
    ZSTD_inBuffer *input = &decoder->input;
    if (!decoder->in_member) {
        /* Tape and archive tools pad the last member with zeros, and xz may pad any. */
        while (input->pos < input->size && decoder->packed[input->pos] == 0) {
            input->pos++;
        }
        if (input->pos == input->size) {
            return true;
        }
        if (!decoder->codec->begin(decoder)) {
            return fail_memory(error);
        }
    }
    const char *fault = decoder->codec->step(decoder, output);
    return !fault ||
           fail_at(error, (Place){.file = decoder->name}, "the compressed data is damaged: %s", fault);
}

bool decoder_read(Decoder *decoder, char *bytes, size_t capacity, size_t *got, orbray_error *error) {
    ZSTD_inBuffer *input = &decoder->input;
    ZSTD_outBuffer output = {.dst = bytes, .size = capacity < LARGEST_READ ? capacity : LARGEST_READ};
    if (!decoder->codec) {
        for (*got = 0; input->pos < input->size && *got < capacity; ++*got) {
            bytes[*got] = (char)decoder->packed[input->pos++];
        }
        return *got > 0 || read_file(decoder, bytes, output.size, got, error);
    }
    for (bool more = true; more && output.pos == 0;) {
        if (!unpack(decoder, &output, error)) {
            return false;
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
    return true;
}

bool decoder_can_rewind(const Decoder *decoder) {
    return decoder->file_size != UNKNOWN_SIZE;
}

uint64_t decoder_size(const Decoder *decoder) {
    return decoder->codec ? UNKNOWN_SIZE : decoder->file_size;
}

bool decoder_was_cut(const Decoder *decoder) {
    return decoder->in_member;
}

void decoder_close(Decoder *decoder) {
    if (decoder) {
        /* Each library accepts a state that was never begun. */
        inflateEnd(&decoder->gzip);
        BZ2_bzDecompressEnd(&decoder->bzip2);
        lzma_end(&decoder->xz);
        ZSTD_freeDStream(decoder->zstd);
        if (decoder->file >= 0) {
            close(decoder->file);
        }
        free(decoder);
    }
}
