/* A form is a shape that many particles share, in its own coordinates. Each of them stretches it along its
 * axes, turns it, and moves its origin to the particle's centre. */
#ifndef ORBRAY_MODEL_FORM_H
#define ORBRAY_MODEL_FORM_H

#include "model/mesh.h"

/* Labels that define each row's form, in the JSON of GSD's `type_shapes`. As a column they follow every edit
 * of the rows. */
#define FORM_COLUMN " form"

typedef enum FormKind {
    FORM_NONE, /* a plain sphere, of the particle's radius */
    FORM_ELLIPSOID,
    FORM_SUPERQUADRIC,
    FORM_BOX,
    FORM_CAPSULE,
    FORM_CYLINDER,
    FORM_ROD,  /* all within `rounding` of the line between two points */
    FORM_HULL, /* all within `rounding` of a convex polyhedron */
    FORM_MESH,
    FORM_SPHERES
} FormKind;

/* It starts zeroed, and owns its arrays. The kinds before FORM_ROD have none, and fill the cube from -1 to 1.
 * The rest fill the ball of radius 1. */
typedef struct Form {
    FormKind kind;
    Triple stretch;   /* that gives it the size that its file does; 0 if it has no size of its own */
    Triple half_size; /* of its bounding box, before it is stretched */
    Triple *points;
    double *radii; /* by point, of FORM_SPHERES */
    size_t point_count;
    Face *faces;
    size_t face_count;
    double rounding;
} Form;

static inline Form form_in_cube(FormKind kind) {
    return (Form){kind, .half_size = triple(1, 1, 1)};
}

/* Scales the points into the unit ball, and fills in `stretch` and `half_size`. It is false if the form has
 * no size, or one that is not finite. */
bool form_normalise(Form *form);

/* Finds the faces of a FORM_HULL that is normalised. One with no volume is made a little thicker. */
bool form_find_hull(Form *form, orbray_error *error);

void form_free(Form *form);

#endif
