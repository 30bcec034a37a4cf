/* Point lists, and the naming of their columns. */
#include "support/reading.h"

#include "base/memory.h"
#include "base/text.h"

static const Reading *read_as(const char *text, const char *columns) {
    return read_with(scratch_text("input", text), (SourceOptions){.columns = columns}, 0);
}

TEST(reads_the_same_however_it_is_saved) {
    static const char *const files[] = {
        "0.5 1 -2\n3 4.25 5",
        "0,5\t1\t-2\r\n3\t4,25\t5\r\n",
        "\t0.5\t\t1\t\t-2\n\t3\t\t4.25\t\t5\n",
        "# made by me\n0.5 1 -2 # first\n\n3 4.25 5\n",
        "# the x and y of it all\n0.5 1 -2\n3 4.25 5\n",
        "Bridge survey\n\n0.5,1,-2\n# moved\n3,4.25,5\n",
        "2\n0.5 1 -2\n3 4.25 5\n",
        "1\n0.5 1 -2\n0\n1\n3 4.25 5\n",
        "\uFEFFSite 12;2024;5\n;;;\nX;Y;Z;\n0,5;1;-2;\n;;;\n3;4,25;5;\n",
        "x,y,z\n\"0,5\",1,-2\n3,\"4,25\",5\n",
        "\"v\",\"Points:0\",\"Points:1\",\"Points:2\"\n9,0.5,1,-2\n9,3,4.25,5\n",
        "//X Y Z\n2\n0.5 1 -2\n3 4.25 5\n",
        "# z y x\n-2 1 0.5\n5 4.25 3\n",
        "# columns: mass x y z\n7 0.5 1 -2\n7 3 4.25 5\n",
        "x, y, z, a, b\n0.5, 1, -2, , \n3,4.25,5,,",
        ",x,y,z\n0,0.5,1,-2\n1,3,4.25,5\n",
        ",0,1,2\n0,0.5,1,-2\n1,3,4.25,5\n",
        "\"x\" \"y\" \"z\"\n\"1\" 0.5 1 -2\n\"2\" 3 4.25 5\n",
        "x [m] y [m] z [m]\n0.5 1 -2\n3 4.25 5\n",
        "x y z\n0.5\t1\t-2\n3\t4.25\t5\n",
        "x,y,z\nm,m,m\n0.5,1,-2\n3,4.25,5\n",
        "vx,pos_x,pos_y,Position Z (mm)\n9,0.5,1,-2\n9,3,4.25,5\n",
        "Northing,Easting,Elevation\n1,0.5,-2\n4.25,3,5\n",
    };
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        const Reading *read = read_text(files[i], 0);
        assert_int_equal(read->frames, 1);
        assert_int_equal(read->particles.kind, PARTICLES_POINTS);
        assert_column(read, "x", "0.5 3");
        assert_column(read, "y", "1 4.25");
        assert_column(read, "z", "-2 5");
    }
}

TEST(reads_saved_files) {
    assert_column(read_path("tests/data/csv_spreadsheet.csv", 0), "radius", "0.5 0.5 0.5");
    assert_column(read_path("tests/data/xyz_point_cloud.xyz", 0), "y",
                  "5712420.538 5712407.495 5712425.913 5712404.169");
}

TEST(keeps_labels_and_empty_cells) {
    static const char *const files[] = {
        "name,x,y,z,mass,tint\n\"a, b; c\",1,2,3,,#f00\nd e,4,5,6,0.5,#0f0\n",
        "name\tx\ty\tz\tmass\ttint\na, b; c\t1\t2\t3\t\t#f00\nd e\t4\t5\t6\t0.5\t#0f0\n",
        "name;x;y;z;mass;tint\n\"a, b; c\";1;2;3;NA;#f00\nd e;4;5;6;0,5;#0f0\n",
    };
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        const Reading *read = read_text(files[i], 0);
        assert_column(read, "name", "a, b; c d e");
        assert_column(read, "z", "3 6");
        assert_column(read, "mass", "nan 0.5");
        assert_column(read, "tint", "#f00 #0f0");
    }
    const Reading *read = read_text("Element,x,y,z\nNA,0,0,0\ncl,1,1,1\n", 0);
    assert_column(read, "element", "Na Cl");
    assert_int_equal(read->particles.kind, PARTICLES_MOLECULE);
}

TEST(joins_the_blocks_of_a_scan) {
    const Reading *read = read_text("2\n1 2 3 -900 10 20 30\n4 5 6 70 40 50 60\n1\n7 8 9 5 70 80 255\n", 0);
    assert_int_equal(read->frames, 1);
    assert_column(read, "x", "1 4 7");
    assert_column(read, "intensity", "-900 70 5");
    assert_column(read, "blue", "30 60 255");
    assert_int_equal(read->particles.color_coding, COLOR_SRGB_8BIT);
}

TEST(lays_two_columns_flat) {
    static const char *const files[] = {"1.5,2\n3,4.5\n", "1,5 2\n3 4,5\n", "y,x,radius\n2,1.5,1\n4.5,3,1\n"};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        const Reading *read = read_text(files[i], 0);
        assert_column(read, "y", "2 4.5");
        assert_column(read, "z", "0 0");
        assert_contains(read->notices, "z = 0");
    }
}

TEST(announces_a_flag_that_makes_the_same_choice) {
    static const char *const cases[][4] = {
        {"0 0 0 255 0 9\n9 9 9 1 2 3\n", "x,y,z,red,green,blue", "blue", "9 3"},
        {"0 0 0 .2 .3 .4\n9 9 9 1 1 1\n", "x,y,z,red,green,blue", "red", "0.2 1"},
        {"0 0 0 1 0 0\n9 9 9 0 1 0\n", "x,y,z,red,green,blue", "green", "0 1"},
        {"0 0 0 .6 .8 0\n9 9 9 0 0 1\n", "x,y,z,nx,ny,nz", "ny", "0.8 0"},
        {"0 0 0 -3 .8 0\n9 9 9 0 0 1\n", "x,y,z,column4,column5,column6", "column4", "-3 0"},
        {"0 0 0 0 0 -1 9 8 7\n9 9 9 0 1 0 6 5 4\n", "x,y,z,nx,ny,nz,red,green,blue", "red", "9 6"},
        {"0 0 0 .5\n9 9 9 2\n", "x,y,z,radius", "radius", "0.5 2"},
        {"0 0 0 .5 9 8 7\n9 9 9 2 6 5 4\n", "x,y,z,radius,red,green,blue", "red", "9 6"},
        {"0 0 0 9 8 7 .5\n9 9 9 6 5 4 2\n", "x,y,z,red,green,blue,radius", "red", "9 6"},
        {"0 0 0 9 8 7 255\n9 9 9 6 5 4 255\n", "x,y,z,red,green,blue,column7", "red", "9 6"},
        {"0 0 0 120\n9 9 9 200\n", "x,y,z,column4", "column4", "120 200"},
        {"0 0 0 0\n9 9 9 1\n", "x,y,z,column4", "column4", "0 1"},
        {"0 0 0 1e-9\n9 9 9 2e-9\n", "x,y,z,column4", "column4", "1e-09 2e-09"},
        {"x y z r\n0 0 0 .5\n9 9 9 2\n", "x,y,z,radius", "radius", "0.5 2"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Text flag = {0};
        text_append(&flag, "--columns %s\n", cases[i][1]);
        const Reading *read = read_text(cases[i][0], 0);
        assert_contains(read->notices, text_chars(&flag));
        assert_column(read, cases[i][2], cases[i][3]);
        read = read_as(cases[i][0], cases[i][1]);
        assert_string_equal(read->notices, "");
        assert_column(read, cases[i][2], cases[i][3]);
        text_free(&flag);
    }
}

TEST(asks_for_the_columns_and_takes_them) {
    static const char *const files[] = {
        "a,b,c,d\n1,0.5,1.5,2.5\n2,3,4,5\n",
        "# id u v w\n1 0.5 1.5 2.5\n2 3 4 5\n",
        "1 0.5 1.5 2.5\n2 3 4 5\n",
        "left 0.5 1.5 2.5\nright 3 4 5\n",
        "pos_x,center_x,y,z\n1,0.5,1.5,2.5\n2,3,4,5\n",
        "radius [mm],x [m],y [m],z [m]\n1,0.5,1.5,2.5\n2,3,4,5\n",
    };
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        assert_contains(refusal_of(files[i]), "--columns");
        assert_column(read_as(files[i], "-,x,y,z"), "x", "0.5 3");
    }
}

TEST(refuses_damage_and_other_formats) {
    static const char *const cases[][2] = {
        {"1 2.x 3\n4 5 6\n7 8 9\n", ":1: column \"y\""},
        {"1.x 2 3\n4 5 6\n", ":1: column \"x\""},
        {"#DIV/0!,2,3\n4,5,6\n", ":1: column \"x\""},
        {"x,y,z,type\n1,,3,1\n", ":2: column \"y\""},
        {"x,y,z,type\n#N/A,2,3,1\n4,5,6,1\n", ":2: column \"x\""},
        {"x\ty\tz\ttype\n1\t\t3\t4\n", ":2: column \"y\""},
        {"x,y,z,radius\n1,2,3,\n", ":2: column \"radius\""},
        {"x,y,z\n1,5,2,5,3,5\n", ":2: expected 3 values"},
        {"x,y,z\n\"1,234\",5,6\n", "thousands separator"},
        {"1 2 3\n4 5 6\n7 8", "truncated"},
        {"3\n1.5 2 3\n4.5 5 6\n", "truncated"},
        {"1\n1.5 2 3\n4.5 5 6\n", ":3: the count is 1"},
        {"3\n1.5 2 3\n4.5 5 6\n1\n7 8 9\n", ":4:"},
        {"format ascii 1.0\nelement vertex 2\nproperty float x\nend_header\n1 2 3\n", "known formats"},
        {"OFF\n2 0 0\n1 2 3\n4 5 6\n", "known formats"},
        {"title\n2\nwater\nO 0 0 0\nH 1 0 0\n", "known formats"},
        {"# vtk\nvtk output\nASCII\nDATASET POLYDATA\nPOINTS 2 float\n1 2 3 4 5 6\n", "known formats"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_contains(refusal_of(cases[i][0]), cases[i][1]);
    }
}

TEST(leaves_out_totals) {
    static const char *const files[] = {
        "n,x,y,z\na,1,2,3\nb,4,5,6\nTotal,5,7,9\n",
        "id,x,y,z\n1,1,2,3\n2,4,5,6\n\n\"Grand Total:\",5,7,9",
        "n;x;y;z\r\na;1;2;3\r\nb;4;5;6\r\n;;;\r\nMEAN;2,5;;\r\nmax;4;5;6\r\n",
        "x y z n\n1 2 3 a\n4 5 6 b\n5 7 9 sum\n",
    };
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        const Reading *read = read_text(files[i], 0);
        assert_column(read, "x", "1 4");
        assert_contains(read->notices, "are left out");
    }
    assert_column(read_text(files[0], 0), "n", "a b");
    assert_contains(refusal_of("x,y,n,z\n1,2,a,3\n4,5,b,6\n5,7,Total,9\n"), "looks like a total");
    assert_column(read_as(files[0], "-,x,y,z"), "x", "1 4");
    assert_contains(refusal_of("n,x,y,z\na,1,2,3\nSubtotal,1,2,3\nb,4,5,6\n"),
                    ":3: \"Subtotal,1,2,3\" looks like a total");
    assert_column(read_text("n,x,y,z\nMax,1,2,3\nTotal station,2,2,3\nSum1,3,2,3\nMin,4,5,6\n", 0), "x",
                  "1 2 3 4");
    assert_column(read_text("n,x,y,z\nmean,1,2,3\nraw,2,2,3\nmean,3,2,3\n", 0), "x", "1 2 3");

    Text text = {0};
    text_append(&text, "n,x,y,z\n");
    for (int row = 0; row < 100000; row++) {
        text_append(&text, "a,%d,0.5,0.25\n", row);
    }
    text_append(&text, "Total,1,2,3\n");
    const Reading *read =
        read_with(scratch_text("input", text_chars(&text)), (SourceOptions){.threads = 2}, 0);
    assert_int_equal(read->particles.count, 100000);
    assert_contains(read->notices, "\"Total,1,2,3\"");
    text_free(&text);
}

TEST(takes_no_damaged_file_of_another_format) {
    static const char *const cases[][2] = {
        {"2\n1 0.5 1.5 2.5\n2 3.5 4.5 5.5\n", "could be an id"},
        {"my run\n2\n\n1 0.5 1.5 2.5\n2 3.5 4.5 5.5\n", "could be an id"},
        {"my run\n3\nelement x y z\nO 0.5 1.5 2.5\nH 3.5 4.5 5.5\n", "known formats"},
        {"H 3.5 4.5 5.5\n1\nelement x y z\nO 0.5 1.5 2.5\n", "start with text"},
        {"water\n2\n1SOL OW 1 0.126 1.624 1.679\n1SOL HW1 2 0.190 1.661 1.747\n1.8 1.8 1.8\n",
         "known formats"},
        {"1 1 0.5 1.5 2.5\n2 1 3.5 4.5 5.5\n", "could be an id"},
        {"title\n2 atom types\n0 9 xlo xhi\nAtoms\n1 1 0.5 1.5 2.5\n2 1 3.5 4.5 5.5\n", "input:"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_contains(refusal_of(cases[i][0]), cases[i][1]);
    }
    assert_contains(read_text("Bridge survey\nx,y,z\n1,2,3\n", 0)->notices, "read as a title");
}

TEST(tells_columns_of_one_name_apart) {
    const Reading *read = read_text("x,y,z,a_6,a,a\n0,0,0,1,2,3\n", 0);
    assert_column(read, "a_6", "1");
    assert_column(read, "a", "2");
    assert_column(read, "a_7", "3");
    read = read_text("element,type,species,x,y,z\nOW,1,water,0,0,0\n", 0);
    assert_column(read, "species", "water");
    assert_column(read, "species_2", "OW");
    assert_column(read, "element", "O");
}

TEST(asks_about_types_before_points_in_a_plane) {
    assert_contains(refusal_of("1 0.5 1.5 0\n2 3.5 4.5 0\n1 2.5 2.5 0\n"), "could be an id");
    assert_contains(refusal_of("1 0.5 3 1.5\n1 3.5 3 4.5\n"), "could be an id");
    assert_contains(refusal_of("7 1 0.5 1.5 0\n9 2 3.5 4.5 0\n"), "could be an id");
    assert_column(read_text("1 2 1.5 255 255 255\n4 3 2.5 255 255 255\n", 0), "x", "1 4");
    assert_column(read_text("1.5 0.5 1.5 0\n2 3.5 4.5 0\n", 0), "x", "1.5 2");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_the_same_however_it_is_saved),
        cmocka_unit_test(reads_saved_files),
        cmocka_unit_test(keeps_labels_and_empty_cells),
        cmocka_unit_test(joins_the_blocks_of_a_scan),
        cmocka_unit_test(lays_two_columns_flat),
        cmocka_unit_test(announces_a_flag_that_makes_the_same_choice),
        cmocka_unit_test(asks_for_the_columns_and_takes_them),
        cmocka_unit_test(refuses_damage_and_other_formats),
        cmocka_unit_test(leaves_out_totals),
        cmocka_unit_test(takes_no_damaged_file_of_another_format),
        cmocka_unit_test(tells_columns_of_one_name_apart),
        cmocka_unit_test(asks_about_types_before_points_in_a_plane),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
