/* DCD, as its several writers lay it out. */
#include "support/bytes.h"
#include "support/reading.h"

/* Three frames of three atoms. A free atom's coordinate is 100 frame + 10 axis + atom. */
typedef struct Style {
    bool big_endian, wide_markers;
    int version;
    int miscount; /* added to the header's number of frames */
    const double *cell;
    bool has_w;
    bool fixed; /* the middle atom */
} Style;

enum { AT_FIXED = 40, AT_ATOMS = 188, AT_FIRST_FRAME = 196 }; /* with narrow markers */

static void mark(Bytes *file, Style style, size_t size) {
    bytes_add_integer(file, size, style.wide_markers ? 8 : 4);
}

static void add_header(Bytes *file, Style style) {
    const int control[20] = {
        3 + style.miscount,  1000, 50, [8] = style.fixed, [10] = style.cell != NULL, style.has_w,
        [19] = style.version};
    mark(file, style, 84);
    bytes_add(file, "CORD", 4);
    for (int i = 0; i < 20; i++) {
        if (i == 9) {
            bytes_add_real(file, 0.002, style.version ? 4 : 8);
        } else if (i != 10 || style.version) {
            bytes_add_integer(file, control[i], 4);
        }
    }
    mark(file, style, 84);
    mark(file, style, 84);
    bytes_add_integer(file, 1, 4);
    bytes_add(file, (char[80]){"* a title"}, 80);
    mark(file, style, 84);
    mark(file, style, 4);
    bytes_add_integer(file, 3, 4);
    mark(file, style, 4);
    if (style.fixed) {
        mark(file, style, 8);
        bytes_add_integer(file, 1, 4);
        bytes_add_integer(file, 3, 4);
        mark(file, style, 8);
    }
}

static Bytes *compose(Style style) {
    static Bytes file;
    file = (Bytes){.big_endian = style.big_endian};
    add_header(&file, style);
    for (int frame = 0; frame < 3; frame++) {
        if (style.cell) {
            mark(&file, style, 48);
            for (int i = 0; i < 6; i++) {
                bytes_add_real(&file, style.cell[i], 8);
            }
            mark(&file, style, 48);
        }
        bool partial = style.fixed && frame > 0;
        for (int axis = 0; axis < 3 + style.has_w; axis++) {
            mark(&file, style, partial ? 8 : 12);
            for (int atom = 0; atom < 3; atom += 1 + partial) {
                bytes_add_real(&file, 100 * frame + 10 * axis + atom, 4);
            }
            mark(&file, style, partial ? 8 : 12);
        }
    }
    return &file;
}

static const Reading *read_style(Style style, size_t frame) {
    return read_path(bytes_save(compose(style)), frame);
}

TEST(reads_every_layout) {
    for (int i = 0; i < 8; i++) {
        Style style = {.big_endian = i & 1, .wide_markers = i & 2, .version = i & 4 ? 24 : 0};
        const Reading *read = read_style(style, 2);
        assert_int_equal(read->frames, 3);
        assert_column(read, "x", "200 201 202");
        assert_column(read, "z", "220 221 222");
        assert_true(read->particles.has_step && read->particles.has_time);
        assert_near(read->particles.step, 1100, 0);
        assert_near(read->particles.time, 2.2, 1e-6);
        assert_false(read->particles.cell.present);
    }
}

static void assert_cell(int version, const double stored[6], const double vectors[9]) {
    const Cell *cell = &read_style((Style){.version = version, .cell = stored}, 1)->particles.cell;
    assert_true(cell->present && cell->periodic[2]);
    for (int i = 0; i < 9; i++) {
        assert_near(cell->vectors[i / 3][i % 3], vectors[i], 1e-9);
    }
}

TEST(reads_cells_as_degrees_cosines_or_a_matrix) {
    const double leaning[] = {10, 0, 0, 0, 20, 0, 15, 0, sqrt(675)};
    assert_cell(24, (double[]){10, 90, 20, 60, 90, 30}, leaning);
    assert_cell(24, (double[]){10, 0, 20, 0.5, 0, 30}, leaning);
    assert_cell(24, (double[]){10, -0.5, 20, 0, 0, 30}, (double[]){10, 0, 0, -10, sqrt(300), 0, 0, 0, 30});
    assert_cell(36, (double[]){10, 1, 20, 2, 3, 30}, (double[]){10, 1, 2, 1, 20, 3, 2, 3, 30});
    assert_cell(22, (double[]){10, -4, 20, 2, 3, 30}, (double[]){10, -4, 2, -4, 20, 3, 2, 3, 30});
    assert_cell(36, (double[]){10, 90, 20, 90, 90, 30}, (double[]){10, 0, 0, 0, 20, 0, 0, 0, 30});
    assert_false(read_style((Style){.version = 36, .cell = (double[6]){0}}, 0)->particles.cell.present);
    assert_false(
        read_style((Style){.version = 24, .cell = (double[]){1, 0, 1, 0, 0, 1}}, 0)->particles.cell.present);
}

TEST(keeps_fixed_atoms_where_the_first_frame_has_them) {
    Style style = {.version = 36, .fixed = true, .has_w = true};
    assert_column(read_style(style, 0), "y", "10 11 12");
    const Reading *read = read_path(bytes_save_gzip(compose(style)), 2);
    assert_int_equal(read->frames, 3);
    assert_column(read, "y", "210 11 212");
    assert_column(read, "w", "230 31 232");
}

TEST(counts_frames_by_the_file) {
    const Reading *read = read_style((Style){.version = 24, .miscount = -3}, 2);
    assert_int_equal(read->frames, 3);
    assert_contains(read->notices, "declares 0 frames; the 3 that");
    Bytes *file = compose((Style){.version = 24});
    file->size--;
    read = read_path(bytes_save(file), 0);
    assert_int_equal(read->frames, 2);
    assert_contains(read->notices, "unfinished last frame");
    assert_int_equal(read_path(bytes_save_gzip(file), 0)->frames, 2);
}

TEST(takes_a_topology_or_asks_for_one) {
    assert_contains(read_style((Style){.version = 24}, 0)->notices, "--topology");
    SourceOptions options = {.topology = scratch_text("water.xyz", "3\n\nO 0 0 0\nH 1 0 0\nH 0 1 0\n")};
    const Reading *read = read_with(bytes_save(compose((Style){.version = 24})), options, 1);
    assert_column(read, "element", "O H H");
    assert_column(read, "x", "100 101 102");
    assert_int_equal(read->particles.kind, PARTICLES_MOLECULE);
    assert_string_equal(read->notices, "");
}

static const char *refusal_after(Style style, size_t offset, uint32_t word) {
    Bytes *file = compose(style);
    bytes_set(file, offset, word, 4);
    return bytes_refusal(file);
}

TEST(refuses_bad_files) {
    Style plain = {.version = 24};
    assert_contains(refusal_after(plain, 4, 0x444c4556 /* VELD */), "velocities");
    assert_contains(refusal_after(plain, AT_ATOMS, 1000000000), "truncated");
    assert_contains(refusal_after(plain, AT_FIXED, 4), "3 atoms, of which 4 are fixed");
    assert_contains(refusal_after(plain, AT_FIRST_FRAME + 60, 16), "frame 1 is marked as 16 bytes");
    assert_contains(refusal_after(plain, AT_FIRST_FRAME + 8, UINT32_MAX), "x of particle 2");
    assert_contains(refusal_after((Style){.version = 36, .fixed = true}, AT_FIRST_FRAME + 4, 4),
                    "atom 4 of 3");
    assert_contains(bytes_refusal(compose((Style){.version = 24, .cell = (double[6]){(double)NAN}})),
                    "not finite");
}

TEST(reads_a_title_that_is_longer_than_its_markers_say) {
    const Reading *read = read_path("tests/data/dcd-title.dcd", 1);
    assert_int_equal(read->frames, 2);
    assert_column(read, "x", "1 3 5 7 9");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_every_layout),
        cmocka_unit_test(reads_cells_as_degrees_cosines_or_a_matrix),
        cmocka_unit_test(keeps_fixed_atoms_where_the_first_frame_has_them),
        cmocka_unit_test(counts_frames_by_the_file),
        cmocka_unit_test(takes_a_topology_or_asks_for_one),
        cmocka_unit_test(refuses_bad_files),
        cmocka_unit_test(reads_a_title_that_is_longer_than_its_markers_say),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
