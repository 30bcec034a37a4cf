#include "batch/resume.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/digest.h"
#include "base/paths.h"
#include "batch/checkpoint.h"
#include "batch/encoder.h"
#include "image/image.h"

bool needs_sidecar(const char *path, unsigned passes) {
    return !is_standard_output(path) && !path_ends_in(path, ".exr") &&
           (passes || !path_ends_in(path, ".png"));
}

static Text sidecar_path(const char *path) {
    Text sidecar = {0};
    path_append_relative(&sidecar, path, ".");
    text_append(&sidecar, "%s.orbray", path_name(path));
    return sidecar;
}

static bool append_digest(Text *text, const char *path, orbray_error *error) {
    uint64_t digest;
    bool ok = file_digest(path, &digest, error);
    text_append(text, " %016" PRIx64, digest);
    return ok;
}

static bool append_first_line(Text *text, const char *path, unsigned passes, orbray_error *error) {
    text_append(text, "# file");
    bool ok = append_digest(text, path, error);
    for (int pass = 0; ok && passes >> pass; pass++) {
        Text name = pass_path(path, &PASSES[pass]);
        ok = !(passes >> pass & 1) || (text_check(&name, error) && append_digest(text, name.chars, error));
        text_free(&name);
    }
    text_append(text, "\n");
    return ok && text_check(text, error);
}

bool sidecar_write(const char *path, unsigned passes, const char *record, orbray_error *error) {
    Text sidecar = sidecar_path(path);
    Text text = {0};
    bool ok = text_check(&sidecar, error) && append_first_line(&text, path, passes, error);
    text_append(&text, "%s", record);
    ok = ok && output_text(sidecar.chars, &text, error);
    text_free(&text);
    text_free(&sidecar);
    return ok;
}

char *sidecar_read(const char *path, unsigned passes) {
    orbray_error unused;
    Text sidecar = sidecar_path(path);
    Text line = {0};
    size_t size;
    char *text = file_read(text_chars(&sidecar), &size, &unused);
    char *record =
        text && append_first_line(&line, path, passes, &unused) && strncmp(text, line.chars, line.length) == 0
            ? strdup(text + line.length)
            : NULL;
    free(text);
    text_free(&line);
    text_free(&sidecar);
    return record;
}

bool picture_is_finished(const char *path, const char *record, unsigned passes) {
    if (!needs_sidecar(path, passes)) {
        return path_ends_in(path, ".exr") ? exr_has_record(path, record) : png_has_record(path, record);
    }
    char *found = sidecar_read(path, passes);
    bool is_same = found && strcmp(found, record) == 0;
    free(found);
    return is_same;
}

void movie_record_begin(Text *record, const Settings *settings) {
    text_append(record, "# fps ");
    text_append_number(record, movie_fps(settings));
    text_append(record, "\n");
}

void movie_record_add(Text *record, const char *picture_record) {
    text_append(record, "%016" PRIx64 "\n", digest_string(0, picture_record));
}

void leftovers_remove(Leftovers *leftovers, const char *path) {
    output_sweep(leftovers, path);
    for (int i = 0; i < PASS_COUNT + 2; i++) {
        Text other = i < PASS_COUNT    ? pass_path(path, &PASSES[i])
                     : i == PASS_COUNT ? sidecar_path(path)
                                       : checkpoint_path(path);
        output_sweep(leftovers, text_chars(&other));
        text_free(&other);
    }
}
