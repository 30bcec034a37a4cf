#include "represent/colormaps.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/color.h"
#include "base/memory.h"
#include "base/suggestion.h"
#include "base/text.h"

/* The continuous maps are 17 even samples of Matplotlib's, and stay within 11 of its 255 levels, but rainbow
 * is our own. okabe-ito is Okabe and Ito's palette for colour-blind readers, with grey for black. */
static const struct {
    const char *name;
    MapKind kind;
    const char *stops;
} MAPS[] = {
    // clang-format off
    {"viridis", MAP_SEQUENTIAL, "440154 48186a 472d7b 424086 3b528b 33638d 2c728e 26818e 21908c 1f9f88 28ae80 3ebc74 5dc963 82d34c abdc32 d5e21a fde725"},
    {"magma", MAP_SEQUENTIAL, "000004 0a0822 1d1146 36106a 50127c 691c81 822681 9c2e7f b63779 cf4170 e65163 f5695c fb8761 fea571 fec387 fde0a2 fcfdbf"},
    {"inferno", MAP_SEQUENTIAL, "000004 0b0724 210c4a 3c0965 57106d 70196e 89226a a32b61 bb3755 d14644 e35932 f1711e f98d0a fcab0f f9ca32 f2e865 fcffa4"},
    {"plasma", MAP_SEQUENTIAL, "0d0887 310596 4c02a1 6600a7 7e03a8 9511a2 a92396 bb3587 cb4778 d9596a e66c5c f07f4f f89441 fdab33 fdc328 f9dd25 f0f921"},
    {"cividis", MAP_SEQUENTIAL, "00224e 002e6a 1a386f 32436d 434e6c 52596d 61656f 6f7073 7c7b78 8b8778 9b9376 aba072 bbad6c ccba64 ddc958 efd748 fee838"},
    {"turbo", MAP_SEQUENTIAL, "30123b 4040a1 466be3 4293ff 29bbec 18dcc3 31f299 6bfd64 a3fd3c cced34 edd03a fdae35 fb8022 ec520f d23105 ac1701 7a0403"},
    {"rainbow", MAP_SEQUENTIAL, "3c50d8 3590f0 38c8e0 48d090 96dc48 f4dc34 fa9a2c e83830"},
    {"gray", MAP_SEQUENTIAL, "000000 ffffff"},
    {"coolwarm", MAP_DIVERGING, "3b4cc0 4d68d7 6282ea 779af7 8db0fe a3c2fe b8d0f9 ccd9ee dddddd ecd3c5 f4c4ad f7b194 f49a7b ec7f63 de604d cb3e38 b40426"},
    {"RdBu", MAP_DIVERGING, "67001f 960f26 bb2a34 d25749 e58267 f5ac8b fbcdb6 fbe6d9 f7f7f6 dfecf3 c1ddec 9ac9e0 6bacd0 3f8dc0 2a71b2 165290 053061"},
    {"okabe-ito", MAP_CATEGORICAL, "56b4e9 e69f00 009e73 cc79a7 0072b2 d55e00 f0e442 999999"},
    {"pastel", MAP_CATEGORICAL, "8cbcec f6b394 a5d9a0 f5da8a c8aee2 88d6d2 f3accb cdb898 c9dc88 a3acee ec9898 bfc8cf"},
    // clang-format on
};

static Triple encoded(Triple linear) {
    return triple(srgb_encode(linear.x), srgb_encode(linear.y), srgb_encode(linear.z));
}

static Triple decoded(Triple coded) {
    return triple(srgb_decode(coded.x), srgb_decode(coded.y), srgb_decode(coded.z));
}

static bool parse_list(Colormap *map, const char *text, Place place, orbray_error *error) {
    *map = (Colormap){.kind = MAP_LISTED};
    for (; *text; text += strspn(text, ", ")) {
        char word[32];
        Triple color;
        size_t length = strcspn(text, ", ");
        snprintf(word, sizeof word, "%.*s", (int)length, text);
        text += length;
        if (map->count == MAX_STOPS || !color_parse(word, &color, &(Suggestion){.typed = word})) {
            return fail_at(error, place,
                           "a colormap lists up to %d names or #rrggbb colours, and cannot take '%s'",
                           MAX_STOPS, word);
        }
        map->stops[map->count++] = encoded(color);
    }
    return true;
}

bool colormap_parse(Colormap *map, const char *text, Place place, orbray_error *error) {
    if (strchr(text, ',')) {
        return parse_list(map, text, place, error);
    }
    Suggestion suggestion = {.typed = text};
    Text names = {0};
    for (size_t i = 0; i < COUNT_OF(MAPS); i++) {
        size_t length = strlen(MAPS[i].name);
        if (strncasecmp(text, MAPS[i].name, length) == 0 &&
            (!text[length] || strcasecmp(text + length, "_r") == 0)) {
            *map = (Colormap){.kind = MAPS[i].kind, .count = (strlen(MAPS[i].stops) + 1) / 7};
            for (size_t stop = 0; stop < map->count; stop++) {
                map->stops[text[length] ? map->count - 1 - stop : stop] =
                    encoded(color_from_hex((uint32_t)strtoul(MAPS[i].stops + 7 * stop, NULL, 16)));
            }
            text_free(&names);
            return true;
        }
        suggestion_offer(&suggestion, MAPS[i].name);
        text_append_item(&names, MAPS[i].name);
    }
    error_set_at(error, place,
                 suggestion.best ? "there is no colormap '%s'; did you mean '%s'?"
                                 : "there is no colormap '%s'; the maps are %s",
                 text, suggestion.best ? suggestion.best : text_chars(&names));
    text_free(&names);
    return false;
}

Triple colormap_at(const Colormap *map, double share) {
    double place = fmin(fmax(share, 0), 1) * (double)(map->count - 1);
    size_t stop = (size_t)place;
    Triple next = map->stops[stop + 1 < map->count ? stop + 1 : stop];
    return decoded(triple_along(map->stops[stop], triple_sub(next, map->stops[stop]), place - (double)stop));
}

Triple colormap_category(const Colormap *map, size_t number) {
    Triple coded = map->stops[number % map->count];
    size_t shade = number / map->count % 3;
    return decoded(shade == 1   ? triple_scale(coded, 0.68)
                   : shade == 2 ? triple_along(triple(0.5, 0.5, 0.5), coded, 0.5)
                                : coded);
}
