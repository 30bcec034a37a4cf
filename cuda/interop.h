/* An OpenGL buffer as CUDA memory. The calls need its context to be current. */
#ifndef ORBRAY_CUDA_INTEROP_H
#define ORBRAY_CUDA_INTEROP_H

#include "backend/backend.h"

/* Its first `bytes`, cleared. The pointer can change at each call. */
bool interop_map(SharedBuffer *interop, int device, unsigned buffer, size_t bytes, void **pixels,
                 orbray_error *error);

bool interop_unmap(SharedBuffer *interop, orbray_error *error);

bool interop_release(SharedBuffer *interop, orbray_error *error);

#endif
