#include "model/grid.h"

#include <stdlib.h>
#include <string.h>

void grid_measure(Grid *grid) {
    size_t size = grid_size(grid);
    float least = grid->values[0], most = least;
    double sum = 0, squares = 0;
    for (size_t i = 0; i < size; i++) {
        least = grid->values[i] < least ? grid->values[i] : least;
        most = grid->values[i] > most ? grid->values[i] : most;
        sum += (double)grid->values[i];
    }
    double mean = sum / (double)size;
    for (size_t i = 0; i < size; i++) {
        squares += ((double)grid->values[i] - mean) * ((double)grid->values[i] - mean);
    }
    grid->least = (double)least;
    grid->most = (double)most;
    grid->mean = mean;
    grid->deviation = sqrt(squares / (double)size);
}

/* Of the point itself, or of one that lies whole cells away. */
static float repeated_value(const Grid *grid, const int64_t indices[3]) {
    size_t at = 0;
    for (int axis = 2; axis >= 0; axis--) {
        int64_t index = indices[axis], period = grid->periods[axis];
        if ((uint64_t)index >= grid->counts[axis] && period > 0) {
            index = (index % period + period) % period;
        }
        if ((uint64_t)index >= grid->counts[axis]) {
            return NAN;
        }
        at = at * grid->counts[axis] + (size_t)index;
    }
    return grid->values[at];
}

float grid_value(const Grid *grid, const int64_t indices[3]) {
    float value = repeated_value(grid, indices);
    for (size_t i = 0; isnan(value) && i < grid->symmetry_count; i++) {
        Triple image = affine_point(&grid->symmetries[i],
                                    triple((double)indices[0], (double)indices[1], (double)indices[2]));
        if (fabs(image.x) + fabs(image.y) + fabs(image.z) < 1e15) {
            value = repeated_value(grid, (int64_t[]){llround(image.x), llround(image.y), llround(image.z)});
        }
    }
    return value;
}

/* The bits of a positive float ascend with it, so their upper ones make bins of equal ratio. */
double grid_level_holding(const Grid *grid, double share, int power) {
    enum { SHIFT = 17, BINS = 1 << (31 - SHIFT) };
    uint32_t counts[BINS] = {0};
    for (size_t i = 0; i < grid_size(grid); i++) {
        uint32_t bits;
        memcpy(&bits, &grid->values[i], sizeof bits);
        counts[grid->kind == GRID_MAP && bits >> 31 ? 0 : bits >> SHIFT & (BINS - 1)]++;
    }
    double total = 0, held = 0;
    for (int pass = 0; pass < 2; pass++) {
        for (uint32_t bin = BINS; bin-- > 0;) {
            uint32_t bits = bin << SHIFT | 1U << (SHIFT - 1);
            float level;
            memcpy(&level, &bits, sizeof level);
            *(pass ? &held : &total) += counts[bin] ? counts[bin] * pow((double)level, power) : 0;
            if (pass && counts[bin] && held >= share * total) {
                return bin ? (double)level : 0;
            }
        }
    }
    return 0;
}

void grid_free(Grid *grid) {
    if (grid) {
        free(grid->values);
        free(grid->symmetries);
        free(grid);
    }
}
