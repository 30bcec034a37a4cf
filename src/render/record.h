/* What a picture was made from, as text to keep with it: the settings, and a digest of what was drawn. */
#ifndef ORBRAY_RENDER_RECORD_H
#define ORBRAY_RENDER_RECORD_H

#include "render/shot.h"

/* Once its stages are built. */
void shot_digest(Shot *shot);

bool shot_record(const Shot *shot, Text *record, orbray_error *error);

#endif
