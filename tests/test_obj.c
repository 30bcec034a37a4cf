/* OBJ and MTL, and the cutting of polygons. */
#include "support/reading.h"

#include <stdio.h>

#include "base/text.h"

#define SQUARE "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n"

/* The polygon has to lie in the plane z = 0. A triangle that turns the other way than `sign` fails the test.
 */
static double area_of(const Reading *read, double sign) {
    const Column *const axes[3] = {column_of(read, "x"), column_of(read, "y"), column_of(read, "z")};
    double sum = 0;
    for (size_t i = 0; i < read->particles.mesh.face_count; i++) {
        const uint32_t *rows = read->particles.mesh.faces[i].rows;
        const Triple origin = columns_triple(axes, rows[0]);
        const double area = sign / 2 *
                            triple_cross(triple_sub(columns_triple(axes, rows[1]), origin),
                                         triple_sub(columns_triple(axes, rows[2]), origin))
                                .z;
        assert_true(area >= 0);
        sum += area;
    }
    return sum;
}

/* A comb whose teeth are 1 wide and 2 long, on a back that is 1 deep. */
static const char *comb(int teeth, int first, int step) {
    const int count = 4 * teeth + 2;
    Text text = {0};
    text_append(&text, "v 0 -1 0\nv %d -1 0\n", 2 * teeth);
    for (int x = 2 * teeth; x > 0; x -= 2) {
        text_append(&text, "v %d 2 0\nv %d 2 0\nv %d 0 0\nv %d 0 0\n", x, x - 1, x - 1, x - 2);
    }
    text_append(&text, "f");
    for (int i = 0; i < count; i++) {
        text_append(&text, " %d", (first + step * i + count) % count + 1);
    }
    const char *path = scratch_text("comb.obj", text_chars(&text));
    text_free(&text);
    return path;
}

TEST(reads_every_form_of_corner) {
    const Reading *read = read_text("# a square\r\no a\r\n" SQUARE "vt 0 0\nf 1/1 2/1 3/1 4/1 # whole\n"
                                    "F\t-4 -3/ -1\nf 5 1 2\nv 5712404.169 0 1e0 1\n",
                                    0);
    assert_int_equal(read->particles.kind, PARTICLES_MESH);
    assert_string_equal(faces_text(read), "0-1-2 0-2-3 0-1-3 4-0-1");
    assert_column(read, "x", "0 1 1 0 5712404.169");
    assert_int_equal(read->particles.column_count, 3);
    assert_string_equal(read->notices, "");
}

TEST(copies_a_vertex_for_each_further_normal) {
    const Reading *read =
        read_text(SQUARE "vn 0 0 1\nvn 1 0 0\nf 1//1 2//1 3//1\nf 1//2 3/7/1 2//-1\nf 1//2 2 4\n", 0);
    assert_string_equal(faces_text(read), "0-1-2 4-2-5 4-1-3");
    assert_column(read, "x", "0 1 1 0 0 1");
    assert_column(read, "nx", "0 0 0 nan 1 1");
}

TEST(reads_materials_and_colors) {
    const Reading *read = read_path("tests/data/obj_two_materials.obj", 0);
    const Mesh *mesh = &read->particles.mesh;
    assert_int_equal(mesh->face_count, 6);
    const FaceMaterial floor = mesh->materials[mesh->face_materials[3]];
    const FaceMaterial wall = mesh->materials[mesh->face_materials[4]];
    assert_true(floor.color.z == 0.5 && floor.emission.x == 2 && floor.opacity == 1 && !floor.is_metal);
    assert_true(isnan(floor.roughness));
    assert_true(wall.color.z == 0.8 && wall.opacity == 0.5 && wall.roughness == 0.25 && wall.is_metal);
    assert_column(read, "blue", "1 1 1 1 0 1 1 1 0 1");
    assert_near(column_value(column_of(read, "green"), 4), 0.5, 0);
    assert_int_equal(read->particles.color_coding, COLOR_SRGB);
    assert_string_equal(mesh->images[floor.texture.image - 1].name, "tests/data/tiles.png");
    assert_column(read_text("v 0 0 0 255 0 0\nv 1 1 1 0 0 255\n", 0), "red", "1 0");
    assert_column(read_text("v 0 1 0\nv 0 0 0 255 0 0\nv 1 1 1\n", 0), "blue", "1 0 1");
}

TEST(reads_texture_coordinates_and_maps) {
    scratch_text("skin.mtl", "newmtl skin\nKd 0 0 0\nmap_Kd -s 2 3 1 -clamp on my skin.png\nbump b.png\n");
    const Reading *read = read_text(SQUARE "mtllib skin.mtl\nusemtl skin\nvt 0 0\nvt 1\nvt 0.5 0.25 0\n"
                                           "f 1/1 2/2 3/-1 4/4\nvt 0 1\nf 1 2 3\n",
                                    0);
    const Mesh *mesh = &read->particles.mesh;
    const FaceMaterial skin = mesh->materials[mesh->face_materials[0]];
    const FaceUvs wanted[2] = {{{{0, 0}, {1, 0}, {0.5f, 0.25f}}}, {{{0, 0}, {0.5f, 0.25f}, {0, 1}}}};
    assert_memory_equal(mesh->face_uvs, wanted, sizeof wanted);
    assert_true(skin.color.x == 1 && skin.texture.map[1][1] == 3 && skin.texture.wraps[0] == IMAGE_CLAMPS);
    assert_contains(mesh->images[0].name, "/my skin.png");
    assert_contains(read->notices, "bump");
    assert_contains(read->notices, "no texture coordinates");
}

TEST(finds_material_files) {
    scratch_text("my colours.mtl", "newmtl dark red\nKd 0.5 0 0\nTr 0.25\nKe spectral a.rfl\n");
    const Reading *read =
        read_text(SQUARE "f 1 2 3\nusemtl dark red\nf 1 3 4\nmtllib .\\my colours.mtl\n", 0);
    const Mesh *mesh = &read->particles.mesh;
    assert_true(isnan(mesh->materials[mesh->face_materials[0]].color.x));
    assert_near(mesh->materials[mesh->face_materials[1]].opacity, 0.75, 0);
    assert_contains(read->notices, "colours.mtl:4: \"Ke\" is left out");
    assert_contains(read_text("mtllib gone.mtl\n" SQUARE "f 1 2 3\n", 0)->notices,
                    ":1: the material file \"gone.mtl\" is missing");
    assert_contains(read_text(SQUARE "usemtl a\nf 1 2 3\n", 0)->notices, "no material file defines \"a\"");
}

TEST(says_what_it_leaves_out) {
    const Reading *read = read_text(SQUARE "f 1 2 3\nl 1 2\ncurv 0 1 1 2\n", 0);
    assert_contains(read->notices, "lines and points are left out");
    assert_contains(read->notices, ":7: \"curv\"");
}

TEST(reads_bare_vertices_as_points) {
    assert_int_equal(read_text(SQUARE, 0)->particles.kind, PARTICLES_POINTS);
    const SourceOptions named = {.columns = "-,z,y,x"};
    assert_column(read_with(scratch_text("cloud.obj", SQUARE), named, 0), "z", "0 1 1 0");
    assert_contains(refusal_of("V 0 0 0\nF 1 2 3\n"), "--columns");
}

TEST(covers_concave_polygons_once) {
    for (int first = 0; first < 14; first++) {
        assert_near(area_of(read_path(comb(3, first, 1), 0), 1), 12, 0);
        assert_near(area_of(read_path(comb(3, first, -1), 0), -1), 12, 0);
    }
    assert_near(area_of(read_path(comb(200, 0, 1), 0), 1), 800, 0);
    const char *with_hole = "v 0 0 0\nv 3 0 0\nv 3 3 0\nv 0 3 0\nv 1 1 0\nv 1 2 0\nv 2 2 0\nv 2 1 0\n"
                            "f 1 2 3 4 1 5 6 7 8 5\n";
    assert_near(area_of(read_text(with_hole, 0), 1), 8, 0);
    assert_contains(refusal_with(comb(2500, 0, 1), (SourceOptions){0}), "limit of 10000");
}

TEST(refuses_bad_statements) {
    assert_contains(refusal_of(SQUARE "f 1 2 5\nf 1 2 3\n"), ":5: the vertex index 5 is out of range");
    assert_contains(refusal_of(SQUARE "f 0 1 2\n"), ":5: the vertex index 0 is out of range");
    assert_contains(refusal_of(SQUARE "f -5 1 2\n"), ":5: the vertex index -5 is out of range");
    assert_contains(refusal_of(SQUARE "f 1//1 2//1 3//1\n"), ":5: the normal index 1 is out of range");
    assert_contains(refusal_of(SQUARE "f 1 2.5 3\n"), ":5: expected a corner");
    assert_contains(refusal_of(SQUARE "v 1 2\n"), ":5: expected a number");
    assert_contains(refusal_of(SQUARE "v 1 2 inf\nf 1 2 3\n"),
                    ":5: the vertex has a coordinate that is not finite");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_every_form_of_corner),
        cmocka_unit_test(copies_a_vertex_for_each_further_normal),
        cmocka_unit_test(reads_materials_and_colors),
        cmocka_unit_test(reads_texture_coordinates_and_maps),
        cmocka_unit_test(finds_material_files),
        cmocka_unit_test(says_what_it_leaves_out),
        cmocka_unit_test(reads_bare_vertices_as_points),
        cmocka_unit_test(covers_concave_polygons_once),
        cmocka_unit_test(refuses_bad_statements),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
