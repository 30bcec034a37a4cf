#include "scene/sky_map.h"

#include <stdlib.h>

#include "base/memory.h"

/* The mean over a texel of the interpolated map, to which its neighbours add an eighth on each side. Without
 * them the rim of a small sun would be found by chance alone. */
static double brightness_around(const Sky *sky, uint32_t x, uint32_t y) {
    static const double shares[3] = {0.125, 0.75, 0.125};
    uint32_t columns[3] = {x > 0 ? x - 1 : sky->width - 1, x, x + 1 < sky->width ? x + 1 : 0};
    uint32_t rows[3] = {y > 0 ? y - 1 : y, y, y + 1 < sky->height ? y + 1 : y};
    double sum = 0;
    for (int j = 0; j < 3; j++) {
        for (int i = 0; i < 3; i++) {
            sum += shares[i] * shares[j] *
                   (double)luminance(sky->texels[(size_t)rows[j] * sky->width + columns[i]]);
        }
    }
    return sum;
}

/* Turns `count` weights into count + 1 cumulative shares, even ones if all are zero. Returns their total. */
static double accumulate(const double *weights, uint32_t count, float *shares) {
    double total = 0;
    double so_far = 0;
    for (uint32_t i = 0; i < count; i++) {
        total += weights[i];
    }
    for (uint32_t i = 0; i < count; i++) {
        shares[i] = (float)(total > 0 ? so_far / total : (double)i / count);
        so_far += weights[i];
    }
    shares[count] = 1.0f;
    return total;
}

bool sky_map_attach(Sky *sky, SkyImage *image, orbray_error *error) {
    uint32_t width = sky->width = image->width;
    uint32_t height = sky->height = image->height;
    float *rows = array_new((size_t)height + 1, sizeof *rows, error);
    float *within = array_new((size_t)height * (width + 1), sizeof *within, error);
    double *weights = array_new((size_t)width + height, sizeof *weights, error);
    sky->texels = image->texels;
    sky->rows = rows;
    sky->within = within;
    *image = (SkyImage){0};
    bool ok = rows && within && weights;
    for (uint32_t y = 0; ok && y < height; y++) {
        for (uint32_t x = 0; x < width; x++) {
            weights[x] = brightness_around(sky, x, y);
        }
        weights[width + y] =
            accumulate(weights, width, within + (size_t)y * (width + 1)) * sin((y + 0.5) * M_PI / height);
    }
    if (ok) {
        accumulate(weights + width, height, rows);
    }
    free(weights);
    return ok;
}

void sky_map_free(Sky *sky) {
    free((void *)sky->texels);
    free((void *)sky->rows);
    free((void *)sky->within);
    *sky = (Sky){0};
}
