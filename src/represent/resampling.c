/* The interpolant passes through the grid's values. It is the natural cubic spline through the six nearest,
 * taken along one axis after another. */
#include "represent/resampling.h"

enum { TAPS = 6, BEFORE = 2 /* of them lie below the grid's cell */ };

/* How one axis of a block lies in the grid. */
typedef struct Run {
    int64_t first; /* the lowest index that is needed */
    int count;
    int taps;               /* 1 if the lattice is the grid's own */
    int starts[BLOCK_SIDE]; /* by point, its first tap */
    float weights[BLOCK_SIDE][TAPS];
} Run;

static float spline_weight(double distance) {
    static const double PIECES[3][4] = {{1, -3.0 / 209, -453.0 / 209, 13.0 / 11},
                                        {0, -156.0 / 209, 270.0 / 209, -6.0 / 11},
                                        {0, 26.0 / 209, -45.0 / 209, 1.0 / 11}};
    int whole = (int)fmin(distance, 2);
    const double *piece = PIECES[whole];
    double t = distance - whole;
    return (float)(piece[0] + t * (piece[1] + t * (piece[2] + t * piece[3])));
}

static int64_t floor_quotient(int64_t number, int divisor) {
    return number / divisor - (number % divisor < 0);
}

static void plan_run(Run *run, int64_t first, int factor) {
    int64_t cell = floor_quotient(first, factor);
    run->taps = factor > 1 ? TAPS : 1;
    run->first = factor > 1 ? cell - BEFORE : cell;
    for (int i = 0; i < BLOCK_SIDE; i++) {
        int steps = (int)(first + i - cell * factor);
        run->starts[i] = steps / factor;
        for (int tap = 0; tap < run->taps; tap++) {
            run->weights[i][tap] =
                factor > 1 ? spline_weight(fabs((double)(steps % factor) / factor + BEFORE - tap)) : 1.0f;
        }
    }
    run->count = run->starts[BLOCK_SIDE - 1] + run->taps;
}

/* Beside a gap, the nearer of the two middle values stands in for a missing one. */
static float interpolate(const Run *run, int point, const float *line, size_t stride) {
    const float *values = line + (size_t)run->starts[point] * stride, *weights = run->weights[point];
    if (run->taps == 1) {
        return values[0];
    }
    float low = values[BEFORE * stride], high = values[(BEFORE + 1) * stride], sum = 0.0f;
    if (weights[BEFORE] == 1.0f) {
        return low;
    }
    for (int tap = 0; tap < TAPS; tap++) {
        float value = values[(size_t)tap * stride];
        sum += weights[tap] * (!isnan(value) ? value : tap <= BEFORE ? low : high);
    }
    return sum;
}

static float value_at(const Resampling *resampling, const int64_t indices[3]) {
    const Grid *grid = resampling->grid;
    size_t at = 0;
    bool is_stored = true;
    for (int axis = 2; axis >= 0; axis--) {
        size_t index = (size_t)indices[axis], count = grid->counts[axis];
        is_stored &= index < count;
        at = at * count + (index < count ? index : indices[axis] < 0 ? 0 : count - 1);
    }
    float value = is_stored || !resampling->repeats ? grid->values[at] : grid_value(grid, indices);
    return resampling->softness > 0.0f ? (float)asinh((double)value / (double)resampling->softness) : value;
}

void resample(const Resampling *resampling, const Block *block, Samples *samples) {
    Run runs[3];
    for (int axis = 0; axis < 3; axis++) {
        plan_run(&runs[axis], block->first[axis], resampling->factors[axis]);
    }
    for (int z = 0; z < runs[2].count; z++) {
        float sheet[BLOCK_SIDE * BLOCK_SIDE] = {0};
        for (int y = 0; y < runs[1].count; y++) {
            float line[BLOCK_SIDE] = {0};
            for (int x = 0; x < runs[0].count; x++) {
                line[x] = value_at(resampling,
                                   (int64_t[]){runs[0].first + x, runs[1].first + y, runs[2].first + z});
            }
            for (int x = 0; x < BLOCK_SIDE; x++) {
                sheet[block_index(x, y, 0)] = interpolate(&runs[0], x, line, 1);
            }
        }
        for (int y = 0; y < BLOCK_SIDE; y++) {
            for (int x = 0; x < BLOCK_SIDE; x++) {
                samples->spare[block_index(x, y, z)] = interpolate(&runs[1], y, &sheet[x], BLOCK_SIDE);
            }
        }
    }
    const size_t area = block_index(0, 0, 1);
    for (int z = 0; z < BLOCK_SIDE; z++) {
        for (size_t at = 0; at < area; at++) {
            samples->values[block_index(0, 0, z) + at] = interpolate(&runs[2], z, &samples->spare[at], area);
        }
    }
}
