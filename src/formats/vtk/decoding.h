/* The values of an array in one of VTK's XML files. */
#ifndef ORBRAY_FORMATS_VTK_DECODING_H
#define ORBRAY_FORMATS_VTK_DECODING_H

#include "formats/vtk/document.h"

#define VTK_ANY_COUNT UINT64_MAX

/* Fills zeroed `values`, whose bytes the caller frees even on failure. The array must have `count` values,
 * which is checked before any are unpacked. */
bool vtk_decode(const VtkDocument *document, const VtkArray *array, uint64_t count, int threads,
                VtkValues *values, orbray_error *error);

#endif
