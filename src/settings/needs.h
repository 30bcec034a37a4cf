/* Many settings belong to a part of the picture, as `floor_color` does to a solid floor. A row of the table
 * names that part with NEEDS(). Three things follow, so that no setting is taken and then ignored:
 *
 * - The setting switches its part on, if the part is automatic or only the scene file has it off.
 * - A flag that switches the part off drops what the scene file gave for it.
 * - If the part is absent all the same, there is a notice (render/idle_settings.h).
 *
 * A new part needs a name here and a row in idle_settings.c, and one in needs.c if a key switches it. */
#ifndef ORBRAY_SETTINGS_NEEDS_H
#define ORBRAY_SETTINGS_NEEDS_H

#include "settings/settings.h"

typedef enum Need {
    NEED_NOTHING,
    NEED_SOLID_FLOOR,
    NEED_OUTLINE,
    NEED_SCALE_BAR,
    NEED_ORTHOGRAPHIC,
    NEED_PERSPECTIVE,
    NEED_BONDS,
    NEED_SHAPES,
    NEED_ARROWS,
    NEED_POLYHEDRA,
    NEED_KEY, /* a colour bar or legend */
    NEED_TEXT,
    NEED_LIGHT, /* lit shading */
    NEED_SKY,
    NEED_PHONG,
    NEED_MOVIE_FILE,
    NEED_COUNT
} Need;

struct Setting;
struct Table;

/* Whether the field holds more than its default, "auto" or "off". */
bool setting_asks(const struct Setting *row, const void *field);

/* Whether one of the group's own settings asks for that part. */
bool group_asks_for(const struct Table *table, const void *group, Need need);

/* Call it when a flag or key, and not the scene file, has set `row` in `group`. */
bool needs_follow(Settings *settings, const struct Table *table, const struct Setting *row, void *group,
                  orbray_error *error);

#endif
