/* A saved scene spells out every choice, and some of those suit only one colouring or one style. When a key
 * changes that, they become automatic again, unless keys gave them too. So flags work in any order. */
#ifndef ORBRAY_SETTINGS_DEPENDENTS_H
#define ORBRAY_SETTINGS_DEPENDENTS_H

#include "settings/table.h"

typedef enum Cause { CAUSE_COLORING, CAUSE_STYLE, CAUSE_STICKS, CAUSE_COUNT } Cause;

/* Digests of what a layer's other choices depend on; 0 where the layer has none. */
typedef struct Causes {
    uint64_t of[CAUSE_COUNT];
} Causes;

Causes causes_of(const LayerSettings *layer);

/* Call it after a key has changed the layer. */
void dependents_release(Settings *settings, LayerSettings *layer, Causes before);

/* Call it after a key has set that row. */
void dependents_keep(Settings *settings, const Setting *row);

#endif
