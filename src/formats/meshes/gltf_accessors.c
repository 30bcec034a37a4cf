/* An accessor is a typed array in a buffer view, which is a stretch of a buffer. Each is checked against the
 * next when it is first needed, and elements are then read from the buffer where it lies. */
#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/paths.h"
#include "formats/meshes/gltf.h"
#include "formats/parsing/base64.h"

enum { MAX_UNSTORED = 1 << 20 }; /* elements that an accessor without a buffer view may leave at zero */

static const struct {
    size_t code;
    Scalar scalar;
} component_types[] = {{5120, SCALAR_I8},  {5121, SCALAR_U8},  {5122, SCALAR_I16},
                       {5123, SCALAR_U16}, {5125, SCALAR_U32}, {5126, SCALAR_F32}};

/* The place of `c` in `digits`, or -1. */
static int digit_value(const char *digits, char c) {
    const char *found = c ? strchr(digits, c) : NULL;
    return found ? (int)(found - digits) : -1;
}

bool gltf_decode_data_uri(GltfItem item, const char *uri, Span *content, orbray_error *error) {
    const char *text = strstr(uri, ";base64,");
    if (!text) {
        return fail_item(error, item, "the data URI is not base64");
    }
    Base64 base64 = {.text = span_of(text + strlen(";base64,"))};
    char *bytes = array_new(span_length(base64.text), 1, error);
    *content = (Span){bytes, bytes};
    if (!bytes) {
        return false;
    }
    content->end += base64_take(&base64, bytes, span_length(base64.text));
    return span_length(base64.text) == 0 ||
           fail_item(error, item, "character %zu of the data URI is not base64",
                     (size_t)(base64.text.begin - uri) + 1);
}

/* Turns escapes such as %20 into their characters. */
static void append_unescaped(Text *text, const char *uri) {
    for (const char *at = uri; *at; at++) {
        int high = *at == '%' ? digit_value("0123456789ABCDEF", to_upper(at[1])) : -1;
        int low = high >= 0 ? digit_value("0123456789ABCDEF", to_upper(at[2])) : -1;
        text_append(text, "%c", low >= 0 ? 16 * high + low : *at);
        at += low >= 0 ? 2 : 0;
    }
}

void gltf_append_path(Text *path, GltfItem item, const char *uri) {
    Text name = {0};
    append_unescaped(&name, uri);
    path_append_relative(path, item.file, text_chars(&name));
    path->failed |= name.failed;
    text_free(&name);
}

static bool read_buffer_file(GltfItem buffer, const char *uri, Span *content, orbray_error *error) {
    if (strstr(uri, "://") || span_starts(span_of(uri), "//")) {
        return fail_item(error, buffer,
                         "%s is a URL, and only local files are read; save it beside this file, "
                         "and make its name the uri",
                         span_quote(span_of(uri)).chars);
    }
    Text path = {0};
    gltf_append_path(&path, buffer, uri);
    size_t size = 0;
    bool ok = text_check(&path, error);
    char *bytes = ok ? file_read(text_chars(&path), &size, error) : NULL;
    *content = (Span){bytes, bytes ? bytes + size : NULL};
    if (ok && !bytes && error->status != ORBRAY_ERROR_MEMORY) {
        const orbray_error cause = *error;
        error_set_at(error, (Place){.file = buffer.file}, "buffers[%zu]: %s: %s", buffer.index,
                     span_quote(span_of(path_name(text_chars(&path)))).chars, cause.message);
    }
    text_free(&path);
    return bytes;
}

/* Buffers that name one file share its bytes. */
static bool load_uri(Gltf *gltf, GltfItem buffer, const char *uri, Span *content, orbray_error *error) {
    const bool is_data = span_starts(span_of(uri), "data:");
    const size_t known = gltf->uris.count;
    char number[32];
    snprintf(number, sizeof number, "data:%zu", buffer.index);
    uint32_t index;
    if (!array_reserve(&gltf->contents, &gltf->content_capacity, known + 1, sizeof(Span), error) ||
        !labels_intern(&gltf->uris, span_of(is_data ? number : uri), &index, error)) {
        return false;
    }
    bool ok = true;
    if (index == known) {
        gltf->contents[index] = (Span){0};
        ok = (is_data ? gltf_decode_data_uri : read_buffer_file)(buffer, uri, &gltf->contents[index], error);
    }
    *content = gltf->contents[index];
    return ok;
}

static bool open_buffer(Gltf *gltf, size_t index, orbray_error *error) {
    const GltfItem buffer = gltf_item(gltf, "buffers", index);
    const char *uri = gltf_string(buffer, "uri");
    Span content = gltf->binary_chunk;
    if (!uri && (index > 0 || !content.begin)) {
        return fail_item(error, buffer,
                         "the buffer is missing: it has no uri, and is no binary chunk of a GLB file");
    }
    size_t length = 0;
    if ((uri && !load_uri(gltf, buffer, uri, &content, error)) ||
        !gltf_size(buffer, "byteLength", &length, error)) {
        return false;
    }
    gltf->buffers[index] = content;
    return length <= span_length(content) ||
           fail_item(error, buffer, "truncated: the buffer has %zu of the %zu bytes that it declares",
                     span_length(content), length);
}

bool gltf_view(Gltf *gltf, GltfItem item, Span *bytes, size_t *stride, orbray_error *error) {
    size_t view_index, buffer, view_offset = 0, view_length = 0;
    *bytes = (Span){0};
    if (!gltf_index(gltf, gltf_member(item, "bufferView"), "bufferViews", &view_index, error)) {
        return false;
    }
    if (view_index == GLTF_ABSENT) {
        return true;
    }
    const GltfItem view = gltf_item(gltf, "bufferViews", view_index);
    if (!gltf_index(gltf, gltf_member(view, "buffer"), "buffers", &buffer, error) ||
        !gltf_size(view, "byteOffset", &view_offset, error) ||
        !gltf_size(view, "byteLength", &view_length, error) ||
        !gltf_size(view, "byteStride", stride, error)) {
        return false;
    }
    if (buffer == GLTF_ABSENT) {
        return fail_item(error, view, "it names no buffer");
    }
    if (!gltf->buffers[buffer].begin && !open_buffer(gltf, buffer, error)) {
        return false;
    }
    if (view_offset + view_length > span_length(gltf->buffers[buffer])) {
        return fail_item(error, view, "it ends at byte %zu, but its buffer has %zu",
                         view_offset + view_length, span_length(gltf->buffers[buffer]));
    }
    bytes->begin = gltf->buffers[buffer].begin + view_offset;
    bytes->end = bytes->begin + view_length;
    return true;
}

/* Points `array`, which has its count and scalar, at the buffer view that `item` names. */
static bool open_array(Gltf *gltf, GltfItem item, size_t width, GltfArray *array, orbray_error *error) {
    Span view;
    size_t offset = 0;
    if (!gltf_view(gltf, item, &view, &array->stride, error) ||
        !gltf_size(item, "byteOffset", &offset, error)) {
        return false;
    }
    if (!view.begin) {
        return true;
    }
    const size_t view_length = span_length(view);
    const size_t size = width * scalar_size(array->scalar);
    array->stride = array->stride ? array->stride : size;
    if (array->stride < size) {
        return fail_item(error, item, "its buffer view's byteStride is less than the %zu bytes of an element",
                         size);
    }
    const size_t room = offset + size > view_length ? 0 : (view_length - offset - size) / array->stride + 1;
    if (array->count > room) {
        return fail_item(error, item, "its count is %zu, but its buffer view has room for %zu", array->count,
                         room);
    }
    array->bytes = view.begin + (array->count ? offset : 0);
    return true;
}

static bool read_scalar(GltfItem item, Scalar *scalar, orbray_error *error) {
    size_t code = 0;
    if (!gltf_size(item, "componentType", &code, error)) {
        return false;
    }
    for (size_t i = 0; i < COUNT_OF(component_types); i++) {
        if (component_types[i].code == code) {
            *scalar = component_types[i].scalar;
            return true;
        }
    }
    return fail_item(error, item, "%zu is not a componentType of glTF", code);
}

static double array_value(const GltfArray *array, size_t index, size_t component) {
    return array->bytes
               ? scalar_value(array->scalar,
                              array->bytes + index * array->stride + component * scalar_size(array->scalar),
                              false)
               : 0;
}

static bool open_sparse(Gltf *gltf, GltfItem sparse, GltfAccessor *accessor, orbray_error *error) {
    GltfArray *indices = &accessor->sparse_indices, *values = &accessor->sparse_values;
    if (!gltf_size(sparse, "count", &indices->count, error)) {
        return false;
    }
    *values = (GltfArray){.count = indices->count, .scalar = accessor->dense.scalar};
    if (!read_scalar(gltf_member(sparse, "indices"), &indices->scalar, error) ||
        !open_array(gltf, gltf_member(sparse, "indices"), 1, indices, error) ||
        !open_array(gltf, gltf_member(sparse, "values"), accessor->width, values, error)) {
        return false;
    }
    double last = -1;
    for (size_t i = 0; i < indices->count; i++) {
        double index = array_value(indices, i, 0);
        if (!(index > last && index < (double)accessor->dense.count)) {
            return fail_item(error, sparse,
                             "its sparse indices must rise and stay below %zu, but one is %.15g",
                             accessor->dense.count, index);
        }
        last = index;
    }
    return true;
}

static bool open_accessor(Gltf *gltf, GltfItem item, GltfAccessor *accessor, orbray_error *error) {
    static const char *const types[] = {"SCALAR", "VEC2", "VEC3", "VEC4"};
    const char *type = gltf_string(item, "type");
    for (size_t i = 0; type && i < COUNT_OF(types); i++) {
        accessor->width = strcmp(type, types[i]) == 0 ? i + 1 : accessor->width;
    }
    if (accessor->width == 0) {
        return fail_item(error, item, "its type must be SCALAR, VEC2, VEC3 or VEC4");
    }
    accessor->item = item;
    accessor->is_normalized = cJSON_IsTrue(gltf_member(item, "normalized").json);
    GltfArray *dense = &accessor->dense;
    const GltfItem sparse = gltf_member(item, "sparse");
    return read_scalar(item, &dense->scalar, error) && gltf_size(item, "count", &dense->count, error) &&
           open_array(gltf, item, accessor->width, dense, error) &&
           (!sparse.json || open_sparse(gltf, sparse, accessor, error)) &&
           (dense->bytes || dense->count - accessor->sparse_indices.count <= MAX_UNSTORED ||
            fail_item(error, item, "it has more elements without data than the limit of %d", MAX_UNSTORED));
}

bool gltf_accessor(Gltf *gltf, GltfItem item, const char *key, size_t least, size_t most,
                   const GltfAccessor **accessor, orbray_error *error) {
    size_t index;
    *accessor = NULL;
    if (!gltf_index(gltf, gltf_member(item, key), "accessors", &index, error)) {
        return false;
    }
    if (index == GLTF_ABSENT) {
        return true;
    }
    GltfAccessor *found = &gltf->accessors[index];
    *accessor = found;
    return (found->item.json || open_accessor(gltf, gltf_item(gltf, "accessors", index), found, error)) &&
           ((found->width >= least && found->width <= most) ||
            fail_item(error, item, "the elements of %s have %zu numbers, but need %zu", key, found->width,
                      least));
}

void gltf_element(const GltfAccessor *accessor, size_t index, double *values) {
    static const double greatest[] = {[SCALAR_I8] = INT8_MAX,
                                      [SCALAR_U8] = UINT8_MAX,
                                      [SCALAR_I16] = INT16_MAX,
                                      [SCALAR_U16] = UINT16_MAX,
                                      [SCALAR_U32] = UINT32_MAX};
    const GltfArray *array = &accessor->dense;
    for (size_t low = 0, high = accessor->sparse_indices.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        double found = array_value(&accessor->sparse_indices, middle, 0);
        if (found == (double)index) {
            array = &accessor->sparse_values;
            index = middle;
            break;
        }
        low = found < (double)index ? middle + 1 : low;
        high = found < (double)index ? high : middle;
    }
    for (size_t i = 0; i < accessor->width; i++) {
        values[i] = array_value(array, index, i);
        if (accessor->is_normalized && array->scalar <= SCALAR_U32) {
            values[i] = fmax(values[i] / greatest[array->scalar], -1);
        }
    }
}

void gltf_free_buffers(Gltf *gltf) {
    for (size_t i = 0; i < gltf->uris.count; i++) {
        free((void *)gltf->contents[i].begin);
    }
    free(gltf->contents);
    labels_free(&gltf->uris);
    free(gltf->buffers);
    free(gltf->accessors);
    free(gltf->images);
}
