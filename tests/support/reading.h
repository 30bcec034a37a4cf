/* Reading data files in tests. What these calls return lasts until the next of them. */
#ifndef ORBRAY_TESTS_READING_H
#define ORBRAY_TESTS_READING_H

#include "support/check.h"

#include "formats/source.h"

typedef struct Reading {
    Particles particles;
    size_t frames;
    char notices[4096]; /* one a line */
} Reading;

/* Reads one frame, then counts them all. A failure fails the test. */
const Reading *read_with(const char *path, SourceOptions options, size_t frame);
const Reading *read_path(const char *path, size_t frame);
const Reading *read_text(const char *text, size_t frame);

/* The error, as `file:line: message`, from reading the first frame and counting. Success fails the test. */
const char *refusal_with(const char *path, SourceOptions options);
const char *refusal_of(const char *text);

/* The column of that name. Its absence fails the test. */
const Column *column_of(const Reading *reading, const char *name);

/* Compares a whole column with its values joined by blanks, numbers as %.10g prints them. */
#define assert_column(reading, name, values) assert_string_equal(column_text(reading, name), values)
const char *column_text(const Reading *reading, const char *name);

/* The bonds as "0-1 1=2 2#3 3:4", where the last three are double, triple and aromatic. */
const char *bonds_text(const Reading *reading);

/* The faces as "0-1-2 0-2-3". */
const char *faces_text(const Reading *reading);

#endif
