/* A finished picture, and the formats that it is written in. */
#ifndef ORBRAY_IMAGE_IMAGE_H
#define ORBRAY_IMAGE_IMAGE_H

#include "image/output.h"
#include "kernel/film.h"

struct orbray_image {
    uint32_t width, height;
    Rgba *pixels; /* top row first */
    int threads;  /* that writing may use */
};

/* With uninitialised pixels. */
orbray_image *image_create(uint32_t width, uint32_t height, int threads, orbray_error *error);

bool png_write(const orbray_image *image, Output *output, orbray_error *error);
bool exr_write(const orbray_image *image, Output *output, orbray_error *error);
bool npy_write(const orbray_image *image, Output *output, orbray_error *error);

#endif
