/* Colours as people write them. Inside the library every colour is linear, with sRGB's primaries. */
#ifndef ORBRAY_BASE_COLOR_H
#define ORBRAY_BASE_COLOR_H

#include <stdint.h>

#include "base/suggestion.h"
#include "base/triple.h"

/* Both from 0 to 1. */
double srgb_decode(double coded);
double srgb_encode(double linear);

/* The linear colour of one that is coded as sRGB. It is clamped first. */
Triple color_decode(Triple coded);

/* Whether a fraction is a byte divided by 255, to four decimals. */
bool color_is_byte_fraction(double value);

/* The nearest number from 0 to 1. NaN gives 0. */
static inline double unit_clamp(double value) {
    return value > 1 ? 1 : value > 0 ? value : 0;
}

/* From 0xRRGGBB. */
Triple color_from_hex(uint32_t hex);

/* The nearest 0xRRGGBB. */
uint32_t color_to_hex(Triple color);

/* Reads a name, #rgb or #rrggbb, in any letter case. Offers the names to `suggestion` on failure. */
bool color_parse(const char *text, Triple *color, Suggestion *suggestion);

#endif
