#include "batch/output_name.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "batch/encoder.h"
#include "image/image.h"

/* The length of the %d, %4d or %04d at `at`, or 0. */
static size_t number_length(const char *at) {
    size_t digits = at[0] == '%' ? strspn(at + 1, "0123456789") : 0;
    return at[0] == '%' && digits <= 3 && at[1 + digits] == 'd' ? digits + 2 : 0;
}

/* Appends the name up to the next frame number, and returns where that stands, or the end. %% stands for a
 * percent sign, and so does a % that begins no number. */
static const char *append_until_number(Text *text, const char *at) {
    for (; *at && !number_length(at); at += 1 + (at[0] == '%' && at[1] == '%')) {
        if (text) {
            text_append(text, "%c", *at);
        }
    }
    return at;
}

bool name_is_numbered(const char *name) {
    return *append_until_number(NULL, name);
}

bool name_takes_many(const char *name) {
    return !name || name_is_numbered(name) || is_movie_file(name);
}

static bool check_ending(const char *name, orbray_error *error) {
    if (is_movie_file(name) || image_check_ending(name, error)) {
        return true;
    }
    error_set_at(error, (Place){.file = name}, "%s, and a movie's in .mp4, .webm or .gif", error->message);
    error->status = ORBRAY_ERROR_ARGUMENT;
    return false;
}

bool name_check(const char *name, orbray_error *error) {
    const char *number = append_until_number(NULL, name);
    const char *fault = !*number                       ? NULL
                        : name_is_numbered(number + 1) ? "has two places for the frame"
                        : strchr(number, '/')          ? "numbers a folder, not a file"
                        : is_movie_file(name)          ? "is a movie, which takes no number"
                                                       : NULL;
    return (!fault ||
            fail(error, ORBRAY_ERROR_ARGUMENT, "%s %s; write %%%% for a percent sign", name, fault)) &&
           name_check_start(name, (Place){0}, error) && check_ending(name, error);
}

bool name_check_start(const char *name, Place place, orbray_error *error) {
    return (name[0] != '~' && name[0] != '$') || !strchr(name, '/') ||
           fail_at(error, place,
                   "only a shell expands the %c in %s; write the folder out, or put ./ before it", name[0],
                   name);
}

Text name_for(const char *name, int64_t number) {
    Text text = {0};
    const char *at = append_until_number(&text, name);
    if (*at) {
        text_append(&text, "%0*" PRId64, (int)strtol(at + 1, NULL, 10), number);
        append_until_number(&text, at + number_length(at));
    }
    return text;
}

Text name_to_show(const char *name) {
    Text text = {0};
    if (name_is_numbered(name)) {
        text_append(&text, "%s", name);
    } else {
        name_append_head(&text, name);
    }
    return text;
}

void name_append_head(Text *text, const char *name) {
    append_until_number(text, name);
}
