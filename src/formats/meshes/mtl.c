/* Wavefront's MTL, with the statements Ke, Pr and Pm that renderers have added to it. */
#include "formats/meshes/mtl.h"

#include <sys/stat.h>

#include "base/color.h"
#include "base/memory.h"
#include "base/paths.h"
#include "base/stream.h"
#include "formats/meshes/words.h"

static bool intern(MaterialLibrary *library, Span name, uint32_t *index, orbray_error *error) {
    Mesh *mesh = library->mesh;
    if (!array_reserve(&mesh->materials, &library->capacity, mesh->material_count + 1, sizeof(FaceMaterial),
                       error) ||
        !labels_intern(&library->names, name, index, error)) {
        return false;
    }
    if (*index == mesh->material_count) {
        mesh->materials[mesh->material_count++] = face_material_default();
    }
    return true;
}

bool mtl_find(MaterialLibrary *library, Span name, uint32_t *index, orbray_error *error) {
    /* No line can name material 0. */
    return (library->names.count > 0 || intern(library, span_of("\n"), index, error)) &&
           intern(library, name, index, error);
}

/* One number stands for all three. */
static bool take_color(Span line, double most, Triple *color) {
    Triple given;
    if (!take_number(&line, &given.x)) {
        return false;
    }
    given.y = given.z = given.x;
    if (take_number(&line, &given.y) && !take_number(&line, &given.z)) {
        return false;
    }
    for (int i = 0; i < 3; i++) {
        color->at[i] = fmin(fmax(given.at[i], 0), most);
    }
    return true;
}

/* False if the values cannot be read. `d` overrules `Tr`, which is its complement. MeshLab and others write
 * "Tr 1" for an opaque material, and nobody means one that cannot be seen. */
static bool apply_statement(FaceMaterial *material, Span keyword, Span values, bool *has_dissolve) {
    if (span_is(keyword, "Kd")) {
        return take_color(values, 1, &material->color);
    }
    if (span_is(keyword, "Ke")) {
        return take_color(values, 1e30, &material->emission);
    }
    double value;
    if (!span_among(keyword, "d Tr Pr Pm")) {
        return true;
    }
    if (!take_number(&values, &value)) {
        return false;
    }
    value = unit_clamp(value);
    if (span_is(keyword, "d")) {
        material->opacity = value;
        *has_dissolve = true;
    } else if (span_is(keyword, "Pr")) {
        material->roughness = value;
    } else if (span_is(keyword, "Pm")) {
        material->is_metal = value > 0.5;
    } else if (!*has_dissolve && value < 1) {
        material->opacity = 1 - value;
    }
    return true;
}

static bool read_statements(MaterialLibrary *library, Stream *stream, orbray_error *error) {
    uint32_t current = 0, unused;
    bool has_dissolve = false, has_complained = false;
    for (Span line, keyword; stream_line(stream, &line, error);) {
        if (!line.begin) {
            return true;
        }
        span_word(&line, &keyword);
        line = span_trim(line);
        if (span_is(keyword, "newmtl")) {
            if (!mtl_find(library, line, &current, error) ||
                !labels_intern(&library->defined, line, &unused, error)) {
                return false;
            }
            has_dissolve = false;
        } else if (span_starts(keyword, "map_") || span_among(keyword, "bump disp decal norm")) {
            library->has_textures = true;
        } else if (current &&
                   !apply_statement(&library->mesh->materials[current], keyword, line, &has_dissolve) &&
                   !has_complained) {
            notify_at(library->notices, stream_place(stream), "%s is left out, since %s is not plain numbers",
                      span_quote(keyword).chars, span_quote(line).chars);
            has_complained = true;
        }
    }
    return false;
}

/* `name` is relative to the OBJ file, and may have the backslashes of Windows. */
static bool try_file(MaterialLibrary *library, Span name, const char *from, bool *found,
                     orbray_error *error) {
    Text given = {0}, path = {0};
    text_append(&given, "%s%.*s", span_is(name, "-") ? "./" : "", (int)span_length(name), name.begin);
    for (size_t i = 0; i < given.length; i++) {
        given.chars[i] = (char)(given.chars[i] == '\\' ? '/' : given.chars[i]);
    }
    path_append_relative(&path, from, text_chars(&given));
    struct stat status;
    bool ok = text_check(&given, error) && text_check(&path, error);
    *found = ok && stat(text_chars(&path), &status) == 0 && S_ISREG(status.st_mode);
    uint32_t index;
    if (*found && !labels_find(&library->files, path.chars, &index)) {
        Stream stream = {0};
        ok = labels_intern(&library->files, span_of(path.chars), &index, error) &&
             stream_open(&stream, path.chars, error) && read_statements(library, &stream, error);
        stream_close(&stream);
    }
    text_free(&given);
    text_free(&path);
    return ok;
}

/* Blanks separate names by the specification, but exporters also write one name that has blanks in it. */
bool mtl_read(MaterialLibrary *library, Span names, Place place, orbray_error *error) {
    if (span_length(names) > 1 && *names.begin == '"' && names.end[-1] == '"') {
        names = (Span){names.begin + 1, names.end - 1};
    }
    bool found, has_all = true;
    if (!try_file(library, names, place.file, &found, error)) {
        return false;
    }
    for (Span rest = names, name; !found && span_word(&rest, &name);) {
        bool has_this;
        if (!try_file(library, name, place.file, &has_this, error)) {
            return false;
        }
        has_all = has_all && has_this;
    }
    if (!has_all && !library->lacks_file) {
        notify_at(library->notices, place, "the material file %s is missing, so its colours are left out",
                  span_quote(names).chars);
        library->lacks_file = true;
    }
    return true;
}

void mtl_report(const MaterialLibrary *library, const char *file) {
    const Place place = {.file = file};
    if (library->has_textures) {
        notify_at(library->notices, place, "textures are left out");
    }
    for (uint32_t i = 1, unused; !library->lacks_file && i < library->names.count; i++) {
        Span name = span_of(library->names.names[i]);
        /* Blender names no material in these ways. */
        if (!labels_find(&library->defined, name.begin, &unused) && *name.begin &&
            !span_among(name, "(null) None")) {
            notify_at(library->notices, place, "no material file defines %s, so its colour is left out",
                      span_quote(name).chars);
            return;
        }
    }
}

void mtl_free(MaterialLibrary *library) {
    labels_free(&library->names);
    labels_free(&library->defined);
    labels_free(&library->files);
}
