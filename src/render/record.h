/* What a picture was made from, as text to keep with it: the settings, and a digest of what was drawn. */
#ifndef ORBRAY_RENDER_RECORD_H
#define ORBRAY_RENDER_RECORD_H

#include "render/prepared_scene.h"

/* Computes the digests of the scene and of each panel's geometry. The device scenes must have been built. */
void prepared_digest(PreparedScene *prepared);

/* Appends the record. --resume compares it with the one that a finished picture carries. */
bool prepared_record(const PreparedScene *prepared, Text *record, orbray_error *error);

#endif
