/* Rows are joined into trees, one link at a time. Each row knows by how many cells it must move to lie beside
 * its parent, so a molecule may be of any length, and the cell of any shape. */
#include "structure/molecules.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "model/sites.h"
#include "structure/backbone.h"
#include "structure/bonds.h"

/* In angstrom: how near two molecules are where they touch. The second is for beads or bare alpha carbons. */
#define ATOM_CONTACT 4.5
#define BEAD_CONTACT 7.0

enum { LEAST_ATOMS_IN_RESIDUE = 5 }; /* on average, without hydrogens */

typedef struct TreeNode {
    Triple cells; /* how far it moves, beyond what its parent does */
    uint32_t parent;
    uint32_t size;   /* of a root's tree */
    bool is_endless; /* a root's tree is bonded to its own image; later, the row was in such a tree */
    bool is_chain;   /* a root's tree holds a protein or a nucleic acid */
} TreeNode;

typedef struct Forest {
    const Layer *layer;
    Lattice lattice;
    Sites sites;
    TreeNode *nodes;
} Forest;

/* It also hangs the row on the root, so that its `cells` then count from there. */
static uint32_t root_of(TreeNode *nodes, uint32_t row) {
    TreeNode *node = &nodes[row];
    while (nodes[node->parent].parent != node->parent) {
        node->cells = triple_along(node->cells, nodes[node->parent].cells, 1);
        node->parent = nodes[node->parent].parent;
    }
    return node->parent;
}

/* The same link, between the roots of its two rows. */
static Link between_roots(TreeNode *nodes, Link link) {
    const uint32_t roots[2] = {root_of(nodes, link.rows[0]), root_of(nodes, link.rows[1])};
    Triple apart = triple_sub(nodes[link.rows[0]].cells, nodes[link.rows[1]].cells);
    for (int axis = 0; axis < 3; axis++) {
        link.cells[axis] = (int32_t)fmin(fmax(link.cells[axis] + apart.at[axis], -INT32_MAX), INT32_MAX);
    }
    memcpy(link.rows, roots, sizeof roots);
    return link;
}

static Triple cells_of(const Link *link) {
    return triple(link->cells[0], link->cells[1], link->cells[2]);
}

/* The link is between two different roots. The smaller tree hangs on the larger. */
static void join_roots(TreeNode *nodes, const Link *link) {
    int upper = nodes[link->rows[1]].size > nodes[link->rows[0]].size;
    TreeNode *root = &nodes[link->rows[upper]];
    TreeNode *child = &nodes[link->rows[!upper]];
    child->parent = link->rows[upper];
    child->cells = triple_scale(cells_of(link), upper ? -1 : 1);
    root->size += child->size;
    root->is_endless = root->is_endless || child->is_endless;
    root->is_chain = root->is_chain || child->is_chain;
}

/* An ion is as near to its neighbours as a bonded atom would be, and could tie a molecule to its own image.
 */
static bool is_loose(const Sites *sites, const uint32_t rows[2]) {
    bool loose = false;
    for (int end = 0; end < 2; end++) {
        ResidueKind kind = site_kind(sites, rows[end]);
        loose = loose || kind == RESIDUE_WATER || kind == RESIDUE_ION;
    }
    return loose && !sites_share_residue(sites, rows[0], rows[1]);
}

/* It empties the list. */
static void join_all(Forest *forest, Bonds *bonds) {
    for (size_t i = 0; i < bonds->count; i++) {
        if (is_loose(&forest->sites, bonds->items[i].rows)) {
            continue;
        }
        Link link = between_roots(forest->nodes, bonds->items[i]);
        if (link.rows[0] != link.rows[1]) {
            join_roots(forest->nodes, &link);
        } else if (link.cells[0] || link.cells[1] || link.cells[2]) {
            forest->nodes[link.rows[0]].is_endless = true;
        }
    }
    bonds->count = 0;
}

/* `cutoff` is unset for bonds by the elements' radii. */
static bool find_bonds(Bonds *bonds, const Layer *layer, const Particles *particles, BondSource source,
                       Amount cutoff, orbray_error *error) {
    LayerSettings settings = *layer->settings;
    settings.bonds = (int)source;
    settings.bond_cutoff = cutoff;
    settings.polyhedra = NULL;
    settings.periodic_bonds = settings.ionic_bonds = true;
    Layer searched = {.settings = &settings};
    layer_use(&searched, particles);
    return bonds_find(bonds, &searched, error);
}

typedef struct Member {
    double molecule, id;
    uint32_t row;
} Member;

static int by_molecule_and_id(const void *a, const void *b) {
    const Member *x = a;
    const Member *y = b;
    return x->molecule != y->molecule ? (x->molecule < y->molecule ? -1 : 1)
           : x->id != y->id           ? (x->id < y->id ? -1 : 1)
                                      : (x->row > y->row) - (x->row < y->row);
}

/* A LAMMPS dump numbers its molecules from 1, and has no bonds. Each atom is taken to lie near the one of its
 * molecule that has the id before. */
static bool link_numbered_molecules(const Forest *forest, Bonds *bonds, orbray_error *error) {
    const Layer *layer = forest->layer;
    const Column *molecules = particles_find(layer->particles, "mol");
    const Column *ids = particles_find(layer->particles, "id");
    Member *members = array_new(layer->count, sizeof *members, error);
    if (!members) {
        return false;
    }
    for (uint32_t row = 0; row < layer->count; row++) {
        members[row] = (Member){or_else(column_value(molecules, row), 0),
                                ids ? or_else(column_value(ids, row), 0) : 0, row};
    }
    qsort(members, layer->count, sizeof *members, by_molecule_and_id);
    bool ok = true;
    for (size_t i = 1; ok && i < layer->count; i++) {
        ok = members[i].molecule <= 0 || members[i].molecule != members[i - 1].molecule ||
             bonds_add_nearest(bonds, layer, &forest->lattice, members[i - 1].row, members[i].row, error);
    }
    free(members);
    return ok;
}

/* Names join what has no bonds of the usual length: beads, bare alpha carbons and virtual sites. */
static bool link_by_names(const Forest *forest, Bonds *bonds, orbray_error *error) {
    const Sites *sites = &forest->sites;
    bool ok = backbone_add_bonds(bonds, forest->layer, &forest->lattice, error);
    for (uint32_t row = 1; ok && row < forest->layer->count; row++) {
        ok = !site_is_virtual(sites, row) || site_kind(sites, row) == RESIDUE_MARKER ||
             !sites_share_residue(sites, row - 1, row) ||
             bonds_add_nearest(bonds, forest->layer, &forest->lattice, row - 1, row, error);
    }
    return ok;
}

static bool join_molecules(Forest *forest, orbray_error *error) {
    const Layer *layer = forest->layer;
    const Particles *particles = layer->particles;
    Amount cutoff = layer->settings->bond_cutoff;
    bool has_cutoff = has_bond_cutoff(layer->settings);
    bool has_names = forest->sites.names && forest->sites.residues;
    bool has_all_bonds = particles->bond_count > 0 && !layer_has(layer, "hetero"); /* PDB files list some */
    bool by_number = !has_all_bonds && !has_cutoff && layer_varies(layer, "mol");
    bool by_distance =
        has_cutoff || (!has_all_bonds && !by_number && forest->sites.elements && !particles->are_beads);
    if (!has_names && !particles->bond_count && !by_distance && !layer_has(layer, "mol") && layer->count) {
        return fail_at(
            error, layer_place(layer),
            "whole needs bonds, elements or a column 'mol' to tell the molecules, and the data has "
            "none; give a topology or a bond_cutoff");
    }
    by_number = by_number || (!has_all_bonds && !by_distance && layer_has(layer, "mol"));
    Bonds bonds = {0};
    bool ok =
        find_bonds(&bonds, layer, particles, by_distance ? BONDS_BOTH : BONDS_FROM_FILE, cutoff, error) &&
        (!by_number || link_numbered_molecules(forest, &bonds, error));
    join_all(forest, &bonds);
    ok = ok && (!has_names || link_by_names(forest, &bonds, error));
    join_all(forest, &bonds);
    free(bonds.items);
    return ok;
}

/* An endless network has no whole form, so each of its rows is left to itself. */
static void dissolve_networks(TreeNode *nodes, size_t count) {
    for (uint32_t row = 0; row < count; row++) {
        nodes[row].is_endless = nodes[root_of(nodes, row)].is_endless;
    }
    for (uint32_t row = 0; row < count; row++) {
        if (nodes[row].is_endless) {
            nodes[row] = (TreeNode){.parent = row, .size = 1, .is_endless = true};
        }
    }
}

Triple *groups_find_centers(const Triple *points, const uint32_t *groups, size_t count, orbray_error *error) {
    Triple *centers = array_zeroed(count, sizeof *centers, error);
    uint32_t *sizes = centers ? array_zeroed(count, sizeof *sizes, error) : NULL;
    if (!sizes) {
        free(centers);
        return NULL;
    }
    for (size_t row = 0; row < count; row++) {
        Triple *center = &centers[groups[row]];
        *center = triple_along(*center, triple_sub(points[row], *center), 1.0 / ++sizes[groups[row]]);
    }
    free(sizes);
    return centers;
}

/* Puts each row beside its root, and returns the centres of the trees. */
static Triple *assemble(const Forest *forest, Triple *points, uint32_t *groups, orbray_error *error) {
    for (uint32_t row = 0; row < forest->layer->count; row++) {
        groups[row] = root_of(forest->nodes, row);
        points[row] =
            lattice_shift(&forest->lattice, layer_center(forest->layer, row), forest->nodes[row].cells, 1);
    }
    return groups_find_centers(points, groups, forest->layer->count, error);
}

/* The rows that can be part of a complex. There are none in a lone molecule, or in a solved structure, whose
 * chains are where its authors put them. */
static size_t list_solute(const Forest *forest, uint32_t *rows, double *contact) {
    const Sites *sites = &forest->sites;
    size_t count = 0;
    size_t in_chains = 0;
    size_t residues = 0;
    bool has_several = false;
    for (uint32_t row = 0; row < forest->layer->count; row++) {
        ResidueKind kind = site_kind(sites, row);
        if (kind != RESIDUE_WATER && kind != RESIDUE_LIPID && kind != RESIDUE_MARKER &&
            !forest->nodes[row].is_endless &&
            !(sites->elements && strcmp(column_label(sites->elements, row), "H") == 0)) {
            rows[count++] = row;
            in_chains += kind_is_polymer(kind);
            residues += site_leads_residue(sites, row);
            has_several = has_several || root_of(forest->nodes, row) != root_of(forest->nodes, rows[0]);
        }
    }
    *contact = sites->particles->are_beads || in_chains < LEAST_ATOMS_IN_RESIDUE * residues ? BEAD_CONTACT
                                                                                            : ATOM_CONTACT;
    return has_several && in_chains > 0 && !sites->particles->cell.is_experimental ? count : 0;
}

/* Finds a link between their roots for each two near atoms of a chain and another molecule. */
static bool find_contacts(const Forest *forest, Bonds *contacts, orbray_error *error) {
    const Layer *layer = forest->layer;
    uint32_t *rows = array_new(layer->count, sizeof *rows, error);
    if (!rows) {
        return false;
    }
    double contact;
    Particles solute = {.count = list_solute(forest, rows, &contact), .cell = layer->particles->cell};
    Triple *points = array_new(solute.count, sizeof *points, error);
    for (size_t i = 0; points && i < solute.count; i++) {
        points[i] = layer_center(layer, rows[i]);
    }
    bool ok = points && particles_set_centers(&solute, points, error) &&
              (!solute.count ||
               find_bonds(contacts, layer, &solute, BONDS_BY_DISTANCE, (Amount){contact, NULL}, error));
    size_t kept = 0;
    for (size_t i = 0; ok && i < contacts->count; i++) {
        Link link = contacts->items[i];
        link.rows[0] = rows[link.rows[0]];
        link.rows[1] = rows[link.rows[1]];
        link = contacts->items[kept] = between_roots(forest->nodes, link);
        kept += link.rows[0] != link.rows[1] &&
                (forest->nodes[link.rows[0]].is_chain || forest->nodes[link.rows[1]].is_chain);
    }
    contacts->count = kept;
    particles_free(&solute);
    free(points);
    free(rows);
    return ok;
}

/* Where two molecules touch. They can have one of these for each image. */
typedef struct Interface {
    Link link;
    size_t contacts;
} Interface;

static int largest_first(const void *a, const void *b) {
    const Interface *x = a;
    const Interface *y = b;
    return x->contacts != y->contacts ? (x->contacts > y->contacts ? -1 : 1)
                                      : links_compare(&x->link, &y->link);
}

static Interface *rank_interfaces(Bonds *contacts, size_t *count, orbray_error *error) {
    Interface *interfaces = array_new(contacts->count, sizeof *interfaces, error);
    *count = 0;
    if (!interfaces || contacts->count == 0) {
        return interfaces;
    }
    qsort(contacts->items, contacts->count, sizeof(Link), links_compare);
    for (const Link *link = contacts->items; link < contacts->items + contacts->count; link++) {
        if (*count == 0 || links_compare(link, link - 1) != 0) {
            interfaces[(*count)++] = (Interface){*link, 0};
        }
        interfaces[*count - 1].contacts++;
    }
    qsort(interfaces, *count, sizeof *interfaces, largest_first);
    return interfaces;
}

/* In a crowd of chains every one touches the next, and a complex of them all would sprawl over many cells. */
static bool are_within_a_cell(const Forest *forest, const Triple *centers, const Link *link) {
    Triple apart = lattice_shift(&forest->lattice, triple_sub(centers[link->rows[1]], centers[link->rows[0]]),
                                 cells_of(link), 1);
    return triple_length(lattice_cells(&forest->lattice, apart, trunc)) == 0;
}

/* Chains join across their largest interfaces. Any other molecule joins one chain, and never ties two. */
static bool join_complexes(Forest *forest, const Triple *centers, orbray_error *error) {
    TreeNode *nodes = forest->nodes;
    Bonds contacts = {0};
    size_t count = 0;
    Interface *interfaces =
        find_contacts(forest, &contacts, error) ? rank_interfaces(&contacts, &count, error) : NULL;
    for (size_t i = 0; i < count; i++) {
        Link link = between_roots(nodes, interfaces[i].link);
        bool is_free = link.rows[0] != link.rows[1];
        for (int end = 0; end < 2; end++) {
            const TreeNode *molecule = &nodes[interfaces[i].link.rows[end]];
            is_free = is_free && (molecule->is_chain || !nodes[link.rows[end]].is_chain);
        }
        if (is_free && are_within_a_cell(forest, centers, &link)) {
            join_roots(nodes, &link);
        }
    }
    bool ok = interfaces != NULL;
    free(interfaces);
    free(contacts.items);
    return ok;
}

/* Moves each group so that its row nearest to its centre is where the file has it. */
static bool anchor(const Forest *forest, const Triple *centers, Triple *points, const uint32_t *groups,
                   orbray_error *error) {
    const Layer *layer = forest->layer;
    uint32_t *anchors = array_new(layer->count, sizeof *anchors, error);
    if (!anchors) {
        return false;
    }
    memcpy(anchors, groups, layer->count * sizeof *anchors);
    for (uint32_t row = 0; row < layer->count; row++) {
        uint32_t *nearest = &anchors[groups[row]];
        Triple own = triple_sub(points[row], centers[groups[row]]);
        Triple least = triple_sub(points[*nearest], centers[groups[row]]);
        *nearest = triple_dot(own, own) < triple_dot(least, least) ? row : *nearest;
    }
    for (uint32_t row = 0; row < layer->count; row++) {
        Triple cells = triple_sub(forest->nodes[row].cells, forest->nodes[anchors[groups[row]]].cells);
        points[row] = lattice_shift(&forest->lattice, layer_center(layer, row), cells, 1);
    }
    free(anchors);
    return true;
}

bool molecules_mend(const Layer *layer, Triple *points, uint32_t *groups, orbray_error *error) {
    Forest forest = {layer, lattice_of(&layer->particles->cell),
                     .nodes = array_new(layer->count, sizeof(TreeNode), error)};
    bool ok = forest.nodes && sites_bind(&forest.sites, layer->particles, error);
    for (uint32_t row = 0; ok && row < layer->count; row++) {
        forest.nodes[row] =
            (TreeNode){.parent = row, .size = 1, .is_chain = kind_is_polymer(site_kind(&forest.sites, row))};
    }
    ok = ok && join_molecules(&forest, error);
    if (ok) {
        dissolve_networks(forest.nodes, layer->count);
    }
    Triple *of_molecules = ok ? assemble(&forest, points, groups, error) : NULL;
    ok = of_molecules && join_complexes(&forest, of_molecules, error);
    free(of_molecules);
    Triple *of_complexes = ok ? assemble(&forest, points, groups, error) : NULL;
    ok = of_complexes && anchor(&forest, of_complexes, points, groups, error);
    free(of_complexes);
    sites_free(&forest.sites);
    free(forest.nodes);
    return ok;
}
