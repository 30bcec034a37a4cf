/* The materials of an OBJ file. It may use one before it names the MTL file that defines it. */
#ifndef ORBRAY_FORMATS_MESHES_MTL_H
#define ORBRAY_FORMATS_MESHES_MTL_H

#include "base/labels.h"
#include "model/mesh.h"

/* Starts zeroed, but for `mesh` and `notices`. Material 0 is that of faces which have none. */
typedef struct MaterialLibrary {
    Mesh *mesh; /* it gets the materials */
    Notices notices;
    size_t capacity;
    Labels names;      /* in the order of the materials */
    Labels defined;    /* the names that an MTL file has defined */
    Labels files;      /* those that have been tried */
    Labels images;     /* their paths, in the order of the mesh's */
    Labels other_maps; /* the keywords of those that are left out */
    bool lacks_file, has_map_options;
} MaterialLibrary;

/* Gives the number of the material, and adds it if it is new. */
bool mtl_find(MaterialLibrary *library, Span name, uint32_t *index, orbray_error *error);

/* Reads the files that a `mtllib` statement at `place` names. One that is missing gets a notice. */
bool mtl_read(MaterialLibrary *library, Span names, Place place, orbray_error *error);

/* Gives the notices on maps that are left out, and on materials that are used and never defined. */
bool mtl_report(const MaterialLibrary *library, const char *file, orbray_error *error);

void mtl_free(MaterialLibrary *library);

#endif
