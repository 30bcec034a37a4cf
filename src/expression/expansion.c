#include "expression/expansion.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/quantile.h"
#include "base/threads.h"
#include "model/sites.h"
#include "structure/images.h"
#include "structure/point_tree.h"

typedef struct Search {
    const Expansion *how;
    const Column *axes[3];
    Lattice lattice;
    Triple margins;
    PointTree tree; /* of the selection's images inside the cell */
    bool *rows;
} Search;

static void search_rows(void *context, size_t begin, size_t end) {
    const Search *search = context;
    for (size_t row = begin; row < end; row++) {
        if (search->rows[row]) {
            search->rows[row] = !search->how->leaves_out_selection;
            continue;
        }
        Images images = images_of(&search->lattice, columns_triple(search->axes, row), search->margins);
        while (!search->rows[row] && images_next(&images)) {
            search->rows[row] = point_tree_reaches(&search->tree, images.place, search->how->distance);
        }
    }
}

static bool expand_by_distance(const Expansion *how, const Particles *particles, int threads, bool *rows,
                               orbray_error *error) {
    Search search = {.how = how,
                     .axes = {particles_find(particles, "x"), particles_find(particles, "y"),
                              particles_find(particles, "z")},
                     .lattice = how->crosses_any_cell ? lattice_of(&particles->cell)
                                                      : lattice_for_contacts(&particles->cell),
                     .rows = rows};
    search.margins = margins_for_nearest(&search.lattice, how->distance);
    if (!margins_check(search.margins, how->distance, error)) {
        return false;
    }
    size_t count = 0;
    for (size_t row = 0; row < particles->count; row++) {
        count += rows[row];
    }
    Triple *points = array_new(count, sizeof *points, error);
    for (size_t row = 0, filled = 0; points && row < particles->count; row++) {
        if (rows[row]) {
            points[filled++] = image_inside(&search.lattice, columns_triple(search.axes, row));
        }
    }
    bool ok = points && point_tree_make(&search.tree, points, count, error);
    if (ok) {
        parallel_for(threads, particles->count, 1 << 12, search_rows, &search);
    }
    point_tree_free(&search.tree);
    free(points);
    return ok;
}

static bool share_label(const Column *column, size_t row, size_t other) {
    return !column || column_label_index(column, row) == column_label_index(column, other);
}

/* A residue is a run of rows, since numbers come again in a large file and in the copies of an assembly. */
static bool expand_to_residues(const Particles *particles, bool *rows, orbray_error *error) {
    const Column *insertions = particles_labels(particles, "insertion");
    const Column *segments = particles_labels(particles, "segment");
    Sites sites;
    bool ok = sites_bind(&sites, particles, error);
    for (size_t first = 0, end = 0; ok && first < particles->count; first = end) {
        bool is_selected = false;
        for (; end < particles->count && sites_share_residue(&sites, first, end) &&
               share_label(insertions, first, end) && share_label(segments, first, end);
             end++) {
            is_selected = is_selected || rows[end];
        }
        memset(rows + first, is_selected, end - first);
    }
    sites_free(&sites);
    return ok;
}

static int by_value(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static bool expand_by_value(const Column *column, size_t row_count, bool *rows, orbray_error *error) {
    double *values = array_new(row_count, sizeof *values, error);
    if (!values) {
        return false;
    }
    size_t count = 0;
    for (size_t row = 0; row < row_count; row++) {
        double value = column_value(column, row);
        if (rows[row] && !isnan(value) && (count == 0 || values[count - 1] != value)) {
            values[count++] = value;
        }
    }
    sort_ascending(values, count);
    for (size_t row = 0; row < row_count; row++) {
        double value = column_value(column, row);
        rows[row] = rows[row] || (!isnan(value) && bsearch(&value, values, count, sizeof value, by_value));
    }
    free(values);
    return true;
}

bool expansion_apply(const Expansion *how, const Particles *particles, int threads, bool *rows,
                     orbray_error *error) {
    return how->kind == EXPAND_DISTANCE  ? expand_by_distance(how, particles, threads, rows, error)
           : how->kind == EXPAND_RESIDUE ? expand_to_residues(particles, rows, error)
                                         : expand_by_value(how->column, particles->count, rows, error);
}
