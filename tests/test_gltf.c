/* glTF and GLB. The documents here have single quotes in place of double ones. */
#include "support/bytes.h"
#include "support/reading.h"

#include <string.h>

#include "base/text.h"
#include "formats/meshes/instance_bounds.h"

/* The binary chunk has the corners of a unit square as floats, and then the bytes 0, 1, 2, 3, 127 and 255. */
#define START "{'asset': {'version': '2.0'}, "
#define VIEW "'bufferViews': [{'buffer': 0, 'byteLength': 54}], "
#define BUFFER "'buffers': [{'byteLength': 54}]}"
#define CORNERS(count) "{'bufferView': 0, 'componentType': 5126, 'type': 'VEC3', 'count': " count
#define BYTES(offset) "{'bufferView': 0, 'componentType': 5121, 'byteOffset': " offset
#define MESH(more) "'meshes': [{'primitives': [{'attributes': {'POSITION': 0}" more "}]}], "
#define MODEL(nodes, more, accessors)                                                                        \
    START "'nodes': [" nodes "], " MESH(more) "'accessors': [" accessors "], " VIEW
#define TRIANGLE(nodes) MODEL(nodes, "", CORNERS("3") "}")
#define ONE "{'mesh': 0}"

static void add_json(Bytes *bytes, const char *json) {
    for (const char *at = json; *at; at++) {
        bytes_add(bytes, *at == '\'' ? "\"" : at, 1);
    }
}

static void add_buffer(Bytes *bytes) {
    static const double corners[] = {0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 1, 0};
    for (int i = 0; i < 12; i++) {
        bytes_add_real(bytes, corners[i], 4);
    }
    bytes_add(bytes, "\0\1\2\3\x7f\xff", 6);
}

static Bytes glb(const char *json) {
    Bytes bytes = {0};
    bytes_add(&bytes, "glTF\2\0\0\0\0\0\0\0", 12);
    bytes_add_integer(&bytes, strlen(json), 4);
    bytes_add(&bytes, "JSON", 4);
    add_json(&bytes, json);
    bytes_add(&bytes, "\x36\0\0\0BIN\0", 8);
    add_buffer(&bytes);
    bytes_set(&bytes, 8, bytes.size, 4);
    return bytes;
}

static const Reading *read_glb(const char *json) {
    Bytes bytes = glb(json);
    return read_path(bytes_save(&bytes), 0);
}

static const char *refusal_of_glb(const char *json) {
    Bytes bytes = glb(json);
    return bytes_refusal(&bytes);
}

TEST(places_nested_and_instanced_nodes) {
    const Reading *read = read_path("tests/data/gltf_instances.gltf", 0);
    const Mesh *mesh = &read->particles.mesh;
    assert_true(read->particles.kind == PARTICLES_MESH && read->particles.is_y_up);
    assert_true(mesh->part_count == 1 && mesh->instance_count == 2 && mesh->parts[0].first_row == 4);
    assert_int_equal(mesh_triangle_count(mesh), 6);
    /* The mirrored fan is moved to its place, and still faces +z. */
    assert_string_equal(faces_text(read), "0-1-2 0-3-1 4-5-6 4-6-7");
    assert_column(read, "x", "0 -1 -1 0 0 1 1 0");
    assert_column(read, "y", "0 1 0 1 0 0 1 1");
    Triple corners[2];
    orbray_error error;
    assert_ok(instance_bounds(&read->particles, corners, &error), &error);
    const double wanted[2][3] = {{-1, 0, -4}, {11, 2, 3}};
    for (int i = 0; i < 6; i++) {
        assert_near(corners[i / 3].at[i % 3], wanted[i / 3][i % 3], 1e-12);
    }
    assert_contains(read->notices, "left out: lines and points");
}

TEST(reads_a_base_color_texture) {
    const Reading *read = read_glb(
        START
        "'nodes': [" ONE "], 'meshes': [{'primitives': [{'attributes': {'POSITION': 0, 'TEXCOORD_1': 1}, "
        "'material': 0}]}], 'accessors': [" CORNERS("3") "}, " BYTES(
            "48") ", 'type': 'VEC2', 'count': 3}], "
                  "'materials': [{'normalTexture': {'index': 0}, 'pbrMetallicRoughness': "
                  "{'baseColorTexture': {'index': 0, "
                  "'texCoord': 1, 'extensions': {'KHR_texture_transform': {'scale': [2, 3]}}}}}, "
                  "{'pbrMetallicRoughness': {'baseColorTexture': {'index': 1}}}], "
                  "'textures': [{'source': 0, 'sampler': 0}, {'source': 1}], 'samplers': [{'wrapT': 33648}], "
                  "'images': [{'bufferView': 0}, {'uri': 'data:image/png;base64,AAAA'}], " VIEW BUFFER);
    const Mesh *mesh = &read->particles.mesh;
    const FaceTexture texture = mesh->materials[mesh->face_materials[0]].texture;
    assert_true(texture.image == 1 && texture.wraps[1] == IMAGE_MIRRORS && texture.map[0][0] == 2);
    assert_true(mesh->image_count == 2 && mesh->images[0].size == 54 && mesh->images[1].size == 3);
    assert_true(mesh->face_uvs[0].corners[1][0] == 2 && mesh->face_uvs[0].corners[1][1] == 1 - 3);
    assert_contains(read->notices, "left out: normal maps");
}

TEST(reads_materials_and_colors) {
    const Reading *read = read_path("tests/data/gltf_instances.gltf", 0);
    const Mesh *mesh = &read->particles.mesh;
    const FaceMaterial material = mesh->materials[mesh->face_materials[2]];
    assert_true(isnan(mesh->materials[mesh->face_materials[0]].color.x));
    assert_true(material.color.z == 0.3 && material.emission.y == 0.5 && material.roughness == 0.25);
    assert_true(material.is_metal);
    assert_near(material.opacity, 0.1, 1e-12);
    assert_column(read, "green", "1 1 1 1 0 0 0 0");
}

TEST(reads_strips_and_only_the_vertices_in_use) {
    assert_string_equal(faces_text(read_glb(MODEL(ONE, ", 'mode': 5", CORNERS("4") "}") BUFFER)),
                        "0-1-2 1-3-2");
    assert_column(read_glb(MODEL(ONE, ", 'indices': 1",
                                 CORNERS("4") "}, " BYTES("49") ", 'type': 'SCALAR', 'count': 3}") BUFFER),
                  "x", "1 0 1");
}

TEST(reads_sparse_and_quantized_accessors) {
    const Reading *read = read_glb(MODEL(
        ONE, "",
        "{'componentType': 5120, 'normalized': true, 'type': 'VEC3', 'count': 3, 'sparse': {'count': 1, "
        "'indices': " BYTES("50") "}, 'values': " BYTES("51") "}}}") BUFFER);
    assert_column(read, "y", "0 0 1");
    assert_near(column_value(column_of(read, "z"), 2), -1.0 / 127, 1e-15);
}

TEST(reads_instances_from_accessors) {
    const Reading *read =
        read_glb(TRIANGLE("{'mesh': 0, 'scale': [2, 2, 2], 'extensions': "
                          "{'EXT_mesh_gpu_instancing': {'attributes': {'TRANSLATION': 0}}}}, "
                          "{'mesh': 0, 'scale': [0, 0, 0]}") BUFFER);
    assert_int_equal(read->particles.mesh.instance_count, 3);
    assert_near(read->particles.mesh.instances[2].placement.shift.y, 2, 0);
}

TEST(reads_buffers_from_local_files_only) {
    Bytes buffer = {0};
    add_buffer(&buffer);
    scratch_file("a b.bin", buffer.data, buffer.size);
    assert_column(read_glb(TRIANGLE(ONE) "'buffers': [{'uri': 'a%20b.bin'}]}"), "y", "0 0 1");
    assert_contains(refusal_of_glb(TRIANGLE(ONE) "'buffers': [{'uri': 'a b.bin', 'byteLength': 99}]}"),
                    "buffers[0]: truncated: the buffer has 54 of the 99");
    assert_contains(refusal_of_glb(TRIANGLE(ONE) "'buffers': [{'uri': 'gone.bin'}]}"),
                    "buffers[0]: \"gone.bin\": cannot open");
    assert_contains(refusal_of_glb(TRIANGLE(ONE) "'buffers': [{'uri': 'https://example.invalid/a.bin'}]}"),
                    "only local files");
    assert_contains(refusal_of_glb(TRIANGLE(ONE) "'buffers': [{'uri': 'data:;base64,AA*A'}]}"), "not base64");
}

TEST(refuses_bad_documents) {
    assert_contains(refusal_of_glb(TRIANGLE("{'children': [1]}, {'children': [0]}") BUFFER),
                    "nodes[0]: it lies below itself");
    assert_contains(refusal_of_glb(TRIANGLE("{'mesh': 1}") BUFFER), "nodes[0]: the index 1 is out of range");
    assert_contains(refusal_of_glb(TRIANGLE("{'scale': [1, 2]}") BUFFER), "scale must be a list of 3");
    assert_contains(refusal_of_glb(MODEL(ONE, "", CORNERS("4e12") "}") BUFFER),
                    "accessors[0]: its count is 4000000000000, but its buffer view has room for 4");
    assert_contains(
        refusal_of_glb(MODEL(ONE, "", "{'componentType': 5126, 'type': 'VEC3', 'count': 1e9}") BUFFER),
        "limit of 1048576");
    assert_contains(
        refusal_of_glb(MODEL(ONE, ", 'indices': 1",
                             CORNERS("4") "}, " BYTES("50") ", 'type': 'SCALAR', 'count': 3}") BUFFER),
        "accessors[1]: element 2 is the vertex index 127, but there are 4");
    assert_contains(refusal_of("{\"asset\":\n  {\"version\" 2}}"), ":2:14: the JSON is not valid");
    assert_contains(refusal_of("{\"asset\": {"), "truncated");
    Bytes cut = glb(TRIANGLE(ONE) BUFFER);
    cut.size--;
    assert_contains(bytes_refusal(&cut), "truncated: the file ends inside the binary chunk");
}

TEST(refuses_what_it_does_not_read_by_name) {
    assert_contains(refusal_of_glb(START "'extensionsRequired': ['KHR_draco_mesh_compression']}"), "Draco");
    assert_contains(refusal_of_glb(START "'extensionsRequired': ['EXT_meshopt_compression']}"),
                    "gltf-transform");
    assert_contains(refusal_of_glb(START "'extensionsRequired': ['X_voxels']}"), "extension \"X_voxels\"");
    assert_contains(refusal_of_glb("{'asset': {'version': '1.0'}}"), "not glTF 2");
}

/* Each node has the next as its child `width` times. */
static const char *refusal_of_chain(int depth, int width, const char *last) {
    Text text = {0};
    text_append(&text, "{\"asset\": {\"version\": \"2.0\"}, \"meshes\": [{}], \"nodes\": [");
    for (int i = 1; i < depth; i++) {
        text_append(&text, width == 2 ? "{\"children\": [%d, %d]}, " : "{\"children\": [%d]}, ", i, i);
    }
    text_append(&text, "%s]}", last);
    const char *refusal = refusal_of(text_chars(&text));
    text_free(&text);
    return refusal;
}

TEST(refuses_trees_past_the_limits) {
    assert_contains(refusal_of_chain(600, 2, "{\"mesh\": 0}"), "instances than the limit of 10000000");
    assert_contains(refusal_of_chain(600, 2, "{}"), "nodes than the limit of 40000000");
    assert_contains(refusal_of_chain(1001, 1, "{}"), "deeper than the limit of 1000");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(places_nested_and_instanced_nodes),
        cmocka_unit_test(reads_a_base_color_texture),
        cmocka_unit_test(reads_materials_and_colors),
        cmocka_unit_test(reads_strips_and_only_the_vertices_in_use),
        cmocka_unit_test(reads_sparse_and_quantized_accessors),
        cmocka_unit_test(reads_instances_from_accessors),
        cmocka_unit_test(reads_buffers_from_local_files_only),
        cmocka_unit_test(refuses_bad_documents),
        cmocka_unit_test(refuses_what_it_does_not_read_by_name),
        cmocka_unit_test(refuses_trees_past_the_limits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
