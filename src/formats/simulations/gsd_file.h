/* The container of a GSD file: named two-dimensional arrays, called chunks, and an index of them by frame.
 * The reader's stream stands in that index between frames, so none of it is held in memory. */
#ifndef ORBRAY_FORMATS_SIMULATIONS_GSD_FILE_H
#define ORBRAY_FORMATS_SIMULATIONS_GSD_FILE_H

#include "formats/parsing/binary.h"

/* Its data is little-endian, and lies within the file. */
typedef struct Chunk {
    const char *name;
    uint64_t frame;
    uint64_t rows, width;
    uint64_t offset; /* 0 where there is no chunk */
    Scalar scalar;
} Chunk;

/* Starts zeroed. */
typedef struct GsdFile {
    uint64_t size; /* bytes */
    uint64_t index_end, index_capacity;
    Labels names;
    Chunk *first;  /* for each name, its chunk in frame 0 */
    Chunk *latest; /* and in the last other frame that was visited and had one */
} GsdFile;

Match gsd_detect(Span head);

/* Refuses any schema but HOOMD's, and leaves the stream at the index. Close it even on failure. */
bool gsd_open(Reader *reader, GsdFile *file, orbray_error *error);
void gsd_close(GsdFile *file);

/* Takes the index entries of the reader's frame, or sets FRAME_ABSENT. */
bool gsd_index_frame(Reader *reader, GsdFile *file, orbray_error *error);

/* The number of `name`, or `names.count` if no frame has it. */
size_t gsd_name(const GsdFile *file, const char *name);

/* The chunk of that name in `frame`, which is 0 or the one last indexed; otherwise frame 0's if `inherit`;
 * otherwise NULL. */
const Chunk *gsd_chunk(const GsdFile *file, size_t name, size_t frame, bool inherit);

/* Moves the stream to the chunk's data and, unless `bytes` is NULL, takes all of it. */
bool gsd_fetch(Reader *reader, const Chunk *chunk, const char **bytes, orbray_error *error);

#endif
