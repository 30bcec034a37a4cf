/* Open Image Denoise 2, loaded when it is first asked for, so that orbray runs without it. */
#ifndef ORBRAY_IMAGE_OIDN_H
#define ORBRAY_IMAGE_OIDN_H

#include "base/error.h"
#include "kernel/film.h"
#include "kernel/guide.h"

typedef struct Oidn Oidn;

bool oidn_is_installed(void);

/* If the library is missing, the error says how to get it. */
Oidn *oidn_open(int threads, orbray_error *error);

/* Denoises the pixels in place. With `has_shadow`, the alpha of pixels that see no surface is denoised too.
 */
bool oidn_run(Oidn *oidn, Rgba *pixels, const Guide *guides, size_t width, size_t height, bool has_shadow,
              orbray_error *error);

void oidn_close(Oidn *oidn);

#endif
