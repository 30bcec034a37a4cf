/* Choosing a back end. This is the one place that knows whether the build has CUDA. */
#ifndef ORBRAY_RENDER_DEVICES_H
#define ORBRAY_RENDER_DEVICES_H

#include "backend/backend.h"

/* `options->threads` is at least 1. */
Backend *device_open(const orbray_renderer_options *options, orbray_error *error);

#endif
