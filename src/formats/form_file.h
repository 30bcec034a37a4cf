/* A mesh file as the shape of particles. */
#ifndef ORBRAY_FORMATS_FORM_FILE_H
#define ORBRAY_FORMATS_FORM_FILE_H

#include "model/form.h"

/* Fills a zeroed form, which the caller frees even after a failure. Only the file's triangles are used. */
bool form_read(Form *form, const char *path, int threads, orbray_error *error);

#endif
