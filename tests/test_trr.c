/* TRR, in both precisions. */
#include "support/bytes.h"
#include "support/reading.h"

enum { ATOMS = 2, AT_ATOMS = 64, CENTRES = 1, VELOCITIES = 2, FORCES = 4 };

/* In each block that it has, the numbers count on from `step`. */
static void add_step(Bytes *file, size_t real, int blocks, int step) {
    size_t block = real * 3 * ATOMS;
    const size_t words[] = {0,
                            0,
                            9 * real,
                            9 * real,
                            0,
                            0,
                            0,
                            blocks & CENTRES ? block : 0,
                            blocks & VELOCITIES ? block : 0,
                            blocks & FORCES ? block : 0,
                            ATOMS,
                            (size_t)step,
                            0};
    bytes_add(file, "\0\0\7\311\0\0\0\15\0\0\0\14GMX_trn_file", 24);
    for (size_t i = 0; i < sizeof words / sizeof *words; i++) {
        bytes_add_integer(file, words[i], 4);
    }
    bytes_add_real(file, step / 2.0, real);
    bytes_add_real(file, 0, real);
    for (int i = 0; i < 18; i++) {
        bytes_add_real(file, i % 4 ? 0 : 3, real);
    }
    for (int i = 0; i < 3 * ATOMS * __builtin_popcount((unsigned)blocks); i++) {
        bytes_add_real(file, step + 5 * (i % (3 * ATOMS)), real);
    }
}

static Bytes *three_steps(size_t real) {
    static Bytes file;
    file = (Bytes){.big_endian = true};
    add_step(&file, real, CENTRES, 0);
    add_step(&file, real, VELOCITIES, 5);
    add_step(&file, real, CENTRES | VELOCITIES | FORCES, 10);
    return &file;
}

TEST(reads_the_steps_that_have_centres) {
    for (size_t real = 4; real <= 8; real += 4) {
        Bytes *file = three_steps(real);
        add_step(file, real, FORCES, 15);
        const Reading *read = read_path(bytes_save(file), 1);
        assert_int_equal(read->frames, 2);
        assert_column(read, "x", "100 250");
        assert_column(read, "vy", "150 300");
        assert_column(read, "fz", "2 3.5");
        assert_near(read->particles.step, 10, 0);
        assert_near(read->particles.time, 5, 0);
        assert_near(read->particles.cell.vectors[2][2], 30, 0);
        assert_null(particles_find(&read_path(bytes_save(file), 0)->particles, "vx"));
    }
}

TEST(drops_an_unfinished_last_frame) {
    Bytes *file = three_steps(4);
    file->size -= 5;
    const Reading *read = read_path(bytes_save(file), 0);
    assert_int_equal(read->frames, 1);
    assert_contains(read->notices, "truncated");
}

TEST(refuses_corrupt_headers) {
    Bytes *file = three_steps(4);
    bytes_set(file, AT_ATOMS, 5, 4);
    assert_contains(bytes_refusal(file), "do not fit its 5 atoms");
    file = three_steps(4);
    size_t end = file->size;
    add_step(file, 4, CENTRES, 20);
    bytes_set(file, end, 1995, 4);
    assert_contains(bytes_refusal(file), "frame 2 does not start with a TRR header");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_the_steps_that_have_centres),
        cmocka_unit_test(drops_an_unfinished_last_frame),
        cmocka_unit_test(refuses_corrupt_headers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
