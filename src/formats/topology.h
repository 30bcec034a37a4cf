/* The columns and bonds that one file lends to the frames of another. */
#ifndef ORBRAY_FORMATS_TOPOLOGY_H
#define ORBRAY_FORMATS_TOPOLOGY_H

#include "formats/reader.h"

typedef struct Topology {
    const Format *format; /* NULL if there is no topology */
    Particles particles;
    bool is_implied; /* it is the first file of a series, and serves only the frames that need it */
} Topology;

/* Pairs the rows of a frame in `format` with the topology's, which may put either in order of id, and copies
 * the columns and bonds that the frame lacks. Bare coordinates also take the topology's origin and unit. */
bool topology_add(Topology *topology, const Reader *reader, const Format *format, Particles *particles,
                  orbray_error *error);

#endif
