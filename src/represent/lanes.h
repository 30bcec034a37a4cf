/* Four neighbouring points of a block at once, in the compiler's portable vectors. */
#ifndef ORBRAY_REPRESENT_LANES_H
#define ORBRAY_REPRESENT_LANES_H

#include <math.h>
#include <stdint.h>
#include <string.h>

typedef float Lanes __attribute__((vector_size(16)));
typedef int32_t LaneBits
    __attribute__((vector_size(16))); /* a comparison sets all of a lane's bits, or none */

static inline Lanes lanes_load(const float *at) {
    Lanes lanes;
    memcpy(&lanes, at, sizeof lanes);
    return lanes;
}

static inline void lanes_store(float *at, Lanes lanes) {
    memcpy(at, &lanes, sizeof lanes);
}

static inline Lanes lanes_root(Lanes lanes) {
#ifdef __SSE__
    return __builtin_ia32_sqrtps(lanes);
#else
    return (Lanes){sqrtf(lanes[0]), sqrtf(lanes[1]), sqrtf(lanes[2]), sqrtf(lanes[3])};
#endif
}

static inline Lanes lanes_choose(LaneBits condition, Lanes chosen, Lanes otherwise) {
    return (Lanes)((condition & (LaneBits)chosen) | (~condition & (LaneBits)otherwise));
}

static inline void keep_lesser(float *least, Lanes offered, LaneBits counts) {
    Lanes held = lanes_load(least);
    lanes_store(least, lanes_choose(counts & (offered < held), offered, held));
}

/* Where the offer is greater, it also puts its owner in `owners`. */
static inline void keep_greater(float *most, uint32_t *owners, Lanes offered, uint32_t owner) {
    Lanes held = lanes_load(most);
    LaneBits wins = offered > held, named;
    memcpy(&named, owners, sizeof named);
    named = (wins & (int32_t)owner) | (~wins & named);
    memcpy(owners, &named, sizeof named);
    lanes_store(most, lanes_choose(wins, offered, held));
}

#endif
