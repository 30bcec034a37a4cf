/* Choosing a back end. This is the one place that knows whether the build has CUDA. */
#ifndef ORBRAY_RENDER_DEVICES_H
#define ORBRAY_RENDER_DEVICES_H

#include "backend/backend.h"

/* Opens the device that the options name. `options->threads` must be at least 1. */
Backend *device_open(const orbray_renderer_options *options, orbray_error *error);

/* Maps an OpenGL buffer into the memory of the device called `name`, and clears its first `bytes`. If
 * `buffer` is 0, it only releases the buffer that was mapped last. */
bool device_map(SharedBuffer *shared, const char *name, unsigned buffer, size_t bytes, void **pixels,
                orbray_error *error);
bool device_unmap(SharedBuffer *shared, orbray_error *error);

#endif
