#include "support/check.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

void check_near(double actual, double expected, double tolerance, const char *what, const char *file,
                int line) {
    if (!(fabs(actual - expected) <= tolerance)) {
        print_error("%s is %.9g, not %.9g within %.3g\n", what, actual, expected, tolerance);
        _fail(file, line);
    }
}

void check_ok(bool ok, const orbray_error *error, const char *file, int line) {
    if (!ok) {
        char text[sizeof *error];
        print_error("%s\n", orbray_error_format(error, text, sizeof text));
        _fail(file, line);
    }
}

void check_contains(const char *text, const char *part, const char *file, int line) {
    if (!strstr(text, part)) {
        print_error("\"%s\" lacks \"%s\"\n", text, part);
        _fail(file, line);
    }
}

typedef struct Scratch {
    struct Scratch *next;
    char path[512];
} Scratch;

static char folder[] = "/tmp/orbray-test-XXXXXX";
static Scratch *files;

static void remove_scratch(void) {
    while (files) {
        Scratch *next = files->next;
        unlink(files->path);
        free(files);
        files = next;
    }
    rmdir(folder);
}

const char *scratch_file(const char *name, const void *bytes, size_t size) {
    if (!files && (!mkdtemp(folder) || atexit(remove_scratch) != 0)) {
        abort();
    }
    Scratch *scratch = malloc(sizeof *scratch);
    if (!scratch) {
        abort();
    }
    snprintf(scratch->path, sizeof scratch->path, "%s/%s", folder, name);
    scratch->next = files;
    files = scratch;
    FILE *file = fopen(scratch->path, "wb");
    if (!file || fwrite(bytes, 1, size, file) != size || fclose(file) != 0) {
        abort();
    }
    return scratch->path;
}

const char *scratch_text(const char *name, const char *text) {
    return scratch_file(name, text, strlen(text));
}
