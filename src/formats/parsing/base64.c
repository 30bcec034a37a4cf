#include "formats/parsing/base64.h"

enum { OTHER, PADDING = 65, SPACE };

/* A digit's value plus one. */
#define TWO(c, value) [c] = (value), [(c) + 1] = (value) + 1
#define TEN(c, value)                                                                                        \
    TWO(c, value), TWO((c) + 2, (value) + 2), TWO((c) + 4, (value) + 4), TWO((c) + 6, (value) + 6),          \
        TWO((c) + 8, (value) + 8)
#define LETTERS(c, value)                                                                                    \
    TEN(c, value), TEN((c) + 10, (value) + 10), TWO((c) + 20, (value) + 20), TWO((c) + 22, (value) + 22),    \
        TWO((c) + 24, (value) + 24)
static const unsigned char codes[256] = {
    LETTERS('A', 1), LETTERS('a', 27), TEN('0', 53),   ['+'] = 63,     ['/'] = 64,
    ['='] = PADDING, [' '] = SPACE,    ['\t'] = SPACE, ['\n'] = SPACE, ['\r'] = SPACE};

size_t base64_take(Base64 *base64, char *bytes, size_t size) {
    Base64 state = *base64;
    size_t done = 0;
    for (; done < size && state.text.begin < state.text.end; state.text.begin++) {
        const unsigned code = codes[(unsigned char)*state.text.begin];
        if (code == OTHER) {
            break;
        }
        if (code >= PADDING) {
            state.bit_count = code == PADDING ? 0 : state.bit_count;
            continue;
        }
        state.bits = state.bits << 6 | (code - 1);
        state.bit_count += 6;
        if (state.bit_count >= 8) {
            state.bit_count -= 8;
            bytes[done++] = (char)(state.bits >> state.bit_count);
        }
    }
    *base64 = state;
    return done;
}
