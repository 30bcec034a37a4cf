/* Small-molecule CIF, in the core dictionary: a cell, its symmetry operations, and the sites of the
 * asymmetric unit. They come in any order, so the cell is filled only when the data block has ended. */
#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/number.h"
#include "formats/crystals/unit_cell.h"
#include "formats/molecules/cif.h"
#include "formats/parsing/atoms.h"
#include "formats/parsing/crystal.h"
#include "formats/parsing/symmetry.h"

enum { MOST_OPERATIONS = 4096 };

/* The fields of a site. */
enum { LABEL, SYMBOL, SITE_FIELDS };

/* What a data block has said so far. Starts zeroed. */
typedef struct Block {
    Crystal crystal;
    size_t site_capacity, operation_capacity;
    Table names; /* a row for each site */
    size_t unplaced;
    bool is_cartesian;
    double edges_and_angles[6];
    Quote group;        /* the name or number of a space group other than P 1 */
    int64_t group_line; /* 0 without one */
    int64_t sites_line;
    char formula[256];
} Block;

static Match detect(Span head) {
    return cif_is_core(head) ? MATCH_CERTAIN : MATCH_NO;
}

static Place place_of(const Cif *cif) {
    return stream_place(&cif->reader->stream);
}

static bool has(const Cif *cif, const char *tag) {
    return span_length(cif_named(cif, tag)) > 0;
}

static bool read_cell(Block *block, const Cif *cif, orbray_error *error) {
    static const char *const tags[] = {"cell_length_a",    "cell_length_b",   "cell_length_c",
                                       "cell_angle_alpha", "cell_angle_beta", "cell_angle_gamma"};
    for (size_t i = 0; i < COUNT_OF(tags); i++) {
        if (has(cif, tags[i]) && !cif_number(cif, tags[i], &block->edges_and_angles[i], error)) {
            return false;
        }
    }
    return true;
}

static void read_group(Block *block, const Cif *cif) {
    static const char *const tags[] = {
        "symmetry_space_group_name_H-M", "space_group_name_H-M_alt",    "symmetry_space_group_name_Hall",
        "space_group_name_Hall",         "space_group_IT_number",       "symmetry_Int_Tables_number",
        "space_group_magn_name_BNS",     "space_group_magn_number_BNS", "space_group_ssg_name"};
    for (size_t i = 0; !block->group_line && i < COUNT_OF(tags); i++) {
        Span name = cif_named(cif, tags[i]);
        if (span_length(name) > 0 && !span_is(name, "P 1") && !span_among(name, "P1 1 1.1")) {
            block->group = span_quote(name);
            block->group_line = place_of(cif).line;
        }
    }
}

static bool add_operation(Block *block, Span text, Place place, orbray_error *error) {
    Crystal *crystal = &block->crystal;
    if (crystal->operation_count == MOST_OPERATIONS) {
        return fail_at(error, place, "there are more symmetry operations than the limit of %d",
                       MOST_OPERATIONS);
    }
    return array_reserve(&crystal->operations, &block->operation_capacity, crystal->operation_count + 1,
                         sizeof(Affine), error) &&
           (symmetry_parse(text, &crystal->operations[crystal->operation_count++]) ||
            fail_at(error, place, "%s is not a symmetry operation, such as '-x, 1/2+y, z'",
                    span_quote(text).chars));
}

static bool add_names(Table *names, const Cif *cif, orbray_error *error) {
    static const char *const tags[SITE_FIELDS] = {"atom_site_label", "atom_site_type_symbol"};
    bool ok = true;
    for (size_t i = names->field_count; ok && i < SITE_FIELDS; i++) {
        ok = table_add(names, span_of(tags[i]), FIELD_LABEL, place_of(cif), error);
    }
    ok = ok && table_reserve(names, names->rows + 1, MAX_PARTICLES, error);
    for (size_t i = 0; ok && i < SITE_FIELDS; i++) {
        ok = field_parse(&names->fields[i], names->rows, cif_named(cif, tags[i]), '.', place_of(cif), error);
    }
    names->rows += ok;
    return ok;
}

static bool add_site(Block *block, const Cif *cif, orbray_error *error) {
    static const char *const tags[2][3] = {{"atom_site_fract_x", "atom_site_fract_y", "atom_site_fract_z"},
                                           {"atom_site_Cartn_x", "atom_site_Cartn_y", "atom_site_Cartn_z"}};
    Crystal *crystal = &block->crystal;
    CrystalSite site = {.occupancy = 1};
    block->is_cartesian = cif_find(cif, tags[0][0]) == CIF_ABSENT;
    block->sites_line = block->sites_line ? block->sites_line : place_of(cif).line;
    const char *const *axes = tags[block->is_cartesian];
    if (has(cif, "atom_site_occupancy") && !cif_number(cif, "atom_site_occupancy", &site.occupancy, error)) {
        return false;
    }
    if (!has(cif, axes[0]) || site.occupancy == 0 || span_is(cif_named(cif, "atom_site_calc_flag"), "dum")) {
        block->unplaced++;
        return true;
    }
    for (int axis = 0; axis < 3; axis++) {
        if (!cif_number(cif, axes[axis], &site.place.at[axis], error)) {
            return false;
        }
    }
    /* A group is a number, which is negative beside a special position, or a letter. */
    Span group = cif_named(cif, "atom_site_disorder_group");
    uint64_t number;
    group.begin += span_starts(group, "-");
    site.group = span_count(group, &number) ? (uint32_t)number
                 : group.begin < group.end  ? (uint8_t)*group.begin
                                            : 0;
    if (!add_names(&block->names, cif, error) ||
        !array_reserve(&crystal->sites, &block->site_capacity, crystal->site_count + 1, sizeof site, error)) {
        return false;
    }
    crystal->sites[crystal->site_count++] = site;
    return true;
}

/* Takes what is needed from a loop, or from one tag with its value. */
static bool read_rows(Block *block, Cif *cif, orbray_error *error) {
    int operation = cif_find(cif, "space_group_symop_operation_xyz");
    operation = operation == CIF_ABSENT ? cif_find(cif, "symmetry_equiv_pos_as_xyz") : operation;
    bool has_sites =
        cif_find(cif, "atom_site_fract_x") != CIF_ABSENT || cif_find(cif, "atom_site_Cartn_x") != CIF_ABSENT;
    for (bool found, is_first = true; cif_next_row(cif, &found, error); is_first = false) {
        if (!found) {
            return true;
        }
        if (is_first && has(cif, "chemical_formula_sum")) {
            snprintf(block->formula, sizeof block->formula, "%s",
                     cif_named(cif, "chemical_formula_sum").begin);
        }
        if (is_first) {
            read_group(block, cif);
        }
        Span text = cif_value(cif, operation);
        if ((is_first && !read_cell(block, cif, error)) || (has_sites && !add_site(block, cif, error)) ||
            (span_length(text) > 0 && !add_operation(block, text, place_of(cif), error))) {
            return false;
        }
    }
    return false;
}

static void block_free(Block *block) {
    free(block->crystal.sites);
    free(block->crystal.operations);
    table_free(&block->names);
    *block = (Block){.edges_and_angles = {0, 0, 0, 90, 90, 90}};
}

/* Reads the first data block that has sites. */
static bool read_block(Block *block, Cif *cif, orbray_error *error) {
    for (size_t number = SIZE_MAX; cif_next_category(cif, error); number = cif->blocks) {
        if (!cif->category[0]) {
            return block->crystal.site_count > 0 ||
                   fail_at(
                       error, place_of(cif),
                       "no _atom_site_fract_x places an atom: the file is truncated, or holds no structure");
        }
        if (cif->blocks != number && block->crystal.site_count > 0) {
            notify_at(cif->reader->notices, place_of(cif), "only the first data block with atoms is read");
            return true;
        }
        if (cif->blocks != number) {
            block_free(block);
        }
        if (!read_rows(block, cif, error)) {
            return false;
        }
    }
    return false;
}

static bool complete_cell(Block *block, const Reader *reader, orbray_error *error) {
    Crystal *crystal = &block->crystal;
    Place place = {.file = reader->stream.name, .line = block->group_line};
    if (block->group_line && crystal->operation_count == 0) {
        return fail_at(
            error, place,
            "the space group is %s, but its symmetry operations are not listed; have ASE apply them: "
            "ase convert in.cif out.extxyz",
            block->group.chars);
    }
    if (block->group_line && crystal->operation_count == 1) {
        notify_at(reader->notices, place,
                  "the space group is %s, but only one operation is listed, so the sites are taken to fill "
                  "the cell",
                  block->group.chars);
    }
    place.line = block->sites_line;
    crystal->cell = cell_from_angles(block->edges_and_angles, block->edges_and_angles + 3);
    if (!crystal->cell.present && (!block->is_cartesian || crystal->operation_count > 1)) {
        return fail_at(error, place,
                       "the sites need a cell, and _cell_length_a and the like give none with a volume");
    }
    Lattice lattice = lattice_of(&crystal->cell);
    for (size_t i = 0; block->is_cartesian && crystal->cell.present && i < crystal->site_count; i++) {
        Triple at = crystal->sites[i].place;
        for (int axis = 0; axis < 3; axis++) {
            crystal->sites[i].place.at[axis] = triple_dot(at, lattice.duals[axis]);
        }
    }
    return crystal->operation_count > 0 || add_operation(block, span_of("x,y,z"), place, error);
}

static const char *name_of(const Block *block, int field, size_t site) {
    const Field *names = &block->names.fields[field];
    return names->labels.names[((const uint32_t *)names->values)[site]];
}

/* A symbol or a label starts with the element, as Fe3+, Ow1 and C12A do. In a label such as CA1 or HO2, the
 * formula tells whether the second letter is part of it. */
static const char *element_of(const Block *block, size_t site) {
    const char *symbol = name_of(block, SYMBOL, site);
    const char *name = symbol[0] ? symbol : name_of(block, LABEL, site);
    if (span_starts(span_of(name), "Wat")) { /* water, among minerals */
        return "O";
    }
    const Element *one = name[0] ? atom_element_of_symbol((Span){name, name + 1}) : NULL;
    const Element *two =
        name[0] && is_letter(name[1]) ? atom_element_of_symbol((Span){name, name + 2}) : NULL;
    if (two && one && !symbol[0] && block->formula[0] && !strstr(block->formula, two->symbol) &&
        strstr(block->formula, one->symbol)) {
        two = NULL;
    }
    return two ? two->symbol : one ? one->symbol : "X";
}

static bool fill_table(Table *table, const Block *block, const CrystalAtom *atoms, size_t count,
                       orbray_error *error) {
    enum { OCCUPANCY = 3, ELEMENT, NAME };
    static const char *const names[] = {"x", "y", "z", "occupancy", "element", "name"};
    bool ok = true;
    for (size_t i = 0; ok && i < COUNT_OF(names); i++) {
        ok = table_add(table, span_of(names[i]), i < ELEMENT ? FIELD_F64 : FIELD_LABEL, (Place){0}, error);
    }
    ok = ok && table_reserve(table, count, count, error);
    for (; ok && table->rows < count; table->rows++) {
        size_t row = table->rows, site = atoms[row].site;
        for (int axis = 0; axis < 3; axis++) {
            field_set(&table->fields[axis], row, atoms[row].center.at[axis]);
        }
        field_set(&table->fields[OCCUPANCY], row, block->crystal.sites[site].occupancy);
        ok = field_parse(&table->fields[ELEMENT], row, span_of(element_of(block, site)), '.', (Place){0},
                         error) &&
             field_parse(&table->fields[NAME], row, span_of(name_of(block, LABEL, site)), '.', (Place){0},
                         error);
    }
    return ok;
}

static void announce_disorder(const Reader *reader, const Block *block, const CrystalAtom *atoms,
                              size_t count) {
    Place place = {.file = reader->stream.name, .line = block->sites_line};
    size_t kept = 0, partial = 0;
    for (size_t i = 0; i < count; i++) {
        bool is_new = i == 0 || atoms[i].site != atoms[i - 1].site;
        kept += is_new;
        partial += is_new && block->crystal.sites[atoms[i].site].occupancy < 1;
    }
    size_t total = block->crystal.site_count + block->unplaced;
    if (block->unplaced) {
        notify_at(reader->notices, place,
                  "left out %zu of the %zu sites, for having no position or no occupancy", block->unplaced,
                  total);
    }
    if (kept < block->crystal.site_count) {
        notify_at(reader->notices, place,
                  "left out %zu of the %zu sites; of those that share a place or are alternatives, the most "
                  "occupied is drawn",
                  block->crystal.site_count - kept, total);
    }
    if (partial) {
        notify_at(
            reader->notices, place,
            "partly occupied sites are drawn as whole atoms (%zu of %zu); --color-by occupancy shows them",
            partial, kept);
    }
}

static bool read_core_cif(Reader *reader, Particles *particles, orbray_error *error) {
    Cif cif = {.reader = reader, .has_whole_tags = true};
    Block block = {0};
    CrystalAtom *atoms = NULL;
    size_t count;
    bool ok = read_block(&block, &cif, error) && complete_cell(&block, reader, error);
    if (ok && particles) {
        Place place = {.file = reader->stream.name, .line = block.sites_line};
        ok = (atoms = unit_cell_fill(&block.crystal, &count, place, error)) &&
             fill_table(&reader->table, &block, atoms, count, error) &&
             table_finish(&reader->table, particles, error);
        particles->kind = PARTICLES_MOLECULE;
        particles->is_unit_certain = true;
        particles->cell = block.crystal.cell;
    }
    if (ok && particles) {
        announce_disorder(reader, &block, atoms, count);
    }
    free(atoms);
    block_free(&block);
    cif_free(&cif);
    return ok;
}

const Format core_cif_format = {
    .name = "core-cif",
    .extensions = "cif",
    .single_frame = true,
    .detect = detect,
    .read = read_core_cif,
};
