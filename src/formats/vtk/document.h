/* The XML of a VTK file, reduced to its pieces, its arrays and the files that it names. */
#ifndef ORBRAY_FORMATS_VTK_DOCUMENT_H
#define ORBRAY_FORMATS_VTK_DOCUMENT_H

#include "formats/vtk/dataset.h"

enum { MAX_VTK_ELEMENTS = 1000000 }; /* pieces, arrays and named files in one document */

/* The element that an array lies in. The first five hold cells. */
typedef enum VtkParent {
    IN_VERTS,
    IN_LINES,
    IN_POLYS,
    IN_STRIPS,
    IN_CELLS,
    IN_POINTS,
    IN_POINT_DATA,
    IN_CELL_DATA,
    IN_FIELD_DATA,
    IN_OTHER
} VtkParent;

typedef enum VtkEncoding { VTK_ASCII, VTK_BASE64, VTK_APPENDED } VtkEncoding;
typedef enum VtkCompressor { VTK_UNCOMPRESSED, VTK_ZLIB, VTK_LZ4, VTK_LZMA } VtkCompressor;

typedef struct VtkArray {
    char *name;
    VtkParent parent;
    bool is_numeric, is_normals;
    Scalar scalar;
    uint64_t width;
    VtkEncoding encoding;
    uint64_t offset; /* into the appended data */
    char *text;      /* what the element holds, and WINDOW_PADDING zeros; NULL if that is nothing */
    size_t length, capacity;
    int64_t line;
} VtkArray;

typedef struct VtkPiece {
    uint64_t points;
    uint64_t cells[IN_CELLS + 1];
    size_t first_array, end_array;
    int64_t line;
} VtkPiece;

/* A data set of a collection, or a piece of a parallel file. */
typedef struct VtkLink {
    char *path;  /* as it is written */
    double time; /* NaN for none */
    int64_t line;
    size_t order;
} VtkLink;

/* Starts zeroed. */
typedef struct VtkDocument {
    const char *file;
    bool is_collection, big_endian, is_appended_base64;
    Scalar size_type; /* of the sizes before binary data */
    VtkCompressor compressor;
    Span appended; /* it lies in the reader's window */
    VtkArray *arrays;
    VtkPiece *pieces;
    VtkLink *links;
    size_t array_count, array_capacity, piece_count, piece_capacity, link_count, link_capacity;
} VtkDocument;

/* Whether the first bytes of a file are those of VTK's XML, and of a collection or not, as is asked. */
Match vtk_document_detect(Span head, bool is_collection);

/* Reads the rest of the reader's stream. Free the document even on failure. */
bool vtk_document_read(Reader *reader, VtkDocument *document, orbray_error *error);
void vtk_document_free(VtkDocument *document);

#endif
