#include "structure/vectors.h"

#include <stdlib.h>
#include <string.h>

#include "base/lines.h"

/* Splits the text at the commas that lie outside brackets. It returns false unless there are three parts. */
static bool split_components(const char *text, Span parts[3]) {
    for (int axis = 0; axis < 3; axis++) {
        const char *begin = text += strspn(text, " ");
        for (int depth = 0; *text && (depth > 0 || *text != ','); text++) {
            depth += (*text == '(' || *text == '[') - (*text == ')' || *text == ']');
        }
        parts[axis] = span_trim((Span){begin, text});
        if (span_length(parts[axis]) == 0 || (*text == ',') != (axis < 2)) {
            return false;
        }
        text += axis < 2;
    }
    return true;
}

static bool bind_component(Layer *layer, Span part, int threads, Derived *derived, orbray_error *error) {
    char *text = strndup(part.begin, span_length(part));
    bool ok =
        (text || fail_memory(error)) && layer_derive(layer, "arrows", text, threads, derived, error) &&
        (derived->column->type != COLUMN_LABEL ||
         fail_at(error, layer_place(layer), "arrows need numbers, and the column '%s' holds words", text));
    free(text);
    return ok;
}

bool layer_bind_vectors(Layer *layer, int threads, orbray_error *error) {
    const char *arrows = layer->settings->arrows;
    Span parts[3];
    if (!arrows) {
        return true;
    }
    if (!split_components(arrows, parts)) {
        return fail_at(error, layer_place(layer),
                       "arrows must be three columns or expressions, such as vx,vy,vz or vx,vy,0, not '%s'",
                       arrows);
    }
    bool ok = !layer_is_mesh(layer) ||
              fail_at(error, layer_place(layer),
                      "arrows start at particles, and this layer is a mesh; --show all --style spacefill "
                      "begins a layer of its vertices");
    for (int axis = 0; ok && layer->count > 0 && axis < 3; axis++) {
        ok = bind_component(layer, parts[axis], threads, &layer->vectors[axis], error);
    }
    return ok;
}

void vectors_append_name(Text *text, const char *arrows) {
    Span parts[3];
    size_t stem = 0;
    if (split_components(arrows, parts)) {
        while (stem < span_length(parts[0]) && parts[0].begin[stem] == parts[1].begin[stem]) {
            stem++;
        }
        const char *rest = parts[0].begin + stem;
        stem = span_among((Span){rest, parts[0].end}, "x X 0 1 0] 1]") ? stem : 0;
        while (stem > 0 && strchr("[_.:", parts[0].begin[stem - 1])) {
            stem--;
        }
    }
    if (stem > 0) {
        text_append(text, "%.*s", (int)stem, parts[0].begin);
    } else {
        text_append(text, "(%s)", arrows);
    }
}
