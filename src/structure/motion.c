#include "structure/motion.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"
#include "structure/matching.h"

bool motion_average(Particles *frame, const Particles *frames, size_t count, orbray_error *error) {
    const Column *own[3];
    particles_find_vector(frame, "", "", own);
    Triple *means = array_zeroed(frame->count, sizeof *means, error); /* at first, sums of steps */
    uint32_t *terms = array_zeroed(frame->count, sizeof *terms, error);
    bool ok = means && terms;
    for (const Particles *other = frames; ok && other < frames + count; other++) {
        Lattice walls = walls_between(frame, other);
        const Column *axes[3];
        particles_find_vector(other, "", "", axes);
        Matching matching = {0};
        ok = matching_with(&matching, frame, other, "average", error);
        for (size_t row = 0; ok && row < frame->count; row++) {
            uint32_t partner = matching.partners[0][row];
            if (partner != NO_PARTNER) {
                Triple step = triple_sub(columns_triple(axes, partner), columns_triple(own, row));
                means[row] = triple_along(means[row], lattice_short_way(&walls, step), 1);
                terms[row]++;
            }
        }
        matching_free(&matching);
    }
    for (size_t row = 0; ok && row < frame->count; row++) {
        means[row] = triple_along(columns_triple(own, row), means[row], 1.0 / terms[row]);
    }
    ok = ok && particles_set_centers(frame, means, error);
    free(means);
    free(terms);
    return ok;
}

/* Where a frame's particles would be if no wall had wrapped them. */
typedef struct Unwrapping {
    const Column *axes[3];
    const Column *images[3];
    Lattice lattice;
    bool has_images, is_known;
} Unwrapping;

static Unwrapping unwrapping_of(const Particles *frame, bool trusts_images) {
    Unwrapping unwrapping = {.lattice = lattice_of(&frame->cell)};
    unwrapping.is_known = trusts_images && particles_find_vector(frame, "", "u", unwrapping.axes);
    if (!unwrapping.is_known) {
        particles_find_vector(frame, "", "", unwrapping.axes);
        unwrapping.has_images = trusts_images && !frame->is_unwrapped &&
                                (particles_find_vector(frame, "i", "", unwrapping.images) ||
                                 particles_find_vector(frame, "image_", "", unwrapping.images));
        unwrapping.is_known = frame->is_unwrapped || unwrapping.has_images;
    }
    return unwrapping;
}

static Triple unwrapped(const Unwrapping *unwrapping, size_t row) {
    Triple center = columns_triple(unwrapping->axes, row);
    return unwrapping->has_images
               ? lattice_shift(&unwrapping->lattice, center, columns_triple(unwrapping->images, row), 1)
               : center;
}

bool motion_add_displacement(Particles *frame, const Particles *first, bool trusts_images,
                             orbray_error *error) {
    Column *column = particles_add(frame, DISPLACEMENT_COLUMN, COLUMN_F64, error);
    Matching matching = {0};
    bool ok = column && matching_with(&matching, frame, first, DISPLACEMENT_COLUMN, error);
    Unwrapping now = unwrapping_of(frame, trusts_images);
    Unwrapping then = unwrapping_of(first, trusts_images);
    for (size_t row = 0; ok && row < frame->count; row++) {
        uint32_t partner = matching.partners[0][row];
        Triple step = partner == NO_PARTNER ? triple(NAN, NAN, NAN)
                                            : triple_sub(unwrapped(&now, row), unwrapped(&then, partner));
        ((double *)column->values)[row] =
            triple_length(now.is_known && then.is_known ? step : lattice_short_way(&now.lattice, step));
    }
    matching_free(&matching);
    return ok;
}

typedef struct TrailStem {
    char chars[24];
} TrailStem;

static TrailStem trail_stem(int age) {
    TrailStem stem;
    snprintf(stem.chars, sizeof stem.chars, " trail %d ", age);
    return stem;
}

bool trail_find(const Particles *frame, int age, const Column *columns[3]) {
    return particles_find_vector(frame, trail_stem(age).chars, "", columns);
}

int trail_length(const Particles *frame) {
    int length = 0;
    for (const Column *columns[3]; trail_find(frame, length + 1, columns);) {
        length++;
    }
    return length;
}

static bool find_offsets(Triple *offsets, const Particles *frame, const Particles *earlier,
                         orbray_error *error) {
    const Column *now[3];
    const Column *then[3];
    particles_find_vector(frame, "", "", now);
    particles_find_vector(earlier, "", "", then);
    Matching matching = {0};
    bool ok = matching_with(&matching, frame, earlier, "trails", error);
    for (size_t row = 0; ok && row < frame->count; row++) {
        if (matching.partners[0][row] != NO_PARTNER) {
            offsets[row] =
                triple_sub(columns_triple(then, matching.partners[0][row]), columns_triple(now, row));
        }
    }
    matching_free(&matching);
    return ok;
}

bool motion_add_trails(Particles *frame, const Particles *past, size_t count, int length,
                       orbray_error *error) {
    Triple *offsets = array_zeroed(frame->count, sizeof *offsets, error);
    bool ok = offsets != NULL;
    for (int age = 1; ok && age <= length; age++) {
        ok = ((size_t)age > count || find_offsets(offsets, frame, &past[count - (size_t)age], error)) &&
             particles_set_vector(frame, trail_stem(age).chars, offsets, COLUMN_F32, error);
    }
    free(offsets);
    return ok;
}
