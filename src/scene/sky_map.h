/* An equirectangular sky, and the tables that sample it by brightness. */
#ifndef ORBRAY_SCENE_SKY_MAP_H
#define ORBRAY_SCENE_SKY_MAP_H

#include "base/error.h"
#include "kernel/world.h"

typedef struct SkyImage {
    Vec3 *texels; /* released with free() */
    uint32_t width, height;
} SkyImage;

/* Moves the image into the sky. Free that even after a failure. */
bool sky_map_attach(Sky *sky, SkyImage *image, orbray_error *error);

void sky_map_free(Sky *sky);

#endif
