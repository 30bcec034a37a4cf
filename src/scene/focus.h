/* What `fit` frames: the particles that it selects, and the residues that are shown as sticks around them. */
#ifndef ORBRAY_SCENE_FOCUS_H
#define ORBRAY_SCENE_FOCUS_H

#include "represent/space.h"
#include "structure/pocket.h"

/* In the tracer's coordinates. It starts zeroed, and the caller frees `spheres`. */
typedef struct Focus {
    Sphere *spheres; /* the selected ones first */
    size_t fitted, count, capacity;
} Focus;

bool focus_find(Focus *focus, const Layers *layers, const Pocket *pocket, const Space *space,
                orbray_error *error);

/* Chooses the view in which the least is hidden, and an up direction that lays the focus across the picture.
 * It keeps what the user gave. */
void focus_choose_view(const Focus *focus, const Pocket *pocket, const Space *space, Settings *settings);

/* The direction in which the camera will look. The view must be chosen. */
Triple focus_forward(const Focus *focus, const Space *space, const Settings *settings);

#endif
