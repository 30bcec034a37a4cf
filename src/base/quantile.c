#include "base/quantile.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

enum { PIVOT_SAMPLE = 15 };

size_t sample_index(size_t i, size_t size, size_t count) {
    if (size == count) {
        return i;
    }
    size_t begin = i * count / size;
    return begin + (i * 2654435761U >> 7) % ((i + 1) * count / size - begin);
}

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

void sort_ascending(double *values, size_t count) {
    qsort(values, count, sizeof *values, ascending);
}

/* Moves to the front the values below `pivot`, or with `or_equal` those not above it, and counts them. It
 * swaps every time, because a branch would be mispredicted half of the time. */
static inline size_t partition(double *values, size_t count, double pivot, bool or_equal) {
    size_t front = 0;
    for (size_t i = 0; i < count; i++) {
        double value = values[i];
        values[i] = values[front];
        values[front] = value;
        front += or_equal ? !(value > pivot) : value < pivot;
    }
    return front;
}

/* A value that lies a little nearer to the middle than the one of that rank, as a few of them suggest. */
static double pivot_for(const double *values, size_t count, size_t rank) {
    if (count < 8 * (size_t)PIVOT_SAMPLE) {
        return values[(count * 2654435761U >> 7) % count];
    }
    double sample[PIVOT_SAMPLE];
    for (size_t i = 0; i < PIVOT_SAMPLE; i++) {
        sample[i] = values[sample_index(i, PIVOT_SAMPLE, count)];
    }
    return value_of_rank(sample, PIVOT_SAMPLE, 1 + rank * (PIVOT_SAMPLE - 2) / count);
}

/* Hoare's quickselect. Values equal to the pivot are set apart only where none lies below it. */
double value_of_rank(double *values, size_t count, size_t rank) {
    for (;;) {
        double pivot = pivot_for(values, count, rank);
        size_t passed = partition(values, count, pivot, false);
        if (rank < passed) {
            count = passed;
            continue;
        }
        passed = passed ? passed : partition(values, count, pivot, true);
        if (rank < passed) {
            return pivot;
        }
        values += passed;
        count -= passed;
        rank -= passed;
    }
}

double quantile(double *values, size_t count, double share) {
    return value_of_rank(values, count, (size_t)(share * (double)(count - 1)));
}

double median_nearer_zero(double *values, size_t count) {
    double lower = quantile(values, count, 0.5);
    double upper = value_of_rank(values, count, count / 2);
    return fabs(lower) < fabs(upper) ? lower : upper;
}
