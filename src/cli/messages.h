/* What the program says on standard error. */
#ifndef ORBRAY_CLI_MESSAGES_H
#define ORBRAY_CLI_MESSAGES_H

#include "base/error.h"
#include "cli/options.h"

void say(const char *format, ...) PRINTF_LIKE(1, 2);

/* Prints a message and returns `status`. */
#define complain(status, ...) (say(__VA_ARGS__), (status))

/* Prints the error. It returns EXIT_USAGE for a wrong argument, and EXIT_FAILED for anything else. */
ExitStatus report(const orbray_error *error);

/* An orbray_notice_fn. */
void print_notice(void *context, const char *message);

/* Shows a bar and the time left, if standard error is a terminal. Any later message replaces it. */
void progress_show(double share, double elapsed_ms);
void progress_clear(void);

#endif
