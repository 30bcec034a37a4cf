#include "represent/polyhedra.h"

#include <stdlib.h>

#include "backend/geometry_arrays.h"
#include "base/memory.h"
#include "represent/coloring.h"
#include "represent/skin.h"
#include "structure/kinds.h"
#include "structure/partners.h"

enum { LEAST_CORNERS = 3, MOST_CORNERS = 32, MOST_FACES = 4 * MOST_CORNERS };

/* Over the longest bond: how far off its plane the corner of a face may be, and the radius of an edge. */
#define FLATNESS 0.01
#define EDGE_RADIUS 0.012

#define EDGE_SHADE 0.2 /* of the faces' colour */
#define USUAL_OPACITY 0.8

typedef struct Polyhedra {
    const Drawing *drawing;
    Coloring coloring;
    uint32_t edge_material;
    Skin skin;
    orbray_error *error;
} Polyhedra;

typedef struct Polyhedron {
    uint32_t row;
    Triple center;
    double size;                 /* the longest bond */
    Triple corners[MOST_CORNERS]; /* from the centre, over the size */
    int count;
    uint32_t faces[MOST_FACES];    /* each has a bit for each of its corners */
    int face_count;
    uint32_t joined[MOST_CORNERS]; /* a bit for each corner that an edge already leads to */
} Polyhedron;

static Triple corner_point(const Polyhedron *shape, int corner) {
    return triple_along(shape->center, shape->corners[corner], shape->size);
}

static bool add_edge(const Polyhedra *all, Polyhedron *shape, int from, int to) {
    const Drawing *drawing = all->drawing;
    if (shape->joined[from] >> to & 1) {
        return true;
    }
    shape->joined[from] |= 1U << to;
    shape->joined[to] |= 1U << from;
    Triple color = triple_scale(coloring_at(&all->coloring, shape->row), EDGE_SHADE);
    Solid like = {.paint = paint_tinted(all->edge_material, color)};
    Triple start = drawing_point(drawing, corner_point(shape, from));
    return rods_add(drawing->rods, start, triple_sub(drawing_point(drawing, corner_point(shape, to)), start),
                    drawing_length(drawing, EDGE_RADIUS * shape->size), like,
                    geometry_row(drawing->geometry, (uint32_t)drawing->layer->first + shape->row), all->error);
}

/* Lists the face's corners anticlockwise about its normal, and returns their number. */
static int order_corners(const Polyhedron *shape, uint32_t face, Triple normal, int order[MOST_CORNERS]) {
    Triple middle = triple(0, 0, 0);
    for (int i = 0; i < shape->count; i++) {
        middle = triple_along(middle, shape->corners[i], (face >> i & 1) / (double)__builtin_popcount(face));
    }
    Axes axes = axes_around(normal);
    double angles[MOST_CORNERS];
    int count = 0;
    for (int i = 0; i < shape->count; i++) {
        Triple out = triple_sub(shape->corners[i], middle);
        angles[i] = atan2(triple_dot(out, axes.forward), triple_dot(out, axes.right));
        if (face >> i & 1) {
            int place = count++;
            for (; place > 0 && angles[order[place - 1]] > angles[i]; place--) {
                order[place] = order[place - 1];
            }
            order[place] = i;
        }
    }
    return count;
}

static bool add_face(Polyhedra *all, Polyhedron *shape, uint32_t face, Triple normal) {
    Skin *skin = &all->skin;
    int order[MOST_CORNERS];
    int count = order_corners(shape, face, normal, order);
    uint32_t first = (uint32_t)skin->vertex_count;
    bool ok = skin_reserve(skin, (size_t)count, (size_t)count, all->error);
    for (int i = 0; ok && i < count; i++) {
        skin->vertices[skin->vertex_count++] = (SkinVertex){corner_point(shape, order[i]), narrow(normal), shape->row};
        ok = add_edge(all, shape, order[i], order[(i + 1) % count]);
    }
    for (int i = 1; ok && i + 1 < count; i += 2) {
        skin->quads[skin->quad_count++] = (Quad){{first, first + i, first + i + 1, first + i + 1 + (i + 2 < count)}};
    }
    return ok;
}

/* Adds the face through three corners, if no other corner lies beyond their plane and it is new. */
static bool try_plane(Polyhedra *all, Polyhedron *shape, int a, int b, int c) {
    const Triple *corners = shape->corners;
    Triple normal = triple_cross(triple_sub(corners[b], corners[a]), triple_sub(corners[c], corners[a]));
    double area = sqrt(triple_dot(normal, normal));
    bool has_above = false, has_below = false;
    uint32_t face = 0;
    for (int i = 0; area > FLATNESS && i < shape->count && !(has_above && has_below); i++) {
        double height = triple_dot(normal, triple_sub(corners[i], corners[a])) / area;
        has_above = has_above || height > FLATNESS;
        has_below = has_below || height < -FLATNESS;
        face |= (uint32_t)(fabs(height) <= FLATNESS) << i;
    }
    bool is_new = face && !(has_above && has_below) && shape->face_count < MOST_FACES;
    for (int i = 0; is_new && i < shape->face_count; i++) {
        is_new = (face & ~shape->faces[i]) != 0;
    }
    if (!is_new) {
        return true;
    }
    shape->faces[shape->face_count++] = face;
    return add_face(all, shape, face, triple_scale(normal, (has_above ? -1 : 1) / area));
}

/* There are so few corners that every three can be tried. If all lie in a plane, that is the only face. */
static bool add_polyhedron(Polyhedra *all, Polyhedron *shape) {
    for (int i = 0; i < shape->count; i++) {
        shape->size = fmax(shape->size, triple_length(shape->corners[i]));
    }
    for (int i = 0; i < shape->count; i++) {
        shape->corners[i] = triple_scale(shape->corners[i], 1 / shape->size);
    }
    bool ok = true;
    for (int a = 0; a < shape->count; a++) {
        for (int b = a + 1; b < shape->count; b++) {
            for (int c = b + 1; ok && c < shape->count; c++) {
                ok = try_plane(all, shape, a, b, c);
            }
        }
    }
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
        bool is_chosen = kinds_include(centres, source), fits = count >= LEAST_CORNERS && count <= MOST_CORNERS;
        chosen += is_chosen;
        left_out += is_chosen && !fits;
        if (!is_chosen || !fits || (by_center && drawing_sphere(drawing, row)->radius == 0.0f)) {
            continue;
        }
        Polyhedron shape = {.row = row, .center = layer_center(layer, row), .count = (int)count};
        for (size_t i = 0; i < count; i++) {
            shape.corners[i] = triple_sub(row_image_center(partners_of(partners, source)[i], whole, &lattice),
                                          layer_center(whole, source));
        }
        ok = add_polyhedron(all, &shape);
    }
    Notices notices = ok && layer->is_surveyed ? drawing->from->notices : (Notices){0};
    if (chosen == 0) {
        notify_at(notices, layer_place(layer), "no %s is in the picture, so there are no polyhedra",
                  layer->settings->polyhedra);
    } else if (left_out) {
        notify_at(notices, layer_place(layer),
                  "%zu of %zu atoms get no polyhedron, which needs %d to %d bonds; --bond-cutoff sets their length",
                  left_out, chosen, LEAST_CORNERS, MOST_CORNERS);
    }
    return ok;
}

/* The faces take their colours from their atoms, but have a material of their own. */
static bool draw_faces(Polyhedra *all) {
    const Drawing *drawing = all->drawing;
    const LayerSettings *settings = drawing->layer->settings;
    Geometry *geometry = drawing->geometry;
    MaterialSettings material = settings->material;
    material.opacity = or_else(settings->polyhedra_opacity, USUAL_OPACITY);
    Skin *skin = &all->skin;
    uint32_t index;
    bool is_tinted = geometry->sphere_paints;
    if (!materials_find(drawing->materials, &material, MATERIAL_GLOSSY, is_tinted ? triple(1, 1, 1) : settings->color,
                        &index, all->error) ||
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
              materials_find(drawing->materials, &diffuse, MATERIAL_DIFFUSE, triple(1, 1, 1), &all.edge_material,
                             error) &&
              add_all(&all, &whole, &centres, &partners) && draw_faces(&all);
    coloring_free(&all.coloring);
    kinds_free(&centres);
    partners_free(&partners);
    skin_free(&all.skin);
    return ok;
}
