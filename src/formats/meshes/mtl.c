/* Wavefront's MTL, with the statements Ke, Pr and Pm that renderers have added to it. */
#include "formats/meshes/mtl.h"

#include "base/color.h"
#include "base/memory.h"
#include "base/stream.h"
#include "formats/meshes/named_files.h"
#include "formats/meshes/words.h"

enum { MOST_NAMED_MAPS = 12 };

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

/* Takes the options off the front of a map's statement, which leaves the image's name. */
static void take_map_options(MaterialLibrary *library, Span *line, FaceTexture *texture) {
    for (Span rest = *line, option, word; span_word(&rest, &option); *line = rest) {
        if (span_among(option, "-o -s -t -mm -bm -boost -texres")) {
            double value;
            for (int i = 0; i < 3 && take_number(&rest, &value); i++) {
                if (i < 2 && span_among(option, "-o -s")) {
                    texture->map[i][span_is(option, "-o") ? 2 : i] = value;
                }
            }
            library->has_map_options |= span_among(option, "-t -mm");
        } else if (span_among(option, "-clamp -blendu -blendv -cc -imfchan -type -colorspace")) {
            span_word(&rest, &word);
            if (span_is(option, "-clamp") && span_is(word, "on")) {
                texture->wraps[0] = texture->wraps[1] = IMAGE_CLAMPS;
            }
        } else {
            break;
        }
    }
}

/* Some exporters write the statement with no name, for a material that has no image. */
static bool read_color_map(MaterialLibrary *library, FaceMaterial *material, Span line, const char *file,
                           orbray_error *error) {
    FaceTexture texture = face_texture_of(0);
    take_map_options(library, &line, &texture);
    line = without_quotes(span_trim(line));
    if (span_length(line) == 0 || span_is(line, ".")) {
        return true;
    }
    Text path = {0};
    uint32_t index = 0;
    named_image_find(&path, line, file);
    bool ok =
        text_check(&path, error) && labels_intern(&library->images, span_of(path.chars), &index, error) &&
        (index < library->mesh->image_count || mesh_add_image(library->mesh, path.chars, NULL, 0, error));
    texture.image = index + 1;
    material->texture = texture;
    text_free(&path);
    return ok;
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
        } else if (current && span_is(keyword, "map_Kd")) {
            if (!read_color_map(library, &library->mesh->materials[current], line, stream->name, error)) {
                return false;
            }
        } else if (span_starts(keyword, "map_") || span_among(keyword, "bump disp decal norm refl")) {
            if (library->other_maps.count < MOST_NAMED_MAPS &&
                !labels_intern(&library->other_maps, keyword, &unused, error)) {
                return false;
            }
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

static bool try_file(MaterialLibrary *library, Span name, const char *from, bool *found,
                     orbray_error *error) {
    Text path = {0};
    *found = named_file_find(&path, name, from);
    bool ok = text_check(&path, error);
    uint32_t index;
    if (*found && !labels_find(&library->files, path.chars, &index)) {
        Stream stream = {0};
        ok = labels_intern(&library->files, span_of(path.chars), &index, error) &&
             stream_open(&stream, path.chars, error) && read_statements(library, &stream, error);
        stream_close(&stream);
    }
    text_free(&path);
    return ok;
}

/* Blanks separate names by the specification, but exporters also write one name that has blanks in it. */
bool mtl_read(MaterialLibrary *library, Span names, Place place, orbray_error *error) {
    names = without_quotes(names);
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

static bool report_maps(const MaterialLibrary *library, Place place, orbray_error *error) {
    Text names = {0};
    for (size_t i = 0; i < library->other_maps.count; i++) {
        text_append_item(&names, span_quote(span_of(library->other_maps.names[i])).chars);
    }
    if (library->has_map_options) {
        text_append_item(&names, "the options -mm and -t");
    }
    bool ok = text_check(&names, error);
    if (ok && names.length > 0) {
        notify_at(library->notices, place, "of the materials' maps, these are left out: %s", names.chars);
    }
    text_free(&names);
    return ok;
}

bool mtl_report(const MaterialLibrary *library, const char *file, orbray_error *error) {
    const Place place = {.file = file};
    for (uint32_t i = 1, unused; !library->lacks_file && i < library->names.count; i++) {
        Span name = span_of(library->names.names[i]);
        /* Blender names no material in these ways. */
        if (!labels_find(&library->defined, name.begin, &unused) && *name.begin &&
            !span_among(name, "(null) None")) {
            notify_at(library->notices, place, "no material file defines %s, so its colour is left out",
                      span_quote(name).chars);
            break;
        }
    }
    return report_maps(library, place, error);
}

void mtl_free(MaterialLibrary *library) {
    labels_free(&library->names);
    labels_free(&library->defined);
    labels_free(&library->files);
    labels_free(&library->images);
    labels_free(&library->other_maps);
}
