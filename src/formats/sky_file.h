/* Radiance .hdr pictures, for skies. */
#ifndef ORBRAY_FORMATS_SKY_FILE_H
#define ORBRAY_FORMATS_SKY_FILE_H

#include "scene/sky_map.h"

bool sky_file_read(const char *path, SkyImage *image, orbray_error *error);

#endif
