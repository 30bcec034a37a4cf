#include "image/png_encoder.h"

#include <libdeflate.h>
#include <stdlib.h>

/* On rendered pictures, higher levels and trying every filter cost several times as much for a few percent.
 */
enum { DEFLATE_LEVEL = 1, FILTER_SUB = 1 };

static unsigned char *compress_rows(unsigned char *rows, int size, int *compressed_size, int level) {
    (void)level;
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(DEFLATE_LEVEL);
    size_t bound = compressor ? libdeflate_zlib_compress_bound(compressor, (size_t)size) : 0;
    unsigned char *compressed = bound ? malloc(bound) : NULL;
    if (compressed) {
        *compressed_size = (int)libdeflate_zlib_compress(compressor, rows, (size_t)size, compressed, bound);
    }
    libdeflate_free_compressor(compressor);
    return compressed;
}

#define STB_IMAGE_WRITE_STATIC
#define STBI_WRITE_NO_STDIO
#define STBIW_ZLIB_COMPRESS compress_rows
#define STBIW_CRC32(bytes, size) libdeflate_crc32(0, bytes, (size_t)(size))
#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb/stb_image_write.h>

__attribute__((constructor)) static void choose_filter(void) {
    stbi_write_force_png_filter = FILTER_SUB;
}

/* The file is made in memory, because stb's own file writer does not notice a short write. */
uint8_t *png_encode(const uint8_t *pixels, uint32_t width, uint32_t height, size_t *size) {
    int length = 0;
    uint8_t *file = stbi_write_png_to_mem(pixels, 0, (int)width, (int)height, 4, &length);
    *size = (size_t)length;
    return file;
}
