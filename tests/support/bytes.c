#include "support/bytes.h"

#include <stdio.h>
#include <string.h>
#include <zlib.h>

#include "support/reading.h"

void bytes_add(Bytes *bytes, const void *data, size_t size) {
    assert_true(size <= sizeof bytes->data - bytes->size);
    memcpy(bytes->data + bytes->size, data, size);
    bytes->size += size;
}

void bytes_set(Bytes *bytes, size_t offset, uint64_t value, size_t size) {
    assert_true(offset + size <= sizeof bytes->data);
    for (size_t i = 0; i < size; i++, value >>= 8) {
        bytes->data[offset + (bytes->big_endian ? size - 1 - i : i)] = (char)value;
    }
}

void bytes_add_integer(Bytes *bytes, uint64_t value, size_t size) {
    bytes_set(bytes, bytes->size, value, size);
    bytes->size += size;
}

void bytes_add_real(Bytes *bytes, double value, size_t size) {
    float single = (float)value;
    uint32_t narrow;
    uint64_t wide;
    memcpy(&narrow, &single, sizeof narrow);
    memcpy(&wide, &value, sizeof wide);
    bytes_add_integer(bytes, size == sizeof narrow ? narrow : wide, size);
}

void bytes_add_file(Bytes *bytes, const char *path) {
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    bytes->size += fread(bytes->data + bytes->size, 1, sizeof bytes->data - bytes->size, file);
    assert_true(feof(file));
    fclose(file);
}

const char *bytes_save(const Bytes *bytes) {
    return scratch_file("bytes", bytes->data, bytes->size);
}

const char *bytes_save_gzip(const Bytes *bytes) {
    const char *path = scratch_text("bytes-gzip", "");
    gzFile file = gzopen(path, "wb");
    assert_int_equal(gzfwrite(bytes->data, 1, bytes->size, file), bytes->size);
    assert_int_equal(gzclose(file), Z_OK);
    return path;
}

const char *bytes_refusal(const Bytes *bytes) {
    return refusal_with(bytes_save(bytes), (SourceOptions){0});
}
