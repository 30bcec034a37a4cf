#include "model/scenery.h"

#include <stdlib.h>

void scenery_free(Scenery *scenery) {
    if (scenery) {
        free(scenery->materials);
        free(scenery->tubes);
        free(scenery->vertices);
        free(scenery->faces);
        free(scenery->planes);
        free(scenery->lights);
        image_sources_free(scenery->images, scenery->image_count);
        free(scenery);
    }
}
