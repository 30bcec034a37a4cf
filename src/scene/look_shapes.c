/* Whether particles have shapes, and which columns give their sizes and turns. */
#include <string.h>

#include "base/memory.h"
#include "model/form.h"
#include "model/orientation.h"
#include "scene/look.h"

typedef struct UsualColumns {
    const char *needed; /* names, with blanks between them */
    const char *value;  /* of the setting */
} UsualColumns;

#define COMPUTED_DIAMETERS "c_shape[1],c_shape[2],c_shape[3]"

/* LAMMPS writes diameters. LIGGGHTS and OVITO write half axes under the same names, and are known by their
 * other columns. */
static const UsualColumns DIAMETERS[] = {
    {"shapex shapey shapez quat1", "2*shapex,2*shapey,2*shapez"},
    {"shapex shapey shapez blockiness1", "2*shapex,2*shapey,2*shapez"},
    {"shapex shapey shapez", "shapex,shapey,shapez"},
    {"c_shape[1] c_shape[2] c_shape[3] quati", "2*c_shape[1],2*c_shape[2],2*c_shape[3]"},
    {"c_shape[1] c_shape[2] c_shape[3]", COMPUTED_DIAMETERS},
    {"c_diameter[1] c_diameter[2] c_diameter[3]", "c_diameter[1],c_diameter[2],c_diameter[3]"},
    {"AsphericalShape.X AsphericalShape.Y AsphericalShape.Z",
     "2*`AsphericalShape.X`,2*`AsphericalShape.Y`,2*`AsphericalShape.Z`"},
    {"aspherical_shape_x aspherical_shape_y aspherical_shape_z",
     "2*aspherical_shape_x,2*aspherical_shape_y,2*aspherical_shape_z"},
};

static const UsualColumns BLOCKINESS[] = {
    {"blockiness1 blockiness2", "blockiness1,blockiness2"},
    {"block1 block2", "block1,block2"},
    {"c_block[1] c_block[2]", "c_block[1],c_block[2]"},
};

static bool has_numbers(const Particles *particles, Span name) {
    for (const Column *column = particles->columns; column < particles->columns + particles->column_count;
         column++) {
        if (span_length(name) == strlen(column->name) &&
            !memcmp(name.begin, column->name, span_length(name))) {
            return column->type != COLUMN_LABEL;
        }
    }
    return false;
}

static const char *find_usual(const Layer *layer, const UsualColumns *choices, size_t count) {
    for (size_t i = 0; i < count; i++) {
        bool has_all = true;
        for (Span rest = span_of(choices[i].needed), name; has_all && span_word(&rest, &name);) {
            has_all = has_numbers(layer->particles, name);
        }
        if (has_all) {
            return choices[i].value;
        }
    }
    return NULL;
}

/* `value` may be NULL. */
static bool choose(char **setting, const char *value, orbray_error *error) {
    return *setting || !value || (*setting = strdup(value)) || fail_memory(error);
}

static bool choose_columns(Layer *layer, const char *diameters, Notices notices, orbray_error *error) {
    LayerSettings *settings = layer->settings;
    if (!settings->diameters && diameters && strstr(diameters, "c_shape")) {
        notify_at(
            notices, layer_place(layer), "%s",
            strcmp(diameters, COMPUTED_DIAMETERS) == 0
                ? "c_shape is taken for diameters, as LAMMPS writes them; for the half axes of its older "
                  "versions, add --radius-scale 2"
                : "c_shape is taken for half axes, as OVITO writes them; for diameters, add --radius-scale "
                  "0.5");
    }
    if (!choose(&settings->diameters, diameters, error) ||
        !choose(&settings->blockiness, find_usual(layer, BLOCKINESS, COUNT_OF(BLOCKINESS)), error) ||
        !choose(&settings->orientation, orientation_usual_names(layer->particles), error)) {
        return false;
    }
    if (!settings->orientation && diameters) {
        notify_at(notices, layer_place(layer),
                  "no column has a usual name for an orientation, so the shapes are not turned; name a "
                  "quaternion's with --orientation W,X,Y,Z");
    }
    return true;
}

bool look_has_shapes(const Layer *layer) {
    const LayerSettings *settings = layer->settings;
    return asks_for_shapes(settings) ||
           (!settings->shape &&
            (settings->diameters || settings->blockiness || layer_labels(layer, FORM_COLUMN) ||
             find_usual(layer, DIAMETERS, COUNT_OF(DIAMETERS))));
}

bool look_choose_shapes(Layer *layer, Notices notices, orbray_error *error) {
    LayerSettings *settings = layer->settings;
    const char *diameters = find_usual(layer, DIAMETERS, COUNT_OF(DIAMETERS));
    bool is_sized = settings->diameters || settings->blockiness;
    bool has_radius = settings->radius.column || is_set(settings->radius.number);
    bool is_spacefill = settings->style == STYLE_SPACEFILL;
    if (!settings->shape && look_has_shapes(layer) && (is_sized || is_spacefill) &&
        !choose(&settings->shape, is_sized || !has_radius ? "file" : "sphere", error)) {
        return false;
    }
    if (!asks_for_shapes(settings)) {
        return true;
    }
    if (!is_spacefill && settings->style != STYLE_BALL_AND_STICK) {
        return fail_at(
            error, layer_place(layer),
            "shapes apply to the styles spacefill and ball-and-stick; --shape sphere turns them off");
    }
    return choose_columns(layer, diameters, notices, error);
}
