/* From the command line to the library's scene and options. */
#ifndef ORBRAY_CLI_SETUP_H
#define ORBRAY_CLI_SETUP_H

#include "cli/options.h"

/* `options` is an Options. Destroy the scene even after a failure. */
bool scene_from_options(const void *options, orbray_scene **scene, orbray_error *error);

orbray_renderer_options renderer_options_from(const Options *options);

#endif
