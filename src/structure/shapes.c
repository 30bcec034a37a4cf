#include "structure/shapes.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/threads.h"
#include "formats/form_file.h"
#include "formats/simulations/gsd_forms.h"

#define LEAST_THICKNESS 1e-4 /* of a shape's length */

static const char *const FORM_NAMES[] = {
    [FORM_NONE] = "sphere", [FORM_ELLIPSOID] = "ellipsoid", [FORM_SUPERQUADRIC] = "superquadric",
    [FORM_BOX] = "box",     [FORM_CAPSULE] = "capsule",     [FORM_CYLINDER] = "cylinder",
};

/* Where the file gives sizes and no form. */
static const Form SUPERQUADRIC = {FORM_SUPERQUADRIC, .half_size = {.at = {1, 1, 1}}};
static const Form ELLIPSOID = {FORM_ELLIPSOID, .half_size = {.at = {1, 1, 1}}};

static bool make_form(Form *form, const char *name, Place place, int threads, orbray_error *error) {
    for (size_t kind = 0; kind < COUNT_OF(FORM_NAMES); kind++) {
        if (span_is(span_of(name), FORM_NAMES[kind])) {
            *form = form_in_cube((FormKind)kind);
            return true;
        }
    }
    return access(name, F_OK) == 0
               ? form_read(form, name, threads, error)
               : fail_at(error, place, "the shape '%s' is no mesh file, and none of: " SHAPE_WORDS, name);
}

static bool leaves_to_file(const char *name) {
    return !name || span_is(span_of(name), "file");
}

/* The form that an earlier type has made from the same name, or NULL. */
static const Form *earlier_form(const Shapes *shapes, const TypeSettings *types, size_t index) {
    for (size_t i = 0; i < index; i++) {
        if (types[i].shape && strcmp(types[i].shape, types[index].shape) == 0) {
            return shapes->of_type[i];
        }
    }
    return NULL;
}

static bool make_forms(const Layer *layer, Shapes *shapes, int threads, orbray_error *error) {
    const LayerSettings *settings = layer->settings;
    const TypeSettings *types = settings->types.items;
    size_t labels = shapes->in_file ? shapes->in_file->label_count : 0;
    bool ok = (shapes->forms = array_zeroed(labels + 1 + settings->types.count, sizeof(Form), error)) &&
              (shapes->of_type = array_zeroed(settings->types.count, sizeof(const Form *), error));
    for (size_t i = 0; ok && i < labels; i++) {
        Form *form = &shapes->forms[shapes->form_count++];
        bool is_good;
        ok = form_parse(form, span_of(shapes->in_file->labels[i]), &is_good, error) &&
             (form->kind != FORM_HULL || form_find_hull(form, error));
    }
    if (ok && !leaves_to_file(settings->shape)) {
        shapes->of_layer = &shapes->forms[shapes->form_count];
        ok = make_form(&shapes->forms[shapes->form_count++], settings->shape, layer_place(layer), threads,
                       error);
    }
    for (size_t i = 0; ok && i < settings->types.count; i++) {
        if (!leaves_to_file(types[i].shape) && !(shapes->of_type[i] = earlier_form(shapes, types, i))) {
            shapes->of_type[i] = &shapes->forms[shapes->form_count];
            ok = make_form(&shapes->forms[shapes->form_count++], types[i].shape, layer_place(layer), threads,
                           error);
        }
    }
    return ok;
}

/* The length of the first expression of a list. A comma between brackets does not end it. */
static size_t item_length(const char *list) {
    size_t length = 0;
    for (int depth = 0; list[length] && (depth > 0 || list[length] != ','); length++) {
        depth += (list[length] == '(') - (list[length] == ')');
    }
    return length;
}

static bool check_values(const Layer *layer, const char *key, const char *text, const Column *column,
                         orbray_error *error) {
    if (column->type == COLUMN_LABEL) {
        return fail_at(error, layer_place(layer), "%s needs numbers, and '%s' holds words", key, text);
    }
    for (size_t row = 0; row < layer->count; row++) {
        double value = column_value(column, row);
        if (!(value >= 0 && isfinite(value))) {
            return fail_at(
                error, layer_place(layer),
                "'%s' of particle %zu is %g, and %s must be finite and not negative; --shape sphere "
                "does without",
                text, layer_source_row(layer, row) + 1, value, key);
        }
    }
    return true;
}

/* `list` has `count` expressions, or one that serves for all. It may be NULL. */
static bool bind_list(const Layer *layer, const char *key, const char *list, Derived *items, int count,
                      int threads, orbray_error *error) {
    int found = 0;
    for (; list && found < count; found++) {
        size_t length = item_length(list);
        Span item = span_trim((Span){list, list + length});
        char *text = strndup(item.begin, span_length(item));
        bool ok = (text || fail_memory(error)) &&
                  layer_derive(layer, key, text, threads, &items[found], error) &&
                  check_values(layer, key, text, items[found].column, error);
        free(text);
        if (!ok) {
            return false;
        }
        list = list[length] ? list + length + 1 : NULL;
    }
    for (int i = 1; found == 1 && i < count; i++) {
        items[i].column = items->column;
    }
    return (!list && (found <= 1 || found == count)) ||
           fail_at(error, layer_place(layer), "%s takes %d numbers or columns, or one for all", key, count);
}

static bool bind_orientation(const Layer *layer, Shapes *shapes, orbray_error *error) {
    const char *names = layer->settings->orientation;
    if (!names || span_is(span_of(names), "none") ||
        orientation_find(&shapes->orientation, layer->particles, names)) {
        return true;
    }
    for (Span rest = span_of(names); rest.begin < rest.end;) {
        Span word = span_trim(span_until(&rest, ','));
        char *name = strndup(word.begin, span_length(word));
        bool ok = name ? layer_numbers(layer, "orientation", name, error) != NULL : fail_memory(error);
        free(name);
        if (!ok) {
            return false;
        }
    }
    return fail_at(
        error, layer_place(layer),
        "orientation takes four columns, a quaternion's w, x, y and z, or the three of a direction");
}

int cylinder_axis(Triple stretch) {
    int best = 2;
    double likeness = 0;
    for (int axis = 2; axis >= 0; axis--) {
        double ratio = stretch.at[(axis + 1) % 3] / stretch.at[(axis + 2) % 3];
        if (fmin(ratio, 1 / ratio) > likeness) {
            likeness = fmin(ratio, 1 / ratio);
            best = axis;
        }
    }
    return best;
}

static double radius_around(const RowShape *shape) {
    const Triple *stretch = &shape->stretch;
    if (shape->form->kind == FORM_CYLINDER) {
        int axis = cylinder_axis(*stretch);
        return hypot(stretch->at[axis], fmax(stretch->at[(axis + 1) % 3], stretch->at[(axis + 2) % 3]));
    }
    bool has_corners = shape->form->kind == FORM_BOX || shape->form->kind == FORM_SUPERQUADRIC;
    return has_corners ? triple_length(*stretch) : triple_largest(*stretch);
}

/* The stretch that the diameters ask for, or 0 where there are none. */
static Triple stretch_to_diameters(const Shapes *shapes, const Form *form, size_t row) {
    Triple stretch = triple(0, 0, 0);
    for (int axis = 0; shapes->diameters->column && axis < 3; axis++) {
        double half = form->half_size.at[axis];
        stretch.at[axis] = half > 0 ? column_value(shapes->diameters[axis].column, row) / 2 / half : 0;
    }
    return stretch;
}

/* Before radius_scale. The diameters come first, then the form's own size, and then that of the file's form.
 */
static Triple find_stretch(const Shapes *shapes, const Form *form, const Form *in_file, size_t row) {
    Triple stretch = stretch_to_diameters(shapes, form, row);
    stretch = triple_largest(stretch) > 0 ? stretch : form->stretch;
    if (triple_largest(stretch) > 0 || !in_file) {
        return stretch;
    }
    const Triple *half = &in_file->half_size;
    return triple(in_file->stretch.x * half->x, in_file->stretch.y * half->y, in_file->stretch.z * half->z);
}

static bool is_ball(const RowShape *shape) {
    return (shape->form->kind == FORM_ELLIPSOID || shape->form->kind == FORM_CAPSULE) &&
           shape->stretch.x == shape->stretch.y && shape->stretch.y == shape->stretch.z;
}

RowShape layer_shape(const Layer *layer, size_t row) {
    const Shapes *shapes = layer->shapes;
    const TypeSettings *type = layer_type(layer, row);
    const Form *in_file = shapes->in_file ? &shapes->forms[column_label_index(shapes->in_file, row)] : NULL;
    const Form *named =
        type && type->shape ? shapes->of_type[type - layer->settings->types.items] : shapes->of_layer;
    bool has_own_radius = type && is_set(type->radius);
    RowShape shape = {named                                   ? named
                      : in_file && in_file->kind != FORM_NONE ? in_file
                                                              : &SUPERQUADRIC,
                      .radius = layer_sphere_radius(layer, row)};
    if (shape.form->kind == FORM_NONE || (has_own_radius && !named && !type->shape)) {
        return (RowShape){.radius = shape.radius};
    }
    for (int i = 0; i < 2; i++) {
        double given = shapes->blockiness->column ? column_value(shapes->blockiness[i].column, row) : 0;
        shape.blockiness[i] = given > 0 ? given : 2;
    }
    if (shape.form->kind == FORM_SUPERQUADRIC && shape.blockiness[0] == 2 && shape.blockiness[1] == 2) {
        shape.form = &ELLIPSOID;
    }
    Triple stretch = find_stretch(shapes, shape.form, in_file, row);
    double longest = triple_largest(stretch);
    double presence = layer->presence ? column_value(layer->presence, row) : 1;
    double length =
        has_own_radius || longest == 0 ? shape.radius : longest * layer->settings->radius_scale * presence;
    for (int axis = 0; axis < 3; axis++) {
        shape.stretch.at[axis] =
            longest > 0 ? length * fmax(stretch.at[axis] / longest, LEAST_THICKNESS) : length;
    }
    shape.radius = radius_around(&shape);
    shape.form = is_ball(&shape) ? NULL : shape.form;
    return shape;
}

static void measure_rows(void *context, size_t begin, size_t end) {
    const Layer *layer = context;
    for (size_t row = begin; row < end; row++) {
        layer->shape_radii[row] = layer_shape(layer, row).radius;
    }
}

bool layer_bind_shapes(Layer *layer, int threads, orbray_error *error) {
    const LayerSettings *settings = layer->settings;
    if (!asks_for_shapes(settings) || layer->count == 0) {
        return true;
    }
    Shapes *shapes = layer->shapes = array_zeroed(1, sizeof *shapes, error);
    if (!shapes) {
        return false;
    }
    shapes->in_file = layer_labels(layer, FORM_COLUMN);
    bool ok = make_forms(layer, shapes, threads, error) && bind_orientation(layer, shapes, error) &&
              bind_list(layer, "diameters", settings->diameters, shapes->diameters, 3, threads, error) &&
              bind_list(layer, "blockiness", settings->blockiness, shapes->blockiness, 2, threads, error) &&
              (layer->shape_radii = array_new(layer->count, sizeof(double), error));
    if (ok) {
        parallel_for(threads, layer->count, 1 << 15, measure_rows, layer);
    }
    return ok;
}

bool layer_has_polyhedra(const Layer *layer) {
    const Shapes *shapes = layer->shapes;
    if (!shapes) {
        return false;
    }
    bool found = false;
    for (const Form *form = shapes->of_layer ? shapes->of_layer : shapes->forms;
         form < shapes->forms + shapes->form_count; form++) {
        found = found || form->kind == FORM_BOX || (form->kind == FORM_HULL && form->rounding == 0);
    }
    return found;
}

void layer_free_shapes(Layer *layer) {
    Shapes *shapes = layer->shapes;
    if (!shapes) {
        return;
    }
    for (size_t i = 0; i < shapes->form_count; i++) {
        form_free(&shapes->forms[i]);
    }
    for (int i = 0; i < 5; i++) {
        column_free(i < 3 ? &shapes->diameters[i].own : &shapes->blockiness[i - 3].own);
    }
    free(shapes->forms);
    free((void *)shapes->of_type);
    free(shapes);
    free(layer->shape_radii);
}
