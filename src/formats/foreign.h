/* Formats that are recognised and not read, so that a refusal can name them and say how to convert them. */
#ifndef ORBRAY_FORMATS_FOREIGN_H
#define ORBRAY_FORMATS_FOREIGN_H

#include "base/lines.h"

typedef struct Foreign {
    const char *name;       /* with its article, to follow "this is" */
    const char *extensions; /* blank-separated */
    const char *advice;

    /* A format may have one of these signatures. */
    const char *magic; /* bytes with no zero among them, at `offset` */
    size_t offset;
    const char *line_start; /* of one of the first lines */
    bool (*has_layout)(Span head);
} Foreign;

/* Each gives NULL if no format fits. The extension has no dot. */
const Foreign *foreign_by_signature(Span head);
const Foreign *foreign_by_extension(Span extension);

#endif
