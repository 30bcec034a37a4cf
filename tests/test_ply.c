/* PLY in its three encodings. */
#include "support/reading.h"

#include <string.h>

#define XYZ "property float x\nproperty float y\nproperty float z\n"
#define TEXT(count) "ply\nformat ascii 1.0\nelement vertex " count "\n" XYZ
#define LITTLE(count) "ply\nformat binary_little_endian 1.0\nelement vertex " count "\n" XYZ
#define FACE "element face 1\nproperty list uchar int vertex_indices\n"
#define ONE_TWO_THREE "\0\0\x80\x3f\0\0\0\x40\0\0\x40\x40"
#define BINARY_FILE(bytes) scratch_file("input", bytes, sizeof(bytes) - 1)

TEST(reads_text_in_any_order) {
    const Reading *read = read_path("tests/data/ply_ascii_layout.ply", 0);
    assert_column(read, "x", "6.381 3.546 -0.605");
    assert_column(read, "nz", "1 1 1");
    read = read_text("ply\nformat ascii 1.0\n" FACE "element vertex 2\nproperty list uchar int near\n" XYZ
                     "property uchar diffuse_red\nproperty uchar diffuse_green\nproperty uchar diffuse_blue\n"
                     "end_header\n3 0 1 1\n2 7 7 5712404.169 2 3 255 0 9\n\n0 4 5 6 1 2 3\n",
                     0);
    assert_column(read, "x", "5712404.169 4");
    assert_column(read, "red", "255 1");
    assert_int_equal(read->particles.color_coding, COLOR_SRGB_8BIT);
}

TEST(reads_the_textures_of_faces) {
    const Reading *read =
        read_text("ply\nformat ascii 1.0\ncomment TextureFile a.png\ncomment TextureFile b.png\n"
                  "element vertex 4\n" XYZ FACE
                  "property list uchar float texcoord\nproperty int texnumber\nend_header\n"
                  "0 0 0\n1 0 0\n1 1 0\n0 1 0\n4 0 1 2 3 8 0 0 2 0 2 3 0 3 1\n",
                  0);
    const Mesh *mesh = &read->particles.mesh;
    const FaceUvs wanted = {{{0, 0}, {2, 3}, {0, 3}}};
    assert_memory_equal(&mesh->face_uvs[1], &wanted, sizeof wanted);
    assert_contains(mesh->images[mesh->materials[mesh->face_materials[1]].texture.image - 1].name, "/b.png");
}

TEST(reads_doubles_after_a_crlf_header) {
    const Reading *read = read_path("tests/data/ply_binary_crlf.ply", 0);
    assert_column(read, "red", "10 10 10 10");
    assert_column(read, "blue", "128 128 128 128");
    assert_near(column_value(column_of(read, "x"), 3), 612300.912, 1e-6);
}

TEST(keeps_floats_as_floats) {
    const Reading *read = read_path(BINARY_FILE(LITTLE("2") "end_header\n" ONE_TWO_THREE ONE_TWO_THREE), 0);
    assert_column(read, "z", "3 3");
    assert_int_equal(column_of(read, "z")->type, COLUMN_F32);
}

TEST(reads_big_endian_of_every_width) {
    const Reading *read = read_path(
        BINARY_FILE("ply\nformat binary_big_endian 1.0\n" FACE
                    "element vertex 1\nproperty char x\nproperty short y\n"
                    "property double z\nproperty uint id\nproperty float radius\nproperty ushort red\n"
                    "property ushort green\nproperty ushort blue\nend_header\n"
                    "\1\0\0\0\0\xfe\xfe\xd4\x3f\xf8\0\0\0\0\0\0\xff\xff\xff\xff\x3f\0\0\0\xff\xff\1\0\0\0"),
        0);
    assert_column(read, "x", "-2");
    assert_column(read, "y", "-300");
    assert_column(read, "z", "1.5");
    assert_column(read, "id", "4294967295");
    assert_column(read, "radius", "0.5");
    assert_column(read, "green", "256");
    assert_int_equal(read->particles.color_coding, COLOR_SRGB_16BIT);
}

TEST(passes_over_lists_in_binary_vertices) {
    const Reading *read =
        read_path(BINARY_FILE(LITTLE(
                      "2") "property list uchar short near\nproperty uchar tag\nend_header\n" ONE_TWO_THREE
                           "\2\1\1\1\1\7" ONE_TWO_THREE "\0\6"),
                  0);
    assert_column(read, "y", "2 2");
    assert_column(read, "tag", "7 6");
}

TEST(refuses_bad_text) {
    assert_contains(refusal_with("tests/data/refuse_cut_cloud.ply", (SourceOptions){0}), ":10: truncated");
    assert_contains(refusal_of(TEXT("1") "end_header\n1 2 3\n4 5 6\n"), ":9: there is more data");
    assert_contains(refusal_of(TEXT("2") "property float w\n" FACE "end_header\n1 2 3 4\n3 0 0 0\n"),
                    "truncated");
    assert_contains(refusal_of(TEXT("1") "property uchar red\nend_header\n1 2 3 256\n"), "from 0 to 255");
    assert_contains(refusal_of(TEXT("1") "property real w\nend_header\n"), ":7: \"real\" is not a PLY type");
    assert_contains(refusal_of(TEXT("-1")), ":3: the count of \"vertex\"");
    assert_contains(refusal_of(TEXT("1")), "before end_header");
    assert_contains(refusal_of("ply\nformat ascii 1.0\nend_header\n"), "no vertex element");
}

TEST(refuses_bad_binary) {
    const SourceOptions plain = {0};
    assert_contains(refusal_with(BINARY_FILE(LITTLE("1900000000") "end_header\n" ONE_TWO_THREE), plain),
                    "truncated: the file holds 1 of the 1900000000");
    assert_contains(refusal_with(BINARY_FILE(LITTLE("1") FACE "end_header\n" ONE_TWO_THREE "\3\0\0"), plain),
                    "truncated");
    assert_contains(refusal_with(BINARY_FILE(LITTLE("1") "end_header\n" ONE_TWO_THREE ONE_TWO_THREE), plain),
                    "more data");
}

TEST(finds_one_bad_float_among_many) {
    static const char header[] =
        "ply\nformat binary_little_endian 1.0\nelement vertex 1000\n" XYZ "end_header\n";
    static char file[sizeof header - 1 + 12000];
    memcpy(file, header, sizeof header - 1);
    memset(file + sizeof header - 1 + (size_t)12 * 699 + 4, 0xff, 4);
    const Reading *read = read_path(scratch_file("nan.ply", file, sizeof file), 0);
    assert_int_equal(read->particles.count, 999);
    assert_contains(read->notices, "first at index 699");
}

TEST(reads_booleans_and_names_what_it_leaves_out) {
    const Reading *read = read_text("ply\nformat ascii 1.0\nelement vertex 2\n" XYZ "property bool keep\n"
                                    "element edge 1\nproperty int vertex1\nproperty int vertex2\nend_header\n"
                                    "0 0 0 1\n1 2 3 0\n0 1\n",
                                    0);
    assert_column(read, "keep", "1 0");
    assert_contains(read->notices, "edges are left out");
    assert_contains(
        refusal_of("ply\nformat ascii 1.0\nelement vertex 1\nproperty uint packed_position\nend_header\n7\n"),
        "compressed Gaussian splats");
}

#define SQUARE "0 0 0\n1 0 0\n1 1 0\n0 1 0\n"
#define FACES(count) "element face " count "\nproperty list uchar int vertex_indices\nend_header\n"
#define THREE_POINTS ONE_TWO_THREE ONE_TWO_THREE ONE_TWO_THREE
#define CORNERS(a, b, c) a "\0\0\0" b "\0\0\0" c "\0\0\0"

static const char *fault_of(const Reading *read) {
    static char text[2048];
    orbray_error error;
    assert_false(mesh_check(&read->particles.mesh, &error));
    assert_int_equal(read->particles.mesh.face_count, 0);
    return orbray_error_format(&error, text, sizeof text);
}

TEST(reads_faces_and_stays_points) {
    const Reading *read = read_text(TEXT("4") FACES("2") SQUARE "4 0 1 2 3\n2 0 1\n", 0);
    assert_int_equal(read->particles.kind, PARTICLES_POINTS);
    assert_string_equal(faces_text(read), "0-1-2 0-2-3");
    read =
        read_path(BINARY_FILE(LITTLE("3") FACES("3") THREE_POINTS "\3" CORNERS("\0", "\1", "\2") "\4" CORNERS(
                      "\1", "\2", "\0") "\1\0\0\0\3" CORNERS("\2", "\1", "\0")),
                  0);
    assert_string_equal(faces_text(read), "0-1-2 1-2-0 1-0-1 2-1-0");
    read =
        read_text(TEXT("4") "element tristrips 1\nproperty list int int vertex_indices\nend_header\n" SQUARE
                            "8 0 1 3 2 -1 2 1 0\n",
                  0);
    assert_string_equal(faces_text(read), "0-1-3 3-1-2 2-1-0");
}

TEST(passes_over_faces_where_points_are_wanted) {
    const char *path = "tests/data/ply_colored_faces.ply";
    const Particles *particles = &read_with(path, (SourceOptions){.wants_points = true}, 0)->particles;
    assert_true(particles->count == 5 && particles->has_faces && particles->mesh.face_count == 0);
}

TEST(reads_colored_concave_faces_before_their_vertices) {
    const Reading *read = read_path("tests/data/ply_colored_faces.ply", 0);
    assert_string_equal(faces_text(read), "1-2-3 1-3-0 0-1-4");
    assert_memory_equal(read->particles.mesh.face_colors, ((float[]){1, 0, 0, 1, 0, 0, 0, 0, 1}),
                        sizeof(float[9]));
}

TEST(keeps_the_points_of_a_file_whose_faces_are_bad) {
    const Reading *read = read_text(TEXT("4") FACES("3") SQUARE "3 0 1 2\n3 0 1 4\n3 0 1 2\n", 0);
    assert_column(read, "x", "0 1 1 0");
    assert_contains(fault_of(read), ":15: face 2 has the vertex index 4, but there are 4");
    assert_contains(fault_of(read_text(TEXT("4") FACES("1") SQUARE "3 0 1\n", 0)), ":14: expected a number");
    assert_contains(fault_of(read_text(TEXT("4") FACES("1") SQUARE "3 0 1 2 3\n", 0)),
                    ":14: face 1 has more");
    read = read_path(BINARY_FILE(LITTLE("3") FACES("2") THREE_POINTS
                                 "\3" CORNERS("\0", "\3", "\2") "\3" CORNERS("\2", "\1", "\0")),
                     0);
    assert_column(read, "z", "3 3 3");
    assert_contains(fault_of(read), "face 1 has the vertex index 3");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_text_in_any_order),
        cmocka_unit_test(reads_the_textures_of_faces),
        cmocka_unit_test(reads_doubles_after_a_crlf_header),
        cmocka_unit_test(keeps_floats_as_floats),
        cmocka_unit_test(reads_big_endian_of_every_width),
        cmocka_unit_test(passes_over_lists_in_binary_vertices),
        cmocka_unit_test(refuses_bad_text),
        cmocka_unit_test(refuses_bad_binary),
        cmocka_unit_test(finds_one_bad_float_among_many),
        cmocka_unit_test(reads_booleans_and_names_what_it_leaves_out),
        cmocka_unit_test(reads_faces_and_stays_points),
        cmocka_unit_test(passes_over_faces_where_points_are_wanted),
        cmocka_unit_test(reads_colored_concave_faces_before_their_vertices),
        cmocka_unit_test(keeps_the_points_of_a_file_whose_faces_are_bad),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
