/* The default length and thickness of arrows. */
#include "base/quantile.h"
#include "base/rounding.h"
#include "scene/look.h"
#include "structure/vectors.h"

/* Nine arrows in ten are no longer than the usual length. That is some radii, so that they show past the
 * spheres, or a share of the room that each particle has, if that is more. */
#define USUAL_RADII 4.0
#define USUAL_SHARE_OF_ROOM 0.5

/* The longest arrow spans at most so many usual lengths, or this share of the data if that is more. */
#define LONGEST_USUALS 3.0
#define LONGEST_SHARE 0.4

#define SHAFT_SHARE_OF_LENGTH (1 / 34.0)
#define SHAFT_SHARE_OF_RADIUS 0.17

typedef struct Magnitudes {
    double usual, greatest;
} Magnitudes;

/* The sample is taken among the vectors that get an arrow, which may be few of all. */
static void measure_vectors(const Layer *layer, Magnitudes *magnitudes) {
    double sample[SAMPLE_SIZE];
    size_t count = 0;
    for (size_t row = 0; row < layer->count; row++) {
        double length = triple_length(layer_vector(layer, row));
        if (has_direction(length)) {
            magnitudes->greatest = fmax(magnitudes->greatest, length);
            count++;
        }
    }
    size_t size = sample_size(count, SAMPLE_SIZE);
    size_t taken = 0;
    for (size_t row = 0, seen = 0, next = size ? sample_index(0, size, count) : 0; taken < size; row++) {
        double length = triple_length(layer_vector(layer, row));
        if (has_direction(length) && seen++ == next) {
            sample[taken++] = length;
            next = taken < size ? sample_index(taken, size, count) : 0;
        }
    }
    magnitudes->usual = fmax(magnitudes->usual, size ? quantile(sample, size, 0.9) : 0);
}

static double median_radius(const Layer *layer) {
    double radii[SAMPLE_SIZE];
    size_t size = sample_size(layer->count, SAMPLE_SIZE);
    for (size_t i = 0; i < size; i++) {
        radii[i] = layer_radius(layer, sample_index(i, size, layer->count));
    }
    return size ? quantile(radii, size, 0.5) : 0;
}

void look_choose_arrows(const Layer *const *layers, size_t count, Notices notices) {
    LayerSettings *settings = layers[0]->settings;
    const Layer *fullest = layers[0];
    Magnitudes magnitudes = {0};
    for (size_t i = 0; i < count; i++) {
        measure_vectors(layers[i], &magnitudes);
        fullest = layers[i]->count > fullest->count ? layers[i] : fullest;
    }
    Triple low;
    Triple size;
    layer_measure(fullest, 0.01, &low, &size);
    double span = triple_length(size);
    double radius = median_radius(fullest);
    double usual =
        fmax(USUAL_RADII * radius, USUAL_SHARE_OF_ROOM * span / cbrt(fmax((double)fullest->count, 1)));
    usual = usual > 0 ? usual : 1;
    if (magnitudes.greatest == 0) {
        notify_at(notices, layer_place(fullest), "there are no arrows: %s is zero or not a number throughout",
                  settings->arrows);
    } else if (settings->align) {
        notify_at(notices, layer_place(fullest), "align turns the particles, and not the file's vectors");
    }
    double scale = fmin(usual / magnitudes.usual,
                        fmax(LONGEST_USUALS * usual, LONGEST_SHARE * span) / magnitudes.greatest);
    for (size_t i = 0; i < count; i++) {
        LayerSettings *each = layers[i]->settings;
        each->arrow_scale = or_else(each->arrow_scale, isfinite(scale) ? round_short(scale) : 1);
        each->arrow_radius =
            or_else(each->arrow_radius,
                    round_short(fmax(SHAFT_SHARE_OF_LENGTH * usual, SHAFT_SHARE_OF_RADIUS * radius)));
    }
}
