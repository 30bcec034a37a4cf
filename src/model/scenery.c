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
        for (size_t i = 0; i < scenery->image_count; i++) {
            free(scenery->images[i].name);
            free(scenery->images[i].bytes);
        }
        free(scenery->images);
        free(scenery);
    }
}
