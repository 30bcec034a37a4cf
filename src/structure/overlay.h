/* Several frames as one set of particles, as for an NMR ensemble. Whatever relates a row to its neighbours,
 * such as a bond or a selection by distance, is worked out for one frame at a time. */
#ifndef ORBRAY_STRUCTURE_OVERLAY_H
#define ORBRAY_STRUCTURE_OVERLAY_H

#include "structure/layer.h"

/* Fills zeroed `joined` with the rows and bonds of each frame in turn, and no faces or grid. It has the
 * columns and the cell of the last frame that has rows. Free it even after a failure. */
bool particles_join(Particles *joined, const Particles *frames, size_t count, orbray_error *error);

/* The same for one frame, with its faces. */
bool particles_copy(Particles *copy, const Particles *frame, orbray_error *error);

/* The same for an overlay, whose column FRAME_COLUMN numbers the frames from `first` by `step`. */
bool particles_overlay(Particles *overlay, const Particles *frames, size_t count, int64_t first, int64_t step,
                       orbray_error *error);

/* `frame` has the rows of one frame, the first of which is `first_row` in the whole layer. */
typedef bool FrameVisitor(void *context, const Layer *frame, size_t first_row, orbray_error *error);

/* Visits each frame of an overlay, or else the layer itself. A frame has the layer's settings, and its share
 * of the columns and bonds. */
bool layer_visit_frames(const Layer *layer, FrameVisitor *visit, void *context, orbray_error *error);

/* Fills `view` with the frame of an overlay that begins at that row. It borrows the overlay's values, so free
 * it with overlay_view_free, even after a failure. */
bool overlay_view(Particles *view, const Particles *overlay, size_t first_row, orbray_error *error);

void overlay_view_free(Particles *view);

#endif
