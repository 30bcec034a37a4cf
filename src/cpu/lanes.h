/* The operations on eight lanes that C's vector extension lacks. The intrinsics are all in lanes_avx2.h. */
#ifndef ORBRAY_CPU_LANES_H
#define ORBRAY_CPU_LANES_H

#include "cpu/wide_tree.h"
#include "kernel/film.h"

/* A comparison gives these, with -1 for true. */
typedef int32_t Ints __attribute__((vector_size(sizeof(Lanes)), aligned(32)));

#define LANE_NUMBERS ((Ints){0, 1, 2, 3, 4, 5, 6, 7})

KERNEL Lanes lanes_splat(float value) {
    return (Lanes){value, value, value, value, value, value, value, value};
}

KERNEL Ints ints_splat(uint32_t value) {
    return (Ints){0} + (int32_t)value;
}

KERNEL Lanes lanes_load(const float *from) {
    Lanes values;
    memcpy(&values, from, sizeof values);
    return values;
}

KERNEL Ints ints_load(const uint32_t *from) {
    Ints values;
    memcpy(&values, from, sizeof values);
    return values;
}

KERNEL void ints_store(uint32_t *to, Ints values) {
    memcpy(to, &values, sizeof values);
}

/* Removes the lowest from a set of lanes, which has a bit for each. */
KERNEL uint32_t take_lane(uint32_t *lanes) {
    uint32_t lane = (uint32_t)__builtin_ctz(*lanes);
    *lanes &= *lanes - 1;
    return lane;
}

/* The set of the first `count` lanes, or of all. */
KERNEL uint32_t first_lanes(uint32_t count) {
    return (1U << (count < WIDTH ? count : WIDTH)) - 1;
}

#ifdef __AVX2__
#include "cpu/lanes_avx2.h"
#else
#include "cpu/lanes_baseline.h"
#endif

#endif
