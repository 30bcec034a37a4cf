#include "base/color.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/memory.h"
#include "base/suggestion.h"

/* With the values that CSS gives them. */
static const struct {
    const char *name;
    uint32_t hex;
} NAMES[] = {
    {"black", 0x000000},     {"white", 0xffffff},     {"gray", 0x808080},      {"grey", 0x808080},
    {"silver", 0xc0c0c0},    {"lightgray", 0xd3d3d3}, {"lightgrey", 0xd3d3d3}, {"red", 0xff0000},
    {"green", 0x008000},     {"blue", 0x0000ff},      {"yellow", 0xffff00},    {"cyan", 0x00ffff},
    {"magenta", 0xff00ff},   {"orange", 0xffa500},    {"purple", 0x800080},    {"brown", 0xa52a2a},
    {"pink", 0xffc0cb},      {"gold", 0xffd700},      {"teal", 0x008080},      {"navy", 0x000080},
    {"lime", 0x00ff00},      {"olive", 0x808000},     {"maroon", 0x800000},    {"coral", 0xff7f50},
    {"salmon", 0xfa8072},    {"tomato", 0xff6347},    {"crimson", 0xdc143c},   {"skyblue", 0x87ceeb},
    {"steelblue", 0x4682b4}, {"lightblue", 0xadd8e6}, {"seagreen", 0x2e8b57},  {"violet", 0xee82ee},
    {"indigo", 0x4b0082},    {"tan", 0xd2b48c},       {"wheat", 0xf5deb3},     {"ivory", 0xfffff0},
    {"beige", 0xf5f5dc},     {"turquoise", 0x40e0d0}, {"khaki", 0xf0e68c},     {"slategray", 0x708090},
};

double srgb_decode(double coded) {
    return coded <= 0.04045 ? coded / 12.92 : pow((coded + 0.055) / 1.055, 2.4);
}

double srgb_encode(double linear) {
    return linear <= 0.0031308 ? linear * 12.92 : 1.055 * pow(linear, 1 / 2.4) - 0.055;
}

Triple color_from_hex(uint32_t hex) {
    return triple(srgb_decode((hex >> 16) / 255.0), srgb_decode((hex >> 8 & 255) / 255.0),
                  srgb_decode((hex & 255) / 255.0));
}

uint32_t color_to_hex(Triple color) {
    uint32_t hex = 0;
    for (int channel = 0; channel < 3; channel++) {
        hex = hex << 8 | (uint32_t)lround(255 * srgb_encode(fmin(color.at[channel], 1)));
    }
    return hex;
}

bool color_parse(const char *text, Triple *color, Suggestion *suggestion) {
    size_t digits = text[0] == '#' ? strspn(text + 1, "0123456789abcdefABCDEF") : 0;
    if ((digits == 3 || digits == 6) && !text[digits + 1]) {
        uint32_t hex = (uint32_t)strtoul(text + 1, NULL, 16);
        *color =
            color_from_hex(digits == 6 ? hex : ((hex & 0xf00) << 8 | (hex & 0xf0) << 4 | (hex & 0xf)) * 17);
        return true;
    }
    for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
        if (strcasecmp(text, NAMES[i].name) == 0) {
            *color = color_from_hex(NAMES[i].hex);
            return true;
        }
        suggestion_offer(suggestion, NAMES[i].name);
    }
    return false;
}
