/* The default look: a value, chosen from the data, for each setting that the user left unset.
 *
 * Every choice is written into the settings, in few digits, and is used from there. A choice never depends on
 * whether another was given or chosen. So the flags that are printed, or a saved scene, give the same
 * picture. */
#ifndef ORBRAY_SCENE_LOOK_H
#define ORBRAY_SCENE_LOOK_H

#include "represent/color_scale.h"
#include "scene/subject.h"

enum { MOST_IN_LEGEND = 60 };

/* Chooses the selection, style, radius, colours and cell. It looks at all the particles, so that selecting
 * some of them changes none of those. */
bool look_choose_for_data(Layer *layer, Notices notices, orbray_error *error);

/* Chooses the column that names the types, from the same layer of `count` panels, `stride` apart. */
bool look_choose_type_by(const Layer *example, const Layer *layers, size_t count, size_t stride,
                         orbray_error *error);

/* The part of look_choose_for_data() for a layer that is drawn as a mesh. */
bool look_choose_for_mesh(Layer *layer, orbray_error *error);

/* Chooses the size, camera, lights, background and fog from a ray tracer's scene file, which `layer` draws.
 * It comes before all the other choices. */
bool look_choose_for_scenery(Settings *settings, const LayerSettings *layer, const Scenery *scenery,
                             orbray_error *error);

/* Whether the data or the user gives the particles shapes. */
bool look_has_shapes(const Layer *layer);

/* The part of look_choose_for_data() that gives particles their shapes. It comes after the style, and before
 * the radius. */
bool look_choose_shapes(Layer *layer, Notices notices, orbray_error *error);

/* Whether a mesh has a flat base at its lowest y, and none to match it at its lowest z. A flat top or side
 * could make that a wall, so the mesh must have neither, unless its format often has y up. */
bool mesh_stands_on_y(const Layer *layer);

/* The same for a mesh that is drawn as points, whose faces were not read. */
bool vertices_stand_on_y(const Layer *layer);

/* An open mesh, such as a room or a scanned face, has a front. If `view` is from behind, this moves it there.
 */
void mesh_view_front(const Layer *layer, Triple up, double view[2]);

/* Chooses the colour space, the bond radius and the strength of the coat, once radii and colours are bound.
 */
bool look_choose_for_selection(Layer *layer, const ColorScale *scale, bool is_lit, orbray_error *error);

/* Chooses one scale and one radius for the arrows of these layers, which show the same vector. */
void look_choose_arrows(const Layer *const *layers, size_t count, Notices notices);

/* Chooses the size, sampling, light, background, floor and annotations. */
bool look_choose_for_scene(Settings *settings, const Layers *layers, const ColorScale *scales,
                           orbray_error *error);

double look_outline_width(const Settings *settings, bool is_thin);

/* Chooses the up direction, the view and the field of view. */
void look_choose_view(Settings *settings, const Layers *layers, const Subject *subject);

/* Whether a colour bar or legend explains that scale. */
bool look_shows_key(const Settings *settings, const ColorScale *scale);

/* The isosurface's choices, which come before those for the layer's particles. `layers` are its panel's. */
bool look_choose_for_grid(Layer *layer, const Layers *layers, orbray_error *error);

#endif
