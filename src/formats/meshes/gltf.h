/* What the parts of the glTF reader share. The format is Khronos's glTF 2.0, and cJSON parses its JSON.
 *
 *   gltf.c            the container, and what the reader refuses or leaves out
 *   gltf_nodes.c      the tree of nodes, as a list of placed meshes
 *   gltf_meshes.c     their primitives and materials, as the frame's Mesh
 *   gltf_textures.c   the images of those materials
 *   gltf_accessors.c  buffers, and the typed arrays in them
 *   gltf_json.c       checked values of the document
 */
#ifndef ORBRAY_FORMATS_MESHES_GLTF_H
#define ORBRAY_FORMATS_MESHES_GLTF_H

#include <cjson/cJSON.h>

#include "base/text.h"
#include "formats/parsing/binary.h"

/* An entry of one of the document's lists, or an object inside it. A message gives its place as `nodes[3]`.
 */
typedef struct GltfItem {
    const cJSON *json;
    const char *file;
    const char *list;
    size_t index;
} GltfItem;

/* Numbers at equal steps in a buffer. */
typedef struct GltfArray {
    const char *bytes; /* NULL if they are all zero */
    size_t count, stride;
    Scalar scalar;
} GltfArray;

typedef struct GltfAccessor {
    GltfItem item; /* its `json` is NULL until the accessor is opened */
    size_t width;  /* numbers in an element, from 1 to 4 */
    bool is_normalized;
    GltfArray dense;
    GltfArray sparse_indices, sparse_values; /* the elements that replace dense ones, in rising order */
} GltfAccessor;

/* One of the document's lists. cJSON links its entries in a chain, and this finds them by index. */
typedef struct GltfList {
    const cJSON **entries;
    size_t count;
} GltfList;

enum { GLTF_LISTS = 15 };

typedef struct Gltf {
    Reader *reader;
    cJSON *root;
    GltfList lists[GLTF_LISTS];
    Span binary_chunk; /* of a GLB file, in the stream's window */
    Labels uris;       /* of the buffers that have been loaded */
    Span *contents;    /* by URI, and owned */
    size_t content_capacity;
    Span *buffers;           /* by index; `begin` is NULL until one is needed */
    GltfAccessor *accessors; /* by index */
    uint32_t *images;        /* by index, its place among the frame's from 1, or 0 until it is needed */

    /* Each `part` is the index of one of the document's meshes. */
    MeshInstance *placements;
    size_t placement_count;

    /* What the primitives hold and the frame does not. */
    bool has_lines, has_morphs, has_varying_alpha;
    bool has_texture_alpha, has_normal_maps, has_other_maps, has_foreign_images, lacks_uvs;
} Gltf;

#define GLTF_ABSENT SIZE_MAX

/* For `return fail_item(...)`. `format` must be a literal. */
#define fail_item(error, item, format, ...)                                                                  \
    fail_at(error, (Place){.file = (item).file}, "%s[%zu]: " format, (item).list,                            \
            (item).index __VA_OPT__(, ) __VA_ARGS__)

/* Fills `root` and `lists`. `text` lies in the stream's window, and is not needed afterwards. */
bool gltf_parse(Gltf *gltf, Span text, orbray_error *error);

void gltf_free_document(Gltf *gltf);

/* The document itself, for its members that are not lists. */
GltfItem gltf_root(const Gltf *gltf);

/* `list` is the key of a list that gltf_json.c names. */
size_t gltf_count(const Gltf *gltf, const char *list);

/* `index` is below the list's count. */
GltfItem gltf_item(const Gltf *gltf, const char *list, size_t index);

/* The value under `key`, with the same place. Its `json` is NULL if there is none. */
GltfItem gltf_member(GltfItem item, const char *key);

/* NULL unless there is a string under `key`. */
const char *gltf_string(GltfItem item, const char *key);

/* A whole number that is not negative. `*value` stays as it is if there is none. */
bool gltf_size(GltfItem item, const char *key, size_t *value, orbray_error *error);

/* A list of `count` numbers, or a lone one if `count` is 1. `values` stay as they are if there is none. */
bool gltf_numbers(GltfItem item, const char *key, size_t count, double *values, orbray_error *error);

/* Reads `value` as an index into `list`. It is GLTF_ABSENT if there is no value. */
bool gltf_index(const Gltf *gltf, GltfItem value, const char *list, size_t *index, orbray_error *error);

/* Opens the accessor that `key` names, whose elements must have from `least` to `most` numbers. `*accessor`
 * is NULL if there is no such key. */
bool gltf_accessor(Gltf *gltf, GltfItem item, const char *key, size_t least, size_t most,
                   const GltfAccessor **accessor, orbray_error *error);

/* Gives the `width` numbers of an element. */
void gltf_element(const GltfAccessor *accessor, size_t index, double *values);

/* The bytes of the buffer view that `item` names, whose `begin` is NULL if it names none. `*stride` stays as
 * it is if the view has none. */
bool gltf_view(Gltf *gltf, GltfItem item, Span *bytes, size_t *stride, orbray_error *error);

/* Free `content->begin`, even after a failure. */
bool gltf_decode_data_uri(GltfItem item, const char *uri, Span *content, orbray_error *error);

/* Appends the path of the file that an item's URI names. */
void gltf_append_path(Text *path, GltfItem item, const char *uri);

void gltf_free_buffers(Gltf *gltf);

/* Fills `texture` if the material has a base colour texture, and gives the mesh its image. */
bool gltf_read_texture(Gltf *gltf, GltfItem material, Mesh *mesh, FaceTexture *texture, orbray_error *error);

/* The number of the TEXCOORD attribute that this texture uses. `*set` stays as it is if the material names
 * none. */
bool gltf_uv_set(GltfItem material, size_t *set, orbray_error *error);

/* Fills the placements from the document's scene. */
bool gltf_place_meshes(Gltf *gltf, orbray_error *error);

/* Fills the frame from the placements. */
bool gltf_read_meshes(Gltf *gltf, Particles *particles, orbray_error *error);

#endif
