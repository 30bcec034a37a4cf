#include "scene/coloring.h"

#include <stdlib.h>
#include <string.h>

#include "base/color.h"
#include "base/memory.h"
#include "base/quantile.h"
#include "scene/elements.h"

static const uint32_t PASTELS[] = {0x7fb2e5, 0xf2a88a, 0x9fd39b, 0xf3d680, 0xc3a6dd, 0x7fd0cc,
                                   0xf0a3c0, 0xc9b291, 0xc4d77f, 0x9aa3e8, 0xe88f8f, 0xb9c2c9};

static bool bind_rgb(Coloring *coloring, orbray_error *error) {
    static const char *const names[] = {"red", "green", "blue"};
    coloring->rule = COLOR_BY_RGB;
    for (int i = 0; i < 3; i++) {
        coloring->columns[i] = layer_column(coloring->layer, "colouring by rgb", names[i], error);
        if (!coloring->columns[i]) {
            return false;
        }
    }
    for (int byte = 0; byte < 256; byte++) {
        coloring->of_byte[byte] = srgb_decode(byte / 255.0);
    }
    return true;
}

static void bind_position(Coloring *coloring) {
    const Layer *layer = coloring->layer;
    double values[SAMPLE_SIZE];
    size_t size = sample_size(layer->count, SAMPLE_SIZE);
    coloring->rule = COLOR_BY_POSITION;
    for (int axis = 0; size && axis < 3; axis++) {
        for (size_t i = 0; i < size; i++) {
            values[i] = layer_center(layer, sample_index(i, size, layer->count)).at[axis];
        }
        coloring->low.at[axis] = quantile(values, size, 0.02);
        coloring->size.at[axis] = quantile(values, size, 0.98) - coloring->low.at[axis];
    }
}

static bool bind_labels(Coloring *coloring, const Column *column, orbray_error *error) {
    coloring->rule = COLOR_BY_LABEL;
    coloring->columns[0] = column;
    coloring->of_label = array_new(column->label_count, sizeof(Triple), error);
    for (size_t i = 0; coloring->of_label && i < column->label_count; i++) {
        const Element *element =
            strcmp(column->name, "element") == 0 ? element_find(column->labels[i]) : NULL;
        coloring->of_label[i] = color_from_hex(element ? element->color : PASTELS[i % COUNT_OF(PASTELS)]);
    }
    return coloring->of_label != NULL;
}

bool coloring_bind(Coloring *coloring, const Layer *layer, orbray_error *error) {
    const char *by = layer->settings->color_by;
    *coloring = (Coloring){.layer = layer};
    if (!by) {
        return true;
    }
    if (strcmp(by, "rgb") == 0) {
        return bind_rgb(coloring, error);
    }
    if (strcmp(by, "position") == 0) {
        bind_position(coloring);
        return true;
    }
    const Column *column = layer_column(layer, "color_by", by, error);
    if (column && column->type != COLUMN_LABEL) {
        return fail_at(error, layer_place(layer), "color_by takes a column of labels, and '%s' holds numbers",
                       by);
    }
    return column && bind_labels(coloring, column, error);
}

static double channel_at(const Coloring *coloring, int channel, size_t row) {
    double value = column_value(coloring->columns[channel], row);
    switch (coloring->layer->particles->color_coding) {
    case COLOR_SRGB_8BIT:
        return value >= 0 && value <= 255 ? coloring->of_byte[lround(value)] : value;
    case COLOR_SRGB_16BIT:
        return srgb_decode(value / 65535);
    default:
        return value;
    }
}

/* Each axis drives one channel, within a range that stays light enough to show shading. */
static double position_channel(const Coloring *coloring, int axis, Triple center) {
    double share = coloring->size.at[axis] > 0
                       ? (center.at[axis] - coloring->low.at[axis]) / coloring->size.at[axis]
                       : 0.5;
    double coded = 0.3 + 0.6 * fmin(fmax(share, 0), 1);
    return coded * coded;
}

Triple coloring_at(const Coloring *coloring, size_t row) {
    const LayerSettings *settings = coloring->layer->settings;
    switch (coloring->rule) {
    case COLOR_BY_LABEL:
        return coloring->of_label[(size_t)column_value(coloring->columns[0], row)];
    case COLOR_BY_RGB:
        return triple(channel_at(coloring, 0, row), channel_at(coloring, 1, row),
                      channel_at(coloring, 2, row));
    case COLOR_BY_POSITION: {
        Triple center = layer_center(coloring->layer, row);
        return triple(position_channel(coloring, 0, center), position_channel(coloring, 1, center),
                      position_channel(coloring, 2, center));
    }
    default:
        return settings->spheres.given && is_set(settings->spheres.items[row].color.x)
                   ? settings->spheres.items[row].color
                   : settings->color;
    }
}

void coloring_free(Coloring *coloring) {
    free(coloring->of_label);
    coloring->of_label = NULL;
}
