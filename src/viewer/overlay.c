#include "viewer/overlay.h"

#include <stdarg.h>
#include <stdio.h>

void overlay_say(Overlay *overlay, const char *format, ...) {
    va_list values;
    va_start(values, format);
    vsnprintf(overlay->message, sizeof overlay->message, format, values);
    va_end(values);
    notify(overlay->notices, "%s", overlay->message);
    overlay->has_changed = true;
}

void overlay_say_error(Overlay *overlay, const orbray_error *error) {
    char text[sizeof *error + 64];
    overlay_say(overlay, "%s", orbray_error_format(error, text, sizeof text));
}

void overlay_clear_message(Overlay *overlay) {
    overlay->message[0] = '\0';
    overlay->has_changed = true;
}
