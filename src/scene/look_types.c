/* Which column the names of a layer's types are from. */
#include <string.h>

#include "base/memory.h"
#include "base/number.h"
#include "model/elements.h"
#include "scene/look.h"

/* The same layer in each panel. */
typedef struct Twins {
    const Layer *first;
    size_t count, stride;
} Twins;

/* A column of numbers is taken to hold any number. */
static bool column_holds(const Column *column, const char *name) {
    double number;
    if (column->type != COLUMN_LABEL) {
        return number_parse(name, strchr(name, 0), &number);
    }
    const Element *element = strcmp(column->name, "element") == 0 ? element_find(name) : NULL;
    for (size_t i = 0; i < column->label_count; i++) {
        if (strcmp(column->labels[i], element ? element->symbol : name) == 0) {
            return true;
        }
    }
    return false;
}

/* Whether each of the types is in that column of some panel. */
static bool holds_all(Twins twins, const char *name) {
    const LayerSettings *settings = twins.first->settings;
    bool found = true;
    for (size_t i = 0; found && i < settings->types.count; i++) {
        found = false;
        for (size_t panel = 0; !found && panel < twins.count; panel++) {
            const Column *column = particles_find(twins.first[panel * twins.stride].particles, name);
            found = column && column_holds(column, settings->types.items[i].name);
        }
    }
    return found;
}

/* The column that gives the colours comes first, then the usual ones, then any other of labels. If none has
 * all the names, the first is the one that the error speaks of. */
static const char *find_column(const Layer *example, Twins twins) {
    const char *by = example->settings->color_by;
    const char *first = by && (layer_labels(example, by) || strcmp(by, "type") == 0)   ? by
                        : !layer_has(example, "type") && layer_has(example, "element") ? "element"
                                                                                       : "type";
    const char *usual[] = {first, "type", "element", "residue", "name"};
    for (size_t i = 0; i < COUNT_OF(usual); i++) {
        if (holds_all(twins, usual[i])) {
            return usual[i];
        }
    }
    for (size_t i = 0; i < example->particles->column_count; i++) {
        const Column *column = &example->particles->columns[i];
        if (column->type == COLUMN_LABEL && holds_all(twins, column->name)) {
            return column->name;
        }
    }
    return first;
}

bool look_choose_type_by(const Layer *example, const Layer *layers, size_t count, size_t stride,
                         orbray_error *error) {
    LayerSettings *settings = example->settings;
    return settings->types.count == 0 || settings->type_by ||
           (settings->type_by = strdup(find_column(example, (Twins){layers, count, stride}))) ||
           fail_memory(error);
}
