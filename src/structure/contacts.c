/* Files seldom give bond orders, and often no hydrogens. So what can donate and accept is read from an atom's
 * neighbours and the lengths of its bonds. Lengths are in angstrom. */
#include "structure/contacts.h"

#include <stdlib.h>
#include <string.h>

#include "base/lines.h"
#include "base/memory.h"
#include "structure/marks.h"
#include "structure/point_grid.h"

#define LONGEST 3.5 /* from donor to acceptor */
#define SHORTEST 2.2
#define LONGEST_TO_METAL 2.8
#define BOND_TOLERANCE 0.45
#define LONGEST_CARBONYL 1.30 /* a hydroxyl's bond is longer, and a carboxylate's shorter */
#define LONGEST_NITRILE 1.2

/* In degrees. */
#define LEAST_AT_HYDROGEN 120.0 /* donor - hydrogen ... acceptor */
#define LEAST_AT_END 85.0       /* neighbour - atom ... partner, at either end */

#define HYDROGEN_BOND_LENGTH 1.0 /* for a hydrogen whose place follows from its atom's neighbours */

enum { MOST_NEIGHBOURS = 4 };

/* The atoms that are bonded to one. Metals are counted apart. */
typedef struct Neighbours {
    uint32_t heavy[MOST_NEIGHBOURS], hydrogens[MOST_NEIGHBOURS];
    int heavy_count, hydrogen_count;
    const Atom *metal; /* one that it is bound to, or NULL */
} Neighbours;

typedef struct Polar {
    uint32_t atom;
    Neighbours bonded;
    bool donates, accepts;
} Polar;

typedef struct Search {
    Pocket *pocket;
    PointGrid grid;
    bool *has_hydrogens; /* by residue */
    bool has_groups;
    size_t visits;
} Search;

static bool is_element(const Atom *atom, const char *symbols) {
    return atom->element && span_among(span_of(atom->element->symbol), symbols);
}

static bool is_metal(const Atom *atom) {
    return atom->element && element_family(atom->element) == FAMILY_METAL;
}

static double distance_between(const Search *search, uint32_t atom, uint32_t other) {
    return triple_length(triple_sub(search->pocket->points[atom], search->pocket->points[other]));
}

static double degrees_at(Triple corner, Triple one, Triple other) {
    Triple arms[2] = {triple_sub(one, corner), triple_sub(other, corner)};
    return atan2(triple_length(triple_cross(arms[0], arms[1])), triple_dot(arms[0], arms[1])) /
           RADIANS_PER_DEGREE;
}

/* Atoms of two frames of an overlay never meet. */
static bool can_meet(const Atom *atom, const Atom *other) {
    const Particles *ours = atom->layer->particles;
    const Particles *theirs = other->layer->particles;
    return !ours->is_overlay || !theirs->is_overlay ||
           column_value(particles_find(ours, FRAME_COLUMN), atom->row) ==
               column_value(particles_find(theirs, FRAME_COLUMN), other->row);
}

static bool are_bonded(const Atom *atom, const Atom *other, double distance) {
    return atom != other && other->element &&
           distance <=
               (double)(atom->element->covalent_radius + other->element->covalent_radius) + BOND_TOLERANCE;
}

static Neighbours neighbours_of(Search *search, uint32_t index) {
    const Atom *atoms = search->pocket->atoms;
    Neighbours found = {0};
    for (Nearby near = nearby(&search->grid, search->pocket->points[index]); nearby_next(&near);
         search->visits++) {
        const Atom *other = &atoms[near.index];
        if (!can_meet(&atoms[index], other)) {
            continue;
        }
        found.metal =
            is_metal(other) && near.squared <= LONGEST_TO_METAL * LONGEST_TO_METAL ? other : found.metal;
        if (!are_bonded(&atoms[index], other, sqrt(near.squared)) || is_metal(other)) {
            continue;
        }
        bool is_hydrogen = is_element(other, "H D");
        int *count = is_hydrogen ? &found.hydrogen_count : &found.heavy_count;
        if (*count < MOST_NEIGHBOURS) {
            (is_hydrogen ? found.hydrogens : found.heavy)[(*count)++] = near.index;
        }
    }
    return found;
}

static bool is_amide(Search *search, const Neighbours *of_nitrogen) {
    bool found = false;
    for (int i = 0; i < of_nitrogen->heavy_count; i++) {
        uint32_t carbon = of_nitrogen->heavy[i];
        Neighbours next = neighbours_of(search, carbon);
        for (int k = 0; k < next.heavy_count; k++) {
            found = found || (is_element(&search->pocket->atoms[next.heavy[k]], "O") &&
                              distance_between(search, carbon, next.heavy[k]) <= LONGEST_CARBONYL);
        }
    }
    return found;
}

/* An amine with three neighbours can take a proton. The three angles of a flat nitrogen add up to 360. */
static bool is_pyramid(const Search *search, const Polar *polar) {
    const Triple *points = search->pocket->points;
    double sum = 0;
    for (int i = 0; i < 3; i++) {
        sum += degrees_at(points[polar->atom], points[polar->bonded.heavy[i]],
                          points[polar->bonded.heavy[(i + 1) % 3]]);
    }
    return sum < 342;
}

static void judge_nitrogen(Search *search, Polar *polar) {
    const Atom *atom = &search->pocket->atoms[polar->atom];
    const Neighbours *bonded = &polar->bonded;
    const Column *residues = layer_labels(atom->layer, "residue");
    Span residue = span_of(residues ? column_label(residues, atom->row) : "");
    bool is_nitrile =
        bonded->heavy_count == 1 && distance_between(search, polar->atom, bonded->heavy[0]) < LONGEST_NITRILE;
    bool is_amine = bonded->heavy_count == 3 && is_pyramid(search, polar);
    bool is_in_ring =
        bonded->heavy_count == 2 && !span_among(residue, "ARG TRP") && !is_amide(search, bonded);
    polar->donates = ((bonded->heavy_count < 3 && !is_nitrile) || is_amine) && !bonded->metal;
    polar->accepts = (is_nitrile || is_amine || is_in_ring) && !atom->is_peptide && !bonded->metal &&
                     !bonded->hydrogen_count;
}

/* Where a residue has hydrogens, an atom without any donates none. */
static Polar polar_of(Search *search, uint32_t index) {
    const Atom *atoms = search->pocket->atoms;
    Polar polar = {index, neighbours_of(search, index), .accepts = true};
    const Neighbours *bonded = &polar.bonded;
    if (is_element(&atoms[index], "N")) {
        judge_nitrogen(search, &polar);
    } else {
        polar.donates = bonded->heavy_count == 0 ||
                        (bonded->heavy_count == 1 && !is_element(&atoms[bonded->heavy[0]], "P S") &&
                         distance_between(search, index, bonded->heavy[0]) > LONGEST_CARBONYL);
    }
    polar.donates = bonded->hydrogen_count || (polar.donates && !search->has_hydrogens[atoms[index].residue]);
    return polar;
}

/* Whether no neighbour stands in the way of the partner, or is bonded to it too. */
static bool faces(const Search *search, const Polar *polar, uint32_t partner) {
    const Triple *points = search->pocket->points;
    bool is_clear = true;
    for (int i = 0; i < polar->bonded.heavy_count; i++) {
        is_clear = is_clear && degrees_at(points[polar->atom], points[polar->bonded.heavy[i]],
                                          points[partner]) >= LEAST_AT_END;
    }
    return is_clear;
}

/* Whether the donor can point a hydrogen at the acceptor. `*from` becomes the atom where the dashes start:
 * the hydrogen if it shows, and otherwise the donor. */
static bool can_donate(const Search *search, const Polar *donor, const Polar *acceptor, uint32_t *from) {
    const Triple *points = search->pocket->points;
    const Neighbours *bonded = &donor->bonded;
    Triple at = points[donor->atom];
    Triple away = triple(0, 0, 0);
    double widest = bonded->hydrogen_count ? 0 : 180;
    *from = donor->atom;
    for (int i = 0; i < bonded->heavy_count; i++) {
        away = triple_along(away, triple_unit(triple_sub(at, points[bonded->heavy[i]])), 1);
    }
    if (!bonded->hydrogen_count && bonded->heavy_count >= 2) {
        widest =
            degrees_at(triple_along(at, triple_unit(away), HYDROGEN_BOND_LENGTH), at, points[acceptor->atom]);
    }
    for (int i = 0; i < bonded->hydrogen_count; i++) {
        double angle = degrees_at(points[bonded->hydrogens[i]], at, points[acceptor->atom]);
        *from = angle > widest && search->pocket->atoms[bonded->hydrogens[i]].is_stick ? bonded->hydrogens[i]
                                                                                       : *from;
        widest = fmax(widest, angle);
    }
    return donor->donates && acceptor->accepts && widest >= LEAST_AT_HYDROGEN;
}

static bool share_group(const Atom *atom, const Atom *other) {
    return atom->layer == other->layer && atom->part == other->part;
}

/* `atom` is a stick. A cartoon's backbone takes part too, with what is not itself in a cartoon. */
static bool may_pair(const Search *search, const Atom *atom, const Atom *other) {
    return atom->residue != other->residue && can_meet(atom, other) && atom->is_framed && other->is_framed &&
           (other->is_stick ? atom < other && !(search->has_groups && share_group(atom, other))
                            : other->is_peptide && !atom->is_in_cartoon);
}

/* The sticks of one layer already join a metal to what is near enough. */
static bool binds_metal(const Atom *metal, const Atom *other, double distance) {
    return is_metal(metal) && is_element(other, "N O S") && distance <= LONGEST_TO_METAL &&
           !(metal->layer == other->layer && metal->is_stick && other->is_stick &&
             are_bonded(metal, other, distance));
}

static bool try_pair(Search *search, uint32_t first, uint32_t second, orbray_error *error) {
    Pocket *pocket = search->pocket;
    const Atom *atom = &pocket->atoms[first];
    const Atom *other = &pocket->atoms[second];
    double distance = distance_between(search, first, second);
    uint32_t ends[2] = {first, second};
    bool binds = binds_metal(atom, other, distance) || binds_metal(other, atom, distance);
    if (distance >= SHORTEST && is_element(atom, "N O") && is_element(other, "N O")) {
        Polar polars[2] = {polar_of(search, first), polar_of(search, second)};
        for (int donor = 0; !binds && donor < 2; donor++) {
            ends[1] = polars[!donor].atom;
            binds = can_donate(search, &polars[donor], &polars[!donor], &ends[0]);
        }
        /* Two atoms on one metal are near each other for its sake. */
        binds = binds && !(polars[0].bonded.metal && polars[0].bonded.metal == polars[1].bonded.metal) &&
                faces(search, &polars[0], second) && faces(search, &polars[1], first);
    }
    if (binds && !other->is_stick) {
        other->layer->marks[other->row] |= 1U << MARK_BINDS;
    }
    return !binds ||
           pocket_add_dashes(pocket,
                             (Dashes){.ends = {triple_scale(pocket->points[ends[0]], pocket->angstrom),
                                               triple_scale(pocket->points[ends[1]], pocket->angstrom)}},
                             error);
}

static void survey_atoms(Search *search) {
    const Pocket *pocket = search->pocket;
    const Atom *stick = NULL;
    for (const Atom *atom = pocket->atoms; atom < pocket->atoms + pocket->count; atom++) {
        search->has_hydrogens[atom->residue] |= is_element(atom, "H D");
        if (atom->is_stick) {
            search->has_groups = search->has_groups || (stick && !share_group(stick, atom));
            stick = atom;
        }
    }
}

bool contacts_find(Pocket *pocket, size_t *count, orbray_error *error) {
    size_t before = pocket->dash_count;
    Search search = {.pocket = pocket};
    size_t residues = pocket->count ? (size_t)pocket->atoms[pocket->count - 1].residue + 1 : 0;
    bool ok = (search.has_hydrogens = array_zeroed(residues, sizeof(bool), error)) &&
              point_grid_make(&search.grid, pocket->points, pocket->count, LONGEST, error);
    if (ok) {
        survey_atoms(&search);
    }
    for (uint32_t i = 0; ok && i < pocket->count; i++) {
        const Atom *atom = &pocket->atoms[i];
        bool is_polar = atom->is_stick && (is_element(atom, "N O S") || is_metal(atom));
        for (Nearby near = nearby(&search.grid, pocket->points[i]); ok && is_polar && nearby_next(&near);) {
            ok = pocket_check_crowding(pocket, ++search.visits, error) &&
                 (!may_pair(&search, atom, &pocket->atoms[near.index]) ||
                  try_pair(&search, i, near.index, error));
        }
    }
    *count += pocket->dash_count - before;
    point_grid_free(&search.grid);
    free(search.has_hydrogens);
    return ok;
}
