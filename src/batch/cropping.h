/* Tells when a frame of a movie leaves the view, or sinks through the floor, that were fitted to other
 * frames. */
#ifndef ORBRAY_BATCH_CROPPING_H
#define ORBRAY_BATCH_CROPPING_H

#include "batch/movie.h"

typedef struct Cropping {
    const Movie *movie;
    Notices notices;
    bool watches_view, watches_floor;
    double zoom; /* the factor that would keep every frame so far whole; 0 if none would */
} Cropping;

/* `given` are the settings before any automatic choice. A view that the user chose is not watched. */
Cropping cropping_begin(const Movie *movie, const Settings *given, Notices notices);

/* Gives a notice at the first picture that is cropped. */
bool cropping_look(Cropping *cropping, const PreparedScene *picture, orbray_error *error);

/* After the last picture, says which zoom would have cropped none. */
void cropping_advise(const Cropping *cropping);

#endif
