#include "cli/messages.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

enum { BAR_WIDTH = 30 };

static bool bar_shows;

void progress_show(double share, double elapsed_ms) {
    if (share <= 0 || !isatty(STDERR_FILENO)) {
        return;
    }
    int filled = (int)(share * BAR_WIDTH);
    long left = lround(ceil(elapsed_ms * (1 - share) / share / 1000));
    fprintf(stderr, "\r[%-*.*s] %3d%%  %ld:%02ld left\033[K", BAR_WIDTH, filled,
            "##############################", (int)(share * 100), left / 60, left % 60);
    fflush(stderr);
    bar_shows = true;
}

void progress_clear(void) {
    if (bar_shows) {
        fputs("\r\033[K", stderr);
        fflush(stderr);
        bar_shows = false;
    }
}

void say(const char *format, ...) {
    va_list values;
    progress_clear();
    fputs("orbray: ", stderr);
    va_start(values, format);
    vfprintf(stderr, format, values);
    va_end(values);
    fputc('\n', stderr);
}

ExitStatus report(const orbray_error *error) {
    char text[sizeof *error + 64];
    progress_clear();
    fprintf(stderr, "%s%s\n",
            error->file[0] ? "" : "orbray: ", orbray_error_format(error, text, sizeof text));
    return error->status == ORBRAY_ERROR_ARGUMENT ? EXIT_USAGE : EXIT_FAILED;
}

void print_notice(void *context, const char *message) {
    (void)context;
    say("%s", message);
}
