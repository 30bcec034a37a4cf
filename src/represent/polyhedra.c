#include "represent/polyhedra.h"

#include <stdlib.h>

#include "backend/geometry_arrays.h"
#include "base/memory.h"
#include "model/hull.h"
#include "represent/coloring.h"
#include "represent/skin.h"
#include "structure/kinds.h"
#include "structure/partners.h"

enum { LEAST_CORNERS = 3, MOST_CORNERS = 32 };

/* A ray passes all of a see-through skin or none of it. The polyhedra are dealt out among several, so that
 * one in front shows the faces of those behind it, and not their insides. A prime is least often in step with
 * a lattice. */
enum { SKINS = 31 };

/* Over the longest bond. */
#define EDGE_RADIUS 0.012
#define PLATE_THICKNESS 0.001

#define LEAST_CREASE (3 * RADIANS_PER_DEGREE)
#define EDGE_SHADE 0.2 /* of the faces' colour */
#define USUAL_OPACITY 0.8

typedef struct Polyhedra {
    const Drawing *drawing;
    Coloring coloring;
    uint32_t edge_material;
    Skin skins[SKINS];
    size_t drawn; /* polyhedra so far */
    orbray_error *error;
} Polyhedra;

typedef struct Polyhedron {
    uint32_t row;
    Triple center;
    double size;                      /* the longest bond */
    Triple corners[MOST_CORNERS + 1]; /* from the centre, over the size */
    size_t count;
    Face *faces;
    size_t face_count;
} Polyhedron;

static Triple corner_point(const Polyhedron *shape, uint32_t corner) {
    return triple_along(shape->center, shape->corners[corner], shape->size);
}

static bool add_edge(const Polyhedra *all, const Polyhedron *shape, uint32_t from, uint32_t to) {
    const Drawing *drawing = all->drawing;
    Triple color = triple_scale(coloring_at(&all->coloring, shape->row), EDGE_SHADE);
    Solid like = {.paint = paint_tinted(all->edge_material, color)};
    Triple start = drawing_point(drawing, corner_point(shape, from));
    return rods_add(drawing->rods, start, triple_sub(drawing_point(drawing, corner_point(shape, to)), start),
                    drawing_length(drawing, EDGE_RADIUS * shape->size), like,
                    geometry_row(drawing->geometry, (uint32_t)drawing->layer->first + shape->row),
                    all->error);
}

/* Whether the surface bends at that side of a triangle. It does not along the diagonal of a square face. */
static bool is_crease(const Polyhedron *shape, Triple normal, uint32_t from, uint32_t to) {
    for (size_t i = 0; i < shape->face_count; i++) {
        if (face_has_edge(shape->faces[i], to, from)) {
            return triple_dot(normal, hull_normal(shape->corners, shape->faces[i])) < cos(LEAST_CREASE);
        }
    }
    return true;
}

static bool add_face(Polyhedra *all, const Polyhedron *shape, Face face) {
    Skin *skin = &all->skins[all->drawn % SKINS];
    Triple normal = hull_normal(shape->corners, face);
    uint32_t first = (uint32_t)skin->vertex_count;
    bool ok = skin_reserve(skin, 3, 1, all->error);
    if (ok) {
        skin->quads[skin->quad_count++] = (Quad){{first, first + 1, first + 2, first + 2}};
    }
    for (int i = 0; ok && i < 3; i++) {
        uint32_t from = face.rows[i], to = face.rows[(i + 1) % 3];
        skin->vertices[skin->vertex_count++] =
            (SkinVertex){corner_point(shape, from), narrow(normal), shape->row};
        ok = from > to || !is_crease(shape, normal, from, to) || add_edge(all, shape, from, to);
    }
    return ok;
}

/* Corners in one plane, as those of a carbonate are, have no hull. A further one just off it makes a plate.
 */
static bool make_plate(Polyhedron *shape, orbray_error *error) {
    Triple *corners = shape->corners;
    Triple middle = triple(0, 0, 0), normal = middle;
    for (size_t i = 0; i < shape->count; i++) {
        Triple cross = triple_cross(triple_sub(corners[1], corners[0]), triple_sub(corners[i], corners[0]));
        normal = triple_length(cross) > triple_length(normal) ? cross : normal;
        middle = triple_along(middle, corners[i], 1 / (double)shape->count);
    }
    corners[shape->count++] = triple_along(middle, normal, PLATE_THICKNESS);
    free(shape->faces);
    shape->faces = NULL;
    return hull_find(corners, shape->count, &shape->faces, &shape->face_count, error);
}

static bool add_polyhedron(Polyhedra *all, Polyhedron *shape) {
    for (size_t i = 0; i < shape->count; i++) {
        shape->size = fmax(shape->size, triple_length(shape->corners[i]));
    }
    if (!isnormal(shape->size) || !isnormal(1 / shape->size)) {
        return true;
    }
    for (size_t i = 0; i < shape->count; i++) {
        shape->corners[i] = triple_scale(shape->corners[i], 1 / shape->size);
    }
    bool ok = hull_find(shape->corners, shape->count, &shape->faces, &shape->face_count, all->error) &&
              (shape->face_count > 0 || make_plate(shape, all->error));
    for (size_t i = 0; ok && i < shape->face_count; i++) {
        ok = add_face(all, shape, shape->faces[i]);
    }
    free(shape->faces);
    return ok;
}

/* `whole` has the particles as they were before any editing. */
static bool add_all(Polyhedra *all, const Layer *whole, const Kinds *centres, const Partners *partners) {
    const Drawing *drawing = all->drawing;
    const Layer *layer = drawing->layer;
    Lattice lattice = lattice_of(&whole->particles->cell);
    bool by_center = drawing->geometry->sphere_flags & FLAG_UNCUT;
    size_t chosen = 0, left_out = 0;
    bool ok = true;
    for (uint32_t row = 0; ok && row < layer->count; row++) {
        uint32_t source = layer->source ? layer_unedited_row(layer, row) : row;
        size_t count = partners_count(partners, source);
        bool is_chosen = kinds_include(centres, source),
             fits = count >= LEAST_CORNERS && count <= MOST_CORNERS;
        chosen += is_chosen;
        left_out += is_chosen && !fits;
        if (!is_chosen || !fits || (by_center && drawing_sphere(drawing, row)->radius == 0.0f)) {
            continue;
        }
        Polyhedron shape = {.row = row, .center = layer_center(layer, row), .count = count};
        for (size_t i = 0; i < count; i++) {
            shape.corners[i] = triple_sub(row_image_center(partners_of(partners, source)[i], whole, &lattice),
                                          layer_center(whole, source));
        }
        ok = add_polyhedron(all, &shape);
        all->drawn++;
    }
    Notices notices = ok && layer->is_surveyed ? drawing->from->notices : (Notices){0};
    if (chosen == 0) {
        notify_at(notices, layer_place(layer), "no %s is in the picture, so there are no polyhedra",
                  layer->settings->polyhedra);
    } else if (left_out) {
        notify_at(
            notices, layer_place(layer),
            "%zu of %zu atoms get no polyhedron, which needs %d to %d bonds; --bond-cutoff sets their length",
            left_out, chosen, LEAST_CORNERS, MOST_CORNERS);
    }
    return ok;
}

/* The faces take their colours from their atoms, but have a material of their own. */
static bool draw_faces(const Polyhedra *all, Skin *skin) {
    const Drawing *drawing = all->drawing;
    const LayerSettings *settings = drawing->layer->settings;
    Geometry *geometry = drawing->geometry;
    MaterialSettings material = settings->material;
    material.opacity = or_else(settings->polyhedra_opacity, USUAL_OPACITY);
    uint32_t index;
    bool is_tinted = geometry->sphere_paints;
    if (!materials_find(drawing->materials, &material, MATERIAL_GLOSSY,
                        is_tinted ? triple(1, 1, 1) : settings->color, &index, all->error) ||
        !(skin->paints = array_new(skin->vertex_count, sizeof(Paint), all->error))) {
        return false;
    }
    skin->has_paints = true;
    for (size_t i = 0; i < skin->vertex_count; i++) {
        skin->paints[i] = drawing_paint(drawing, skin->vertices[i].row);
        skin->paints[i].material = (uint16_t)index;
    }
    Paint plain = paint_plain(index);
    return skin_draw(skin, drawing, is_tinted ? NULL : &plain, all->error);
}

bool polyhedra_draw(Drawing *drawing, orbray_error *error) {
    const Layer *layer = drawing->layer;
    Layer whole = {.settings = layer->settings};
    layer_use(&whole, layer->source ? layer->source : layer->particles);
    Polyhedra all = {.drawing = drawing, .error = error};
    Kinds centres = {0};
    Partners partners = {0};
    MaterialSettings diffuse = plain_diffuse();
    bool ok = coloring_bind(&all.coloring, layer, drawing_scale(drawing), error) &&
              kinds_bind_centres(&centres, &whole, error) && partners_find(&partners, &whole, error) &&
              materials_find(drawing->materials, &diffuse, MATERIAL_DIFFUSE, triple(1, 1, 1),
                             &all.edge_material, error) &&
              add_all(&all, &whole, &centres, &partners);
    for (Skin *skin = all.skins; skin < all.skins + SKINS; skin++) {
        ok = ok && (skin->quad_count == 0 || draw_faces(&all, skin));
        skin_free(skin);
    }
    coloring_free(&all.coloring);
    kinds_free(&centres);
    partners_free(&partners);
    return ok;
}
