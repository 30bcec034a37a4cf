/* Keeps the picture of a scene that an earlier release saved.
 *
 * A saved scene spells out every choice that its release made, its style among them. A later release has
 * choices that the scene could not mention, and would change the picture by making them. So each such key has
 * a `since` in the table, and is turned off in a layer of an older scene that has a style. */
#ifndef ORBRAY_SETTINGS_VERSIONS_H
#define ORBRAY_SETTINGS_VERSIONS_H

#include "settings/settings.h"

/* Rewrites a scene that was read as `version`, so that it means the same in the current one. */
bool settings_upgrade(Settings *settings, int version, orbray_error *error);

#endif
