/* Notices about settings that do nothing, because the part that they belong to is absent (settings/needs.h).
 */
#ifndef ORBRAY_RENDER_IDLE_SETTINGS_H
#define ORBRAY_RENDER_IDLE_SETTINGS_H

#include "render/prepared_scene.h"

/* `given` are the settings as they were before the automatic choices. The layers must still be bound. */
void idle_settings_announce(const PreparedScene *prepared, const Settings *given);

/* For a job whose output is pictures, and no movie file. */
void idle_settings_announce_no_movie(const Settings *given, Notices notices);

#endif
