/* stb_image_write, with libdeflate as its compressor. */
#ifndef ORBRAY_IMAGE_PNG_ENCODER_H
#define ORBRAY_IMAGE_PNG_ENCODER_H

#include <stddef.h>
#include <stdint.h>

/* Returns a whole PNG file of 8-bit RGBA pixels, which the caller frees, or NULL if memory ran out. */
uint8_t *png_encode(const uint8_t *pixels, uint32_t width, uint32_t height, size_t *size);

#endif
