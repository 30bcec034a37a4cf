#include "formats/meshes/vertex_list.h"

#include <stdlib.h>

#include "base/memory.h"

static const char *const attribute_names[VERTEX_ATTRIBUTES][3] = {{"nx", "ny", "nz"},
                                                                  {"red", "green", "blue"}};

static bool set_capacity(VertexList *list, size_t capacity, orbray_error *error) {
    for (int axis = 0; axis < 3; axis++) {
        if (!array_resize(&list->axes[axis], capacity, sizeof(double), error)) {
            return false;
        }
        for (int i = 0; i < VERTEX_ATTRIBUTES; i++) {
            if (list->attributes[i][axis] &&
                !array_resize(&list->attributes[i][axis], capacity, sizeof(float), error)) {
                return false;
            }
        }
    }
    list->capacity = capacity;
    return true;
}

bool vertex_list_add(VertexList *list, Triple point, orbray_error *error) {
    if (list->count == MAX_PARTICLES) {
        return fail(error, ORBRAY_ERROR_INPUT, "a mesh has more vertices than the limit of %zu",
                    MAX_PARTICLES);
    }
    if (list->count == list->capacity && !set_capacity(list, 2 * list->capacity + 64, error)) {
        return false;
    }
    for (int axis = 0; axis < 3; axis++) {
        list->axes[axis][list->count] = point.at[axis];
        for (int i = 0; i < VERTEX_ATTRIBUTES; i++) {
            if (list->attributes[i][axis]) {
                list->attributes[i][axis][list->count] = NAN;
            }
        }
    }
    list->count++;
    return true;
}

bool vertex_list_set(VertexList *list, VertexAttribute attribute, size_t row, Triple value,
                     orbray_error *error) {
    for (int axis = 0; axis < 3; axis++) {
        float **values = &list->attributes[attribute][axis];
        if (!*values) {
            if (!array_resize(values, list->capacity, sizeof(float), error)) {
                return false;
            }
            for (size_t i = 0; i < list->count; i++) {
                (*values)[i] = NAN;
            }
        }
        (*values)[row] = (float)value.at[axis];
    }
    return true;
}

bool vertex_list_finish(VertexList *list, Particles *particles, orbray_error *error) {
    bool ok = set_capacity(list, list->count, error);
    particles->count = list->count;
    for (int channel = 0; channel < 3; channel++) {
        float *values = list->attributes[VERTEX_COLOR][channel];
        for (size_t row = 0; values && row < list->count; row++) {
            values[row] = isnan(values[row]) ? 1 : values[row];
        }
    }
    for (int axis = 0; ok && axis < 3; axis++) {
        Column column = {.type = COLUMN_F64, .values = list->axes[axis]};
        list->axes[axis] = NULL;
        ok = particles_adopt(particles, (char[]){(char)('x' + axis), '\0'}, column, error);
    }
    for (int i = 0; i < VERTEX_ATTRIBUTES; i++) {
        for (int axis = 0; ok && axis < 3 && list->attributes[i][axis]; axis++) {
            Column column = {.type = COLUMN_F32, .values = list->attributes[i][axis]};
            list->attributes[i][axis] = NULL;
            ok = particles_adopt(particles, attribute_names[i][axis], column, error);
        }
    }
    return ok;
}

void vertex_list_free(VertexList *list) {
    for (int axis = 0; axis < 3; axis++) {
        free(list->axes[axis]);
        for (int i = 0; i < VERTEX_ATTRIBUTES; i++) {
            free(list->attributes[i][axis]);
        }
    }
    *list = (VertexList){0};
}
