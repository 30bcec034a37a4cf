/* The files of a ZIP archive, unpacked into memory by MiniZip. */
#ifndef ORBRAY_FORMATS_PARSING_ZIP_H
#define ORBRAY_FORMATS_PARSING_ZIP_H

#include "formats/parsing/binary.h"

enum { LONGEST_ZIP_NAME = 255 };

typedef struct ZipMember {
    char name[LONGEST_ZIP_NAME + 1];
    char *bytes; /* WINDOW_PADDING zeros follow them */
    size_t size;
} ZipMember;

/* Starts zeroed. */
typedef struct Zip {
    ZipMember *members;
    size_t count, capacity;
} Zip;

/* Unpacks the rest of the reader's stream, which may have up to `most` members. Free it even on failure. */
bool zip_read(Reader *reader, size_t most, Zip *zip, orbray_error *error);
void zip_free(Zip *zip);

#endif
