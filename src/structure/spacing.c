/* Takes linear time and no memory to speak of. A few probe particles first find their neighbours in a sample,
 * which bounds the answer. Then a larger sample, and last every particle, is looked up in a hash grid of
 * the probes' surroundings. */
#include "structure/spacing.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/quantile.h"
#include "base/threads.h"

enum { PROBES = SPACING_PROBES, BOUNDING_SAMPLE = 4096, BUCKET_BITS = 15, CELLS_AROUND = 8 };

typedef struct Entry {
    uint16_t probe;
    uint16_t next; /* in its bucket, from 1 */
} Entry;

typedef struct Search {
    const Layer *layer;
    size_t step;          /* between the rows that are looked up */
    pthread_mutex_t lock; /* of the distances */
    Triple probes[PROBES];
    double nearest_squared[PROBES];
    size_t count;
    double cells_per_unit;
    uint16_t buckets[1 << BUCKET_BITS];
    Entry entries[PROBES * CELLS_AROUND + 1];
} Search;

static void offer(const Search *search, size_t probe, Triple center, double nearest_squared[PROBES]) {
    Triple apart = triple_sub(center, search->probes[probe]);
    double squared = triple_dot(apart, apart);
    if (squared > 0 && squared < nearest_squared[probe]) {
        nearest_squared[probe] = squared;
    }
}

static double median_nearest(const Search *search) {
    double values[PROBES];
    for (size_t i = 0; i < search->count; i++) {
        values[i] = search->nearest_squared[i];
    }
    return sqrt(quantile(values, search->count, 0.5));
}

/* Numbers the cells along an axis. Adding this constant rounds to a whole number, and leaves it in the low
 * bits. */
static inline uint64_t cell_at(double place) {
    const double rounded = place + 0x1.8p52;
    uint64_t bits;
    memcpy(&bits, &rounded, sizeof bits);
    return bits;
}

/* The bucket of the cell at `point`, or of one of the seven beyond it, which the bits of `corner` choose. */
static inline size_t bucket_of(Triple point, unsigned corner) {
    return ((cell_at(point.x) + (corner & 1)) * 0x9e3779b97f4a7c15U +
            (cell_at(point.y) + (corner >> 1 & 1)) * 0xc2b2ae3d27d4eb4fU +
            (cell_at(point.z) + (corner >> 2)) * 0x165667b19e3779f9U) >>
           (64 - BUCKET_BITS);
}

static void search_rows(void *context, size_t begin, size_t end) {
    Search *search = context;
    double nearest_squared[PROBES];
    for (size_t probe = 0; probe < PROBES; probe++) {
        nearest_squared[probe] = INFINITY;
    }
    for (size_t i = begin; i < end; i++) {
        Triple center = layer_center(search->layer, i * search->step);
        for (uint16_t at = search->buckets[bucket_of(triple_scale(center, search->cells_per_unit), 0)]; at;
             at = search->entries[at].next) {
            offer(search, search->entries[at].probe, center, nearest_squared);
        }
    }
    pthread_mutex_lock(&search->lock);
    for (size_t probe = 0; probe < PROBES; probe++) {
        search->nearest_squared[probe] = fmin(search->nearest_squared[probe], nearest_squared[probe]);
    }
    pthread_mutex_unlock(&search->lock);
}

/* Cells are twice the bound across, so eight of them hold all that is within the bound of a probe. */
static double tighten(Search *search, size_t step, double bound) {
    memset(search->buckets, 0, sizeof search->buckets);
    search->step = step;
    search->cells_per_unit = 0.5 / bound;
    uint16_t used = 0;
    for (size_t probe = 0; probe < search->count; probe++) {
        Triple least =
            triple_sub(triple_scale(search->probes[probe], search->cells_per_unit), triple(0.5, 0.5, 0.5));
        for (unsigned corner = 0; corner < CELLS_AROUND; corner++) {
            uint16_t *bucket = &search->buckets[bucket_of(least, corner)];
            search->entries[++used] = (Entry){(uint16_t)probe, *bucket};
            *bucket = used;
        }
    }
    parallel_for(search->layer->threads, search->layer->count / step, ROWS_A_PIECE, search_rows, search);
    return median_nearest(search);
}

static double search_sample(Search *search, size_t size) {
    const Layer *layer = search->layer;
    for (size_t i = 0; i < size; i++) {
        Triple center = layer_center(layer, sample_index(i, size, layer->count));
        for (size_t probe = 0; probe < search->count; probe++) {
            offer(search, probe, center, search->nearest_squared);
        }
    }
    return search->count ? median_nearest(search) : 0;
}

bool layer_spacing(const Layer *layer, double *spacing, orbray_error *error) {
    Search *search = array_zeroed(1, sizeof *search, error);
    if (!search) {
        return false;
    }
    search->layer = layer;
    search->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    search->count = sample_size(layer->count, PROBES);
    for (size_t probe = 0; probe < search->count; probe++) {
        search->probes[probe] = layer_center(layer, sample_index(probe, search->count, layer->count));
        search->nearest_squared[probe] = INFINITY;
    }
    /* A small layer is done sooner with a looser bound, unless all of that sample lies at one point. */
    size_t most = sample_size(layer->count, BOUNDING_SAMPLE);
    size_t size = layer->count > PROBES ? sample_size(layer->count / 16, most) : most;
    *spacing = search_sample(search, size);
    if (!isfinite(*spacing)) {
        size = most;
        *spacing = search_sample(search, size);
    }
    if (size < layer->count && isfinite(*spacing)) {
        /* The middle search takes the geometric mean of the sample's rows and the layer's. */
        size_t step = (size_t)sqrt((double)layer->count / (double)size) | 1;
        *spacing = tighten(search, 1, tighten(search, step, *spacing));
    }
    *spacing = isfinite(*spacing) ? *spacing : 0;
    free(search);
    return true;
}
