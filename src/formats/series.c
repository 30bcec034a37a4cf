#include "formats/series.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/paths.h"
#include "base/text.h"

#define DIGITS "0123456789"

/* Compares the text around runs of digits. `*by_number` receives the order of the first runs that differ. */
static int compare_around_numbers(const char *a, const char *b, int *by_number) {
    *by_number = 0;
    while (*a || *b) {
        if (!strspn(a, DIGITS) || !strspn(b, DIGITS)) {
            if (*a != *b) {
                return (unsigned char)*a - (unsigned char)*b;
            }
            a++;
            b++;
            continue;
        }
        a += strspn(a, "0");
        b += strspn(b, "0");
        size_t a_digits = strspn(a, DIGITS);
        size_t b_digits = strspn(b, DIGITS);
        if (!*by_number) {
            *by_number = a_digits == b_digits ? strncmp(a, b, a_digits) : a_digits < b_digits ? -1 : 1;
        }
        a += a_digits;
        b += b_digits;
    }
    return 0;
}

static int by_numbers(const void *a, const void *b) {
    int by_number;
    int by_text = compare_around_numbers(*(char *const *)a, *(char *const *)b, &by_number);
    return by_number ? by_number : by_text ? by_text : strcmp(*(char *const *)a, *(char *const *)b);
}

bool series_add(Series *series, const char *path, orbray_error *error) {
    if (!array_reserve(&series->paths, &series->capacity, series->count + 1, sizeof(char *), error)) {
        return false;
    }
    char *copy = series->paths[series->count] = strdup(path);
    series->count += copy != NULL;
    return copy || fail_memory(error);
}

/* The star is the only wildcard. */
bool series_add_matches(Series *series, const char *name, orbray_error *error) {
    if (!strchr(name, '*') || access(name, F_OK) == 0) {
        return series_add(series, name, error);
    }
    Text pattern = {0};
    for (const char *at = name; *at; at++) {
        text_append(&pattern, "%s%c", strchr("?[\\", *at) ? "\\" : "", *at);
    }
    glob_t found = {0};
    int result = pattern.failed ? GLOB_NOSPACE : glob(text_chars(&pattern), GLOB_NOSORT, NULL, &found);
    bool ok =
        result == 0 || (result == GLOB_NOSPACE ? fail_memory(error)
                                               : fail_at(error, (Place){.file = name}, "no file matches"));
    if (ok) {
        qsort(found.gl_pathv, found.gl_pathc, sizeof(char *), by_numbers);
    }
    for (size_t i = 0; ok && i < found.gl_pathc; i++) {
        ok = series_add(series, found.gl_pathv[i], error);
    }
    globfree(&found);
    text_free(&pattern);
    return ok;
}

/* Shells sort as text, with or without regard to punctuation, so "f10.xyz" can come before or after "f1.xyz".
 * Either way, at the first digits that differ the earlier name has the smaller. */
static bool is_shell_order(const char *a, const char *b) {
    for (; *a && *a == *b; a++, b++) {
    }
    return !strspn(a, DIGITS) || !strspn(b, DIGITS) || *a < *b;
}

static bool is_numbered_out_of_order(const Series *series) {
    bool rises = false;
    bool falls = false;
    for (size_t i = 1; i < series->count; i++) {
        int by_number;
        if (compare_around_numbers(series->paths[i - 1], series->paths[i], &by_number) != 0 ||
            !is_shell_order(series->paths[i - 1], series->paths[i])) {
            return false;
        }
        rises = rises || by_number < 0;
        falls = falls || by_number > 0;
    }
    return falls && (rises || strcmp(series->paths[0], series->paths[1]) < 0);
}

bool series_list(Series *series, const char *const *names, size_t count, Notices notices,
                 orbray_error *error) {
    for (size_t i = 0; i < count; i++) {
        if (!series_add_matches(series, names[i], error)) {
            return false;
        }
    }
    if (is_numbered_out_of_order(series)) {
        qsort(series->paths, series->count, sizeof(char *), by_numbers);
        notify(notices, "the files are taken in the order of their numbers, from %s to %s", series->paths[0],
               series->paths[series->count - 1]);
    }
    return true;
}

uint64_t series_stamp(uint64_t before, const char *name) {
    Series matches = {0};
    series_add_matches(&matches, name, &(orbray_error){0});
    for (size_t i = 0; i < matches.count; i++) {
        before = file_stamp(before, matches.paths[i]);
    }
    series_free(&matches);
    return before;
}

void series_free(Series *series) {
    for (size_t i = 0; i < series->count; i++) {
        free(series->paths[i]);
    }
    free(series->paths);
    *series = (Series){0};
}
