/* The rows that the scene's own expressions single out: `fit`, and each of `distances`. They are marked
 * before a layer's selection applies, so `within` sees all the data, and only the rows that it keeps count.
 */
#ifndef ORBRAY_STRUCTURE_MARKS_H
#define ORBRAY_STRUCTURE_MARKS_H

#include "structure/layer.h"

/* The bits of Layer.marks. */
enum {
    MARK_FITTED,
    MARK_BINDS,         /* an atom of a cartoon's backbone that has a polar contact; set by contacts_find() */
    MARK_FIRST_DISTANCE /* and one more for each further distance */
};

static inline bool layer_marked(const Layer *layer, size_t row, size_t mark) {
    return layer->marks && (layer->marks[row] >> mark & 1);
}

/* Layers differ in their columns, so an expression that fails for this layer merely marks nothing. */
bool layer_mark(Layer *layer, int threads, orbray_error *error);

/* For a mark that no row has. It gives the expression's own error if no layer can take it, and otherwise says
 * that nothing matches. It always returns false. */
bool marks_refuse(const Layers *layers, const Settings *settings, size_t mark, orbray_error *error);

#endif
