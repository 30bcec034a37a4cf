#include "base/digest.h"

#include <libdeflate.h>
#include <stdatomic.h>
#include <string.h>

#include "base/threads.h"

enum { PIECE = 4 << 20 };

typedef struct Digesting {
    const char *bytes;
    _Atomic uint64_t sum;
} Digesting;

/* The finaliser of SplitMix64. */
static uint64_t mix(uint64_t bits) {
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return bits ^ bits >> 31;
}

/* Each piece is mixed with its place, so that the pieces can be summed in any order. */
static void digest_piece(void *context, size_t begin, size_t end) {
    Digesting *digesting = context;
    uint64_t checks = (uint64_t)libdeflate_crc32(0, digesting->bytes + begin, end - begin) << 32 |
                      libdeflate_adler32(1, digesting->bytes + begin, end - begin);
    digesting->sum += mix(checks + mix(end));
}

uint64_t digest_bytes(uint64_t before, const void *bytes, size_t size, int threads) {
    Digesting digesting = {bytes, mix(before + 1)};
    parallel_for(threads, size, PIECE, digest_piece, &digesting);
    return digesting.sum;
}

uint64_t digest_string(uint64_t before, const char *string) {
    return digest_bytes(before, string, string ? strlen(string) : 0, 1);
}

uint64_t digest_numbers(uint64_t before, const double *numbers, size_t count) {
    for (size_t i = 0; i < count; i++) {
        uint64_t bits;
        memcpy(&bits, &numbers[i], sizeof bits);
        before = mix(before + 1) ^ bits;
    }
    return before;
}
