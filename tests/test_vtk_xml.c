/* VTK's XML files, and the collections that name them. VTK 9 wrote the files in tests/data. */
#include "support/bytes.h"
#include "support/reading.h"

#include <stdio.h>

#include "base/memory.h"

#define FILE_OF(type, attributes, body)                                                                      \
    "<VTKFile type='" type "' " attributes ">\n<" type ">" body "</" type "></VTKFile>"
#define PIECE(count, array, more)                                                                            \
    "<Piece NumberOfPoints='" count "'><Points>\n<DataArray type='Float32' NumberOfComponents='3' " array    \
    "</DataArray></Points>" more "</Piece>"
#define TEXT_PIECE(values, more) PIECE("1", "format='ascii'>" values, more)
#define MASS                                                                                                 \
    "<PointData><DataArray type='Int32' "                                                                    \
    "Name='mass'>7<InformationKey>8</InformationKey></DataArray></PointData>"
#define ZLIB "compressor='vtkZLibDataCompressor'"

TEST(reads_each_encoding_and_compressor) {
    static const char *const names[] = {"inline_zlib.vtp", "raw_lz4_wide.vtu", "base64_lzma_big_endian.vtp",
                                        "raw_plain.vtu"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        char path[64];
        snprintf(path, sizeof path, "tests/data/vtk_%s", names[i]);
        const Reading *read = read_path(path, 0);
        assert_column(read, "x", "500000.125 500001.125 500001.125 500000.125");
        assert_column(read, "velocity_z", "2 5 8 11");
        assert_string_equal(faces_text(read), "0-1-2 0-2-3");
        Bytes bytes = {0};
        bytes_add_file(&bytes, path);
        bytes.size -= 30;
        assert_contains(bytes_refusal(&bytes), "truncated");
    }
}

TEST(joins_pieces_and_orders_a_collection_by_time) {
    scratch_text("a.vtp",
                 FILE_OF("PolyData", "",
                         TEXT_PIECE("1 0 0", MASS) "<Piece NumberOfPoints='0'/>" TEXT_PIECE("2 0 0", MASS)));
    scratch_text("b.vtp", FILE_OF("PolyData", "", TEXT_PIECE("3 0 0", MASS)));
    scratch_text("c.pvtp", FILE_OF("PPolyData", "", "<Piece Source='b.vtp'/><Piece Source='a.vtp'/>"));
    const char *path = scratch_text(
        "run.pvd",
        FILE_OF("Collection", "",
                "<DataSet timestep='10' file='c.pvtp'/>"
                "<DataSet timestep='9' file='b.vtp'/><DataSet timestep='10' part='1' file='b.vtp'/>"));
    assert_column(read_path(path, 0), "x", "3");
    const Reading *read = read_path(path, 1);
    assert_int_equal(read->frames, 2);
    assert_near(read->particles.time, 10, 0);
    assert_column(read, "x", "3 1 2 3");
    assert_column(read, "mass", "7 7 7 7");
    path = scratch_text("loop.pvd", FILE_OF("Collection", "", "<DataSet file='loop.pvd'/>"));
    assert_contains(refusal_with(path, (SourceOptions){0}), "itself a list");
}

TEST(refuses_bad_files_with_their_place) {
    static const char *const cases[][2] = {
        {FILE_OF("PolyData", "", TEXT_PIECE("1 2", "")), ":3: the array \"\" has 2 values"},
        {FILE_OF("PolyData", "", TEXT_PIECE("1\n2 x", "")), ":4: value 3"},
        {FILE_OF("PolyData", "", TEXT_PIECE("1 2 3", MASS) TEXT_PIECE("1 2 3", "")), "first piece"},
        {FILE_OF("PolyData", "", "<Piece NumberOfPoints='2000000001'/>"), "limit"},
        {FILE_OF("PolyData", "", "<a></b>"), ":2: the XML is damaged"},
        {FILE_OF("PolyData", "", PIECE("1", "format='binary'>DAAAAAAA*AAA", "")), "not base64"},
        /* One block of 12 bytes that is not zlib; one of 4 GB from 3 bytes; one of 1 TiB. */
        {FILE_OF("PolyData", ZLIB, PIECE("1", "format='binary'>AQAAAAwAAAAAAAAAAwAAAA==AAAA", "")),
         "is damaged"},
        {FILE_OF("PolyData", ZLIB, PIECE("1", "format='binary'>AQAAAP////8AAAAAAwAAAA==AAAA", "")),
         "cannot unpack"},
        {FILE_OF("PolyData", ZLIB " header_type='UInt64'",
                 PIECE("1", "format='binary'>AQAAAAAAAAAAAAAAAAEAAAAAAAAAAAAAAwAAAAAAAAA=AAAA", "")),
         "limit of 64 GiB"},
        {FILE_OF("Collection", "", "<DataSet file='absent.vtp'/>"), "absent.vtp"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_contains(refusal_of(cases[i][0]), cases[i][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_each_encoding_and_compressor),
        cmocka_unit_test(joins_pieces_and_orders_a_collection_by_time),
        cmocka_unit_test(refuses_bad_files_with_their_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
