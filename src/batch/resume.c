#include "batch/resume.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/digest.h"
#include "base/paths.h"
#include "batch/checkpoint.h"
#include "batch/encoder.h"
#include "image/image.h"

bool needs_sidecar(const char *path) {
    return !path_ends_in(path, ".png") && !path_ends_in(path, ".exr");
}

static Text sidecar_path(const char *path) {
    Text sidecar = {0};
    path_append_relative(&sidecar, path, ".");
    text_append(&sidecar, "%s.orbray", path_name(path));
    return sidecar;
}

static bool append_first_line(Text *text, const char *path, orbray_error *error) {
    uint64_t digest;
    bool ok = file_digest(path, &digest, error);
    text_append(text, "# file %016" PRIx64 "\n", digest);
    return ok && text_check(text, error);
}

bool sidecar_write(const char *path, const char *record, orbray_error *error) {
    Text sidecar = sidecar_path(path);
    Text text = {0};
    bool ok = text_check(&sidecar, error) && append_first_line(&text, path, error);
    text_append(&text, "%s", record);
    ok = ok && output_text(sidecar.chars, &text, error);
    text_free(&text);
    text_free(&sidecar);
    return ok;
}

char *sidecar_read(const char *path) {
    orbray_error unused;
    Text sidecar = sidecar_path(path);
    Text line = {0};
    size_t size;
    char *text = file_read(text_chars(&sidecar), &size, &unused);
    char *record =
        text && append_first_line(&line, path, &unused) && strncmp(text, line.chars, line.length) == 0
            ? strdup(text + line.length)
            : NULL;
    free(text);
    text_free(&line);
    text_free(&sidecar);
    return record;
}

static bool has_passes(const char *path, unsigned passes) {
    bool has = true;
    for (int pass = 0; has && pass < PASS_COUNT; pass++) {
        Text name = pass_path(path, &PASSES[pass]);
        has = !(passes >> pass & 1) || access(text_chars(&name), F_OK) == 0;
        text_free(&name);
    }
    return has;
}

bool picture_is_finished(const char *path, const char *record, unsigned passes) {
    if (path_ends_in(path, ".exr")) {
        return exr_has_record(path, record);
    }
    char *found = needs_sidecar(path) ? sidecar_read(path) : NULL;
    bool has_record =
        needs_sidecar(path) ? found && strcmp(found, record) == 0 : png_has_record(path, record);
    free(found);
    return has_record && has_passes(path, passes);
}

void movie_record_begin(Text *record, const Settings *settings) {
    text_append(record, "# fps ");
    text_append_number(record, movie_fps(settings));
    text_append(record, "\n");
}

void movie_record_add(Text *record, const char *picture_record) {
    text_append(record, "%016" PRIx64 "\n", digest_string(0, picture_record));
}

void leftovers_remove(const char *path) {
    output_sweep(path);
    for (int i = 0; i < PASS_COUNT + 2; i++) {
        Text other = i < PASS_COUNT    ? pass_path(path, &PASSES[i])
                     : i == PASS_COUNT ? sidecar_path(path)
                                       : checkpoint_path(path);
        output_sweep(text_chars(&other));
        text_free(&other);
    }
}
