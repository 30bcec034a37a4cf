/* Jansson's getters take a value of any type, or NULL, and then answer NULL or 0. */
#include "formats/meshes/gltf.h"

size_t gltf_count(const Gltf *gltf, const char *list) {
    return json_array_size(json_object_get(gltf->root, list));
}

GltfItem gltf_item(const Gltf *gltf, const char *list, size_t index) {
    return (GltfItem){json_array_get(json_object_get(gltf->root, list), index), gltf->reader->stream.name,
                      list, index};
}

GltfItem gltf_member(GltfItem item, const char *key) {
    item.json = json_object_get(item.json, key);
    item.json = json_is_null(item.json) ? NULL : item.json;
    return item;
}

static bool is_size(const json_t *json) {
    double value = json_number_value(json);
    return json_is_number(json) && value >= 0 && value < 0x1p53 && value == floor(value);
}

bool gltf_size(GltfItem item, const char *key, size_t *value, orbray_error *error) {
    const json_t *json = gltf_member(item, key).json;
    if (json && !is_size(json)) {
        return fail_item(error, item, "%s must be a whole number, 0 or more", key);
    }
    *value = json ? (size_t)json_number_value(json) : *value;
    return true;
}

bool gltf_numbers(GltfItem item, const char *key, size_t count, double *values, orbray_error *error) {
    const json_t *json = gltf_member(item, key).json;
    for (size_t i = 0; json && i < count; i++) {
        const json_t *number = count == 1 ? json : json_array_get(json, i);
        if (!json_is_number(number) || json_array_size(json) > count) {
            return count == 1 ? fail_item(error, item, "%s must be a number", key)
                              : fail_item(error, item, "%s must be a list of %zu numbers", key, count);
        }
        values[i] = json_number_value(number);
    }
    return true;
}

bool gltf_index(const Gltf *gltf, GltfItem value, const char *list, size_t *index, orbray_error *error) {
    if (value.json && !is_size(value.json)) {
        return fail_item(error, value, "an index into %s must be a whole number, 0 or more", list);
    }
    *index = value.json ? (size_t)json_number_value(value.json) : GLTF_ABSENT;
    return !value.json || *index < gltf_count(gltf, list) ||
           fail_item(error, value, "the index %zu is out of range, since the length of %s is %zu", *index,
                     list, gltf_count(gltf, list));
}
