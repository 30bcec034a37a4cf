/* The shape of each of a layer's rows: its form, its size and its turn. */
#ifndef ORBRAY_STRUCTURE_SHAPES_H
#define ORBRAY_STRUCTURE_SHAPES_H

#include "model/form.h"
#include "model/orientation.h"
#include "structure/layer.h"

typedef struct Shapes {
    Form *forms; /* the file's by label, then the layer's, then those that its types name */
    size_t form_count;
    const Form *of_layer;  /* NULL where the file decides */
    const Form **of_type;  /* by the layer's types; NULL for one that names none */
    const Column *in_file; /* FORM_COLUMN, or NULL */
    Derived diameters[3], blockiness[2];
    Orientation orientation;
} Shapes;

typedef struct RowShape {
    const Form *form; /* NULL for a sphere */
    Triple stretch;   /* in the layer's own unit */
    double radius;    /* of a sphere around its centre that holds it */
    double blockiness[2];
} RowShape;

/* Does nothing to a layer of plain spheres. It needs the radii and the types to be bound, and from then on
 * layer_radius() gives the radius that holds each shape. */
bool layer_bind_shapes(Layer *layer, int threads, orbray_error *error);

RowShape layer_shape(const Layer *layer, size_t row);

/* Whether one of its forms is a box, or a polyhedron that is not rounded. */
bool layer_has_polyhedra(const Layer *layer);

/* The axis along which a cylinder of that size stands: the one that is most unlike the other two. */
int cylinder_axis(Triple stretch);

void layer_free_shapes(Layer *layer);

#endif
