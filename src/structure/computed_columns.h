/* Columns that are worked out from the others, such as a protein's secondary structure. A layer gets one only
 * if its settings name it or its style needs it. They are made before the selection, which can therefore use
 * them, and does not change them. The displacement needs another frame, so render/frame_history.h adds it. */
#ifndef ORBRAY_STRUCTURE_COMPUTED_COLUMNS_H
#define ORBRAY_STRUCTURE_COMPUTED_COLUMNS_H

#include "structure/layer.h"

#define COORDINATION_COLUMN "coordination"

/* Whether a setting that takes a column or an expression has that name in it. */
bool computed_column_is_named(const LayerSettings *settings, const char *name);

/* Whether the layer's settings ask for any column that it has to compute. */
bool computed_columns_wanted(const Layer *layer);

/* Appends those columns. The layer must have particles of its own. */
bool computed_columns_add(Layer *layer, int threads, orbray_error *error);

#endif
