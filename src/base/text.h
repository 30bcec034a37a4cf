/* A growing string. */
#ifndef ORBRAY_BASE_TEXT_H
#define ORBRAY_BASE_TEXT_H

#include "base/error.h"

/* Starts zeroed. After a failed allocation appends do nothing, so call text_check once, at the end. */
typedef struct Text {
    char *chars;
    size_t length;
    size_t capacity;
    bool failed;
} Text;

void text_append(Text *text, const char *format, ...) PRINTF_LIKE(2, 3);

/* Appends `word` to a comma-separated list. */
void text_append_item(Text *text, const char *word);

/* Appends a quoted JSON string, which is a double-quoted YAML scalar too. Bytes that are not UTF-8
 * become U+FFFD. */
void text_append_quoted(Text *text, const char *string);

/* Appends the shortest decimal that reads back as `value`, with a point whatever the locale. */
void text_append_number(Text *text, double value);

/* The character at `text` and its length in bytes. A byte that is not UTF-8 reads as U+FFFD. */
int utf8_next(const char *text, uint32_t *character);

/* Fails if an append has. */
static inline bool text_check(const Text *text, orbray_error *error) {
    return !text->failed || fail_memory(error);
}

/* Never NULL. */
const char *text_chars(const Text *text);

void text_free(Text *text);

#endif
