/* What a picture was made from, as text to keep with it: the settings, and a digest of what was drawn. */
#ifndef ORBRAY_RENDER_RECORD_H
#define ORBRAY_RENDER_RECORD_H

#include "render/prepared_scene.h"

/* Once its stages are built. */
void prepared_digest(PreparedScene *prepared);

bool prepared_record(const PreparedScene *prepared, Text *record, orbray_error *error);

#endif
