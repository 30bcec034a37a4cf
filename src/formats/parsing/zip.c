#include "formats/parsing/zip.h"

#include <minizip/unzip.h>
#include <stdlib.h>

#include "base/memory.h"

enum { READ_STEP = 1 << 30 };

/* MiniZip reads the archive through these calls, so it may have come through a pipe. */
typedef struct Memory {
    Span bytes;
    uint64_t at;
} Memory;

#define UNUSED __attribute__((unused))

static void *memory_open(void *memory, const void *name UNUSED, int mode UNUSED) {
    return memory;
}

static uLong memory_read(void *context, void *file UNUSED, void *bytes, uLong size) {
    Memory *memory = context;
    const uint64_t left = span_length(memory->bytes) - memory->at;
    size = size < left ? size : left;
    memcpy(bytes, memory->bytes.begin + memory->at, size);
    memory->at += size;
    return size;
}

static ZPOS64_T memory_tell(void *context, void *file UNUSED) {
    return ((const Memory *)context)->at;
}

static long memory_seek(void *context, void *file UNUSED, ZPOS64_T offset, int origin) {
    Memory *memory = context;
    const uint64_t size = span_length(memory->bytes);
    offset += origin == ZLIB_FILEFUNC_SEEK_CUR ? memory->at : origin == ZLIB_FILEFUNC_SEEK_END ? size : 0;
    memory->at = offset <= size ? offset : size;
    return offset <= size ? 0 : -1;
}

static int memory_succeed(void *context UNUSED, void *file UNUSED) {
    return 0;
}

static bool unpack(unzFile archive, ZipMember *member) {
    bool ok = unzOpenCurrentFile(archive) == UNZ_OK;
    for (size_t done = 0; ok && done < member->size;) {
        const size_t left = member->size - done;
        const int got =
            unzReadCurrentFile(archive, member->bytes + done, left < READ_STEP ? (unsigned)left : READ_STEP);
        ok = got > 0;
        done += ok ? (size_t)got : 0;
    }
    return unzCloseCurrentFile(archive) == UNZ_OK && ok; /* which compares the checksum */
}

/* Lists the members, and holds their total size against the archive's before any is unpacked. */
static bool list_members(Reader *reader, unzFile archive, size_t archive_size, size_t most, Zip *zip,
                         orbray_error *error) {
    const Place place = {.file = reader->stream.name};
    uint64_t total = 0;
    int status = unzGoToFirstFile(archive);
    for (; status == UNZ_OK; status = unzGoToNextFile(archive)) {
        if (zip->count == most) {
            return fail_at(error, place, "the archive has more members than the limit of %zu", most);
        }
        if (!array_reserve(&zip->members, &zip->capacity, zip->count + 1, sizeof(ZipMember), error)) {
            return false;
        }
        ZipMember *member = &zip->members[zip->count++];
        unz_file_info64 info = {0};
        *member = (ZipMember){0};
        unzGetCurrentFileInfo64(archive, &info, member->name, LONGEST_ZIP_NAME, NULL, 0, NULL, 0);
        member->size = info.uncompressed_size;
        total = member->size > MAX_UNPACKED ? member->size : total + member->size;
        if (!binary_check_unpacked(total, archive_size, DEFLATE_BEST_RATIO, place, error)) {
            return false;
        }
    }
    return status == UNZ_END_OF_LIST_OF_FILE ||
           fail_at(error, place, "the archive's list of members is empty or damaged");
}

bool zip_read(Reader *reader, size_t most, Zip *zip, orbray_error *error) {
    Memory memory = {0};
    if (!binary_take_rest(reader, &memory.bytes, error)) {
        return false;
    }
    zlib_filefunc64_def calls = {memory_open, memory_read,    NULL,           memory_tell,
                                 memory_seek, memory_succeed, memory_succeed, &memory};
    unzFile archive = unzOpen2_64("", &calls);
    if (!archive) {
        return fail_truncated(reader, error, "the archive lacks the list of members that should end it");
    }
    bool ok = list_members(reader, archive, span_length(memory.bytes), most, zip, error);
    for (size_t i = 0; ok && i < zip->count; i++) {
        ZipMember *member = &zip->members[i];
        ok = (member->bytes = array_new(member->size + WINDOW_PADDING, 1, error)) &&
             (((i ? unzGoToNextFile(archive) : unzGoToFirstFile(archive)) == UNZ_OK &&
               unpack(archive, member)) ||
              fail_binary(reader, error,
                          "the member %s is damaged, or is packed by another method than deflate",
                          span_quote(span_of(member->name)).chars));
        if (ok) {
            memset(member->bytes + member->size, 0, WINDOW_PADDING);
        }
    }
    unzClose(archive);
    return ok;
}

void zip_free(Zip *zip) {
    for (size_t i = 0; i < zip->count; i++) {
        free(zip->members[i].bytes);
    }
    free(zip->members);
    *zip = (Zip){0};
}
