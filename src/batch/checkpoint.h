/* An unfinished picture, saved beside its name. The film holds integers and the noise is checked at fixed
 * counts, so carrying on gives the bytes that an unbroken run would. */
#ifndef ORBRAY_BATCH_CHECKPOINT_H
#define ORBRAY_BATCH_CHECKPOINT_H

#include "render/renderer.h"

Text checkpoint_path(const char *picture);

bool checkpoint_save(orbray_renderer *renderer, const char *picture, const char *record, orbray_error *error);

/* If there is no checkpoint, the film stays empty. It also stays empty, with a notice, if the checkpoint is
 * damaged, cannot be read or belongs to another picture. */
bool checkpoint_restore(orbray_renderer *renderer, const char *picture, const char *record,
                        orbray_error *error);

void checkpoint_remove(const char *picture);

#endif
