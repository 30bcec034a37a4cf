/* Tachyon's scene files. */
#include "support/reading.h"

#include <string.h>

#define SCENE(body) "Begin_Scene Resolution 8 6\n" body "End_Scene\n"
#define FINISH "Ambient 0 Diffuse 0.65 Specular 0 Opacity 1 "
#define RED "Texture " FINISH "Color 1 0 0 TexFunc 0\n"
#define PLACE "Center 0 0 0 Rotate 0 0 0 Scale 1 1 1 "
#define AXES "Uaxis 1 0 0 Vaxis 0 1 0 "
#define ARRAY "VertexArray Numverts 4 Coords 0 0 0 1 0 0 0 1 0 1 1 0\nNormals 0 0 1 0 0 1 0 0 1 0 0 1\n"
#define CAMERA(directions)                                                                                   \
    "Camera Zoom 2 Aspectratio 1 Antialiasing 3 Raydepth 9 Center 0 0 -2\n" directions " End_Camera\n"

TEST(reads_spheres_in_the_files_own_axes) {
    const Reading *read = read_text(
        "# VMD\r\n\r\n" SCENE("TEXDEF a " FINISH "COLOR 0 0.5 1 TEXFUNC 0 texalias b a\r\n"
                              "sphere center 1 2 3 rad 0.5 b #remark\rSphere\tCenter 4 5\n-6 Rad 2 " RED),
        0);
    assert_column(read, "z", "3 -6");
    assert_column(read, "radius", "0.5 2");
    assert_column(read, "green", "0.5 0");
    assert_int_equal(read->particles.scenery->material_count, 1);
    assert_true(read->particles.scenery->is_left_handed);
    assert_string_equal(read->notices, "");
}

TEST(reads_the_camera_the_lights_and_the_shading) {
    const Scenery *scenery =
        read_text(
            SCENE("Shader_Mode Medium Trans_VMD Fog_VMD Trans_Max_Surfaces 1 Ambient_Occlusion Ambient_Color "
                  "0.8 0.8 0.8\n"
                  "Rescale_Direct 0.3 Samples 12 End_Shader_Mode\n" CAMERA(
                      "Viewdir 0 0 2 Updir 0 1 0") "Directional_Light Direction 0 0 4 Color 1 1 1 Background "
                                                   "1 1 1\n"
                                                   "Spotlight Center 0 5 0 Rad 0.1 Direction 0 -1 0 "
                                                   "Falloff_Start 10 Falloff_End 20\n"
                                                   "Attenuation Constant 1 Linear 2 Quadratic 3 Color 1 1 1\n"
                                                   "Fog Exp2 Start 0 End 10 Density 0.25 Color 1 1 1\n"
                                                   "Background_Gradient Sky_Sphere Updir 0 1 0 Topval 1 "
                                                   "Bottomval 0 Topcolor 0 0 1 Bottomcolor 1 0 0\n"),
            0)
            ->particles.scenery;
    assert_true(scenery->camera.span == 0.5 && scenery->camera.forward.z == 1 &&
                scenery->camera.size[1] == 6);
    assert_true(!scenery->shading.has_shadows && scenery->shading.blends &&
                scenery->shading.light_scale == 0.3);
    assert_true(scenery->shading.depth == 9 && scenery->shading.skylight_samples == 12);
    assert_true(scenery->light_count == 2 && scenery->lights[1].attenuation.z == 3);
    assert_true(scenery->fog.is_on && !scenery->fog.is_radial && scenery->fog.length == 4);
    assert_true(scenery->has_gradient && scenery->background.x == 1);
}

TEST(reads_each_kind_of_object) {
    const Reading *read = read_text(
        SCENE(
            "FCylinder Base 0 0 0 Apex 1 0 0 Rad 0.1 " RED
            "PolyCylinder Points 3 0 0 0 1 0 0 1 1 0 Rad 0.1 " RED
            "Ring Center 0 0 0 Normal 1 0 0 Inner 0 Outer 1 " RED "Box Min 0 0 0 Max 1 1 1 " RED
            "Plane Center 0 0 0 Normal 0 1 0 Texture " FINISH "Color 1 1 1 TexFunc 1 " PLACE
            "Tri V0 0 0 0 V1 1 0 0 V2 0 1 0 " RED
            "VCSTri V0 0 0 0 V1 1 0 0 V2 0 1 0 N0 0 0 1 N1 0 0 1 N2 0 0 1 C0 1 0 0 C1 0 1 0 C2 0 0 1\n" FINISH
            "TransMode R3D Outline 2 Outline_Width 0.5 Phong Metal 0.5 Phong_size 40 VCST\n"),
        0);
    const Scenery *scenery = read->particles.scenery;
    assert_int_equal(read->particles.count, 3);
    assert_int_equal(scenery->tube_count, 4);
    assert_int_equal(scenery->face_count, 14);
    assert_int_equal(scenery->materials[scenery->planes->paint.material].pattern, PATTERN_CHECKER);
    assert_true(scenery->vertices[scenery->vertex_count - 1].color[2] == 1.0f);
    assert_true(scenery->materials[scenery->faces[13].material].is_metallic);
}

TEST(a_vertex_array_shares_its_vertices_until_their_colour_changes) {
    const Scenery *scenery = read_text(SCENE(ARRAY RED "TriStrip 4 0 1 2 3 Colors 0 0 1 0 0 1 0 0 1 0 0 1\n"
                                                       "TriMesh 1 0 1 2 End_VertexArray\n"),
                                       0)
                                 ->particles.scenery;
    assert_int_equal(scenery->vertex_count, 7);
    assert_memory_equal(scenery->faces[1].face.rows, ((uint32_t[]){2, 1, 3}), sizeof(Face));
    assert_true(scenery->vertices[0].color[0] == 1.0f && scenery->vertices[4].color[0] == 0.0f);
}

TEST(a_volume_image_colours_vertices) {
    const Scenery *scenery =
        read_text(SCENE("ImageDef ::v Format RGB24 Resolution 2 1 1 Encoding Hex f00 0000ff\n"
                        "Tri V0 0 0 0 V1 0.5 0 0 V2 0 0.5 0 Texture " FINISH
                        "Color 1 1 1 TexFunc 10 ::v " PLACE AXES "Waxis 0 0 1\n"
                        "Sphere Center 0 0 0 Rad 1 Texture " FINISH "Color 1 1 1 TexFunc 9 ::v " PLACE AXES),
                  0)
            ->particles.scenery;
    assert_true(scenery->vertices[0].color[0] == 1.0f && scenery->vertices[1].color[2] == 0.5f);
    assert_int_equal(scenery->image_count, 1);
}

TEST(a_clip_group_cuts_only_its_own_objects) {
    const Reading *read = read_text(
        SCENE("Start_ClipGroup NumPlanes 1 1 0 0 0.25\nSphere Center -3 0 0 Rad 1 " RED
              "Sphere Center 0 0 0 Rad 1 " RED "Sphere Center 3 0 0 Rad 1 " RED
              "FCylinder Base 0 0 0 Apex 1 0 0 Rad 1 " RED "End_ClipGroup Sphere Center 5 0 0 Rad 1 " RED),
        0);
    const Scenery *scenery = read->particles.scenery;
    double most = -1;
    for (size_t i = 0; i < 3 * scenery->face_count; i++) {
        most = fmax(most, scenery->vertices[scenery->faces[i / 3].face.rows[i % 3]].point.x);
    }
    assert_column(read, "x", "-3 5");
    assert_true(fabs(most - 0.25) < 1e-12);
}

TEST(tells_once_of_what_is_not_drawn) {
#define SCAPE "Scape Res 4 4 Scale 1 1 Center 0 0 0 " RED
    const char *notices =
        read_text("Begin_Scene Resolution 8 6\n" SCAPE SCAPE "Sphere Center 0 0 0 Rad 1 gold\n", 0)->notices;
    const char *first = strstr(notices, ":2: a SCAPE is not drawn");
    assert_true(first && !strstr(first + 10, "SCAPE"));
    assert_contains(notices, ":4: no TEXDEF");
    assert_contains(notices, "no END_SCENE");
}

TEST(refuses_bad_input_at_its_line) {
    static const char *const CASES[][2] = {
        {SCENE("\nTorus\n"), ":3: expected an object or a declaration, but found \"Torus\""},
        {SCENE("Sphere Center 0 0\nRad 1 " RED), ":3: expected a finite number, but found \"Rad\""},
        {SCENE("Sphere Center 0 0 nan Rad 1 " RED), ":2: expected a finite number"},
        {SCENE(ARRAY "TriMesh 1 0 1 4 End_VertexArray\n"), ":4: expected a whole number from 0 to 3"},
        {SCENE("VertexArray Numverts 2000000000 Coords 0 0 0\n"), ":3: expected a finite number"},
        {SCENE(CAMERA("Viewdir 0 1 0 Updir 0 1 0")), ":3: the camera needs"},
        {SCENE("Start_ClipGroup NumPlanes 33\n"), ":2: expected a whole number from 0 to 32"},
        {SCENE("Include nowhere.dat\n"), ":2: there is no file \"nowhere.dat\""},
        {"Begin_Scene Resolution 8 6\nSphere Center 0 0 0", ":2: truncated: expected RAD"},
    };
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++) {
        assert_contains(refusal_of(CASES[i][0]), CASES[i][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_spheres_in_the_files_own_axes),
        cmocka_unit_test(reads_the_camera_the_lights_and_the_shading),
        cmocka_unit_test(reads_each_kind_of_object),
        cmocka_unit_test(a_vertex_array_shares_its_vertices_until_their_colour_changes),
        cmocka_unit_test(a_volume_image_colours_vertices),
        cmocka_unit_test(a_clip_group_cuts_only_its_own_objects),
        cmocka_unit_test(tells_once_of_what_is_not_drawn),
        cmocka_unit_test(refuses_bad_input_at_its_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
