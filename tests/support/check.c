#include "support/check.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/digest.h"

enum { LARGEST_SEED = 8192 }; /* bytes */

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
        for (char *slash; (slash = strrchr(files->path + strlen(folder) + 1, '/'));) {
            *slash = '\0';
            rmdir(files->path);
        }
        free(files);
        files = next;
    }
    rmdir(folder);
}

static void write_file(const char *path, const void *bytes, size_t size) {
    FILE *file = fopen(path, "wb");
    if (!file || fwrite(bytes, 1, size, file) != size || fclose(file) != 0) {
        abort();
    }
}

/* fuzz/run starts from the small files that the tests compose. One that names the scratch folder would
 * differ from run to run. */
static void keep_as_seed(const void *bytes, size_t size) {
    const char *seeds = getenv("ORBRAY_TEST_SEEDS");
    if (seeds && size <= LARGEST_SEED && !memmem(bytes, size, folder, strlen(folder))) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/%016" PRIx64, seeds, digest_bytes(0, bytes, size, 1));
        write_file(path, bytes, size);
    }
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
    write_file(scratch->path, bytes, size);
    keep_as_seed(bytes, size);
    return scratch->path;
}

const char *scratch_text(const char *name, const char *text) {
    return scratch_file(name, text, strlen(text));
}
