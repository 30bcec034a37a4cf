/* The base colour texture of a material. glTF counts v down from an image's top, and a Mesh counts it up. */
#include <stdlib.h>

#include "base/memory.h"
#include "formats/meshes/gltf.h"

enum { NEAREST = 9728, CLAMP_TO_EDGE = 33071, MIRRORED_REPEAT = 33648 };

static GltfItem base_texture_of(GltfItem material) {
    const GltfItem base = gltf_member(gltf_member(material, "pbrMetallicRoughness"), "baseColorTexture");
    const GltfItem glossy =
        gltf_member(gltf_member(material, "extensions"), "KHR_materials_pbrSpecularGlossiness");
    return base.json ? base : gltf_member(glossy, "diffuseTexture");
}

static GltfItem transform_of(GltfItem reference) {
    return gltf_member(gltf_member(reference, "extensions"), "KHR_texture_transform");
}

bool gltf_uv_set(GltfItem material, size_t *set, orbray_error *error) {
    const GltfItem reference = base_texture_of(material);
    return gltf_size(reference, "texCoord", set, error) &&
           gltf_size(transform_of(reference), "texCoord", set, error);
}

/* It scales, then turns, then shifts. */
static bool read_transform(GltfItem transform, FaceTexture *texture, orbray_error *error) {
    double offset[2] = {0, 0}, scale[2] = {1, 1}, angle = 0;
    if (!gltf_numbers(transform, "offset", 2, offset, error) ||
        !gltf_numbers(transform, "scale", 2, scale, error) ||
        !gltf_numbers(transform, "rotation", 1, &angle, error)) {
        return false;
    }
    const double sine = sin(angle), cosine = cos(angle);
    const double map[2][3] = {{cosine * scale[0], -sine * scale[1], sine * scale[1] + offset[0]},
                              {sine * scale[0], cosine * scale[1], 1 - cosine * scale[1] - offset[1]}};
    memcpy(texture->map, map, sizeof map);
    return true;
}

static bool read_sampler(GltfItem sampler, FaceTexture *texture, orbray_error *error) {
    size_t filter = 0, codes[2] = {0, 0};
    if (!gltf_size(sampler, "magFilter", &filter, error) || !gltf_size(sampler, "wrapS", &codes[0], error) ||
        !gltf_size(sampler, "wrapT", &codes[1], error)) {
        return false;
    }
    texture->is_sharp = filter == NEAREST;
    for (int i = 0; i < 2; i++) {
        texture->wraps[i] = codes[i] == CLAMP_TO_EDGE     ? IMAGE_CLAMPS
                            : codes[i] == MIRRORED_REPEAT ? IMAGE_MIRRORS
                                                          : IMAGE_REPEATS;
    }
    return true;
}

static bool add_image(Gltf *gltf, GltfItem image, Mesh *mesh, orbray_error *error) {
    const char *uri = gltf_string(image, "uri");
    const bool is_data = uri && span_starts(span_of(uri), "data:");
    Span bytes = {0};
    Text name = {0};
    bool ok;
    if (uri && !is_data) {
        gltf_append_path(&name, image, uri);
        ok = true;
    } else {
        text_append(&name, "%s: images[%zu]", image.file, image.index);
        ok = is_data ? gltf_decode_data_uri(image, uri, &bytes, error)
                     : gltf_view(gltf, image, &bytes, &(size_t){0}, error) &&
                           (bytes.begin || fail_item(error, image, "it has neither a uri nor a bufferView"));
    }
    ok = ok && text_check(&name, error) &&
         mesh_add_image(mesh, name.chars, bytes.begin, span_length(bytes), error);
    if (is_data) {
        free((void *)bytes.begin);
    }
    text_free(&name);
    return ok;
}

static void note_omissions(Gltf *gltf, GltfItem material) {
    const char *mode = gltf_string(material, "alphaMode");
    gltf->has_texture_alpha |= base_texture_of(material).json && mode && strcmp(mode, "OPAQUE") != 0;
    gltf->has_normal_maps |= gltf_member(material, "normalTexture").json != NULL;
    gltf->has_other_maps |=
        gltf_member(material, "occlusionTexture").json || gltf_member(material, "emissiveTexture").json ||
        gltf_member(gltf_member(material, "pbrMetallicRoughness"), "metallicRoughnessTexture").json;
}

bool gltf_read_texture(Gltf *gltf, GltfItem material, Mesh *mesh, FaceTexture *texture, orbray_error *error) {
    const GltfItem reference = base_texture_of(material);
    size_t index, image, sampler;
    note_omissions(gltf, material);
    if (!gltf_index(gltf, gltf_member(reference, "index"), "textures", &index, error)) {
        return false;
    }
    if (index == GLTF_ABSENT) {
        return true;
    }
    const GltfItem item = gltf_item(gltf, "textures", index);
    if (!gltf_index(gltf, gltf_member(item, "source"), "images", &image, error) ||
        !gltf_index(gltf, gltf_member(item, "sampler"), "samplers", &sampler, error)) {
        return false;
    }
    if (image == GLTF_ABSENT) {
        gltf->has_foreign_images = true;
        return true;
    }
    if (!gltf->images[image]) {
        if (!add_image(gltf, gltf_item(gltf, "images", image), mesh, error)) {
            return false;
        }
        gltf->images[image] = (uint32_t)mesh->image_count;
    }
    texture->image = gltf->images[image];
    return read_transform(transform_of(reference), texture, error) &&
           (sampler == GLTF_ABSENT || read_sampler(gltf_item(gltf, "samplers", sampler), texture, error));
}
