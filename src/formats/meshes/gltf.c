/* glTF, as a JSON file or as GLB, which packs that JSON and one buffer into chunks. gltf.h lists the parts.
 */
#include "formats/meshes/gltf.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/text.h"

enum { GLB_HEADER_SIZE = 12, CHUNK_HEADER_SIZE = 8, LONGEST_JSON = 1 << 30 };

#define READ_EXTENSIONS                                                                                      \
    "KHR_mesh_quantization EXT_mesh_gpu_instancing KHR_materials_emissive_strength "                         \
    "KHR_materials_pbrSpecularGlossiness KHR_texture_transform"
#define COMPRESSIONS "KHR_draco_mesh_compression EXT_meshopt_compression KHR_meshopt_compression"

static bool is_glb(Span head) {
    return span_length(head) >= GLB_HEADER_SIZE && memcmp(head.begin, "glTF", 4) == 0 && head.begin[7] == 0;
}

static Match detect(Span head) {
    static const char *const keys[] = {"\"asset\"", "\"accessors\"", "\"buffers\"", "\"meshes\"",
                                       "\"nodes\""};
    if (is_glb(head)) {
        return MATCH_CERTAIN;
    }
    while (head.begin < head.end && strchr(" \t\r\n", *head.begin)) {
        head.begin++;
    }
    for (size_t i = 0; span_starts(head, "{") && i < COUNT_OF(keys); i++) {
        if (memmem(head.begin, span_length(head), keys[i], strlen(keys[i]))) {
            return MATCH_LIKELY;
        }
    }
    return MATCH_NO;
}

static bool fail_too_long(Reader *reader, orbray_error *error) {
    return fail_binary(reader, error, "the JSON is longer than the limit of %d MiB; save the model as GLB",
                       LONGEST_JSON >> 20);
}

static bool fail_version(Reader *reader, orbray_error *error) {
    return fail_binary(reader, error,
                       "the file is not glTF 2; convert glTF 1 with `gltf-pipeline -i OLD.gltf -o NEW.glb`");
}

static bool take_chunk(Reader *reader, const char type[4], Span *chunk, orbray_error *error) {
    const bool is_json = type[0] == 'J';
    const char *bytes;
    if (!binary_take(reader, CHUNK_HEADER_SIZE, "the header of a chunk", &bytes, error)) {
        return false;
    }
    const uint64_t length = scalar_bits(SCALAR_U32, bytes, false);
    if (memcmp(bytes + 4, type, 4) != 0) {
        return !is_json || fail_binary(reader, error, "the first chunk is not JSON");
    }
    if (is_json && length > LONGEST_JSON && length <= stream_left(&reader->stream)) {
        return fail_too_long(reader, error);
    }
    bool ok = binary_take(reader, length, is_json ? "the JSON chunk" : "the binary chunk", &bytes, error);
    *chunk = ok ? (Span){bytes, bytes + length} : (Span){0};
    return ok;
}

static bool read_glb(Gltf *gltf, orbray_error *error) {
    Reader *reader = gltf->reader;
    Span *window = &reader->stream.window, json = {0};
    if (scalar_bits(SCALAR_U32, window->begin + 4, false) != 2) {
        return fail_version(reader, error);
    }
    window->begin += GLB_HEADER_SIZE;
    return take_chunk(reader, "JSON", &json, error) && gltf_parse(gltf, json, error) &&
           stream_fill(&reader->stream, 1, error) &&
           (span_length(*window) == 0 || take_chunk(reader, "BIN", &gltf->binary_chunk, error));
}

static bool read_document(Gltf *gltf, orbray_error *error) {
    Stream *stream = &gltf->reader->stream;
    if (!stream_fill(stream, GLB_HEADER_SIZE, error)) {
        return false;
    }
    if (is_glb(stream->window)) {
        return read_glb(gltf, error);
    }
    for (;;) {
        const size_t held = span_length(stream->window);
        if (held > LONGEST_JSON ||
            (stream_left(stream) != UNKNOWN_SIZE && stream_left(stream) > LONGEST_JSON)) {
            return fail_too_long(gltf->reader, error);
        }
        if (stream->ended) {
            const Span text = stream->window;
            stream->window.begin = text.end;
            return gltf_parse(gltf, text, error);
        }
        if (!stream_fill(stream, held < LONGEST_JSON / 2 ? 2 * held + 1 : LONGEST_JSON + 1, error)) {
            return false;
        }
    }
}

static Span extension_at(const Gltf *gltf, const char *list, size_t index) {
    const char *name = cJSON_GetStringValue(gltf_item(gltf, list, index).json);
    return span_of(name ? name : "");
}

/* Without one of these the shapes are still right. */
static bool changes_only_look(Span extension) {
    span_until(&extension, '_');
    return span_starts(extension, "materials_") || span_starts(extension, "texture_") ||
           span_starts(extension, "lights_") || span_starts(extension, "technique");
}

static bool check_support(Gltf *gltf, orbray_error *error) {
    const char *version = gltf_string(gltf_member(gltf_root(gltf), "asset"), "version");
    if (!version || version[0] != '2') {
        return fail_version(gltf->reader, error);
    }
    for (size_t i = 0; i < gltf_count(gltf, "extensionsRequired"); i++) {
        const Span name = extension_at(gltf, "extensionsRequired", i);
        if (span_among(name, COMPRESSIONS)) {
            return fail_binary(
                gltf->reader, error,
                "%s compression (%s) is not read; unpack the file with `gltf-transform cp IN.glb "
                "OUT.glb`, or export it again without compression",
                strstr(name.begin, "draco") ? "Draco" : "meshopt", name.begin);
        }
        if (!span_among(name, READ_EXTENSIONS) && !changes_only_look(name)) {
            return fail_binary(
                gltf->reader, error,
                "the file requires the extension %s, which is not read; export it without that",
                span_quote(name).chars);
        }
    }
    return true;
}

static bool report_omissions(const Gltf *gltf, orbray_error *error) {
    enum { MOST_EXTENSIONS = 8 };
    const struct {
        bool is_present;
        const char *name;
    } omissions[] = {
        {gltf->has_normal_maps, "normal maps"},
        {gltf->has_other_maps, "maps of roughness or occlusion or emission"},
        {gltf->has_texture_alpha, "the alpha of textures"},
        {gltf->has_foreign_images, "textures that are not PNG or JPEG"},
        {gltf->lacks_uvs, "textures without coordinates"},
        {gltf->has_lines, "lines and points"},
        {gltf_count(gltf, "skins") > 0, "skins"},
        {gltf->has_morphs, "morph targets"},
        {gltf_count(gltf, "animations") > 0, "animations"},
        {gltf_count(gltf, "cameras") > 0, "cameras"},
        {gltf_count(gltf, "scenes") > 1, "other scenes"},
        {gltf->has_varying_alpha, "alpha that varies by vertex"},
    };
    Text names = {0};
    for (size_t i = 0; i < COUNT_OF(omissions); i++) {
        if (omissions[i].is_present) {
            text_append_item(&names, omissions[i].name);
        }
    }
    for (size_t i = 0; i < gltf_count(gltf, "extensionsUsed") && i < MOST_EXTENSIONS; i++) {
        const Span name = extension_at(gltf, "extensionsUsed", i);
        if (!span_among(name, READ_EXTENSIONS " " COMPRESSIONS)) {
            text_append_item(&names, span_quote(name).chars);
        }
    }
    bool ok = text_check(&names, error);
    if (ok && names.length > 0) {
        notify_at(gltf->reader->notices, (Place){.file = gltf->reader->stream.name}, "these are left out: %s",
                  names.chars);
    }
    text_free(&names);
    return ok;
}

static bool read_scene(Gltf *gltf, Particles *particles, orbray_error *error) {
    particles->kind = PARTICLES_MESH;
    particles->is_y_up = true;
    gltf->buffers = array_zeroed(gltf_count(gltf, "buffers"), sizeof(Span), error);
    gltf->accessors = array_zeroed(gltf_count(gltf, "accessors"), sizeof(GltfAccessor), error);
    gltf->images = array_zeroed(gltf_count(gltf, "images"), sizeof(uint32_t), error);
    return gltf->buffers && gltf->accessors && gltf->images && gltf_place_meshes(gltf, error) &&
           gltf_read_meshes(gltf, particles, error) && report_omissions(gltf, error);
}

static bool read_gltf(Reader *reader, Particles *particles, orbray_error *error) {
    Gltf gltf = {.reader = reader};
    bool ok = read_document(&gltf, error) && check_support(&gltf, error) &&
              (!particles || read_scene(&gltf, particles, error));
    gltf_free_buffers(&gltf);
    free(gltf.placements);
    gltf_free_document(&gltf);
    return ok;
}

const Format gltf_format = {
    .name = "gltf",
    .extensions = "gltf glb",
    .signature = "A glTF file is a JSON object, and a GLB file starts with \"glTF\"",
    .single_frame = true,
    .detect = detect,
    .read = read_gltf,
};
