/* Tachyon's textures, which are its materials with their colours and patterns. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/digest.h"
#include "base/memory.h"
#include "base/paths.h"
#include "formats/meshes/named_files.h"
#include "formats/scenes/tachyon.h"

enum { MAX_INLINE_SIDE = 16384, MAX_INLINE_TEXELS = 1 << 28 };

/* The values of TEXFUNC. */
enum {
    PLAIN,
    CHECKER,
    GRIT,
    MARBLE,
    WOOD,
    NOISE,
    ROUND_CHECKER,
    CYLINDER_IMAGE,
    SPHERE_IMAGE,
    PLANE_IMAGE,
    VOLUME_IMAGE
};

TachyonTexture tachyon_default_texture(Tachyon *file) {
    SceneryMaterial material = {.ambient = 0.1, .diffuse = 0.9, .opacity = 1};
    return (TachyonTexture){.paint = staging_paint(&file->staging, material, triple(1, 1, 1))};
}

static SceneryMaterial read_finish(Scanner *scanner) {
    SceneryMaterial material = {0};
    material.ambient = scan_number(scanner, "AMBIENT");
    material.diffuse = scan_number(scanner, "DIFFUSE");
    material.mirror = scan_number(scanner, "SPECULAR");
    material.opacity = scan_number(scanner, "OPACITY");
    if (scan_accept(scanner, "TRANSMODE")) {
        material.has_thick_edges = span_is(scan_word(scanner, "a mode"), "R3D");
    }
    if (scan_accept(scanner, "OUTLINE")) {
        material.outline = scan_number(scanner, NULL);
        material.outline_width = scan_number(scanner, "OUTLINE_WIDTH");
    }
    if (scan_accept(scanner, "PHONG")) {
        material.is_metallic = scan_choice(scanner, "PLASTIC METAL");
        material.highlight = scan_number(scanner, NULL);
        material.shininess = scan_number(scanner, "PHONG_SIZE");
    }
    return material;
}

static TexturePlace read_place(Scanner *scanner, int function) {
    TexturePlace place = {0};
    place.center = scan_triple(scanner, "CENTER");
    place.shift = scan_triple(scanner, "ROTATE");
    place.scale = scan_triple(scanner, "SCALE");
    for (int i = 0; function >= PLANE_IMAGE && i < 2 + (function == VOLUME_IMAGE); i++) {
        place.axes[i] = scan_triple(scanner, (char[]){(char)('U' + i), 'A', 'X', 'I', 'S', 0});
    }
    return place;
}

static Text read_name(Scanner *scanner) {
    Span word = scan_word(scanner, "a name");
    Text name = {0};
    text_append(&name, "%.*s", (int)span_length(word), word.begin);
    scan_check(scanner, scanner->failed || text_check(&name, scanner->error));
    return name;
}

/* The first slice of an image that stands in the file, as a PPM file. */
static bool fill_source(ImageSource *source, const InlineImage *image, orbray_error *error) {
    char head[48];
    size_t length = (size_t)snprintf(head, sizeof head, "P6 %d %d 255\n", image->size[0], image->size[1]);
    source->size = length + 3 * (size_t)image->size[0] * (size_t)image->size[1];
    if ((source->bytes = array_new(source->size, 1, error))) {
        memcpy(source->bytes, head, length);
        memcpy(source->bytes + length, image->texels, source->size - length);
        source->digest = digest_bytes(0, source->bytes, source->size, 1);
    }
    return source->bytes != NULL;
}

/* Its place among the scenery's images. `image` is NULL for a file. */
static uint32_t find_source(Tachyon *file, const char *name, const InlineImage *image) {
    Scanner *scanner = &file->staging.scanner;
    Scenery *scenery = file->staging.scenery;
    uint32_t index = 0;
    if (!scanner->failed &&
        scan_check(scanner, labels_intern(&file->source_names, span_of(name), &index, scanner->error) &&
                                array_reserve(&scenery->images, &file->source_room, index + 1,
                                              sizeof(ImageSource), scanner->error)) &&
        index == scenery->image_count) {
        ImageSource *source = &scenery->images[scenery->image_count++];
        *source = (ImageSource){.name = strdup(name)};
        scan_check(scanner, (source->name || fail_memory(scanner->error)) &&
                                (!image || fill_source(source, image, scanner->error)));
    }
    return index;
}

/* Tells whether Tachyon takes the image's bottom row first. */
static bool read_image(Tachyon *file, int function, TachyonTexture *texture, SceneryMaterial *material) {
    Scanner *scanner = &file->staging.scanner;
    Text name = read_name(scanner);
    Text path = {0};
    uint32_t index;
    bool is_inline = labels_find(&file->image_names, text_chars(&name), &index);
    if (function == VOLUME_IMAGE) {
        texture->volume = is_inline ? index + 1 : 0;
        scan_notice(scanner, is_inline ? "a volume image gives one colour to each vertex, sphere and cylinder"
                                       : "a volume image is drawn only from an IMAGEDEF");
    } else if (is_inline) {
        material->image = find_source(file, text_chars(&name), &file->images[index]);
    } else if (!scanner->failed) {
        named_image_find(&path, span_of(text_chars(&name)), scanner->stream->name);
        bool is_beside =
            scan_check(scanner, text_check(&path, scanner->error)) && access(path.chars, F_OK) == 0;
        material->image = find_source(
            file, text_chars(is_beside || access(text_chars(&name), F_OK) != 0 ? &path : &name), NULL);
    }
    bool is_targa = !is_inline && path_ends_in(text_chars(&name), ".tga");
    text_free(&name);
    text_free(&path);
    return is_targa;
}

static void place_image(int function, const TexturePlace *place, bool is_bottom_first,
                        SceneryMaterial *material) {
    material->pattern = function == PLANE_IMAGE    ? PATTERN_FLAT_IMAGE
                        : function == SPHERE_IMAGE ? PATTERN_SPHERE_IMAGE
                                                   : PATTERN_CYLINDER_IMAGE;
    material->pattern_color = triple(1, 1, 1);
    for (int i = 0; i < 2; i++) {
        double sign = i == 0 || is_bottom_first ? 1 : -1;
        material->repeats[i] = sign * place->scale.at[i];
        material->shift[i] = sign * place->shift.at[i];
        material->to_pattern.rows[i] =
            function == PLANE_IMAGE ? place->axes[i] : material->to_pattern.rows[i];
    }
    material->to_pattern.shift = affine_vector(&material->to_pattern, triple_scale(place->center, -1));
}

/* Tachyon's checks have colours of their own, and one cube is centred on the texture's centre. */
static void place_pattern(int function, const TexturePlace *place, SceneryMaterial *material, Triple *color) {
    bool has_checks = function == CHECKER || function == ROUND_CHECKER;
    double cells = has_checks ? 3 : function == GRIT ? 100 : 1;
    for (int i = 0; i < 3; i++) {
        material->to_pattern.rows[i].at[i] = cells;
        material->to_pattern.shift.at[i] = 0.5 - cells * place->center.at[i];
    }
    material->pattern = has_checks                               ? PATTERN_CHECKER
                        : function == MARBLE || function == WOOD ? PATTERN_MARBLE
                                                                 : PATTERN_NOISE;
    material->pattern_color =
        has_checks ? triple(1, 0.2, 0) : triple_scale(*color, function == GRIT ? 0.8 : 0.2);
    *color = has_checks ? triple(0, 0.2, 1) : *color;
}

TachyonTexture tachyon_texture_body(Tachyon *file) {
    Scanner *scanner = &file->staging.scanner;
    TachyonTexture texture = {0};
    SceneryMaterial material = read_finish(scanner);
    Triple color = triple(1, 1, 1);
    int function = PLAIN;
    if (!scan_accept(scanner, "VCST")) {
        color = scan_triple(scanner, "COLOR");
        function = scan_integer(scanner, "TEXFUNC", PLAIN, VOLUME_IMAGE);
    }
    if (function > CHECKER && function < CYLINDER_IMAGE) {
        scan_notice(scanner, "TEXFUNC 2 to 6 are drawn as orbray's own noise, marble and checks");
    }
    bool is_bottom_first = function >= CYLINDER_IMAGE && read_image(file, function, &texture, &material);
    if (function != PLAIN) {
        texture.place = read_place(scanner, function);
        material.to_pattern = affine_identity();
    }
    if (function >= CYLINDER_IMAGE) {
        color = triple(1, 1, 1);
    }
    if (function >= CYLINDER_IMAGE && function < VOLUME_IMAGE) {
        place_image(function, &texture.place, is_bottom_first, &material);
    } else if (function > PLAIN && function < CYLINDER_IMAGE) {
        place_pattern(function, &texture.place, &material, &color);
    }
    texture.paint = staging_paint(&file->staging, material, color);
    return texture;
}

TachyonTexture tachyon_texture(Tachyon *file) {
    Scanner *scanner = &file->staging.scanner;
    if (scan_accept(scanner, "TEXTURE")) {
        return tachyon_texture_body(file);
    }
    Text name = read_name(scanner);
    uint32_t index;
    bool is_known = labels_find(&file->texture_names, text_chars(&name), &index);
    text_free(&name);
    if (!is_known) {
        scan_notice(scanner, "no TEXDEF defines this texture, so plain white is used, as Tachyon does");
    }
    return is_known ? file->textures[index] : tachyon_default_texture(file);
}

/* As in Tachyon, a name keeps its first meaning. */
static void define_texture(Tachyon *file, TachyonTexture (*read)(Tachyon *file)) {
    Scanner *scanner = &file->staging.scanner;
    Text name = read_name(scanner);
    TachyonTexture texture = read(file);
    size_t known = file->texture_names.count;
    uint32_t index;
    if (!scanner->failed &&
        scan_check(
            scanner,
            array_reserve(&file->textures, &file->texture_room, known + 1, sizeof texture, scanner->error) &&
                labels_intern(&file->texture_names, span_of(text_chars(&name)), &index, scanner->error))) {
        file->textures[known] = texture;
    }
    text_free(&name);
}

void tachyon_texdef(Tachyon *file) {
    define_texture(file, tachyon_texture_body);
}

void tachyon_texalias(Tachyon *file) {
    define_texture(file, tachyon_texture);
}

/* Each channel has from one to four hexadecimal digits. */
static void read_texel(Scanner *scanner, uint8_t texel[3]) {
    Span word = scan_word(scanner, "a colour");
    size_t digits = span_length(word) / 3;
    bool ok = digits >= 1 && digits <= 4 && span_length(word) % 3 == 0;
    for (size_t channel = 0; ok && channel < 3; channel++) {
        unsigned value = 0;
        for (size_t i = 0; i < digits; i++) {
            char digit = to_upper(word.begin[channel * digits + i]);
            ok = ok && (is_digit(digit) || (digit >= 'A' && digit <= 'F'));
            value = value << 4 | (unsigned)(is_digit(digit) ? digit - '0' : digit - 'A' + 10);
        }
        texel[channel] = (uint8_t)(digits == 1 ? 17 * value : value >> 4 * (digits - 2));
    }
    if (!ok) {
        scan_refuse(scanner, "expected a hexadecimal colour, but found %s", span_quote(word).chars);
    }
}

void tachyon_imagedef(Tachyon *file) {
    Scanner *scanner = &file->staging.scanner;
    Text name = read_name(scanner);
    InlineImage image = {0};
    size_t count = 1;
    size_t room = 0;
    scan_expect(scanner, "FORMAT");
    scan_expect(scanner, "RGB24");
    for (int axis = 0; axis < 3; axis++) {
        image.size[axis] = scan_integer(scanner, axis ? NULL : "RESOLUTION", 1, MAX_INLINE_SIDE);
        count *= (size_t)image.size[axis];
    }
    if (count > MAX_INLINE_TEXELS) {
        scan_refuse(scanner, "an IMAGEDEF can have at most %d colours", MAX_INLINE_TEXELS);
    }
    scan_expect(scanner, "ENCODING");
    scan_expect(scanner, "HEX");
    for (size_t i = 0;
         i < count && !scanner->failed &&
         scan_check(scanner, array_reserve((void *)&image.texels, &room, i + 1, 3, scanner->error));
         i++) {
        read_texel(scanner, image.texels[i]);
    }
    size_t known = file->image_names.count;
    uint32_t index;
    if (!scanner->failed &&
        scan_check(
            scanner,
            array_reserve(&file->images, &file->image_room, known + 1, sizeof image, scanner->error) &&
                labels_intern(&file->image_names, span_of(text_chars(&name)), &index, scanner->error)) &&
        index == known) {
        file->images[known] = image;
    } else {
        free((void *)image.texels);
    }
    text_free(&name);
}

/* The image repeats, and is blended between the eight texels about the point. */
SceneryPaint tachyon_paint_at(const Tachyon *file, const TachyonTexture *texture, Triple point) {
    if (!texture->volume) {
        return texture->paint;
    }
    const InlineImage *image = &file->images[texture->volume - 1];
    const TexturePlace *place = &texture->place;
    SceneryPaint paint = {.material = texture->paint.material};
    double at[3];
    for (int i = 0; i < 3; i++) {
        at[i] = triple_dot(triple_sub(point, place->center), place->axes[i]) * place->scale.at[i] +
                place->shift.at[i];
        at[i] = (at[i] - floor(at[i])) * (image->size[i] - 1);
    }
    for (int corner = 0; corner < 8; corner++) {
        size_t index = 0;
        double weight = 1;
        for (int i = 2; i >= 0; i--) {
            int step = corner >> i & 1;
            index = index * (size_t)image->size[i] + (size_t)fmin(floor(at[i]) + step, image->size[i] - 1);
            weight *= step ? at[i] - floor(at[i]) : 1 - (at[i] - floor(at[i]));
        }
        for (int channel = 0; channel < 3; channel++) {
            paint.color[channel] =
                fminf(paint.color[channel] + (float)(weight * image->texels[index][channel] / 255), 1.0f);
        }
    }
    return paint;
}

void tachyon_free_textures(Tachyon *file) {
    for (size_t i = 0; i < file->image_names.count; i++) {
        free((void *)file->images[i].texels);
    }
    free(file->images);
    free(file->textures);
    labels_free(&file->source_names);
    labels_free(&file->image_names);
    labels_free(&file->texture_names);
}
