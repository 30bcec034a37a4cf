/* The faces that join a frame's rows into a surface.
 *
 * A mesh's vertices are the rows of its Particles (particles.h), so they have columns as particles do: x y z,
 * the normal as nx ny nz, a colour as red green blue, and whatever else the file gives. Selecting, colouring
 * and interpolating between frames therefore serve meshes too. */
#ifndef ORBRAY_MODEL_MESH_H
#define ORBRAY_MODEL_MESH_H

#include <stddef.h>
#include <stdint.h>

#include "base/affine.h"
#include "base/error.h"

#define MAX_TRIANGLES ((size_t)200000000) /* that are stored; each instance shows stored ones again */
#define MAX_INSTANCES ((size_t)10000000)

/* Anticlockwise as seen from outside, if the file keeps to that. It may be degenerate. */
typedef struct Face {
    uint32_t rows[3]; /* each is below the count of rows */
} Face;

/* Where a face's corners lie in an image, whose lower left is (0, 0) and upper right (1, 1). */
typedef struct FaceUvs {
    float corners[3][2];
} FaceUvs;

/* A PNG or JPEG image that a file names or holds. It is decoded only if it is drawn. */
typedef struct ImageSource {
    char *name;  /* its path or, if it has `bytes`, what messages call it */
    char *bytes; /* or NULL */
    size_t size;
    uint64_t digest; /* of the bytes */
} ImageSource;

/* Frees the array too. */
void image_sources_free(ImageSource *images, size_t count);

typedef enum ImageWrap { IMAGE_REPEATS, IMAGE_CLAMPS, IMAGE_MIRRORS } ImageWrap;

typedef struct FaceTexture {
    uint32_t image;     /* its place among the mesh's, from 1; or 0 for none */
    double map[2][3];   /* from a corner's (u, v, 1) to its place in the image */
    ImageWrap wraps[2]; /* across, and up */
    bool is_sharp;      /* its pixels are not blended */
} FaceTexture;

/* The image as it is, repeated. */
static inline FaceTexture face_texture_of(uint32_t image) {
    return (FaceTexture){.image = image, .map = {{1, 0, 0}, {0, 1, 0}}};
}

/* How a file says that some of its faces look. Colours are linear, and the other numbers are from 0 to 1. */
typedef struct FaceMaterial {
    Triple color;     /* it multiplies the colours of vertices. NaN where the file gives none */
    Triple emission;  /* radiance; black for none */
    double opacity;   /* 1 where the file gives none */
    double roughness; /* NaN where the file gives none */
    bool is_metal;
    FaceTexture texture; /* it multiplies the colour */
} FaceMaterial;

/* What a file that says nothing gives. */
static inline FaceMaterial face_material_default(void) {
    const double none = (double)NAN;
    return (FaceMaterial){.color = triple(none, none, none), .opacity = 1, .roughness = none};
}

/* A run of faces that instances place as a whole. They use only that run of rows. */
typedef struct MeshPart {
    uint32_t first_face, face_count;
    uint32_t first_row, row_count;
} MeshPart;

typedef struct MeshInstance {
    Affine placement; /* finite, from the part's coordinates to the file's */
    uint32_t part;
} MeshInstance;

/* Starts zeroed, and owns all that it points to. */
typedef struct Mesh {
    Face *faces;
    size_t face_count;
    float (*face_colors)[3];  /* by face, linear and from 0 to 1; or NULL */
    uint32_t *face_materials; /* by face, its place in `materials`; NULL if there are none */
    FaceUvs *face_uvs;        /* by face; or NULL */
    FaceMaterial *materials;
    size_t material_count;
    ImageSource *images;
    size_t image_count, image_capacity;

    /* Faces and rows that lie before the first part are drawn once, where they are. The parts follow in
     * order, to the end of both, and show only where an instance places them. A reader makes a part only of
     * what is placed more than once. */
    MeshPart *parts;
    size_t part_count;
    MeshInstance *instances;
    size_t instance_count;

    /* Why a file that is good as points has no faces; or NULL. It is an error only if the mesh is asked for.
     */
    orbray_error *fault;
} Mesh;

/* Fails with the mesh's fault, if it has one. Call it before drawing a frame as a mesh. */
bool mesh_check(const Mesh *mesh, orbray_error *error);

/* Empties the mesh and keeps `error` as its fault, unless it has one. It fails if the error is not one of bad
 * input, such as a lack of memory. */
bool mesh_keep_fault(Mesh *mesh, orbray_error *error);

/* How many faces, and how many of `row_count` rows, lie before the first part. */
static inline size_t mesh_faces_in_place(const Mesh *mesh) {
    return mesh->part_count ? mesh->parts[0].first_face : mesh->face_count;
}

static inline size_t mesh_rows_in_place(const Mesh *mesh, size_t row_count) {
    return mesh->part_count ? mesh->parts[0].first_row : row_count;
}

/* The number of triangles, with instances expanded. */
uint64_t mesh_triangle_count(const Mesh *mesh);

/* Adds a copy of an image's name and, unless `bytes` is NULL, of its file. It becomes the mesh's last. */
bool mesh_add_image(Mesh *mesh, const char *name, const char *bytes, size_t size, orbray_error *error);

void mesh_free(Mesh *mesh);

#endif
