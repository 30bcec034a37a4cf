/* The text that is shown over the picture. */
#ifndef ORBRAY_VIEWER_OVERLAY_H
#define ORBRAY_VIEWER_OVERLAY_H

#include "base/error.h"

typedef struct Overlay {
    Notices notices;
    char message[2600];
    bool shows_help, hides_status;
    bool has_changed; /* since the window was last drawn */
} Overlay;

/* These show a message in the window, and also pass it on as a notice. */
void overlay_say(Overlay *overlay, const char *format, ...) PRINTF_LIKE(2, 3);
void overlay_say_error(Overlay *overlay, const orbray_error *error);

void overlay_clear_message(Overlay *overlay);

#endif
