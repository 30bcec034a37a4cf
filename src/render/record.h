/* What a picture was made from, as text to keep with it: the settings, and a digest of what was drawn. */
#ifndef ORBRAY_RENDER_RECORD_H
#define ORBRAY_RENDER_RECORD_H

#include "render/prepared_scene.h"

/* Digests the arrays that stay as they are when the camera moves. The device scenes must have been built. */
void prepared_digest(PreparedScene *prepared);

/* Makes the record depend on another scene whose samples go into the same film. */
void prepared_add_exposure(PreparedScene *prepared, const PreparedScene *exposure);

/* Appends the record. --resume compares it with the one that a finished picture carries. */
bool prepared_record(const PreparedScene *prepared, Text *record, orbray_error *error);

#endif
