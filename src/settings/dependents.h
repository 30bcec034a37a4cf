/* Some settings depend on others: a `range` suits one `color_by`, and a `bond_radius` one `style`. A saved
 * scene spells them all out. So when a flag changes the cause, its dependents become automatic again, unless
 * flags gave them too, whether earlier or later. */
#ifndef ORBRAY_SETTINGS_DEPENDENTS_H
#define ORBRAY_SETTINGS_DEPENDENTS_H

#include "settings/table.h"

typedef enum Cause { CAUSE_COLORING, CAUSE_STYLE, CAUSE_STICKS, CAUSE_ARROWS, CAUSE_COUNT } Cause;

/* Digests of what a layer's other choices depend on; 0 where the layer has none. */
typedef struct Causes {
    uint64_t of[CAUSE_COUNT];
} Causes;

Causes causes_of(const LayerSettings *layer);

/* Clears the dependents of each cause that a key has just changed in the layer. */
void dependents_release(Settings *settings, LayerSettings *layer, Causes before);

/* The built-in denoiser goes with a noise target, so a count of samples that replaces the target releases it.
 */
void dependents_release_denoiser(Settings *settings);

/* Notes that a key has set that row, so that dependents_release leaves it alone. */
void dependents_keep(Settings *settings, const Setting *row);

bool dependents_is_kept(const Settings *settings, const Setting *row);

#endif
