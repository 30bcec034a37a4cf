/* Choosing a back end. This is the one place that knows whether the build has CUDA. */
#ifndef ORBRAY_RENDER_DEVICES_H
#define ORBRAY_RENDER_DEVICES_H

#include "backend/backend.h"

/* `options->threads` is at least 1. */
Backend *device_open(const orbray_renderer_options *options, orbray_error *error);

/* For the device of that name. The first `bytes` are cleared. A `buffer` of 0 only lets go of the last. */
bool device_map(SharedBuffer *shared, const char *name, unsigned buffer, size_t bytes, void **pixels,
                orbray_error *error);
bool device_unmap(SharedBuffer *shared, orbray_error *error);

#endif
