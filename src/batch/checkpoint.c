/* The file holds a Header, then each panel's Progress and film, and then a digest of all that. It is in the
 * machine's own byte order, since it lives only until its picture is done. */
#include "batch/checkpoint.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/digest.h"
#include "base/memory.h"
#include "base/paths.h"

/* Change this whenever the layout changes, or what a sample adds to the film. */
#define SIGNATURE "orbray film 2\n"

typedef struct ALIGNED(32) Header {
    char signature[16];
    uint64_t record;
    double trace_ms;
} Header;

typedef struct ALIGNED(32) Progress {
    PanelProgress panel;
    uint64_t rays, shadow_rays;
} Progress;

typedef struct Layout {
    size_t pixels, patches;
    size_t panel_bytes, bytes; /* without the final digest */
} Layout;

static Layout layout_of(const PreparedScene *prepared) {
    const Camera *camera = &prepared->device_scenes->world.camera;
    size_t pixels = (size_t)camera->width * camera->height;
    size_t patches = (size_t)patches_along(camera->width) * patches_along(camera->height);
    size_t bytes =
        sizeof(Progress) + pixels * (sizeof(FilmPixel) + sizeof(float)) + patches * sizeof(uint32_t);
    bytes += denoises_with(&prepared->settings.render, DENOISER_BUILTIN)
                 ? KEPT_CHANNELS * channels_for(camera).size * sizeof(float)
                 : 0;
    bytes += -bytes % sizeof(FilmPixel);
    return (Layout){pixels, patches, bytes, sizeof(Header) + prepared->styling.panel_count * bytes};
}

static bool copy_panels(orbray_renderer *renderer, char *file, Layout layout, bool restores,
                        orbray_error *error) {
    bool ok = true;
    for (size_t i = 0; ok && i < renderer->prepared->styling.panel_count; i++) {
        Panel *panel = &renderer->panels[i];
        Backend *backend = panel->backend;
        Progress *progress = (Progress *)(file + sizeof(Header) + i * layout.panel_bytes);
        FilmPixel *film = (FilmPixel *)(progress + 1);
        float *shown = (float *)(film + layout.pixels);
        uint32_t *stopped = (uint32_t *)(shown + layout.pixels);
        if (restores) {
            panel->progress = progress->panel;
            backend->rays = progress->rays;
            backend->shadow_rays = progress->shadow_rays;
        } else {
            *progress = (Progress){panel->progress, backend->rays, backend->shadow_rays};
        }
        ok = backend->functions->copy_film(
            backend, &(FilmCopy){film, shown, stopped, (float *)(stopped + layout.patches)}, restores, error);
    }
    return ok;
}

Text checkpoint_path(const char *picture) {
    Text path = {0};
    text_append(&path, "%s.checkpoint", picture);
    return path;
}

bool checkpoint_save(orbray_renderer *renderer, const char *picture, const char *record,
                     orbray_error *error) {
    Layout layout = layout_of(renderer->prepared);
    Text path = checkpoint_path(picture);
    Text file = {array_new(layout.bytes + sizeof(uint64_t), 1, error), layout.bytes + sizeof(uint64_t), 0,
                 path.failed};
    bool ok = file.chars && copy_panels(renderer, memset(file.chars, 0, file.length), layout, false, error);
    if (ok) {
        *(Header *)file.chars = (Header){SIGNATURE, digest_string(0, record), renderer->trace_ms};
        *(uint64_t *)(file.chars + layout.bytes) =
            digest_bytes(0, file.chars, layout.bytes, renderer->options.threads);
        ok = output_text(path.chars, &file, error);
    }
    text_free(&file);
    text_free(&path);
    return ok;
}

bool checkpoint_restore(orbray_renderer *renderer, const char *picture, const char *record,
                        orbray_error *error) {
    Layout layout = layout_of(renderer->prepared);
    Text path = checkpoint_path(picture);
    if (!text_check(&path, error)) {
        return false;
    }
    size_t size = 0;
    bool exists = access(path.chars, F_OK) == 0;
    char *file = exists ? file_read(path.chars, &size, &(orbray_error){0}) : NULL;
    Header wanted = {SIGNATURE, digest_string(0, record), 0};
    bool fits =
        file && size == layout.bytes + sizeof(uint64_t) &&
        memcmp(file, &wanted, offsetof(Header, trace_ms)) == 0 &&
        *(uint64_t *)(file + layout.bytes) == digest_bytes(0, file, layout.bytes, renderer->options.threads);
    bool ok = !fits || copy_panels(renderer, file, layout, true, error);
    if (fits) {
        renderer->trace_ms = ((Header *)file)->trace_ms;
        notify(renderer->prepared->styling.notices, "carrying on from %u samples in %s",
               renderer->panels->progress.samples, path.chars);
    } else if (exists) {
        notify(renderer->prepared->styling.notices,
               "%s is of another picture, damaged or unreadable, and is not used", path.chars);
    }
    free(file);
    text_free(&path);
    return ok;
}

void checkpoint_remove(const char *picture) {
    Text path = checkpoint_path(picture);
    unlink(text_chars(&path));
    text_free(&path);
}
