#include "base/quantile.h"

#include <stdlib.h>

size_t sample_index(size_t i, size_t size, size_t count) {
    size_t begin = i * count / size;
    return begin + (i * 2654435761U >> 7) % ((i + 1) * count / size - begin);
}

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

void sort_ascending(double *values, size_t count) {
    qsort(values, count, sizeof *values, ascending);
}

double quantile(double *values, size_t count, double share) {
    sort_ascending(values, count);
    return values[(size_t)(share * (double)(count - 1))];
}
