#include "render/slot.h"

#include <string.h>
#include <sys/stat.h>

#include "base/memory.h"
#include "structure/interpolation.h"

static Text identity_of(char *const *paths, size_t count, const SourceOptions *options) {
    const char *strings[] = {options->format, options->columns, options->topology, options->assembly};
    struct stat status = {0};
    Text identity = {0};
    if (stat(paths[0], &status) == 0 && S_ISREG(status.st_mode)) {
        text_append(&identity, "%lld %lld.%ld", (long long)status.st_size, (long long)status.st_mtim.tv_sec,
                    status.st_mtim.tv_nsec);
    }
    for (size_t i = 0; i < count + COUNT_OF(strings); i++) {
        const char *part = i < count ? paths[i] : strings[i - count];
        text_append_quoted(&identity, part ? part : "");
    }
    return identity;
}

bool slot_open(Slot *slot, char *const *paths, size_t count, const SourceOptions *options,
               orbray_error *error) {
    Text identity = identity_of(paths, count, options);
    if (identity.failed || strcmp(text_chars(&identity), text_chars(&slot->identity)) != 0) {
        slot_free(slot);
    }
    text_free(&slot->identity);
    slot->identity = identity;
    slot->trajectory = slot->trajectory ? slot->trajectory
                                        : trajectory_open((const char *const *)paths, count, options, error);
    return slot->trajectory != NULL;
}

const Held *slot_find(const Slot *slot, int frame) {
    for (const Held *held = slot->held; held < slot->held + HELD_FRAMES; held++) {
        if (held->is_read && (held->wanted == frame || slot->stands)) {
            return held;
        }
    }
    return NULL;
}

static void held_free(Held *held) {
    particles_free(&held->particles);
    held->is_read = false;
}

static bool read_frame(Slot *slot, Held *held, bool may_stand, bool *missing, orbray_error *error) {
    Trajectory *trajectory = slot->trajectory;
    size_t frames = 0;
    if (held->wanted < 0 && !trajectory_count(trajectory, SIZE_MAX, &frames, error)) {
        return false;
    }
    held->frame = (int)(held->wanted + (int64_t)frames);
    if ((held->frame >= 0 &&
         !trajectory_read(trajectory, (size_t)held->frame, &held->particles, &held->is_read, error)) ||
        (!held->is_read && !trajectory_count(trajectory, SIZE_MAX, &frames, error))) {
        return false;
    }
    slot->stands = frames == 1 && may_stand;
    if (held->is_read) {
        return true;
    }
    held->frame = 0;
    if (slot->stands) {
        return slot_find(slot, 0) || trajectory_read(trajectory, 0, &held->particles, &held->is_read, error);
    }
    return missing ? (*missing = true)
                   : fail(error, ORBRAY_ERROR_INPUT, "there is no frame %d: there %s %zu %s, counted from 0",
                          held->wanted, frames > 1 ? "are" : "is", frames, frames > 1 ? "frames" : "frame");
}

bool slot_hold(Slot *slot, const int *frames, size_t count, bool may_stand, bool *missing,
               orbray_error *error) {
    bool stood = slot->stands;
    slot->stands = stood && may_stand;
    for (Held *held = slot->held; !slot->stands && held < slot->held + HELD_FRAMES; held++) {
        size_t i = 0;
        while (i < count && frames[i] != held->wanted) {
            i++;
        }
        if (i == count || stood) {
            held_free(held);
        }
    }
    for (size_t i = 0; i < count; i++) {
        if (!slot_find(slot, frames[i])) {
            Held *held = slot->held;
            while (held->is_read) {
                held++;
            }
            held->wanted = frames[i];
            if (!read_frame(slot, held, may_stand, missing, error)) {
                return false;
            }
        }
    }
    return true;
}

const Particles *slot_between(Slot *slot, const int frames[2], double share, int threads,
                              orbray_error *error) {
    const Particles *ends[2] = {&slot_find(slot, frames[0])->particles,
                                &slot_find(slot, frames[1])->particles};
    particles_free(&slot->blend);
    if (ends[0] == ends[1]) {
        return ends[0];
    }
    if (!slot->matching.partners[0] || memcmp(slot->matched, frames, sizeof slot->matched) != 0) {
        matching_free(&slot->matching);
        memcpy(slot->matched, frames, sizeof slot->matched);
        if (!matching_make(&slot->matching, ends, error)) {
            matching_free(&slot->matching);
            error_set(error, error->status, "cannot match the particles of frames %d and %d: %s", frames[0],
                      frames[1], error->message);
            return NULL;
        }
    }
    return particles_blend(&slot->blend, ends, &slot->matching, share, threads, error) ? &slot->blend : NULL;
}

void slot_free(Slot *slot) {
    text_free(&slot->identity);
    trajectory_close(slot->trajectory);
    for (int i = 0; i < HELD_FRAMES; i++) {
        held_free(&slot->held[i]);
    }
    matching_free(&slot->matching);
    particles_free(&slot->blend);
    *slot = (Slot){0};
}
