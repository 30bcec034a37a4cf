#include <string.h>

#include "base/color.h"
#include "base/quantile.h"
#include "base/rounding.h"
#include "model/cell.h"
#include "model/elements.h"
#include "model/residues.h"
#include "represent/mesh_paint.h"
#include "scene/look.h"
#include "structure/spacing.h"

enum {
    LEAST_BIOMOLECULE = 150, /* atoms in known residues */
    MOST_BALL_AND_STICK = 1000,
    MOST_COUNTED_LABELS = 4096
};

#define LEAST_CELL_FILL 0.25
#define LEAST_ATOM_SPACING 0.5 /* angstrom; H2 has 0.74 */

/* The rows whose label in that column passes the test. */
static size_t count_rows(const Layer *layer, const char *name, bool (*test)(const char *label)) {
    const Column *column = layer_labels(layer, name);
    bool passes[MOST_COUNTED_LABELS];
    size_t count = 0;
    for (size_t i = 0; column && i < MOST_COUNTED_LABELS; i++) {
        passes[i] = i < column->label_count && test(column->labels[i]);
    }
    for (size_t row = 0; column && row < layer->count; row++) {
        size_t label = (size_t)column_value(column, row);
        count += label < MOST_COUNTED_LABELS && passes[label];
    }
    return count;
}

static bool is_water(const char *residue) {
    return residue_kind(span_of(residue)) == RESIDUE_WATER;
}

static bool residue_is_polymer(const char *residue) {
    return kind_is_polymer(residue_kind(span_of(residue)));
}

static bool is_covalent(const char *symbol) {
    return span_among(span_of(symbol), "H B C N O F Si P S Cl Ge As Se Br Te I");
}

bool layer_is_biomolecule(const Layer *layer) {
    return count_rows(layer, "residue", residue_is_polymer) >= LEAST_BIOMOLECULE;
}

static bool choose_text(char **setting, const char *value, orbray_error *error) {
    *setting = *setting ? *setting : strdup(value);
    return *setting || fail_memory(error);
}

static bool hide_water(Layer *layer, Notices notices, orbray_error *error) {
    size_t water = layer->settings->select ? 0 : count_rows(layer, "residue", is_water);
    if (water == 0 || count_rows(layer, "residue", residue_is_polymer) == 0) {
        return true;
    }
    notify(notices, "%zu %s of water %s hidden; --select all shows everything", water,
           water > 1 ? "atoms" : "atom", water > 1 ? "are" : "is");
    return choose_text(&layer->settings->select, "not water", error);
}

/* Simulated particles touch. A cloud's points overlap, so that the surface they sample is closed; but they
 * are never mere specks, nor so large that a few of them fill the picture. */
static double radius_from_spacing(const Layer *layer, double spacing) {
    Triple low;
    Triple size;
    layer_measure(layer, 0.002, &low, &size);
    double extent = triple_largest(size);
    double speck = extent / fmin(12 * sqrt((double)layer->count), 300);
    double radius = layer->particles->kind == PARTICLES_POINTS
                        ? fmax(fmin(spacing, fmax(spacing / 2, extent / 70)), speck)
                        : spacing / 2;
    return radius > 0 ? round_short(radius) : 1;
}

static bool needs_radius(const Layer *layer) {
    return !layer->settings->radius.column && !is_set(layer->settings->radius.number) &&
           !layer_has(layer, "radius");
}

static bool choose_radius(Layer *layer, bool are_atoms, bool is_metal, double spacing, orbray_error *error) {
    Amount *radius = &layer->settings->radius;
    if (!needs_radius(layer)) {
        return is_set(radius->number) || choose_text(&radius->column, "radius", error);
    }
    if (are_atoms) {
        return choose_text(&radius->column,
                           is_metal && layer->settings->style == STYLE_SPACEFILL ? "covalent" : "vdw", error);
    }
    radius->number = radius_from_spacing(layer, spacing);
    return true;
}

static bool all_have_colors(const LayerSettings *settings) {
    size_t i = 0;
    while (i < settings->spheres.count && is_set(settings->spheres.items[i].color.x)) {
        i++;
    }
    return i > 0 && i == settings->spheres.count;
}

static bool choose_color(Layer *layer, orbray_error *error) {
    LayerSettings *settings = layer->settings;
    bool is_biomolecule = layer_is_biomolecule(layer);
    if (settings->color_by || is_set(settings->color.x)) {
        return true;
    }
    if (layer_has(layer, "red") && layer_has(layer, "green") && layer_has(layer, "blue")) {
        return choose_text(&settings->color_by, "rgb", error);
    }
    if (is_biomolecule && settings->style == STYLE_SPACEFILL) {
        const char *by =
            !layer_varies(layer, "chain") && layer_varies(layer, "segment") ? "segment" : "chain";
        return layer_has(layer, by) ? choose_text(&settings->color_by, by, error)
                                    : color_parse("#8cbcec", &settings->color, NULL);
    }
    if (layer_labels(layer, "element") && (layer_varies(layer, "element") || !layer_varies(layer, "type"))) {
        return choose_text(&settings->color_by, "element", error);
    }
    if (settings->spheres.given) {
        settings->color = all_have_colors(settings) ? settings->color : triple(0.75, 0.75, 0.75);
        return true;
    }
    bool is_simulation = layer->particles->kind == PARTICLES_SIMULATION;
    const char *by = is_simulation && !layer_varies(layer, "type") && layer_varies(layer, "radius") ? "radius"
                     : layer_has(layer, "type")                                                     ? "type"
                                                : "position";
    return choose_text(&settings->color_by, by, error);
}

/* Whether the particles span enough of the cell to draw it. A direction in which they are flat counts as
 * full. */
static bool fills_its_cell(const Layer *layer) {
    Lattice lattice = lattice_of(&layer->particles->cell);
    double values[SAMPLE_SIZE];
    size_t size = sample_size(layer->count, SAMPLE_SIZE);
    double filled = size > 1 && triple_length(lattice.duals[0]) > 0;
    for (int axis = 0; filled > 0 && axis < 3; axis++) {
        for (size_t i = 0; i < size; i++) {
            values[i] = triple_dot(
                triple_sub(layer_center(layer, sample_index(i, size, layer->count)), lattice.origin),
                lattice.duals[axis]);
        }
        double low = quantile(values, size, 0);
        double high = values[size - 1];
        filled *= high == low             ? 1
                  : layer->settings->wrap ? fmin(high - low, 1)
                                          : fmax(fmin(high, 1) - fmax(low, 0), 0);
    }
    return filled >= LEAST_CELL_FILL;
}

static bool choose_bonds(Layer *layer, orbray_error *error) {
    LayerSettings *settings = layer->settings;
    bool in_file = layer->particles->bond_count > 0;
    if (settings->style == STYLE_SPACEFILL) {
        return (settings->bonds == UNSET && !is_set(settings->bond_radius) &&
                !is_set(settings->bond_cutoff)) ||
               fail_at(error, layer_place(layer),
                       "the spacefill style draws no bonds; choose ball-and-stick or sticks");
    }
    if (settings->bonds == UNSET) { /* a PDB file lists only some */
        bool is_partial = layer_has(layer, "hetero");
        settings->bonds = !in_file || is_set(settings->bond_cutoff) ? BONDS_BY_DISTANCE
                          : is_partial                              ? BONDS_BOTH
                                                                    : BONDS_FROM_FILE;
    }
    if (settings->bonds == BONDS_FROM_FILE && (!in_file || is_set(settings->bond_cutoff))) {
        return fail_at(error, layer_place(layer),
                       in_file ? "bond_cutoff applies to bonds by distance only"
                               : "the data has no bonds; choose bonds by distance");
    }
    return settings->style != STYLE_STICKS || or_else(settings->radius_scale, 1) == 1 ||
           fail_at(error, layer_place(layer), "sticks have no radius to scale; give a bond_radius");
}

static bool choose_for_particles(Layer *layer, Notices notices, orbray_error *error) {
    LayerSettings *settings = layer->settings;
    bool are_atoms = layer_labels(layer, "element") &&
                     (layer->particles->kind == PARTICLES_MOLECULE || style_has_sticks(settings->style));
    double spacing = 0;
    if ((needs_radius(layer) || are_atoms) && !layer_spacing(layer, &spacing, error)) {
        return false;
    }
    if (are_atoms && spacing > 0 && spacing < LEAST_ATOM_SPACING) {
        notify_at(notices, layer_place(layer),
                  "the atoms are %.2g apart, so the unit is not taken to be angstrom", spacing);
        are_atoms = false;
    }
    layer->in_angstrom = are_atoms && layer->particles->kind == PARTICLES_MOLECULE;
    bool is_metal = 2 * count_rows(layer, "element", is_covalent) < layer->count;
    bool is_biomolecule = layer_is_biomolecule(layer);
    if (settings->style == UNSET) {
        bool is_small = are_atoms && !is_metal && !is_biomolecule && layer->count <= MOST_BALL_AND_STICK &&
                        needs_radius(layer);
        bool wants_bonds =
            settings->bonds != UNSET || is_set(settings->bond_radius) || is_set(settings->bond_cutoff);
        settings->style = is_small || wants_bonds ? STYLE_BALL_AND_STICK : STYLE_SPACEFILL;
    }
    if (settings->cell == UNSET) {
        settings->cell = !is_biomolecule && fills_its_cell(layer);
    }
    if (is_set(settings->color.x) && all_have_colors(settings)) {
        notify_at(notices, layer_place(layer),
                  "every sphere has a colour of its own, so the layer's is not used");
    }
    if (!hide_water(layer, notices, error) || !choose_bonds(layer, error) ||
        !choose_radius(layer, are_atoms, is_metal, spacing, error) || !choose_color(layer, error)) {
        return false;
    }
    if (!is_set(settings->radius_scale)) {
        bool is_vdw = settings->radius.column && span_is(span_of(settings->radius.column), "vdw");
        settings->radius_scale = settings->style != STYLE_BALL_AND_STICK ? 1 : is_vdw ? 0.25 : 0.55;
    }
    const char *by = settings->color_by;
    bool by_colors = by && (layer_labels(layer, by) || strcmp(by, "type") == 0);
    return settings->types.count == 0 ||
           choose_text(&settings->type_by,
                       by_colors                                                  ? by
                       : !layer_has(layer, "type") && layer_has(layer, "element") ? "element"
                                                                                  : "type",
                       error);
}

bool look_choose_for_data(Layer *layer, Notices notices, orbray_error *error) {
    const LayerSettings *settings = layer->settings;
    bool has_faces = layer->particles->has_faces || layer->particles->mesh.face_count > 0;
    if (settings->cell == true && !layer->particles->cell.present) {
        return fail_at(error, layer_place(layer), "the data has no cell to draw");
    }
    if (is_drawn_as_mesh(settings->style, layer->particles)) {
        return look_choose_for_mesh(layer, error);
    }
    if (settings->smooth == true) {
        return fail_at(error, layer_place(layer),
                       "smooth applies to a mesh, and this layer is drawn as spheres%s",
                       has_faces ? "; add --style mesh" : "");
    }
    if (settings->style == UNSET && has_faces) {
        notify_at(notices, layer_place(layer),
                  "the vertices are drawn as points; --style mesh draws the file's faces");
    }
    return choose_for_particles(layer, notices, error);
}

static double usual_radius(const Layer *layer) {
    double radii[SAMPLE_SIZE];
    size_t size = sample_size(layer->count, SAMPLE_SIZE);
    for (size_t i = 0; i < size; i++) {
        radii[i] = layer_base_radius(layer, sample_index(i, size, layer->count));
    }
    double median = size ? quantile(radii, size, 0.5) : 0;
    return median > 0 ? median : 1;
}

/* Vertices whose colours are whole numbers leave no doubt, so for them no choice is recorded. */
static void choose_color_space(Layer *layer) {
    const Particles *particles = layer->particles;
    bool of_faces = layer_is_mesh(layer) && mesh_prefers_face_colors(layer);
    bool has_fractions = layer_has(layer, "red") &&
                         (particles->color_coding == COLOR_LINEAR || particles->color_coding == COLOR_SRGB);
    if (layer->settings->color_space == UNSET && (of_faces || has_fractions)) {
        bool is_srgb = of_faces ? particles->faces_were_srgb : particles->color_coding == COLOR_SRGB;
        layer->settings->color_space = is_srgb ? COLOR_SPACE_SRGB : COLOR_SPACE_LINEAR;
    }
}

bool look_choose_for_selection(Layer *layer, const ColorScale *scale, bool is_lit, orbray_error *error) {
    LayerSettings *settings = layer->settings;
    MaterialSettings *material = &settings->material;
    if (scale->rule == COLOR_BY_RGB) {
        choose_color_space(layer);
    }
    if (style_has_sticks(settings->style) && !is_set(settings->bond_radius)) {
        bool sticks = settings->style == STYLE_STICKS;
        settings->bond_radius =
            layer->radius_of_label
                ? (sticks ? 0.2 : 0.13)
                : round_short(usual_radius(layer) * (sticks ? 0.4 : 0.45 * settings->radius_scale));
    }
    /* A weaker coat, so that its haze does not lift dark colours off the colour bar. */
    if (is_lit && scale->rule == COLOR_BY_VALUE &&
        (material->type == UNSET || material->type == MATERIAL_GLOSSY) && !is_set(material->ior) &&
        settings->types.count == 0 && !settings->material_by && !settings->spheres.given) {
        material->ior = 1.22;
    }
    return settings->types.count > 0 || !settings->type_by ||
           fail_at(error, layer_place(layer), "type_by applies to a layer with types only");
}
