/* GSD files with HOOMD-blue's schema. */
#include "support/bytes.h"
#include "support/reading.h"

#include <string.h>

enum { U8 = 1, U32 = 3, U64 = 4, F32 = 9, F64 = 10 };
enum {
    ENTRIES = 32,
    SLOTS = 32,
    AT_INDEX = 256,
    AT_NAMES = AT_INDEX + 32 * ENTRIES,
    AT_DATA = AT_NAMES + 64 * SLOTS
};

/* A list of them ends with one that has no name. */
typedef struct Piece {
    size_t frame;
    const char *name;
    int type, rows, width;
    double values[48];
} Piece;

static void add_values(Bytes *file, const Piece *piece) {
    size_t size = piece->type == U8 ? 1 : piece->type == U32 || piece->type == F32 ? 4 : 8;
    for (int i = 0; i < piece->rows * piece->width; i++) {
        if (piece->type >= F32) {
            bytes_add_real(file, piece->values[i], size);
        } else {
            bytes_add_integer(file, (uint64_t)piece->values[i], size);
        }
    }
}

static Bytes *compose(int version, const Piece *pieces) {
    static Bytes file;
    file = (Bytes){0};
    const uint64_t header[] = {0x65df65df65df65df, AT_INDEX, ENTRIES,
                               AT_NAMES,           SLOTS,    (uint64_t)version << 48 | 0x10004};
    for (int i = 0; i < 6; i++) {
        bytes_add_integer(&file, header[i], 8);
    }
    memcpy(file.data + 112, "hoomd", 6);
    file.size = AT_DATA;
    const char *names[SLOTS];
    size_t name_count = 0, name_at = AT_NAMES, entry = AT_INDEX;
    for (const Piece *piece = pieces; piece->name; piece++, entry += 32) {
        size_t id = 0, size = strlen(piece->name) + 1;
        while (id < name_count && strcmp(names[id], piece->name) != 0) {
            id++;
        }
        if (id == name_count) {
            names[name_count++] = memcpy(file.data + name_at, piece->name, size);
            name_at += version == 1 ? 64 : size;
        }
        bytes_set(&file, entry, piece->frame, 8);
        bytes_set(&file, entry + 8, piece->rows, 8);
        bytes_set(&file, entry + 16, file.size, 8);
        bytes_set(&file, entry + 24, piece->width, 4);
        bytes_set(&file, entry + 28, id, 2);
        bytes_set(&file, entry + 30, piece->type, 1);
        add_values(&file, piece);
    }
    return &file;
}

/* Frame 1 moves the particles, frame 2 has no chunks, and frame 3 has another count. */
static const Piece run[] = {
    {0, "configuration/step", U64, 1, 1, {5e9}},
    {0, "configuration/box", F32, 6, 1, {10, 20, 40, 0.5, 0.25, -0.125}},
    {0, "particles/N", U32, 1, 1, {3}},
    {0, "particles/types", U8, 3, 3, {'A', 0, 0, 'B', 'b', 0, 'C', 0, 0}},
    {0, "particles/typeid", U32, 3, 1, {1, 0, 1}},
    {0, "particles/diameter", F32, 3, 1, {1, 2, 3}},
    {0, "particles/position", F32, 3, 3, {1, 2, 3, 4, 5, 6, 7, 8, 9}},
    {0, "bonds/N", U32, 1, 1, {2}},
    {0, "bonds/group", U32, 2, 2, {2, 1, 0, 1}},
    {1, "configuration/step", U64, 1, 1, {6e9}},
    {1, "particles/position", F64, 3, 3, {0.1, 0, 0, 0.2, 0, 0, 0.3, 0, 0}},
    {1, "particles/orientation", F32, 3, 4, {0, 1, 0, 0, 0, 0, 1, 0, 0.5, 0.5, 0.5, 0.5}},
    {1, "particles/velocity", F32, 3, 3, {0, 0, -1, 0, 0, -2, 0, 0, -3}},
    {1, "log/particles/pair/energies", F64, 3, 1, {7, 8, 9}},
    {1, "log/particles/some", F64, 2, 1, {7, 8}},
    {3, "configuration/dimensions", U8, 1, 1, {2}},
    {3, "particles/N", U32, 1, 1, {2}},
    {3, "bonds/N", U32, 1, 1, {0}},
    {3, "particles/position", F32, 2, 3, {-1, 0, 0, -2, 0, 0}},
    {0},
};

static const Reading *read_run(int version, size_t frame) {
    return read_path(bytes_save(compose(version, run)), frame);
}

TEST(reads_both_versions) {
    for (int version = 1; version <= 2; version++) {
        const Reading *read = read_run(version, 0);
        assert_int_equal(read->frames, 4);
        assert_int_equal(read->particles.kind, PARTICLES_SIMULATION);
        assert_column(read, "y", "2 5 8");
        assert_column(read, "radius", "0.5 1 1.5");
        assert_column(read, "type", "Bb A Bb");
        assert_column(read, "typeid", "1 0 1");
        assert_string_equal(bonds_text(read), "0-1 1-2");
        assert_near(read->particles.step, 5e9, 0);
    }
}

TEST(centres_the_tilted_box) {
    const double vectors[3][3] = {{10, 0, 0}, {10, 20, 0}, {10, -5, 40}}, origin[] = {-15, -7.5, -20};
    const Cell *cell = &read_run(2, 0)->particles.cell;
    assert_true(cell->present && cell->periodic[2]);
    assert_memory_equal(cell->vectors, vectors, sizeof vectors);
    assert_memory_equal(cell->origin, origin, sizeof origin);
    cell = &read_run(2, 3)->particles.cell;
    assert_true(cell->present && !cell->periodic[2]);
    assert_near(cell->vectors[2][2], 0, 0);
    assert_near(cell->origin[0], -10, 0);
}

TEST(inherits_from_the_first_frame_only) {
    const Reading *read = read_run(2, 1);
    assert_column(read, "x", "0.1 0.2 0.3");
    assert_column(read, "radius", "0.5 1 1.5");
    assert_string_equal(bonds_text(read), "0-1 1-2");
    assert_near(read->particles.step, 6e9, 0);
    read = read_run(2, 2);
    assert_column(read, "x", "1 4 7");
    assert_column(read, "velocity_z", "0 0 0");
    assert_column(read, "orientation_1", "1 1 1");
}

TEST(uses_defaults_when_the_count_changes) {
    const Reading *read = read_run(2, 3);
    assert_column(read, "x", "-1 -2");
    assert_column(read, "radius", "0.5 0.5");
    assert_column(read, "type", "A A");
    assert_int_equal(read->particles.bond_count, 0);
}

TEST(keeps_other_chunks_as_columns) {
    const Reading *read = read_run(2, 1);
    assert_column(read, "velocity_z", "-1 -2 -3");
    assert_column(read, "orientation_2", "1 0 0.5");
    assert_column(read, "pair_energies", "7 8 9");
    assert_contains(read->notices, "log/particles/some");
    assert_null(particles_find(&read->particles, "mass"));
}

TEST(numbers_types_that_have_no_names) {
    const Piece pieces[] = {
        {0, "particles/N", U32, 1, 1, {2}}, {0, "particles/typeid", U32, 2, 1, {0, 4}}, {0}};
    const Reading *read = read_path(bytes_save(compose(2, pieces)), 0);
    assert_column(read, "type", "0 4");
    assert_contains(read->notices, "type 4 has no name");
}

TEST(drops_an_unfinished_last_frame) {
    Bytes *file = compose(2, run);
    file->size--;
    const Reading *read = read_path(bytes_save(file), 0);
    assert_int_equal(read->frames, 3);
    assert_contains(read->notices, "unfinished last frame");
    file->size = AT_DATA + 20;
    assert_contains(bytes_refusal(file), "truncated");
    file->size = AT_NAMES;
    assert_contains(bytes_refusal(file), "truncated");
}

static const char *refusal_after(size_t offset, uint32_t value, size_t size) {
    Bytes *file = compose(2, run);
    bytes_set(file, offset, value, size);
    return bytes_refusal(file);
}

TEST(refuses_bad_files) {
    const size_t at_count = AT_DATA + 32, at_bonds = at_count + 77;
    assert_contains(bytes_refusal(compose(3, run)), "version 3");
    assert_contains(refusal_after(112, 'z', 1), "zoomd");
    assert_contains(refusal_after(AT_INDEX + 30, 99, 1), "index is corrupt");
    assert_contains(refusal_after(AT_INDEX + 32 * 10 + 16, 1 << 30, 4), "of frame 1 outside the file");
    assert_contains(refusal_after(at_count, 4, 4), "is 3 by 3, but must be 4 by 3");
    assert_contains(refusal_after(at_count, 1000000000, 4), "more than the file has room for");
    assert_contains(refusal_after(at_bonds, 3, 4), "joins particle 3");
    assert_contains(refusal_with(bytes_save_gzip(compose(2, run)), (SourceOptions){0}), "plain file");
}

TEST(takes_diameters_from_the_types_shapes) {
    const Reading *read = read_path("tests/data/gsd_type_shapes.gsd", 0);
    for (size_t row = 0; row < read->particles.count; row++) {
        assert_near(column_value(column_of(read, "radius"), row),
                    column_value(column_of(read, "typeid"), row) == 0 ? 0.2 : 1, 0);
    }
    static const struct {
        const char *json;
        double own;
        const char *radius, *notice;
    } cases[] = {
        {"{\"type\":\"Sphere\",\"diameter\":3}", 4, "2", ""},
        {"{\"type\":\"Ellipsoid\",\"a\":2,\"b\":2,\"c\":2}", 1, "2", ""},
        {"{\"type\":\"Ellipsoid\",\"a\":2,\"b\":2,\"c\":3}", 1, "0.5", ""},
        {"{\"type\":\"ConvexPolyhedron\"}", 1, "0.5", "damaged (1)"},
        {"{\"type\":\"Sphere\",\"diameter\":-1}", 1, "0.5", "damaged (1)"},
        {"{\"type\":", 1, "0.5", "damaged (1)"},
        {"{}", 1, "0.5", ""},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        Piece pieces[] = {{0, "particles/type_shapes", U8, 1, 48, {0}},
                          {0, "particles/N", U32, 1, 1, {1}},
                          {0, "particles/diameter", F32, 1, 1, {cases[i].own}},
                          {0}};
        for (size_t k = 0; cases[i].json[k]; k++) {
            pieces[0].values[k] = cases[i].json[k];
        }
        read = read_path(bytes_save(compose(2, pieces)), 0);
        assert_column(read, "radius", cases[i].radius);
        assert_contains(read->notices, cases[i].notice);
        assert_int_equal(!*read->notices, !*cases[i].notice);
    }
    const Piece hard[] = {
        {0, "particles/N", U32, 1, 1, {1}}, {0, "state/hpmc/sphere/radius", F32, 1, 1, {3}}, {0}};
    assert_column(read_path(bytes_save(compose(2, hard)), 0), "radius", "3");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_both_versions),
        cmocka_unit_test(centres_the_tilted_box),
        cmocka_unit_test(inherits_from_the_first_frame_only),
        cmocka_unit_test(uses_defaults_when_the_count_changes),
        cmocka_unit_test(keeps_other_chunks_as_columns),
        cmocka_unit_test(numbers_types_that_have_no_names),
        cmocka_unit_test(drops_an_unfinished_last_frame),
        cmocka_unit_test(refuses_bad_files),
        cmocka_unit_test(takes_diameters_from_the_types_shapes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
