/* NumPy's format, version 1.0: a header padded to a multiple of 64 bytes, then the array. */
#include <stdio.h>

#include "image/image.h"

enum { HEADER_SIZE = 128, PREAMBLE_SIZE = 10 };

bool npy_write(const orbray_image *image, Output *output, orbray_error *error) {
    char header[HEADER_SIZE] = {'\x93', 'N', 'U', 'M', 'P', 'Y', 1, 0, HEADER_SIZE - PREAMBLE_SIZE, 0};
    int length = snprintf(header + PREAMBLE_SIZE, HEADER_SIZE - PREAMBLE_SIZE,
                          "{'descr': '%cf4', 'fortran_order': False, 'shape': (%u, %u, 4), }",
                          __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? '<' : '>', image->height, image->width);
    memset(header + PREAMBLE_SIZE + length, ' ', (size_t)(HEADER_SIZE - PREAMBLE_SIZE - length));
    header[HEADER_SIZE - 1] = '\n';
    return output_append(output, header, sizeof header, error) &&
           output_append(output, image->pixels, (size_t)image->width * image->height * sizeof(Rgba), error);
}
