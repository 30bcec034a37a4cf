/* FUZZ_TARGET names the target, and FUZZ_SCRATCH an empty folder for its files. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/paths.h"
#include "fuzz.h"

#define SAMPLE_FRAME(shift)                                                                                  \
    "4\nLattice=\"9 0 0 0 9 0 0 0 9\" Time=" shift " Properties=species:S:1:pos:R:3:type:I:1:chain:S:1:"     \
    "residue:S:1:name:S:1:c_s[1]:R:1\nC 0 0 " shift " 1 A ALA CA 5\nO 1 0 0 2 B HOH O 6\n"                   \
    "N 1 1 8 2 B DG O5' nan\nH -1 0 15 3 1 LIG H 8\n"

/* A PNG file of a red pixel and a blue one. */
static const char SAMPLE_IMAGE[] =
    "\211\120\116\107\15\12\32\12\0\0\0\15\111\110\104\122\0\0\0\2\0\0\0\1\10\2"
    "\0\0\0\173\100\350\335\0\0\0\17\111\104\101\124\170\234\143\370\317\300\300\300\360\37\0"
    "\7\0\1\377\176\10\261\320\0\0\0\0\111\105\116\104\256\102\140\202";

static const char *target, *folder;

void broken(const char *promise) {
    fprintf(stderr, "broken promise: %s\n", promise);
    abort();
}

bool explained(bool ok, orbray_error *error) {
    require(ok || (error->status != ORBRAY_OK && error->message[0]));
    error->status = ORBRAY_OK;
    return ok;
}

/* One level down, so that ".." is still in the scratch folder. */
const char *scratch_path(const char *name) {
    static char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/files/%s", folder, name);
    return path;
}

/* A new file each time, since some file systems flush one that is overwritten. */
const char *scratch_write(const char *name, Span bytes) {
    const char *path = scratch_path(name);
    remove(path);
    FILE *file = fopen(path, "wb");
    require(file && fwrite(bytes.begin, 1, span_length(bytes), file) == span_length(bytes) && !fclose(file));
    return path;
}

static void start(void) {
    orbray_error error;
    target = getenv("FUZZ_TARGET");
    folder = getenv("FUZZ_SCRATCH");
    require(target && folder && folders_make_for(scratch_path("run1/" SAMPLE), &error));
    scratch_write(SAMPLE, span_of(SAMPLE_FRAME("0") SAMPLE_FRAME("1")));
    scratch_write("run1/" SAMPLE, span_of(SAMPLE_FRAME("0")));
    scratch_write("a.png", (Span){SAMPLE_IMAGE, &SAMPLE_IMAGE[sizeof SAMPLE_IMAGE - 1]});
    scratch_write("ball.yaml", span_of("layers: [{spheres: [[0, 0, 0, 1]]}]\n"));
    require(freopen(scratch_write("empty", span_of("")), "rb", stdin)); /* a scene can name "-" */
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    Span input = {(const char *)bytes, (const char *)bytes + size};
    if (!target) {
        start();
    }
    if (strcmp(target, "expression") == 0) {
        fuzz_expression(input);
    } else if (strcmp(target, "image") == 0) {
        fuzz_image(input);
    } else if (strcmp(target, "scene") == 0) {
        fuzz_scene(input);
    } else if (strcmp(target, "jobs") == 0) {
        fuzz_jobs(input);
    } else {
        fuzz_data(input, strcmp(target, "detect") == 0 ? NULL : target);
    }
    return 0;
}
