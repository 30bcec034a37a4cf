/* cJSON's getters and tests take a value of any type, or NULL. */
#include <errno.h>
#include <stdlib.h>

#include "base/memory.h"
#include "formats/meshes/gltf.h"

static const char *const list_keys[GLTF_LISTS] = {
    "accessors", "bufferViews", "buffers",  "meshes",         "nodes",
    "materials", "scenes",      "textures", "images",         "samplers",
    "skins",     "animations",  "cameras",  "extensionsUsed", "extensionsRequired"};

static bool fail_syntax(Reader *reader, Span text, const char *at, orbray_error *error) {
    if (span_length(text) == 0 || text.end[-1] != '}') {
        return fail_truncated(reader, error, "the file ends inside its JSON");
    }
    Place place = {.file = reader->stream.name};
    Span line = text;
    for (Span rest = text; rest.begin <= at && span_line(&rest, &line);) {
        place.line++;
    }
    place.column = at - line.begin + 1;
    return fail_at(error, place, "the JSON is not valid near %s",
                   span_quote((Span){at, line_end((Span){at, text.end})}).chars);
}

bool gltf_parse(Gltf *gltf, Span text, orbray_error *error) {
    while (text.begin < text.end && strchr(" \t\r\n", text.end[-1])) {
        text.end--; /* NUL, with which some writers pad, goes too */
    }
    const char *stop = text.begin;
    errno = 0;
    gltf->root = cJSON_ParseWithLengthOpts(text.begin, span_length(text), &stop, false);
    if (!gltf->root) {
        return errno == ENOMEM ? fail_memory(error) : fail_syntax(gltf->reader, text, stop, error);
    }
    for (size_t i = 0; i < GLTF_LISTS; i++) {
        const cJSON *array = gltf_member(gltf_root(gltf), list_keys[i]).json, *entry;
        GltfList *list = &gltf->lists[i];
        list->entries = array_new((size_t)cJSON_GetArraySize(array), sizeof(const cJSON *), error);
        if (!list->entries) {
            return false;
        }
        cJSON_ArrayForEach (entry, array) {
            list->entries[list->count++] = entry;
        }
    }
    return true;
}

void gltf_free_document(Gltf *gltf) {
    for (size_t i = 0; i < GLTF_LISTS; i++) {
        free(gltf->lists[i].entries);
    }
    cJSON_Delete(gltf->root);
}

static const GltfList *list_of(const Gltf *gltf, const char *key) {
    size_t i = 0;
    while (i + 1 < GLTF_LISTS && strcmp(list_keys[i], key) != 0) {
        i++;
    }
    return &gltf->lists[i];
}

GltfItem gltf_root(const Gltf *gltf) {
    return (GltfItem){gltf->root, gltf->reader->stream.name, "", 0};
}

size_t gltf_count(const Gltf *gltf, const char *list) {
    return list_of(gltf, list)->count;
}

GltfItem gltf_item(const Gltf *gltf, const char *list, size_t index) {
    return (GltfItem){list_of(gltf, list)->entries[index], gltf->reader->stream.name, list, index};
}

GltfItem gltf_member(GltfItem item, const char *key) {
    item.json = cJSON_IsObject(item.json) ? cJSON_GetObjectItemCaseSensitive(item.json, key) : NULL;
    item.json = cJSON_IsNull(item.json) ? NULL : item.json;
    return item;
}

const char *gltf_string(GltfItem item, const char *key) {
    return cJSON_GetStringValue(gltf_member(item, key).json);
}

static bool is_size(const cJSON *json) {
    double value = cJSON_GetNumberValue(json);
    return value >= 0 && value < 0x1p53 && value == floor(value);
}

bool gltf_size(GltfItem item, const char *key, size_t *value, orbray_error *error) {
    const cJSON *json = gltf_member(item, key).json;
    if (json && !is_size(json)) {
        return fail_item(error, item, "%s must be a whole number, 0 or more", key);
    }
    *value = json ? (size_t)cJSON_GetNumberValue(json) : *value;
    return true;
}

bool gltf_numbers(GltfItem item, const char *key, size_t count, double *values, orbray_error *error) {
    const cJSON *json = gltf_member(item, key).json;
    for (size_t i = 0; json && i < count; i++) {
        const cJSON *number = count == 1 ? json : cJSON_GetArrayItem(json, (int)i);
        if (!cJSON_IsNumber(number) || cJSON_GetArrayItem(json, (int)count)) {
            return count == 1 ? fail_item(error, item, "%s must be a number", key)
                              : fail_item(error, item, "%s must be a list of %zu numbers", key, count);
        }
        values[i] = cJSON_GetNumberValue(number);
    }
    return true;
}

bool gltf_index(const Gltf *gltf, GltfItem value, const char *list, size_t *index, orbray_error *error) {
    if (value.json && !is_size(value.json)) {
        return fail_item(error, value, "an index into %s must be a whole number, 0 or more", list);
    }
    *index = value.json ? (size_t)cJSON_GetNumberValue(value.json) : GLTF_ABSENT;
    return !value.json || *index < gltf_count(gltf, list) ||
           fail_item(error, value, "the index %zu is out of range, since the length of %s is %zu", *index,
                     list, gltf_count(gltf, list));
}
