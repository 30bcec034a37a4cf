/* What all formats share: compression, pipes, the frame index, threads, detection and the report. */
#include "support/reading.h"

#include <bzlib.h>
#include <fcntl.h>
#include <lzma.h>
#include <stdio.h>
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>

#include "base/number_scan.h"
#include "base/stream.h"
#include "base/text.h"

#define FRAME(x) "2\n\nH " x " 0 0\nO 0 0 1.5\n"

/* Row r of frame f has x = f, y = r / 8, and a tag that first shows at every thousandth row. */
static Text trajectory(int frames, int rows) {
    Text text = {0};
    for (int frame = 0; frame < frames; frame++) {
        text_append(&text, "%d\r\nProperties=pos:R:3:tag:S:1\r\n", rows);
        for (int row = 0; row < rows; row++) {
            text_append(&text, "%d %.3f 0 t%d\r\n", frame, row / 8.0, row % 2 ? row / 1000 : 0);
        }
    }
    return text;
}

/* Each half of the text becomes a member of its own. */
static const char *gzip_file(const Text *text) {
    const char *path = scratch_text("packed-gzip", "");
    size_t half = text->length / 2;
    for (size_t i = 0; i < 2; i++) {
        gzFile file = gzopen(path, "ab1");
        gzfwrite(text->chars + i * half, 1, i ? text->length - half : half, file);
        assert_int_equal(gzclose(file), Z_OK);
    }
    return path;
}

static const char *zstd_file(const Text *text) {
    size_t capacity = ZSTD_compressBound(text->length) + 1024;
    char *packed = malloc(capacity);
    size_t size = ZSTD_compress(packed, capacity, text->chars, 1001, 1);
    size += ZSTD_compress(packed + size, capacity - size, text->chars + 1001, text->length - 1001, 1);
    const char *path = scratch_file("packed-zstd", packed, size);
    free(packed);
    return path;
}

/* Two members, less the last `cut` bytes. */
static const char *bzip2_or_xz_file(const Text *text, bool xz, size_t cut) {
    size_t size = 0, half = text->length / 2;
    char *packed = malloc(text->length);
    for (size_t i = 0; i < 2; i++) {
        char *part = text->chars + i * half;
        unsigned length = (unsigned)(i ? text->length - half : half), room = (unsigned)half;
        assert_true(xz ? lzma_easy_buffer_encode(0, LZMA_CHECK_CRC64, NULL, (uint8_t *)part, length,
                                                 (uint8_t *)packed, &size, text->length) == LZMA_OK
                       : BZ2_bzBuffToBuffCompress(packed + size, &room, part, length, 1, 0, 0) == BZ_OK);
        size += xz ? 0 : room;
    }
    const char *path = scratch_file(xz ? "packed-xz" : "packed-bzip2", packed, size - cut);
    free(packed);
    return path;
}

/* The x of the frame's last row, or NaN if it cannot be read. */
static double last_x(Source *source, size_t frame, orbray_error *error) {
    Particles particles = {0};
    bool ok = source_read(source, frame, &particles, error);
    double x = ok ? column_value(particles_find(&particles, "x"), particles.count - 1) : (double)NAN;
    particles_free(&particles);
    return x;
}

TEST(reads_frames_in_any_order_from_any_container) {
    Text text = trajectory(40, 2000);
    const char *paths[] = {scratch_text("plain", text.chars), gzip_file(&text), zstd_file(&text),
                           bzip2_or_xz_file(&text, false, 0), bzip2_or_xz_file(&text, true, 0)};
    static const size_t order[] = {30, 2, 39, 0, 31};
    for (size_t i = 0; i < sizeof paths / sizeof *paths; i++) {
        orbray_error error;
        Source *source = source_open(paths[i], &(SourceOptions){.threads = 2}, &error);
        assert_ok(source, &error);
        for (size_t k = 0; k < 5; k++) {
            assert_near(last_x(source, order[k], &error), order[k], 0);
        }
        assert_true(isnan(last_x(source, 40, &error)));
        assert_contains(error.message, "the last is frame 39");
        source_close(source);
    }
    text_free(&text);
}

TEST(reads_standard_input_forward) {
    Text text = trajectory(40, 2000);
    assert_int_equal(dup2(open(gzip_file(&text), O_RDONLY), STDIN_FILENO), STDIN_FILENO);
    text_free(&text);
    orbray_error error;
    Source *source = source_open("-", &(SourceOptions){.threads = 1}, &error);
    assert_ok(source, &error);
    assert_false(source_can_rewind(source));
    assert_near(last_x(source, 38, &error), 38, 0);
    assert_true(isnan(last_x(source, 1, &error)));
    assert_contains(error.message, "read once");
    source_close(source);
}

TEST(notices_cut_and_damaged_compression) {
    Text text = trajectory(40, 2000);
    const char *path = gzip_file(&text);
    for (int xz = 0; xz < 2; xz++) {
        assert_contains(read_path(bzip2_or_xz_file(&text, xz, 500), 0)->notices, "unfinished last frame");
    }
    text_free(&text);
    assert_int_equal(truncate(path, 50000), 0);
    const Reading *read = read_path(path, 0);
    assert_in_range(read->frames, 1, 39);
    assert_contains(read->notices, "unfinished last frame");
    assert_int_equal(truncate(path, 1000), 0);
    assert_contains(refusal_with(path, (SourceOptions){0}), "truncated");
    assert_contains(refusal_of("\x1f\x8b\x08\xff damaged"), "compressed data is damaged");
    assert_contains(refusal_of("BZh91AY&SX damaged"), "compressed data is damaged");
}

TEST(gives_one_result_for_any_thread_count) {
    enum { ROWS = 150000 };
    Text text = trajectory(1, ROWS);
    const char *path = scratch_text("large", text.chars);
    for (int threads = 1; threads <= 7; threads += 3) {
        const Reading *read = read_with(path, (SourceOptions){.threads = threads}, 0);
        const Column *y = column_of(read, "y");
        const Column *tag = column_of(read, "tag");
        assert_int_equal(read->particles.count, ROWS);
        assert_string_equal(tag->labels[149], "t149");
        for (int row = 0; row < ROWS; row++) {
            assert_near(column_value(y, row), row / 8.0, 0);
            assert_int_equal(column_value(tag, row), row % 2 ? row / 1000 : 0);
        }
    }
    *strstr(text.chars, "13000.000") = '?';
    *strstr(text.chars, "12500.000") = '?';
    assert_contains(refusal_with(scratch_text("large", text.chars), (SourceOptions){.threads = 4}),
                    ":100003: column \"y\"");
    text_free(&text);
}

TEST(scans_numbers_as_strtod_does) {
    uint64_t random = 1;
    for (int i = 0; i < 200000; i++) {
        random = random * 6364136223846793005U + 1442695040888963407U;
        char text[64] = "";
        int length = snprintf(text, sizeof text, "%.*f", i % 13,
                              ((double)(random >> 11) * 0x1p-53 - 0.5) * pow(10, i % 11));
        double value;
        const char *stop = number_scan(text, '.', &value);
        assert_true(stop ? stop == text + length && value == strtod(text, NULL) : length > 9);
    }
}

TEST(passes_over_frames_without_parsing_them) {
    assert_column(read_text(FRAME("1") FRAME("bad") FRAME("3"), 2), "x", "3 0");
}

TEST(drops_a_last_frame_cut_anywhere) {
    static const char whole[] = FRAME("1") FRAME("2");
    const size_t frame_size = sizeof FRAME("1") - 1;
    for (size_t size = frame_size + 1; size < sizeof whole - 1; size++) {
        const Reading *read = read_path(scratch_file("cut", whole, size), 0);
        bool has_all_values = size >= sizeof whole - sizeof ".5\n";
        assert_int_equal(read->frames, has_all_values ? 2 : 1);
        assert_contains(read->notices, has_all_values ? "may be cut short" : "unfinished last frame");
    }
}

TEST(lets_the_content_decide) {
    const char *path = scratch_text("really-xyz.pdb", FRAME("1"));
    assert_column(read_path(path, 0), "x", "1 0");
    assert_contains(refusal_with(path, (SourceOptions){.format = "PLY"}), "end_header");
    assert_contains(refusal_with(path, (SourceOptions){.format = "doc"}), "the formats are ply, mmcif");
    assert_contains(refusal_with(scratch_file("wide.xyz",
                                              "\xff\xfe"
                                              "1\0\n\0",
                                              6),
                                 (SourceOptions){0}),
                    "UTF-8");
    assert_contains(refusal_of(""), "empty");
    assert_contains(refusal_with("tests/data/absent", (SourceOptions){0}), "cannot open");
}

TEST(limits_the_length_of_a_line) {
    Text text = {0};
    text_append(&text, "1\n%*s\nH 0 0 0\n", LONGEST_LINE, "c");
    assert_column(read_text(text.chars, 0), "element", "H");
    text_append(&text, "1\n%*s\nH 0 0 0\n", LONGEST_LINE + 1, "c");
    assert_contains(refusal_of(text.chars), ":5: the line is longer than the limit");
    text_free(&text);
}

TEST(takes_names_from_a_topology) {
    SourceOptions options = {.topology = "tests/data/pdb_end_frames.pdb"};
    const Reading *read =
        read_with(scratch_text("bare", "3\nProperties=pos:R:3\n1 0 0\n2 0 0\n3 0 0\n"), options, 0);
    assert_column(read, "x", "1 2 3");
    assert_column(read, "residue", "GLY GLY CA");
    assert_contains(refusal_with(scratch_text("pair", FRAME("1")), options), "the topology has 3");
}

TEST(describes_a_file) {
    const char *path = scratch_text("input", "2\nProperties=species:S:1:pos:R:3:a\\b:S:1:q:R:1\n"
                                             "H 0.1 2 3 \x1b[0m nan\nH -1 5 3 ok 4\n" FRAME("1"));
    orbray_data_options options;
    orbray_data_options_init(&options, sizeof options);
    orbray_data *data;
    orbray_error error;
    const char *text;
    assert_ok(orbray_data_open(path, &options, &data, &error) == ORBRAY_OK, &error);
    assert_ok(orbray_data_describe(data, ORBRAY_REPORT_JSON, &text, &error) == ORBRAY_OK, &error);
    assert_contains(text, "{\"format\": \"xyz\", \"frames\": 2, \"count\": 2, \"bounds\": {\"min\": [-1, 2, "
                          "3], \"max\": [0.1, 5, 3]}");
    assert_contains(
        text, "\"types\": {\"H\": 2}, \"columns\": [\"element\", \"x\", \"y\", \"z\", \"a\\\\b\", \"q\"]");
    assert_contains(text, "\"q\": {\"min\": 4, \"max\": 4, \"missing\": 1}}}\n");
    assert_ok(orbray_data_describe(data, ORBRAY_REPORT_TEXT, &text, &error) == ORBRAY_OK, &error);
    assert_contains(text, "bounds   [-1, 2, 3] to [0.1, 5, 3]\n");
    assert_contains(text, "2 distinct: \"\\u001b[0m\", ok\n");
    orbray_data_close(data);
    assert_int_equal(orbray_data_open("tests/data/absent", NULL, &data, NULL), ORBRAY_ERROR_IO);
}

TEST(names_a_format_that_is_not_read) {
    static const char *const cases[][3] = {
        {"a", "1 1 2\n0.1E+02 0.3E-09 0.3E-09 0.3E-09 0.1E-14\n300.0\nCAR\nMg\n\n0 0 0\n", "VASP 4"},
        {"a.xyz", "2 gas\n1 H 0.0 0.0 0.0 1 2\n2 H 0.7 0.0 0.0 1 1\n", "Tinker"},
        {"a.xyz", "<?xml version=\"1.0\"?>\n<VTKFile type=\"ImageData\">\n1 2 3\n", "ImageData"},
        {"a.pdb", "\x89HDF\r\n\x1a\n", "HDF5"},
        {"a.xlsx", "PK\3\4", "spreadsheet"},
        {"a.dat", "PK\3\4", "ZIP"},
        {"a.RST7.gz", "title\n2\n1.0 2.0 3.0 4.0 5.0 6.0\n", "AMBER"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_contains(refusal_with(scratch_text(cases[i][0], cases[i][1]), (SourceOptions){0}),
                        cases[i][2]);
    }
    assert_column(read_path(scratch_text("really-xyz.sdf", FRAME("1")), 0), "x", "1 0");
    assert_column(read_path(scratch_text("points.cube", "1 2 3\n4 5 6\n"), 0), "x", "1 4");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_frames_in_any_order_from_any_container),
        cmocka_unit_test(reads_standard_input_forward),
        cmocka_unit_test(notices_cut_and_damaged_compression),
        cmocka_unit_test(gives_one_result_for_any_thread_count),
        cmocka_unit_test(scans_numbers_as_strtod_does),
        cmocka_unit_test(passes_over_frames_without_parsing_them),
        cmocka_unit_test(drops_a_last_frame_cut_anywhere),
        cmocka_unit_test(lets_the_content_decide),
        cmocka_unit_test(limits_the_length_of_a_line),
        cmocka_unit_test(takes_names_from_a_topology),
        cmocka_unit_test(describes_a_file),
        cmocka_unit_test(names_a_format_that_is_not_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
