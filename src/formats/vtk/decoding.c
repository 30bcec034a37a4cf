/* Binary data is its size and then its bytes. Compressed data is the number of blocks, the size of a block,
 * the size of the last (0 if that is full), the packed size of each, and then the blocks. */
#include "formats/vtk/decoding.h"

#include <inttypes.h>
#include <libdeflate.h>
#include <limits.h>
#include <lz4.h>
#include <lzma.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/threads.h"
#include "formats/parsing/base64.h"

enum { LZ4_BEST_RATIO = 256, LZMA_BEST_RATIO = 8192, LZMA_MEMORY = 1 << 27, BLOCK_GRAIN = 32 };

typedef struct Decoding {
    const VtkDocument *document;
    const VtkArray *array;
    uint64_t count;
    bool is_base64;
    Base64 input; /* its text may be raw bytes */
    VtkValues *values;

    /* For compressed data. */
    uint64_t blocks, block_size, size;
    uint64_t *starts; /* of each block in `packed`, and their end */
    char *packed;
    atomic_bool is_damaged, lacks_memory;
} Decoding;

static bool fail_short(const Decoding *job, orbray_error *error) {
    return fail_at(error, job->values->place, "the data of the array %s %s",
                   span_quote(span_of(job->array->name)).chars,
                   job->is_base64 ? "ends early, or is not base64" : "runs past the end of the file");
}

static bool take(Decoding *job, char *bytes, size_t size, orbray_error *error) {
    if (job->is_base64 || size > span_length(job->input.text)) {
        return (job->is_base64 && base64_take(&job->input, bytes, size) == size) || fail_short(job, error);
    }
    memcpy(bytes, job->input.text.begin, size);
    job->input.text.begin += size;
    return true;
}

static bool take_new(Decoding *job, uint64_t size, char **bytes, orbray_error *error) {
    return (size <= span_length(job->input.text) || fail_short(job, error)) &&
           (*bytes = array_new(size, 1, error)) && take(job, *bytes, size, error);
}

static bool take_size(Decoding *job, uint64_t *size, orbray_error *error) {
    char bytes[sizeof *size] = {0};
    bool ok = take(job, bytes, scalar_size(job->document->size_type), error);
    *size = scalar_bits(job->document->size_type, bytes, job->document->big_endian);
    return ok;
}

static bool check_count(const Decoding *job, orbray_error *error) {
    return job->count == VTK_ANY_COUNT || job->values->count == job->count ||
           fail_at(error, job->values->place, "the array %s has %zu values, but its piece calls for %" PRIu64,
                   span_quote(span_of(job->array->name)).chars, job->values->count, job->count);
}

static bool unpack_block(Decoding *job, struct libdeflate_decompressor *inflater, size_t block) {
    const char *from = job->packed + job->starts[block];
    char *to = job->values->bytes + block * job->block_size;
    const size_t packed = job->starts[block + 1] - job->starts[block];
    const size_t size = block + 1 < job->blocks ? job->block_size : job->size - block * job->block_size;
    if (job->document->compressor == VTK_ZLIB) {
        return libdeflate_zlib_decompress(inflater, from, packed, to, size, NULL) == LIBDEFLATE_SUCCESS;
    }
    if (job->document->compressor == VTK_LZ4) {
        return packed <= INT_MAX && size <= INT_MAX &&
               LZ4_decompress_safe(from, to, (int)packed, (int)size) == (int)size;
    }
    uint64_t memory = LZMA_MEMORY;
    size_t used = 0, made = 0;
    const lzma_ret result = lzma_stream_buffer_decode(&memory, 0, NULL, (const uint8_t *)from, &used, packed,
                                                      (uint8_t *)to, &made, size);
    if (result == LZMA_MEM_ERROR) {
        job->lacks_memory = true;
    }
    return result == LZMA_OK && made == size;
}

static void unpack_blocks(void *context, size_t begin, size_t end) {
    Decoding *job = context;
    struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
    if (!inflater) {
        job->lacks_memory = true;
        return;
    }
    for (size_t block = begin; block < end && !job->is_damaged; block++) {
        if (!unpack_block(job, inflater, block)) {
            job->is_damaged = true;
        }
    }
    libdeflate_free_decompressor(inflater);
}

static bool read_block_table(Decoding *job, orbray_error *error) {
    uint64_t last;
    if (!take_size(job, &job->blocks, error) || !take_size(job, &job->block_size, error) ||
        !take_size(job, &last, error)) {
        return false;
    }
    const size_t left = span_length(job->input.text);
    if (job->blocks > left / sizeof(uint32_t)) {
        return fail_short(job, error);
    }
    if (job->blocks > 0 && (__builtin_mul_overflow(job->blocks - 1, job->block_size, &job->size) ||
                            __builtin_add_overflow(job->size, last ? last : job->block_size, &job->size))) {
        job->size = UINT64_MAX;
    }
    job->starts = array_zeroed(job->blocks + 1, sizeof *job->starts, error);
    for (size_t i = 0; job->starts && i < job->blocks; i++) {
        uint64_t packed;
        if (!take_size(job, &packed, error)) {
            return false;
        }
        if (packed > left - job->starts[i]) {
            return fail_short(job, error);
        }
        job->starts[i + 1] = job->starts[i] + packed;
    }
    return job->starts;
}

static bool read_compressed(Decoding *job, int threads, orbray_error *error) {
    static const unsigned ratios[] = {
        [VTK_ZLIB] = DEFLATE_BEST_RATIO, [VTK_LZ4] = LZ4_BEST_RATIO, [VTK_LZMA] = LZMA_BEST_RATIO};
    VtkValues *values = job->values;
    if (!read_block_table(job, error)) {
        return false;
    }
    const uint64_t packed = job->starts[job->blocks];
    values->count = job->size / scalar_size(values->scalar);
    if (!binary_check_unpacked(job->size, packed, ratios[job->document->compressor], values->place, error) ||
        !check_count(job, error) || !take_new(job, packed, &job->packed, error) ||
        !(values->bytes = array_new(job->size, 1, error))) {
        return false;
    }
    parallel_for(threads, job->blocks, BLOCK_GRAIN, unpack_blocks, job);
    return job->lacks_memory ? fail_memory(error)
                             : !job->is_damaged || fail_at(error, values->place,
                                                           "the compressed data of the array %s is damaged",
                                                           span_quote(span_of(job->array->name)).chars);
}

bool vtk_decode(const VtkDocument *document, const VtkArray *array, uint64_t count, int threads,
                VtkValues *values, orbray_error *error) {
    *values = (VtkValues){.scalar = array->scalar,
                          .big_endian = document->big_endian,
                          .are_bytes = array->scalar == SCALAR_U8,
                          .place = {.file = document->file, .line = array->line}};
    Decoding job = {document, array, count, .is_base64 = true, .values = values};
    job.input.text = array->text ? (Span){array->text, array->text + array->length} : span_of("");
    if (!array->is_numeric) {
        return fail_at(error, values->place, "the array %s must hold numbers",
                       span_quote(span_of(array->name)).chars);
    }
    if (array->encoding == VTK_ASCII) {
        int64_t line = array->line;
        return vtk_values_parse(values, &job.input.text, VTK_ANY_COUNT, &line, error) &&
               check_count(&job, error);
    }
    if (array->encoding == VTK_APPENDED) {
        job.is_base64 = document->is_appended_base64;
        if (array->offset >= span_length(document->appended)) {
            return fail_short(&job, error);
        }
        job.input.text = (Span){document->appended.begin + array->offset, document->appended.end};
    }
    if (document->compressor != VTK_UNCOMPRESSED) {
        bool ok = read_compressed(&job, threads, error);
        free(job.starts);
        free(job.packed);
        return ok;
    }
    bool ok = take_size(&job, &job.size, error);
    values->count = job.size / scalar_size(values->scalar);
    return ok && check_count(&job, error) && take_new(&job, job.size, &values->bytes, error);
}
