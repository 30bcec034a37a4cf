/* A mesh that is placed once is moved to its place, and one that is placed more often becomes a part.
 * Primitives often share one long array of vertices, so each takes only those that its triangles use. */
#include <stdio.h>
#include <stdlib.h>

#include "base/color.h"
#include "base/memory.h"
#include "formats/meshes/face_list.h"
#include "formats/meshes/gltf.h"
#include "formats/meshes/vertex_list.h"

enum { MODE_TRIANGLES = 4, MODE_STRIP, MODE_FAN };

typedef struct Primitive {
    size_t mode, triangle_count;
    size_t material;                                                  /* the document's, or GLTF_ABSENT */
    const GltfAccessor *indices, *positions, *normals, *colors, *uvs; /* each may be NULL */
} Primitive;

typedef struct MeshUse {
    bool is_counted;
    size_t triangle_count;
    size_t instances; /* its placements that do not flatten it */
    uint32_t part;
} MeshUse;

typedef struct Builder {
    Gltf *gltf;
    Mesh *mesh;
    VertexList vertices;
    FaceList faces;
    size_t material_capacity;
    MeshUse *uses;        /* by the document's mesh */
    size_t most_vertices; /* of a primitive */
    uint32_t *rows;       /* by a primitive's vertex, its row plus 1; those of earlier primitives are stale */

    /* The primitive that is being added. */
    size_t first_row;
    double alpha_sum, least_alpha, most_alpha;
} Builder;

static bool has_alpha_mode(GltfItem material, const char *mode) {
    const char *given = gltf_string(material, "alphaMode");
    return given && strcmp(given, mode) == 0;
}

/* A factor means little without the map that it scales, so where that is left out the factor is too. */
static bool read_material(GltfItem item, FaceMaterial *material, orbray_error *error) {
    const GltfItem pbr = gltf_member(item, "pbrMetallicRoughness"),
                   extensions = gltf_member(item, "extensions");
    const GltfItem glossy = gltf_member(extensions, "KHR_materials_pbrSpecularGlossiness");
    double color[4] = {1, 1, 1, 1}, emission[3] = {0}, strength = 1, metal = 1, roughness = 1, cutoff = 0.5;
    if (!gltf_numbers(glossy, "diffuseFactor", 4, color, error) ||
        !gltf_numbers(pbr, "baseColorFactor", 4, color, error) ||
        !gltf_numbers(pbr, "metallicFactor", 1, &metal, error) ||
        !gltf_numbers(pbr, "roughnessFactor", 1, &roughness, error) ||
        !gltf_numbers(item, "emissiveFactor", 3, emission, error) ||
        !gltf_numbers(gltf_member(extensions, "KHR_materials_emissive_strength"), "emissiveStrength", 1,
                      &strength, error) ||
        !gltf_numbers(item, "alphaCutoff", 1, &cutoff, error)) {
        return false;
    }
    *material = face_material_default();
    strength = gltf_member(item, "emissiveTexture").json ? 0 : fmin(fmax(strength, 0), 1e30);
    for (int i = 0; i < 3; i++) {
        material->color.at[i] = unit_clamp(color[i]);
        material->emission.at[i] = unit_clamp(emission[i]) * strength;
    }
    /* The specification's default is white, which would hardly show on a white page. */
    if (!gltf_member(pbr, "baseColorFactor").json && !gltf_member(glossy, "diffuseFactor").json) {
        material->color = face_material_default().color;
    }
    if (pbr.json && !gltf_member(pbr, "metallicRoughnessTexture").json) {
        material->roughness = unit_clamp(roughness);
        material->is_metal = metal > 0.5;
    }
    material->opacity = has_alpha_mode(item, "BLEND")  ? unit_clamp(color[3])
                        : has_alpha_mode(item, "MASK") ? color[3] >= cutoff
                                                       : 1;
    return true;
}

static bool add_material(Builder *builder, FaceMaterial material, orbray_error *error) {
    Mesh *mesh = builder->mesh;
    if (!array_reserve(&mesh->materials, &builder->material_capacity, mesh->material_count + 1,
                       sizeof material, error)) {
        return false;
    }
    mesh->materials[mesh->material_count++] = material;
    return true;
}

/* Material 0 is that of primitives which have none, and the document's follow it. */
static bool read_materials(Builder *builder, orbray_error *error) {
    const size_t count = gltf_count(builder->gltf, "materials");
    FaceMaterial material = face_material_default();
    bool ok = count == 0 ||
              (add_material(builder, material, error) && face_list_use_materials(&builder->faces, error));
    for (size_t i = 0; ok && i < count; i++) {
        const GltfItem item = gltf_item(builder->gltf, "materials", i);
        ok = read_material(item, &material, error) &&
             gltf_read_texture(builder->gltf, item, builder->mesh, &material.texture, error) &&
             add_material(builder, material, error);
    }
    return ok;
}

/* Those that the primitive's texture uses, or else the first set. */
static bool open_uvs(Gltf *gltf, GltfItem attributes, Primitive *primitive, orbray_error *error) {
    size_t set = 0;
    if (primitive->material != GLTF_ABSENT &&
        !gltf_uv_set(gltf_item(gltf, "materials", primitive->material), &set, error)) {
        return false;
    }
    char key[32];
    snprintf(key, sizeof key, "TEXCOORD_%zu", set);
    return gltf_accessor(gltf, attributes, key, 2, 2, &primitive->uvs, error);
}

static bool open_primitive(Gltf *gltf, GltfItem item, Primitive *primitive, orbray_error *error) {
    const GltfItem attributes = gltf_member(item, "attributes");
    *primitive = (Primitive){.mode = MODE_TRIANGLES};
    if (!gltf_size(item, "mode", &primitive->mode, error) ||
        !gltf_index(gltf, gltf_member(item, "material"), "materials", &primitive->material, error) ||
        !gltf_accessor(gltf, item, "indices", 1, 1, &primitive->indices, error) ||
        !gltf_accessor(gltf, attributes, "POSITION", 3, 3, &primitive->positions, error) ||
        !gltf_accessor(gltf, attributes, "NORMAL", 3, 3, &primitive->normals, error) ||
        !gltf_accessor(gltf, attributes, "COLOR_0", 3, 4, &primitive->colors, error) ||
        !open_uvs(gltf, attributes, primitive, error)) {
        return false;
    }
    if (primitive->mode > MODE_FAN) {
        return fail_item(error, item, "%zu is not a mode of glTF", primitive->mode);
    }
    gltf->has_lines = gltf->has_lines || primitive->mode < MODE_TRIANGLES;
    gltf->has_morphs = gltf->has_morphs || cJSON_GetArrayItem(gltf_member(item, "targets").json, 0);
    if (!primitive->positions || primitive->mode < MODE_TRIANGLES) {
        return true;
    }
    const size_t vertices = primitive->positions->dense.count;
    if ((primitive->normals && primitive->normals->dense.count < vertices) ||
        (primitive->colors && primitive->colors->dense.count < vertices) ||
        (primitive->uvs && primitive->uvs->dense.count < vertices)) {
        return fail_item(error, item,
                         "a primitive has fewer normals, colours or texture coordinates than positions");
    }
    const size_t corners = primitive->indices ? primitive->indices->dense.count : vertices;
    primitive->triangle_count = primitive->mode == MODE_TRIANGLES ? corners / 3
                                : corners < 3                     ? 0
                                                                  : corners - 2;
    return true;
}

static bool add_vertex(Builder *builder, const Primitive *primitive, size_t vertex, const Affine *placement,
                       orbray_error *error) {
    VertexList *list = &builder->vertices;
    const size_t row = list->count;
    Triple point, normal;
    gltf_element(primitive->positions, vertex, point.at);
    point = affine_point(placement, point);
    if (!isfinite(point.x) || !isfinite(point.y) || !isfinite(point.z)) {
        return fail_item(error, primitive->positions->item, "position %zu is not finite", vertex);
    }
    if (!vertex_list_add(list, point, error)) {
        return false;
    }
    if (primitive->normals) {
        gltf_element(primitive->normals, vertex, normal.at);
        normal = affine_normal(placement, normal);
        if (!vertex_list_set(list, VERTEX_NORMAL, row,
                             triple_scale(normal, 1 / sqrt(triple_dot(normal, normal))), error)) {
            return false;
        }
    }
    if (!primitive->colors) {
        return true;
    }
    double color[4] = {1, 1, 1, 1};
    gltf_element(primitive->colors, vertex, color);
    for (int i = 0; i < 4; i++) {
        color[i] = unit_clamp(color[i]);
    }
    builder->alpha_sum += color[3];
    builder->least_alpha = fmin(builder->least_alpha, color[3]);
    builder->most_alpha = fmax(builder->most_alpha, color[3]);
    return vertex_list_set(list, VERTEX_COLOR, row, triple_from(color), error);
}

static bool find_row(Builder *builder, const Primitive *primitive, size_t corner, const Affine *placement,
                     uint32_t *row, float uv[2], orbray_error *error) {
    double index = (double)corner;
    const size_t count = primitive->positions->dense.count;
    if (primitive->indices) {
        gltf_element(primitive->indices, corner, &index);
        if (!(index >= 0 && index < (double)count)) {
            return fail_item(error, primitive->indices->item,
                             "element %zu is the vertex index %.15g, but there are %zu vertices", corner,
                             index, count);
        }
    }
    uint32_t *known = &builder->rows[(size_t)index];
    if (*known <= builder->first_row) {
        if (!add_vertex(builder, primitive, (size_t)index, placement, error)) {
            return false;
        }
        *known = (uint32_t)builder->vertices.count;
    }
    *row = *known - 1;
    if (primitive->uvs) {
        double given[2];
        gltf_element(primitive->uvs, (size_t)index, given);
        uv[0] = (float)given[0];
        uv[1] = (float)(1 - given[1]);
    }
    return true;
}

/* A frame has no alpha by vertex, so a primitive that blends gets a material with the mean of its own. */
static bool assign_material(Builder *builder, const Primitive *primitive, orbray_error *error) {
    Mesh *mesh = builder->mesh;
    size_t material = primitive->material == GLTF_ABSENT ? 0 : primitive->material + 1;
    if (material > 0 && builder->least_alpha < 1 &&
        has_alpha_mode(gltf_item(builder->gltf, "materials", primitive->material), "BLEND")) {
        FaceMaterial faded = mesh->materials[material];
        faded.opacity *= builder->alpha_sum / (double)(builder->vertices.count - builder->first_row);
        builder->gltf->has_varying_alpha |= builder->least_alpha < builder->most_alpha;
        material = mesh->material_count;
        if (!add_material(builder, faded, error)) {
            return false;
        }
    }
    if (material > 0 && primitive->triangle_count > 0 && !primitive->uvs &&
        mesh->materials[material].texture.image) {
        FaceMaterial plain = mesh->materials[material];
        plain.texture.image = 0;
        builder->gltf->lacks_uvs = true;
        material = mesh->material_count;
        if (!add_material(builder, plain, error)) {
            return false;
        }
    }
    for (size_t i = 0; mesh->face_materials && i < primitive->triangle_count; i++) {
        mesh->face_materials[mesh->face_count - 1 - i] = (uint32_t)material;
    }
    return true;
}

static bool add_primitive(Builder *builder, const Primitive *primitive, const Affine *placement,
                          orbray_error *error) {
    const bool mirrors = affine_determinant(placement) < 0;
    builder->first_row = builder->vertices.count;
    builder->alpha_sum = builder->most_alpha = 0;
    builder->least_alpha = 1;
    if (primitive->uvs && !face_list_use_uvs(&builder->faces, error)) {
        return false;
    }
    for (size_t i = 0; i < primitive->triangle_count; i++) {
        const size_t start = primitive->mode == MODE_TRIANGLES ? 3 * i : i;
        const bool is_reversed = mirrors != (primitive->mode == MODE_STRIP && i % 2);
        const size_t corners[3] = {primitive->mode == MODE_FAN ? 0 : start, start + 1 + is_reversed,
                                   start + 2 - is_reversed};
        Face face;
        FaceUvs uvs = {0};
        for (int k = 0; k < 3; k++) {
            if (!find_row(builder, primitive, corners[k], placement, &face.rows[k], uvs.corners[k], error)) {
                return false;
            }
        }
        if (!face_list_add(&builder->faces, face, error)) {
            return false;
        }
        if (builder->mesh->face_uvs) {
            builder->mesh->face_uvs[builder->mesh->face_count - 1] = uvs;
        }
    }
    return assign_material(builder, primitive, error);
}

static bool add_mesh(Builder *builder, size_t mesh, const Affine *placement, orbray_error *error) {
    const GltfItem list = gltf_member(gltf_item(builder->gltf, "meshes", mesh), "primitives");
    GltfItem item = list;
    cJSON_ArrayForEach (item.json, list.json) {
        Primitive primitive;
        if (!open_primitive(builder->gltf, item, &primitive, error) ||
            !add_primitive(builder, &primitive, placement, error)) {
            return false;
        }
    }
    return true;
}

static bool count_mesh(Builder *builder, size_t mesh, orbray_error *error) {
    const GltfItem list = gltf_member(gltf_item(builder->gltf, "meshes", mesh), "primitives");
    GltfItem item = list;
    if (!cJSON_IsArray(list.json)) {
        return fail_item(error, item, "it has no list of primitives");
    }
    builder->uses[mesh].is_counted = true;
    cJSON_ArrayForEach (item.json, list.json) {
        Primitive primitive;
        if (!open_primitive(builder->gltf, item, &primitive, error)) {
            return false;
        }
        builder->uses[mesh].triangle_count += primitive.triangle_count;
        if (primitive.triangle_count > 0 && primitive.positions->dense.count > builder->most_vertices) {
            builder->most_vertices = primitive.positions->dense.count;
        }
    }
    return true;
}

/* A ray cannot be taken back through a placement that flattens, so such a one is never an instance. */
static bool is_instance(const Builder *builder, const MeshInstance *placed) {
    return builder->uses[placed->part].instances > 1 && affine_determinant(&placed->placement) != 0;
}

/* Counts the triangles to be stored, so that too many are refused before any is read. */
static bool reserve(Builder *builder, orbray_error *error) {
    const Gltf *gltf = builder->gltf;
    uint64_t stored = 0;
    for (size_t i = 0; i < gltf->placement_count && stored <= MAX_TRIANGLES; i++) {
        const MeshInstance *placed = &gltf->placements[i];
        MeshUse *use = &builder->uses[placed->part];
        if (!use->is_counted && !count_mesh(builder, placed->part, error)) {
            return false;
        }
        if (use->triangle_count > 0 &&
            (affine_determinant(&placed->placement) == 0 || use->instances++ == 0)) {
            stored += use->triangle_count;
        }
    }
    if (!face_list_reserve(&builder->faces, stored, error)) {
        return false;
    }
    builder->rows = array_zeroed(builder->most_vertices, sizeof(uint32_t), error);
    return builder->rows;
}

static bool add_parts(Builder *builder, orbray_error *error) {
    Mesh *mesh = builder->mesh;
    const Affine identity = affine_identity();
    for (size_t i = 0, capacity = 0; i < gltf_count(builder->gltf, "meshes"); i++) {
        if (builder->uses[i].instances <= 1) {
            continue;
        }
        MeshPart part = {.first_face = (uint32_t)mesh->face_count,
                         .first_row = (uint32_t)builder->vertices.count};
        if (!array_reserve(&mesh->parts, &capacity, mesh->part_count + 1, sizeof part, error) ||
            !add_mesh(builder, i, &identity, error)) {
            return false;
        }
        part.face_count = (uint32_t)mesh->face_count - part.first_face;
        part.row_count = (uint32_t)builder->vertices.count - part.first_row;
        builder->uses[i].part = (uint32_t)mesh->part_count;
        mesh->parts[mesh->part_count++] = part;
    }
    return true;
}

static bool add_placements(Builder *builder, orbray_error *error) {
    Gltf *gltf = builder->gltf;
    size_t kept = 0;
    for (size_t i = 0; i < gltf->placement_count; i++) {
        const MeshInstance placed = gltf->placements[i];
        if (is_instance(builder, &placed)) {
            gltf->placements[kept++] = placed;
        } else if (builder->uses[placed.part].triangle_count > 0 &&
                   !add_mesh(builder, placed.part, &placed.placement, error)) {
            return false;
        }
    }
    if (!add_parts(builder, error)) {
        return false;
    }
    for (size_t i = 0; i < kept; i++) {
        gltf->placements[i].part = builder->uses[gltf->placements[i].part].part;
    }
    if (kept > 0) {
        builder->mesh->instances = gltf->placements;
        builder->mesh->instance_count = kept;
        gltf->placements = NULL;
    }
    return true;
}

bool gltf_read_meshes(Gltf *gltf, Particles *particles, orbray_error *error) {
    Builder builder = {.gltf = gltf,
                       .mesh = &particles->mesh,
                       .faces = {.mesh = &particles->mesh, .file = gltf->reader->stream.name},
                       .uses = array_zeroed(gltf_count(gltf, "meshes"), sizeof(MeshUse), error)};
    bool ok = builder.uses && reserve(&builder, error) && read_materials(&builder, error) &&
              add_placements(&builder, error) && vertex_list_finish(&builder.vertices, particles, error);
    vertex_list_free(&builder.vertices);
    face_list_free(&builder.faces);
    free(builder.uses);
    free(builder.rows);
    return ok;
}
