#include <inttypes.h>
#include <stdio.h>

#include "cli/commands.h"
#include "cli/messages.h"
#include "cli/setup.h"
#include "viewer/viewer.h"

ExitStatus command_view(const Options *options) {
    ViewerSetup setup = {renderer_options_from(options),
                         scene_from_options,
                         options,
                         options->input_count ? options->inputs[0] : "",
                         options->run[RUN_OUTPUT],
                         options->run[RUN_SAVE_SCENE],
                         !options->run[RUN_NO_INTEROP]};
    ViewerReport seen;
    orbray_error error;
    if ((setup.picture_name && orbray_image_check_path(setup.picture_name, &error)) ||
        !viewer_run(&setup, &seen, &error)) {
        return report(&error);
    }
    if (options->run[RUN_JSON]) {
        printf("{\"interop\": %s, \"moving_pictures\": %" PRIu64
               ", \"moving_ms\": %.3f, \"least_resolution\": %.3f}\n",
               seen.used_interop ? "true" : "false", seen.moving_pictures, seen.moving_ms,
               seen.least_resolution);
    }
    return EXIT_DONE;
}
