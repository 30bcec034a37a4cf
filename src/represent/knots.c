#include "represent/knots.h"

#include "model/secondary.h"

static const Triple ANY_WAY = {.at = {0, 0, 0}};

typedef struct Stretch {
    const Polymer *polymer;
    const Monomer *monomers;
    Knot *knots;
    size_t count;
} Stretch;

static Triple guide_of(const Stretch *stretch, size_t i) {
    return polymer_point(stretch->polymer, stretch->monomers[i].guide);
}

/* From a residue toward the middle of its two neighbours. In a helix that is toward the axis. */
static Triple bend_at(const Stretch *stretch, size_t i) {
    Triple middle = triple_scale(triple_along(guide_of(stretch, i - 1), guide_of(stretch, i + 1), 1), 0.5);
    return triple_sub(middle, guide_of(stretch, i));
}

static Triple across_bend(const Stretch *stretch, size_t i) {
    return triple_cross(bend_at(stretch, i), triple_sub(guide_of(stretch, i + 1), guide_of(stretch, i - 1)));
}

/* A helix is wide along its axis. Its two ends bend toward residues outside it, so they take the axis from
 * further in. */
static Triple across_helix(const Stretch *stretch, size_t i, size_t first, size_t last) {
    if (i > first && i < last) {
        return across_bend(stretch, i);
    }
    size_t inner = i == first ? first + 1 : last - 2;
    return last - first < 3 ? ANY_WAY : triple_cross(bend_at(stretch, inner), bend_at(stretch, inner + 1));
}

static Triple carbonyl_of(const Stretch *stretch, size_t i) {
    const uint32_t *atoms = stretch->monomers[i].atoms;
    return triple_sub(polymer_point(stretch->polymer, atoms[ATOM_O]),
                      polymer_point(stretch->polymer, atoms[ATOM_C]));
}

/* A strand is wide along the hydrogen bonds to its neighbours in the sheet. The peptide bonds on the two
 * sides of a residue point opposite ways, except in a bulge. */
static Triple across_strand(const Stretch *stretch, size_t i) {
    if (!monomer_has_backbone(&stretch->monomers[i])) {
        return i > 0 && i + 1 < stretch->count ? across_bend(stretch, i) : ANY_WAY;
    }
    Triple after = carbonyl_of(stretch, i);
    Triple before =
        i > 0 && monomer_has_backbone(&stretch->monomers[i - 1]) ? carbonyl_of(stretch, i - 1) : ANY_WAY;
    return triple_along(after, before, triple_dot(after, before) < 0 ? -1 : 1);
}

/* A nucleic acid's ribbon turns its face to the bases. */
static Triple across_nucleic(const Stretch *stretch, size_t i) {
    const uint32_t *atoms = stretch->monomers[i].atoms;
    uint32_t base = atoms[ATOM_N9] != NO_ATOM ? atoms[ATOM_N9] : atoms[ATOM_N1];
    Triple along =
        triple_sub(guide_of(stretch, i + (i + 1 < stretch->count)), guide_of(stretch, i - (i > 0)));
    return base == NO_ATOM
               ? ANY_WAY
               : triple_cross(along, triple_sub(polymer_point(stretch->polymer, base), guide_of(stretch, i)));
}

/* The residues from `first` to `last` have one section. */
static void shape_run(const Stretch *stretch, size_t first, size_t last) {
    Section section = stretch->knots[first].section;
    bool is_short = last - first < (section == SECTION_HELIX ? 2 : 1);
    for (size_t i = first; i <= last; i++) {
        Knot *knot = &stretch->knots[i];
        if (is_short) {
            knot->section = SECTION_LOOP;
        } else if (section == SECTION_HELIX) {
            knot->across = across_helix(stretch, i, first, last);
        } else if (section == SECTION_NUCLEIC) {
            knot->across = across_nucleic(stretch, i);
        } else if (section ==
                   SECTION_STRAND) { /* halfway to the neighbours' middle, which irons out the pleats */
            knot->across = across_strand(stretch, i);
            knot->point = triple_along(knot->point,
                                       i > 0 && i + 1 < stretch->count ? bend_at(stretch, i) : ANY_WAY, 0.5);
        }
    }
}

/* Two helices that abut in the file's records often have different axes, so a residue of loop parts them. */
static bool starts_second_helix(const Column *ss, const Column *records, const Monomer *monomer) {
    uint32_t before = monomer[-1].guide;
    return records && secondary_at(ss, before) == SECONDARY_HELIX &&
           secondary_at(ss, monomer->guide) == SECONDARY_HELIX &&
           column_value(records, before) != column_value(records, monomer->guide);
}

void knots_place(Knot *knots, const Polymer *polymer, const Monomer *first, size_t count, bool is_plain) {
    static const Section SECTIONS[SECONDARY_KINDS] = {[SECONDARY_COIL] = SECTION_LOOP,
                                                      [SECONDARY_HELIX] = SECTION_HELIX,
                                                      [SECONDARY_STRAND] = SECTION_STRAND};
    Stretch stretch = {polymer, first, knots, count};
    const Column *ss = particles_find(polymer->sites.particles, "ss");
    const Column *records = particles_find(polymer->sites.particles, SECONDARY_RECORD_COLUMN);
    for (size_t i = 0; i < count; i++) {
        bool has_base = first[i].atoms[ATOM_N1] != NO_ATOM;
        bool is_loop = is_plain || (i > 0 && starts_second_helix(ss, records, &first[i]));
        Section section = is_loop                  ? SECTION_LOOP
                          : first[i].is_nucleotide ? (has_base ? SECTION_NUCLEIC : SECTION_LOOP)
                                                   : SECTIONS[secondary_at(ss, first[i].guide)];
        knots[i] = (Knot){guide_of(&stretch, i), ANY_WAY, section, first[i].guide};
    }
    for (size_t start = 0, i = 1; i <= count; i++) {
        if (i == count || knots[i].section != knots[start].section) {
            shape_run(&stretch, start, i - 1);
            start = i;
        }
    }
}
