/* The operations on eight floats that C's vector extension lacks. All intrinsics of the tracer are here. */
#ifndef ORBRAY_CPU_LANES_H
#define ORBRAY_CPU_LANES_H

#include "cpu/wide_tree.h"

KERNEL Lanes lanes_splat(float value) {
    return (Lanes){value, value, value, value, value, value, value, value};
}

#ifdef __AVX2__

#include <immintrin.h>

KERNEL Lanes lanes_mad(Lanes a, Lanes b, Lanes c) {
    return _mm256_fmadd_ps(a, b, c);
}

KERNEL Lanes lanes_lesser(Lanes a, Lanes b) {
    return _mm256_min_ps(a, b);
}

KERNEL Lanes lanes_greater(Lanes a, Lanes b) {
    return _mm256_max_ps(a, b);
}

/* A bit for each lane where a <= b. */
KERNEL uint32_t lanes_at_most(Lanes a, Lanes b) {
    return (uint32_t)_mm256_movemask_ps(_mm256_cmp_ps(a, b, _CMP_LE_OQ));
}

#else /* Loops that the compiler turns into whatever vectors the target has. */

#define EACH_LANE(value)                                                                                     \
    Lanes result;                                                                                            \
    for (int i = 0; i < WIDTH; i++) {                                                                        \
        result[i] = value;                                                                                   \
    }                                                                                                        \
    return result

KERNEL Lanes lanes_mad(Lanes a, Lanes b, Lanes c) {
    EACH_LANE(mad(a[i], b[i], c[i]));
}

KERNEL Lanes lanes_lesser(Lanes a, Lanes b) {
    EACH_LANE(lesser(a[i], b[i]));
}

KERNEL Lanes lanes_greater(Lanes a, Lanes b) {
    EACH_LANE(greater(a[i], b[i]));
}

KERNEL uint32_t lanes_at_most(Lanes a, Lanes b) {
    uint32_t bits = 0;
    for (int i = 0; i < WIDTH; i++) {
        bits |= (uint32_t)(a[i] <= b[i]) << i;
    }
    return bits;
}

#endif

#endif
