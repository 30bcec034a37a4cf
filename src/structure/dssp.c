#include "structure/dssp.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/threads.h"
#include "model/secondary.h"
#include "structure/point_grid.h"
#include "structure/polymer.h"

/* The paper's constants, in angstrom and kcal/mol. */
#define COUPLING 27.888
#define BOND_ENERGY (-0.5)
#define BOND_REACH 9.0 /* between alpha carbons */

/* A real protein has about 25 residues within that reach. The limit keeps a heap of them from taking long. */
enum { MOST_NEIGHBORS = 1000 };

typedef enum State { LOOP, STRAND, HELIX_3, HELIX_4, HELIX_5 } State;

typedef struct Peptide {
    const Monomer *monomer;
    Triple n, h, c, o;
    uint32_t stretch;     /* residues with no break between them share it */
    int32_t acceptors[2]; /* whose C=O groups its N-H binds best, or -1 */
    bool donates;
    State state;
} Peptide;

typedef struct Bridge {
    int32_t i, j; /* i comes first */
    bool is_parallel;
} Bridge;

typedef struct Dssp {
    Peptide *peptides;
    Triple *alphas;
    int32_t count;
    PointGrid grid;
    Bridge *bridges;
    size_t bridge_count, bridge_capacity;
} Dssp;

static void gather_peptides(Dssp *dssp, const Polymer *polymer) {
    for (const Monomer *monomer = polymer->monomers; monomer < polymer->monomers + polymer->count;
         monomer++) {
        if (monomer->is_nucleotide || !monomer_has_backbone(monomer)) {
            continue;
        }
        Peptide *peptide = &dssp->peptides[dssp->count];
        const Column *residues = polymer->sites.residues;
        const char *name = residues->labels[column_label_index(residues, monomer->first_row)];
        bool follows = dssp->count > 0 && monomer->is_linked && peptide[-1].monomer == monomer - 1;
        *peptide = (Peptide){.monomer = monomer,
                             .n = polymer_point(polymer, monomer->atoms[ATOM_N]),
                             .c = polymer_point(polymer, monomer->atoms[ATOM_C]),
                             .o = polymer_point(polymer, monomer->atoms[ATOM_O]),
                             .stretch = follows ? peptide[-1].stretch : (uint32_t)dssp->count,
                             .acceptors = {-1, -1},
                             .donates = follows && !span_among(span_of(name), "PRO HYP")};
        if (peptide->donates) { /* the hydrogen points opposite to the oxygen across the peptide bond */
            peptide->h = triple_along(peptide->n, triple_unit(triple_sub(peptide[-1].c, peptide[-1].o)), 1);
        }
        dssp->alphas[dssp->count++] = polymer_point(polymer, monomer->atoms[ATOM_CA]);
    }
}

static double nearness(Triple a, Triple b) {
    Triple apart = triple_sub(a, b);
    return 1 / sqrt(triple_dot(apart, apart));
}

static void find_acceptors(void *context, size_t begin, size_t end) {
    const Dssp *dssp = context;
    for (size_t i = begin; i < end; i++) {
        Peptide *donor = &dssp->peptides[i];
        double best[2] = {BOND_ENERGY, BOND_ENERGY};
        Nearby near = nearby(&dssp->grid, dssp->alphas[i]);
        for (int seen = 0; donor->donates && seen < MOST_NEIGHBORS && nearby_next(&near); seen++) {
            const Peptide *other = &dssp->peptides[near.index];
            double energy = COUPLING * (nearness(other->o, donor->n) + nearness(other->c, donor->h) -
                                        nearness(other->o, donor->h) - nearness(other->c, donor->n));
            if (energy < best[1] && other != donor && other + 1 != donor) {
                int rank = energy >= best[0];
                best[1] = best[0];
                donor->acceptors[1] = donor->acceptors[0];
                best[rank] = energy;
                donor->acceptors[rank] = (int32_t)near.index;
            }
        }
    }
}

static bool is_unbroken(const Dssp *dssp, int32_t first, int32_t last) {
    return first >= 0 && last < dssp->count && dssp->peptides[first].stretch == dssp->peptides[last].stretch;
}

/* Whether the C=O of `acceptor` binds the N-H of `donor`. */
static bool binds(const Dssp *dssp, int32_t acceptor, int32_t donor) {
    return dssp->peptides[donor].acceptors[0] == acceptor || dssp->peptides[donor].acceptors[1] == acceptor;
}

static bool add_bridges_of(Dssp *dssp, int32_t i, orbray_error *error) {
    Nearby near = nearby(&dssp->grid, dssp->alphas[i]);
    for (int seen = 0; seen < MOST_NEIGHBORS && nearby_next(&near); seen++) {
        int32_t j = (int32_t)near.index;
        if (j < i + 3 || !is_unbroken(dssp, j - 1, j + 1)) {
            continue;
        }
        bool parallel = (binds(dssp, i - 1, j) && binds(dssp, j, i + 1)) ||
                        (binds(dssp, j - 1, i) && binds(dssp, i, j + 1));
        if (parallel || (binds(dssp, i, j) && binds(dssp, j, i)) ||
            (binds(dssp, i - 1, j + 1) && binds(dssp, j - 1, i + 1))) {
            if (!array_reserve(&dssp->bridges, &dssp->bridge_capacity, dssp->bridge_count + 1, sizeof(Bridge),
                               error)) {
                return false;
            }
            dssp->bridges[dssp->bridge_count++] = (Bridge){i, j, parallel};
        }
    }
    return true;
}

static void mark(const Dssp *dssp, int32_t first, int32_t last, State state) {
    for (int32_t i = first; i <= last; i++) {
        dssp->peptides[i].state = state;
    }
}

/* Two bridges of a kind are one ladder if at most one residue lies between them on one strand, and at most
 * four on the other. Such a bulge is strand too. */
static void mark_ladders(const Dssp *dssp) {
    const Bridge *end = dssp->bridges + dssp->bridge_count;
    for (const Bridge *bridge = dssp->bridges; bridge < end; bridge++) {
        for (const Bridge *next = bridge; next < end && next->i - bridge->i < 6; next++) {
            int32_t low = bridge->is_parallel ? bridge->j : next->j;
            int32_t high = bridge->is_parallel ? next->j : bridge->j;
            int32_t step = next->i - bridge->i;
            if (next->is_parallel == bridge->is_parallel && (step > 0 || next == bridge) && high >= low &&
                high - low < (step < 3 ? 6 : 3) && is_unbroken(dssp, bridge->i, next->i) &&
                is_unbroken(dssp, low, high)) {
                mark(dssp, bridge->i, next->i, STRAND);
                mark(dssp, low, high, STRAND);
            }
        }
    }
}

/* Two turns in a row make a helix. It takes only residues whose state is among the bits of `yielding`. */
static void mark_helices(const Dssp *dssp, int32_t pitch, State state, unsigned yielding) {
    for (int32_t i = 1; i + pitch < dssp->count; i++) {
        bool fits = is_unbroken(dssp, i - 1, i + pitch) && binds(dssp, i - 1, i - 1 + pitch) &&
                    binds(dssp, i, i + pitch);
        for (int32_t k = i; fits && k < i + pitch; k++) {
            fits = yielding >> dssp->peptides[k].state & 1;
        }
        if (fits) {
            mark(dssp, i, i + pitch - 1, state);
        }
    }
}

static bool find_states(Dssp *dssp, int threads, orbray_error *error) {
    if (!point_grid_make(&dssp->grid, dssp->alphas, (size_t)dssp->count, BOND_REACH, error)) {
        return false;
    }
    parallel_for(threads, (size_t)dssp->count, 512, find_acceptors, dssp);
    for (int32_t i = 0; i < dssp->count; i++) {
        if (is_unbroken(dssp, i - 1, i + 1) && !add_bridges_of(dssp, i, error)) {
            return false;
        }
    }
    mark_ladders(dssp);
    mark_helices(dssp, 4, HELIX_4, ~0U);
    mark_helices(dssp, 3, HELIX_3, 1U << LOOP | 1U << HELIX_3);
    mark_helices(dssp, 5, HELIX_5, 1U << LOOP | 1U << HELIX_4 | 1U << HELIX_5);
    return true;
}

bool dssp_assign(const Particles *particles, uint32_t *of_row, int threads, orbray_error *error) {
    Polymer polymer;
    Dssp dssp = {0};
    bool ok = polymer_find(&polymer, particles, error) &&
              (dssp.peptides = array_new(polymer.count, sizeof(Peptide), error)) &&
              (dssp.alphas = array_new(polymer.count, sizeof(Triple), error));
    if (ok) {
        gather_peptides(&dssp, &polymer);
        ok = find_states(&dssp, threads, error);
    }
    for (const Peptide *at = dssp.peptides; ok && at < dssp.peptides + dssp.count; at++) {
        for (uint32_t row = at->monomer->first_row; row < at->monomer->end_row; row++) {
            of_row[row] = at->state == LOOP     ? SECONDARY_COIL
                          : at->state == STRAND ? SECONDARY_STRAND
                                                : SECONDARY_HELIX;
        }
    }
    point_grid_free(&dssp.grid);
    free(dssp.peptides);
    free(dssp.alphas);
    free(dssp.bridges);
    polymer_free(&polymer);
    return ok;
}
