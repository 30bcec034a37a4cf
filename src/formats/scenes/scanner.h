/* The words of a file in which line ends are only blanks, and # begins a comment.
 *
 * The first failure sticks: after it there are no more words, and every number is 0. So a parser reads a
 * whole record and looks at `failed` once. */
#ifndef ORBRAY_FORMATS_SCENES_SCANNER_H
#define ORBRAY_FORMATS_SCENES_SCANNER_H

#include "base/labels.h"
#include "base/stream.h"
#include "base/triple.h"

typedef struct Scanner {
    Stream *stream;
    Span line; /* what is left of it */
    Notices notices;
    Labels told; /* the notices so far */
    orbray_error *error;
    bool failed;
} Scanner;

/* False at the end of the file. */
bool scan_has_more(Scanner *scanner);

/* The next word, which lasts until the one after it is asked for. `wanted` says what it is, for an error. */
Span scan_word(Scanner *scanner, const char *wanted);

/* Takes the next word only if it is that one, in any letter case. */
bool scan_accept(Scanner *scanner, const char *word);
void scan_expect(Scanner *scanner, const char *word);

/* The place of the next word among the blank-separated `words`. */
int scan_choice(Scanner *scanner, const char *words);

bool scan_has_number(Scanner *scanner);

/* These take `label` first, unless it is NULL. Numbers are finite, and within the range of a float. */
double scan_number(Scanner *scanner, const char *label);
Triple scan_triple(Scanner *scanner, const char *label);
int scan_integer(Scanner *scanner, const char *label, int least, int most);

/* The result is of unit length. */
Triple scan_direction(Scanner *scanner, const char *label);

/* Fails at the current line. */
void scan_refuse(Scanner *scanner, const char *format, ...) PRINTF_LIKE(2, 3);

/* Gives a notice at the current line, unless it has been given. */
void scan_notice(Scanner *scanner, const char *message);

/* Records the result of a call that fills `error` itself, and tells whether all is still well. */
static inline bool scan_check(Scanner *scanner, bool ok) {
    scanner->failed = scanner->failed || !ok;
    return !scanner->failed;
}

/* For telling a format: takes the first word of `text` that is not in a comment. */
bool head_word(Span *text, Span *word);

#endif
