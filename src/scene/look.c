#include "scene/look.h"

#include <string.h>

#include "scene/spacing.h"

static bool has(const Layer *layer, const char *column) {
    return particles_find(layer->particles, column) != NULL;
}

static bool has_several(const Layer *layer, const char *name) {
    const Column *column = particles_find(layer->particles, name);
    return column && column->label_count > 1;
}

static bool is_biomolecule(const Layer *layer) {
    return layer->particles->kind == PARTICLES_MOLECULE && has(layer, "residue") && layer->count > 200;
}

static bool choose_text(char **setting, const char *value, orbray_error *error) {
    *setting = strdup(value);
    return *setting || fail_memory(error);
}

static bool choose_radius(Layer *layer, orbray_error *error) {
    Amount *radius = &layer->settings->radius;
    if (radius->column || is_set(radius->number)) {
        return true;
    }
    if (has(layer, "radius")) {
        return choose_text(&radius->column, "radius", error);
    }
    if (layer->particles->kind == PARTICLES_MOLECULE && has(layer, "element")) {
        return choose_text(&radius->column, "vdw", error);
    }
    double spacing;
    if (!layer_spacing(layer, &spacing, error)) {
        return false;
    }
    /* Simulated particles touch. A cloud's points overlap, so that the surface they sample is closed. */
    radius->number = spacing > 0 ? spacing * (layer->particles->kind == PARTICLES_POINTS ? 1.0 : 0.5) : 1;
    return true;
}

static bool choose_color(Layer *layer, orbray_error *error) {
    LayerSettings *settings = layer->settings;
    if (settings->color_by || is_set(settings->color.x)) {
        return true;
    }
    if (settings->spheres.given) {
        settings->color = triple(0.75, 0.75, 0.75);
        return true;
    }
    const char *by = "position";
    if (has(layer, "red") && has(layer, "green") && has(layer, "blue")) {
        by = "rgb";
    } else if (is_biomolecule(layer) && has_several(layer, "chain")) {
        by = "chain";
    } else if (has(layer, "element")) {
        by = "element";
    }
    return choose_text(&settings->color_by, by, error);
}

bool look_choose_layer(Layer *layer, Notices notices, orbray_error *error) {
    (void)notices;
    return choose_radius(layer, error) && choose_color(layer, error);
}

/* The longest axis across the picture, and the shortest into it. */
static void face_principal_axes(Settings *settings, const Subject *subject) {
    Axes principal = subject_principal_axes(subject);
    Axes level = axes_around(principal.up);
    settings->up = principal.up;
    settings->camera.view[0] =
        atan2(-triple_dot(principal.forward, level.right), triple_dot(principal.forward, level.forward)) /
        RADIANS_PER_DEGREE;
    settings->camera.view[1] = 0;
}

static void choose_camera(Settings *settings, const Layer *main, const Subject *subject) {
    CameraSettings *camera = &settings->camera;
    bool placed = is_set(camera->position.x);
    if (!placed && !is_set(camera->view[0])) {
        camera->view[0] = 30;
        camera->view[1] = 25;
        if (main && is_biomolecule(main) && !is_set(settings->up.x) && !is_set(camera->up.x)) {
            face_principal_axes(settings, subject);
        }
    }
    if (!is_set(settings->up.x)) {
        settings->up = triple(0, 0, 1);
    }
    if (!camera->orthographic && !is_set(camera->fov)) {
        camera->fov = placed ? 35 : main && main->particles->kind != PARTICLES_POINTS ? 15 : 25;
    }
}

bool look_choose_scene(Settings *settings, const Layers *layers, const Subject *subject,
                       orbray_error *error) {
    EnvironmentSettings *environment = &settings->environment;
    choose_camera(settings, layers->count ? layers->items : NULL, subject);
    if (!is_set(environment->color.x)) {
        double level = environment->file || is_set(environment->gradient.top.x) ? 1 : 0.65;
        environment->color = triple(level, level, level);
    }
    if (settings->background.kind == UNSET) {
        settings->background.kind = BACKGROUND_TRANSPARENT;
    }
    if (settings->floor == UNSET) {
        settings->floor = FLOOR_NONE;
    }
    return settings->lights.given ||
           settings_set(settings, "lights",
                        "[{direction: [-0.5, 0.6, 0.62], frame: camera, strength: 0.55, angle: 17}]", error);
}
