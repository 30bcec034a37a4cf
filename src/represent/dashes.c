#include "represent/dashes.h"

#include "backend/geometry_arrays.h"
#include "base/color.h"
#include "structure/marks.h"

/* In angstrom. */
#define DASH_RADIUS 0.07
#define DASH_PERIOD 0.42

bool dashes_draw(const Drawing *drawing, orbray_error *error) {
    const Pocket *pocket = drawing->from->pocket;
    const Space *space = drawing->from->space;
    MaterialSettings diffuse = plain_diffuse();
    uint32_t material = 0;
    bool ok = pocket->dash_count == 0 || materials_find(drawing->materials, &diffuse, MATERIAL_DIFFUSE,
                                                        drawing->from->line_color, &material, error);
    Solid like = {.paint = paint_plain(material)};
    double angstrom = pocket->angstrom / space->unit;
    for (size_t i = 0; ok && i < pocket->dash_count; i++) {
        Triple from = space_enter(space, pocket->dashes[i].ends[0]);
        Triple line = triple_sub(space_enter(space, pocket->dashes[i].ends[1]), from);
        DashPattern pattern =
            dash_pattern(triple_length(line), DASH_RADIUS * angstrom, DASH_PERIOD * angstrom);
        for (int k = 0; ok && k < pattern.count; k++) {
            ok = rods_add(drawing->rods, triple_along(from, line, (k + 0.5) / pattern.count - pattern.half),
                          triple_scale(line, 2 * pattern.half), DASH_RADIUS * angstrom, like, NO_ROW, error);
        }
    }
    return ok;
}

/* Unlike the cartoon's own rods, a stick never fades. */
static bool add_stick(const Drawing *drawing, Triple from, Triple to, Paint paint, uint32_t row,
                      orbray_error *error) {
    uint32_t sphere = (uint32_t)drawing->layer->first + row;
    Solid like = solid_like_sphere(drawing->geometry, sphere);
    Triple start = drawing_point(drawing, from);
    like.paint = paint;
    return rods_add(drawing->rods, start, triple_sub(drawing_point(drawing, to), start),
                    drawing_length(drawing, drawing->layer->settings->bond_radius), like,
                    geometry_row(drawing->geometry, sphere), error);
}

/* From a polar atom, through the carbon that it is bonded to, to the alpha carbon and the ribbon. */
static bool draw_arm(const Drawing *drawing, const uint32_t rows[3], const char *symbol, Triple knot,
                     orbray_error *error) {
    const Layer *layer = drawing->layer;
    MaterialSettings glossy = plain_diffuse();
    glossy.type = MATERIAL_GLOSSY;
    uint32_t material = 0;
    Triple polar = layer_center(layer, rows[0]);
    Triple carbon = layer_center(layer, rows[1]);
    Triple alpha = layer_center(layer, rows[2]);
    Triple middle = triple_scale(triple_along(polar, carbon, 1), 0.5);
    Paint ribbon = drawing_paint(drawing, rows[2]);
    return materials_find(drawing->materials, &glossy, MATERIAL_GLOSSY,
                          color_from_hex(element_find(symbol)->color), &material, error) &&
           add_stick(drawing, polar, middle, paint_plain(material), rows[0], error) &&
           add_stick(drawing, middle, carbon, ribbon, rows[1], error) &&
           add_stick(drawing, carbon, alpha, ribbon, rows[1], error) &&
           add_stick(drawing, alpha, knot, ribbon, rows[2], error);
}

bool dashes_draw_backbone(const Drawing *drawing, const Monomer *monomer, Triple knot, orbray_error *error) {
    const uint32_t *atoms = monomer->atoms;
    const uint32_t amide[3] = {atoms[ATOM_N], atoms[ATOM_CA], atoms[ATOM_CA]};
    const uint32_t carbonyl[3] = {atoms[ATOM_O], atoms[ATOM_C], atoms[ATOM_CA]};
    return !monomer_has_backbone(monomer) || ((!layer_marked(drawing->layer, *amide, MARK_BINDS) ||
                                               draw_arm(drawing, amide, "N", knot, error)) &&
                                              (!layer_marked(drawing->layer, *carbonyl, MARK_BINDS) ||
                                               draw_arm(drawing, carbonyl, "O", knot, error)));
}
