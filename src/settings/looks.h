/* Looks: named sets of settings. A look fills in only what the user has left unset, and does so when the
 * scene is prepared, so the order of the flags does not matter. What it leaves unset in turn is chosen from
 * the data (scene/look.h). */
#ifndef ORBRAY_SETTINGS_LOOKS_H
#define ORBRAY_SETTINGS_LOOKS_H

#include "settings/settings.h"

/* Writes the look's settings into the scene. */
bool look_apply(Settings *settings, orbray_error *error);

/* Whether look_apply() would set that key. */
bool look_sets(const Settings *settings, const char *key);

/* Call it when a flag has changed the look that the scene named. A saved scene spells its look out, so all
 * that belongs to a look becomes automatic again, unless flags gave it too. */
void look_release(Settings *settings);

#endif
