/* The files that a mesh file names. They are relative to it, and may have the backslashes of Windows. */
#ifndef ORBRAY_FORMATS_MESHES_NAMED_FILES_H
#define ORBRAY_FORMATS_MESHES_NAMED_FILES_H

#include "base/lines.h"
#include "base/text.h"

Span without_quotes(Span name);

/* Fills the empty `path`, and tells whether a plain file is there. */
bool named_file_find(Text *path, Span name, const char *from);

/* Exporters often write the folder that an image had on their own machine. So one that is not there is also
 * sought beside `from`. */
void named_image_find(Text *path, Span name, const char *from);

#endif
