/* The keys that say what the lengths of a picture's arrows mean. */
#ifndef ORBRAY_RENDER_ARROW_KEYS_H
#define ORBRAY_RENDER_ARROW_KEYS_H

#include "render/prepared_scene.h"

/* Finds the layers that need a key, so that the figure leaves room for them. */
void arrow_keys_list(PreparedScene *prepared);

/* Gives each key its value and its length, once the camera is placed. */
bool arrow_keys_measure(PreparedScene *prepared, orbray_error *error);

#endif
