#include "render/arrow_keys.h"

#include <stdio.h>

#include "base/rounding.h"
#include "base/template.h"
#include "image/ticks.h"
#include "scene/panel_cameras.h"
#include "settings/placement.h"
#include "structure/vectors.h"

#define LONGEST_EMS 4.5

static bool share_key(const LayerSettings *a, const LayerSettings *b) {
    bool same_color = is_set(a->arrow_color.x)
                          ? triple_length(triple_sub(a->arrow_color, b->arrow_color)) == 0
                          : !is_set(b->arrow_color.x);
    return same_color && strcmp(a->arrows, b->arrows) == 0 &&
           a->arrow_scale * layer_scale(a) == b->arrow_scale * layer_scale(b);
}

void arrow_keys_list(PreparedScene *prepared) {
    const Styling *styling = &prepared->styling;
    size_t *count = &prepared->figure.arrow_count;
    size_t layers =
        prepared->settings.annotations.legend == false ? 0 : styling->panel_count * styling->panels->count;
    for (size_t i = 0; i < layers; i++) {
        const LayerSettings *layer = styling->panels->items[i].settings;
        size_t place = 0;
        while (layer->arrows && place < *count && !share_key(layer, prepared->keyed_arrows[place])) {
            place++;
        }
        if (layer->arrows && place == MAX_KEYS) {
            notify(styling->notices, "there is room for the keys of %d kinds of arrow only", MAX_KEYS);
            return;
        }
        if (layer->arrows && place == *count) {
            prepared->keyed_arrows[(*count)++] = layer;
        }
    }
}

static bool look_up_value(const void *context, Span name, FieldValue *field, orbray_error *error) {
    (void)error;
    if (span_is(name, "value")) {
        const double *value = context;
        *field = (FieldValue){FIELD_NUMBER, .number = *value, .plain = *value};
    }
    return true;
}

/* A label that has no place for the value is the vector's name. */
static bool write_label(ArrowKey *key, const LayerSettings *layer, double value, orbray_error *error) {
    Text text = {0};
    const char *given = layer->arrow_label;
    bool ok = true;
    if (given && strstr(given, "{value")) {
        ok = template_fill(&text, given, look_up_value, &value, layer->place, error);
    } else {
        char number[TICK_TEXT];
        number_print(number, value, value, value);
        if (given) {
            text_append(&text, "%s", given);
        } else {
            vectors_append_name(&text, layer->arrows);
        }
        text_append(&text, "%s%s", text.length ? " = " : "", number);
    }
    ok = ok && text_check(&text, error) &&
         (text.length < sizeof key->label ||
          fail_at(error, layer->place, "the arrows' key has room for %zu bytes; give a shorter arrow_label",
                  sizeof key->label - 1));
    snprintf(key->label, sizeof key->label, "%s", text_chars(&text));
    text_free(&text);
    return ok;
}

/* In perspective, a key holds at the depth of the point that the camera looks at. */
bool arrow_keys_measure(PreparedScene *prepared, orbray_error *error) {
    Figure *figure = &prepared->figure;
    double pixel = panel_span(&prepared->styling, 0) / figure->panel_height;
    if (figure->arrow_count && !panels_share_scale(&prepared->styling)) {
        notify(prepared->styling.notices, "the arrows have no key, because the panels differ in zoom");
        figure->arrow_count = 0;
    }
    bool ok = true;
    for (size_t i = 0; ok && i < figure->arrow_count; i++) {
        const LayerSettings *layer = prepared->keyed_arrows[i];
        ArrowKey *key = &figure->arrows[i];
        double pixels_per_value = layer->arrow_scale * layer_scale(layer) / pixel;
        double value = round_step(LONGEST_EMS * figure->em / pixels_per_value);
        key->length = value * pixels_per_value;
        key->color = is_set(layer->arrow_color.x) ? layer->arrow_color : figure->ink;
        ok = write_label(key, layer, value, error);
    }
    return ok;
}
