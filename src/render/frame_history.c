#include "render/frame_history.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "settings/slice.h"
#include "structure/computed_columns.h"
#include "structure/motion.h"
#include "structure/overlay.h"

#define MOST_HELD 200000000.0 /* particles in a window or an overlay, with each frame's counted */

typedef bool Stage(FrameHistory *history, size_t frame, Particles *particles, bool *found,
                   orbray_error *error);

const char *frame_history_asked_by(const LayerSettings *settings) {
    return settings->whole         ? "whole"
           : settings->center      ? "center"
           : settings->align       ? "align"
           : settings->average > 1 ? "average"
           : settings->overlay     ? "overlay"
           : settings->trails > 0  ? "trails"
                                   : NULL;
}

void frame_history_describe(const LayerSettings *settings, Text *text) {
    bool has_displacement = computed_column_is_named(settings, DISPLACEMENT_COLUMN);
    if (frame_history_asked_by(settings) || has_displacement) {
        text_append(text, "%d %d %d %d %d %d %a", settings->whole, settings->wrap, settings->average,
                    settings->trails, has_displacement, settings->secondary_structure,
                    settings->bond_cutoff.number);
        const char *texts[] = {settings->center, settings->align, settings->overlay,
                               settings->bond_cutoff.column};
        for (size_t i = 0; i < COUNT_OF(texts); i++) {
            text_append_quoted(text, texts[i] ? texts[i] : "");
        }
    }
}

static Place place_of(const FrameHistory *history) {
    return history->settings->place.file ? history->settings->place
                                         : (Place){.file = history->settings->file};
}

static bool check_held(const FrameHistory *history, const char *key, size_t frames, size_t each,
                       orbray_error *error) {
    return (double)frames * (double)each <= MOST_HELD ||
           fail_at(error, place_of(history),
                   "%s needs %zu frames of %zu particles, which pass the limit of %.0f particles in all", key,
                   frames, each, MOST_HELD);
}

/* The first frame is kept to measure from. A file's own column of that name stays. */
static bool measure_displacement(FrameHistory *history, Particles *particles, bool trusts_images,
                                 orbray_error *error) {
    if (!computed_column_is_named(history->settings, DISPLACEMENT_COLUMN) ||
        particles_find(particles, DISPLACEMENT_COLUMN)) {
        return true;
    }
    return (history->reference.has_first || particles_copy(&history->start, particles, error)) &&
           motion_add_displacement(particles, history->start.columns ? &history->start : particles,
                                   trusts_images, error);
}

/* Image flags describe the file's own coordinates, so they say nothing of a frame that was centred or turned.
 */
static bool read_and_steady(FrameHistory *history, size_t frame, Particles *particles, bool *found,
                            orbray_error *error) {
    const LayerSettings *settings = history->settings;
    bool is_moved = settings->center || settings->align;
    if (!trajectory_read(history->trajectory, frame, particles, found, error)) {
        return false;
    }
    const char *key = frame_history_asked_by(settings);
    if ((particles->grid || particles->scenery) &&
        (key || computed_column_is_named(settings, DISPLACEMENT_COLUMN))) {
        return fail_at(error, place_of(history), "%s applies to particles, and this file holds a %s",
                       key ? key : DISPLACEMENT_COLUMN, particles->grid ? "grid" : "whole scene");
    }
    return !*found || ((is_moved || measure_displacement(history, particles, true, error)) &&
                       frame_steady(particles, settings, &history->reference, history->threads, error) &&
                       (!is_moved || measure_displacement(history, particles, false, error)));
}

static bool make_steady(FrameHistory *history, size_t frame, Particles *particles, bool *found,
                        orbray_error *error) {
    const LayerSettings *settings = history->settings;
    if (!history->reference.has_first &&
        (settings->center || settings->align || computed_column_is_named(settings, DISPLACEMENT_COLUMN))) {
        particles_free(&history->reference.first);
        particles_free(&history->start);
        if (!read_and_steady(history, 0, &history->reference.first, found, error)) {
            return false;
        }
        history->reference.has_first = *found;
    }
    if (frame == 0 && history->reference.has_first) {
        *found = true;
        return particles_copy(particles, &history->reference.first, error);
    }
    return read_and_steady(history, frame, particles, found, error);
}

static void strip(Particles *particles) {
    for (size_t i = particles->column_count; i-- > 0;) {
        if (!span_among(span_of(particles->columns[i].name), "x y z id")) {
            particles_remove(particles, particles->columns[i].name);
        }
    }
    free(particles->bonds);
    particles->bonds = NULL;
    particles->bond_count = 0;
    mesh_free(&particles->mesh);
}

static void window_free(FrameWindow *window) {
    for (size_t i = 0; i < window->count; i++) {
        particles_free(&window->frames[i]);
    }
    free(window->frames);
    *window = (FrameWindow){0};
}

/* Makes the window hold `frame` and so many on each side, as far as they exist. If the frame itself does, it
 * is copied to `particles`. `key` is the setting that asks for it. */
static bool window_slide(FrameHistory *history, FrameWindow *window, Stage *make, const char *key,
                         size_t frame, const size_t sides[2], Particles *particles, bool *found,
                         orbray_error *error) {
    size_t before = sides[0] < frame ? sides[0] : frame;
    size_t wanted = before + 1 + sides[1];
    FrameWindow old = *window;
    *window = (FrameWindow){array_zeroed(wanted, sizeof(Particles), error), .first = frame - before};
    bool ok = window->frames != NULL;
    for (size_t i = 0; ok && i < old.count; i++) {
        size_t place = old.first + i - window->first; /* an earlier frame wraps round to a huge one */
        if (place < wanted && (place < before || i >= old.bare)) {
            window->frames[place] = old.frames[i];
            old.frames[i] = (Particles){0};
        }
    }
    window_free(&old);
    *found = false;
    for (bool exists = true; ok && exists && window->count < wanted; window->count += exists) {
        Particles *held = &window->frames[window->count];
        ok = (held->columns || make(history, window->first + window->count, held, &exists, error)) &&
             check_held(history, key, wanted, held->count, error);
        if (ok && exists && window->count == before) {
            *found = true;
            ok = particles_copy(particles, held, error);
        }
        if (ok && window->count <= before) {
            strip(held);
        }
    }
    window->bare = before + 1;
    if (!ok && window->frames) {
        window->count = wanted;
        window_free(window);
    }
    return ok;
}

static bool make_smooth(FrameHistory *history, size_t frame, Particles *particles, bool *found,
                        orbray_error *error) {
    int average = history->settings->average;
    if (average <= 1) {
        return make_steady(history, frame, particles, found, error);
    }
    FrameWindow *window = &history->steady;
    const size_t sides[2] = {(size_t)average / 2, (size_t)(average - 1) / 2};
    return window_slide(history, window, make_steady, "average", frame, sides, particles, found, error) &&
           (!*found || motion_average(particles, window->frames, window->count, error));
}

/* A trail that is still growing has one point to spare, which the pictures up to the next frame need. */
static bool make_finished(FrameHistory *history, size_t frame, Particles *particles, bool *found,
                          orbray_error *error) {
    size_t trails = (size_t)history->settings->trails;
    if (trails == 0) {
        return make_smooth(history, frame, particles, found, error);
    }
    FrameWindow *window = &history->smooth;
    const size_t sides[2] = {trails, 0};
    return window_slide(history, window, make_smooth, "trails", frame, sides, particles, found, error) &&
           (!*found || motion_add_trails(particles, window->frames, window->count - 1,
                                         (int)(trails <= frame ? trails : frame + 1), error));
}

bool frame_history_read(FrameHistory *history, size_t frame, Particles *particles, bool *found,
                        orbray_error *error) {
    bool ok = make_finished(history, frame, particles, found, error);
    if (!ok) {
        *found = false;
        particles_free(particles);
    }
    return ok;
}

/* The frames of the overlay, in rising order. A slice that runs forward needs no count of the file's. */
static bool plan_overlay(const FrameHistory *history, int64_t *first, int64_t *step, size_t *count,
                         orbray_error *error) {
    Slice slice;
    slice_parse(history->settings->overlay, &slice);
    size_t length = INT32_MAX;
    if (!slice_runs_forward(slice) && !trajectory_count(history->trajectory, SIZE_MAX, &length, error)) {
        return false;
    }
    *count = slice_apply(slice, (int64_t)length, first);
    *first += slice.step < 0 && *count > 0 ? (int64_t)(*count - 1) * slice.step : 0;
    *step = llabs(slice.step);
    return true;
}

bool frame_history_overlay(FrameHistory *history, Particles *particles, orbray_error *error) {
    int64_t first = 0;
    int64_t step = 1;
    size_t most = 0;
    FrameWindow held = {0};
    size_t capacity = 0;
    bool ok = plan_overlay(history, &first, &step, &most, error);
    for (bool found = true; ok && found && held.count < most; held.count += found) {
        Particles frame = {0};
        found = false;
        ok = array_reserve(&held.frames, &capacity, held.count + 1, sizeof frame, error) &&
             frame_history_read(history, (size_t)(first + (int64_t)held.count * step), &frame, &found, error);
        if (found) {
            held.frames[held.count] = frame;
            ok = check_held(history, "overlay", held.count + 1, frame.count, error);
        }
    }
    ok = ok &&
         (held.count > 0 ||
          fail_at(error, place_of(history), "overlay selects no frame: %s", history->settings->overlay)) &&
         particles_overlay(particles, held.frames, held.count, first, step, error);
    if (!ok) {
        particles_free(particles);
    }
    window_free(&held);
    frame_history_free(history);
    return ok;
}

void frame_history_free(FrameHistory *history) {
    particles_free(&history->reference.first);
    particles_free(&history->start);
    column_free(&history->reference.fitted);
    history->reference = (Reference){0};
    window_free(&history->steady);
    window_free(&history->smooth);
}
