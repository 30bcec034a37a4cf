/* Where the rows of a point list begin, how they are written, and what stands above them. */
#ifndef ORBRAY_FORMATS_POINTS_POINTS_LAYOUT_H
#define ORBRAY_FORMATS_POINTS_POINTS_LAYOUT_H

#include "formats/parsing/dialect.h"

typedef struct Layout {
    Dialect dialect;
    Span header;           /* without its comment mark; `begin` is NULL if there is none */
    char header_separator; /* people type a header with blanks above rows with tabs */
    bool names_centre;     /* the header has an x and a y */
    bool numbered;         /* the header is pandas' 0, 1, 2, which names nothing */
    bool indexed;          /* and an empty cell before those heads its index */
    bool counted;          /* `body` starts with a count line */
    size_t titles;         /* lines above the rows that are no header, count or comment */
    Span body;             /* what follows the header and the titles */
    Span rows;             /* whole lines, from the first row on */
} Layout;

/* Judges the start of a file, whose spans it keeps. False if that is no point list. */
bool layout_find(Span head, Layout *layout);

/* Takes one name off the front of the header, with its unit. False when none is left. */
bool layout_name(char separator, Span *header, Span *name);

/* The names in the header, up to the last that is not empty. */
size_t layout_name_count(char separator, Span header);

/* Whether the line is a count of points, as in PTS. */
bool layout_count(Span line, uint64_t *count);

#endif
