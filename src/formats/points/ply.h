/* What the header of a PLY file declares. */
#ifndef ORBRAY_FORMATS_POINTS_PLY_H
#define ORBRAY_FORMATS_POINTS_PLY_H

#include "formats/parsing/binary.h"

enum { MAX_PLY_ELEMENTS = 64 };

/* What a property means to a face. */
typedef enum PlyRole { PLY_OTHER, PLY_INDICES, PLY_UVS, PLY_IMAGE, PLY_RED, PLY_GREEN, PLY_BLUE } PlyRole;

typedef struct PlyProperty {
    Scalar scalar;
    Scalar length; /* of a list */
    bool is_list;
    PlyRole role;
} PlyProperty;

typedef struct PlyElement {
    uint64_t count;
    size_t first_property;
    size_t property_count;
    bool has_lists;
    bool is_edges;
    bool is_surface; /* its name is `face` or `tristrips` */
    bool has_faces;  /* it is a surface, and has a list of vertex indices */
    bool has_strips; /* the indices are strips of triangles, each ended by -1 */
} PlyElement;

typedef struct PlyHeader {
    bool has_format;
    bool binary;
    bool big_endian;
    PlyElement elements[MAX_PLY_ELEMENTS];
    size_t element_count;
    const PlyElement *vertex;
    PlyProperty properties[MAX_FIELDS];
    size_t property_count;
} PlyHeader;

#endif
