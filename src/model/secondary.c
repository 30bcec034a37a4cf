#include "model/secondary.h"

#include <string.h>

#include "base/memory.h"

static const char *const NAMES[SECONDARY_KINDS] = {"coil", "helix", "strand"};

uint32_t *secondary_add(Particles *particles, orbray_error *error) {
    Column *column = particles_add(particles, "ss", COLUMN_LABEL, error);
    if (!column || !(column->labels = array_zeroed(SECONDARY_KINDS, sizeof(char *), error))) {
        return NULL;
    }
    for (; column->label_count < SECONDARY_KINDS; column->label_count++) {
        if (!(column->labels[column->label_count] = strdup(NAMES[column->label_count]))) {
            (void)fail_memory(error);
            return NULL;
        }
    }
    return memset(column->values, 0, particles->count * sizeof(uint32_t));
}

Secondary secondary_at(const Column *ss, size_t row) {
    const char *label = ss && ss->type == COLUMN_LABEL ? ss->labels[column_label_index(ss, row)] : "";
    return strcmp(label, NAMES[SECONDARY_HELIX]) == 0    ? SECONDARY_HELIX
           : strcmp(label, NAMES[SECONDARY_STRAND]) == 0 ? SECONDARY_STRAND
                                                         : SECONDARY_COIL;
}
