#include "settings/table.h"

#include <float.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"

#define TABLE(Struct, rows, shorthand)                                                                       \
    { rows, COUNT_OF(rows), sizeof(Struct), shorthand }
#define KEY(name) #name, offsetof(GROUP, name)

/* Far beyond any unit's numbers, and small enough to square. */
#define HUGE_LENGTH 1e100
#define ANY_LENGTH .range = {0, HUGE_LENGTH}
#define POSITIVE_LENGTH .range = {DBL_MIN, HUGE_LENGTH}
#define STRENGTH .range = {0, 1e9}

// clang-format off
#define GROUP MaterialSettings
static const Setting MATERIAL_ROWS[] = {
    {KEY(type), VALUE_WORD, "diffuse|glossy|metal|glass|emissive", NULL, "glossy for spheres, diffuse for planes", .flag = NULL},
    {KEY(roughness), VALUE_NUMBER, "R", NULL, "0 is a mirror, 1 is matte: 0.45 for glossy, 0.15 for metal, 0 for glass",
     "roughness", .range = {0, 1}},
    {KEY(ior), VALUE_NUMBER, "N", NULL, "index of refraction: 1.5 for glass, 1.4 for a glossy coat", "ior", .range = {0.1, 10}},
    {KEY(strength), VALUE_NUMBER, "S", NULL, "multiplies an emissive colour", STRENGTH},
};
static const Table MATERIAL = TABLE(GROUP, MATERIAL_ROWS, SHORTHAND_FIRST_KEY);
#undef GROUP

#define GROUP SphereSettings
static const Setting SPHERE_ROWS[] = {
    {KEY(center), VALUE_POINT, "X,Y,Z", NULL, "required", .flag = NULL},
    {KEY(radius), VALUE_NUMBER, "R", NULL, "required, unless the layer has one", ANY_LENGTH},
    {KEY(color), VALUE_COLOR, "COLOR", NULL, "in place of the layer's", .flag = NULL},
    {KEY(material), VALUE_GROUP, "MATERIAL", NULL, "in place of the layer's", .table = &MATERIAL},
};
static const Table SPHERE = TABLE(GROUP, SPHERE_ROWS, SHORTHAND_SPHERE);
#undef GROUP

#define GROUP FileSettings
static const Setting FILE_ROWS[] = {
    {KEY(file), VALUE_PATH, "FILE", NULL, "a data file", .flag = NULL},
};
static const Table ONE_FILE = TABLE(GROUP, FILE_ROWS, SHORTHAND_FIRST_KEY);
#undef GROUP

#define GROUP LayerSettings
static const Setting LAYER_ROWS[] = {
    {KEY(file), VALUE_PATH, "FILE", NULL, "a data file", .flag = NULL},
    {KEY(files), VALUE_LIST, "[FILE...]", NULL, "in place of a file: consecutive frames", .range = {0, 1e6}, .table = &ONE_FILE},
    {KEY(format), VALUE_TEXT, "NAME", NULL, "the file's format, where its content does not tell", .flag = "format"},
    {KEY(columns), VALUE_TEXT, "x,y,z,...", NULL, "names for the file's columns", .flag = "columns"},
    {KEY(topology), VALUE_PATH, "FILE", NULL, "the file that names a bare trajectory's atoms", .flag = "topology"},
    {KEY(assembly), VALUE_TEXT, "NAME", NULL, "builds a biological assembly: 1 unless named", "assembly", .bare = "1"},
    {KEY(radius), VALUE_AMOUNT, "R|COLUMN", NULL, "the file's radius, else by element, else from the spacing",
     "radius", ANY_LENGTH},
    {KEY(radius_scale), VALUE_NUMBER, "F", "1", "multiplies every radius", "radius-scale", .range = {0, 1e12}},
    {KEY(color), VALUE_COLOR, "COLOR", NULL, "one colour for all: a name, #rrggbb or linear R,G,B", .flag = "color"},
    {KEY(color_by), VALUE_TEXT, "COLUMN", NULL, "element, chain, rgb, position or a column of labels", .flag = "color-by"},
    {KEY(material), VALUE_GROUP, "MATERIAL", NULL, "diffuse, glossy, metal, glass or emissive", "material", .table = &MATERIAL},
    {KEY(materials), VALUE_LIST, "[MATERIAL...]", NULL, "the choices of material_by", .range = {0, 65535}, .table = &MATERIAL},
    {KEY(material_by), VALUE_TEXT, "COLUMN", NULL, "each sphere's place in materials, from 0", .flag = NULL},
    {KEY(spheres), VALUE_LIST, "[SPHERE...]", NULL, "in place of a file: [x, y, z, radius], with r, g, b or without",
     .range = {0, 1e7}, .table = &SPHERE},
};
static const Table LAYER = TABLE(GROUP, LAYER_ROWS, SHORTHAND_FIRST_KEY);
#undef GROUP

#define GROUP CameraSettings
static const Setting CAMERA_ROWS[] = {
    {KEY(view), VALUE_VIEW, "AZ,EL", NULL, "degrees; azimuth 0 looks from -y and grows toward +x", .flag = "view"},
    {KEY(position), VALUE_POINT, "X,Y,Z", NULL, "in place of a view; else as near as shows everything", .flag = "camera"},
    {KEY(look_at), VALUE_POINT, "X,Y,Z", NULL, "the middle of the picture", .flag = "look-at"},
    {KEY(up), VALUE_DIRECTION, "AXIS", NULL, "up in the picture, where that is not the scene's up", .flag = NULL},
    {KEY(fov), VALUE_NUMBER, "DEGREES", NULL, "vertical field of view", "fov", .range = {1e-3, 179}},
    {KEY(orthographic), VALUE_BOOLEAN, "true|false", "false", "no perspective", .flag = "ortho"},
    {KEY(height), VALUE_NUMBER, "LENGTH", NULL, "what an orthographic picture spans from top to bottom", POSITIVE_LENGTH},
    {KEY(zoom), VALUE_NUMBER, "F", "1", "magnifies the picture", "zoom", .range = {1e-3, 1e6}},
    {KEY(aperture), VALUE_NUMBER, "LENGTH", "0", "the lens's diameter, for depth of field", "aperture", ANY_LENGTH},
    {KEY(focus), VALUE_NUMBER, "LENGTH", NULL, "the distance that is sharp; that of look_at", "focus", POSITIVE_LENGTH},
};
static const Table CAMERA = TABLE(GROUP, CAMERA_ROWS, SHORTHAND_NONE);
#undef GROUP

#define GROUP GradientSettings
static const Setting GRADIENT_ROWS[] = {
    {KEY(top), VALUE_COLOR, "COLOR", NULL, "straight up", .flag = NULL},
    {KEY(horizon), VALUE_COLOR, "COLOR", NULL, "level; halfway between top and bottom", .flag = NULL},
    {KEY(bottom), VALUE_COLOR, "COLOR", NULL, "straight down; as the horizon", .flag = NULL},
};
static const Table GRADIENT = TABLE(GROUP, GRADIENT_ROWS, SHORTHAND_NONE);
#undef GROUP

#define GROUP EnvironmentSettings
static const Setting ENVIRONMENT_ROWS[] = {
    {KEY(color), VALUE_COLOR, "COLOR", NULL, "an even sky, 0.65 unless given; it tints a gradient or a map", .flag = NULL},
    {KEY(gradient), VALUE_GROUP, "GRADIENT", NULL, "a sky that changes with height", .table = &GRADIENT},
    {KEY(file), VALUE_PATH, "FILE", NULL, "an equirectangular .hdr sky", .flag = "sky"},
    {KEY(strength), VALUE_NUMBER, "S", "1", "multiplies the sky's light", "sky-strength", STRENGTH},
    {KEY(rotation), VALUE_NUMBER, "DEGREES", "0", "turns a map anticlockwise about up", .range = {-360, 360}},
};
static const Table ENVIRONMENT = TABLE(GROUP, ENVIRONMENT_ROWS, SHORTHAND_NONE);
#undef GROUP

#define GROUP LightSettings
static const Setting LIGHT_ROWS[] = {
    {KEY(type), VALUE_WORD, "sun", "sun", "for a lamp, use an emissive sphere", .flag = NULL},
    {KEY(direction), VALUE_DIRECTION, "X,Y,Z", NULL, "toward the sun; required", .flag = NULL},
    {KEY(frame), VALUE_WORD, "world|camera", "world", "camera: x is right, y up, z toward the viewer", .flag = NULL},
    {KEY(color), VALUE_COLOR, "COLOR", "white", "of the light", .flag = NULL},
    {KEY(strength), VALUE_NUMBER, "S", "1", "the radiance of a white surface that faces it", STRENGTH},
    {KEY(angle), VALUE_NUMBER, "DEGREES", "0.53", "its diameter; 0 casts hard shadows", .range = {0, 180}},
};
static const Table LIGHT = TABLE(GROUP, LIGHT_ROWS, SHORTHAND_NONE);
#undef GROUP

#define GROUP CheckerSettings
static const Setting CHECKER_ROWS[] = {
    {KEY(color), VALUE_COLOR, "COLOR", NULL, "of every other square; a quarter of the plane's", .flag = NULL},
    {KEY(size), VALUE_NUMBER, "LENGTH", NULL, "a square's side; 1", POSITIVE_LENGTH},
};
static const Table CHECKER = TABLE(GROUP, CHECKER_ROWS, SHORTHAND_NONE);
#undef GROUP

#define GROUP PlaneSettings
static const Setting PLANE_ROWS[] = {
    {KEY(point), VALUE_POINT, "X,Y,Z", "0,0,0", "on the plane", .flag = NULL},
    {KEY(normal), VALUE_DIRECTION, "AXIS", NULL, "the scene's up", .flag = NULL},
    {KEY(color), VALUE_COLOR, "COLOR", "0.75,0.75,0.75", "of the plane", .flag = NULL},
    {KEY(checker), VALUE_GROUP, "CHECKER", NULL, "squares, if either of its keys is given", .table = &CHECKER},
    {KEY(material), VALUE_GROUP, "MATERIAL", NULL, "any but glass", .table = &MATERIAL},
};
static const Table PLANE = TABLE(GROUP, PLANE_ROWS, SHORTHAND_NONE);
#undef GROUP

#define GROUP RenderSettings
static const Setting RENDER_ROWS[] = {
    {KEY(size), VALUE_SIZE, "WxH", "1600x1200", "in pixels", "size", .range = {1, 16384}},
    {KEY(spp), VALUE_INTEGER, "N", "64", "samples a pixel", "spp", .range = {1, 1 << 20}},
    {KEY(seed), VALUE_INTEGER, "N", "0", "chooses the noise", "seed", .range = {0, INT32_MAX}},
    {KEY(max_bounces), VALUE_INTEGER, "N", "12", "a path has one ray more", "max-bounces", .range = {0, 4000}},
    {KEY(roulette), VALUE_BOOLEAN, "true|false", "true", "ends dim paths early, without bias", .flag = NULL},
    {KEY(clamp), VALUE_LIMIT, "RADIANCE|false", "false", "caps indirect light: fewer sparkles, at the cost of bias",
     "clamp", .range = {DBL_MIN, 1e20}},
    {KEY(filter), VALUE_WORD, "box|tent|gaussian", "gaussian", "the pixel filter", .flag = "filter"},
    {KEY(exposure), VALUE_NUMBER, "STOPS", "0", "each stop doubles the light", "exposure", .range = {-60, 60}},
};
static const Table RENDER = TABLE(GROUP, RENDER_ROWS, SHORTHAND_NONE);
#undef GROUP

#define GROUP Settings
static const Setting SCENE_ROWS[] = {
    {KEY(version), VALUE_INTEGER, "N", "1", "of the scene format", .range = {1, INT32_MAX}},
    {KEY(render), VALUE_GROUP, NULL, NULL, "Picture", .table = &RENDER},
    {KEY(layers), VALUE_LIST, NULL, NULL, "Spheres", .range = {0, 10000}, .table = &LAYER},
    {KEY(frame), VALUE_INTEGER, "N", "0", "of a trajectory, from 0; -1 is the last", "frame", .range = {-INT32_MAX, INT32_MAX}},
    {KEY(camera), VALUE_GROUP, NULL, NULL, "Camera", .table = &CAMERA},
    {KEY(up), VALUE_DIRECTION, "AXIS", NULL, "x, -y and so on, or X,Y,Z; z unless given", .flag = "up"},
    {KEY(environment), VALUE_GROUP, NULL, NULL, "Surroundings", .table = &ENVIRONMENT},
    {KEY(background), VALUE_BACKGROUND, "transparent|environment|COLOR", NULL, "what the camera sees past the spheres",
     .flag = "background"},
    {KEY(floor), VALUE_WORD, "none|solid", NULL, "a plane under the lowest sphere", .flag = "floor"},
    {KEY(floor_color), VALUE_COLOR, "COLOR", "0.8,0.8,0.8", "of a solid floor", .flag = "floor-color"},
    {KEY(lights), VALUE_LIST, NULL, NULL, "Suns", .range = {0, 256}, .table = &LIGHT},
    {KEY(planes), VALUE_LIST, NULL, NULL, "Planes", .range = {0, 256}, .table = &PLANE},
};
const Table SCENE_TABLE = TABLE(GROUP, SCENE_ROWS, SHORTHAND_NONE);
#undef GROUP
// clang-format on

/* Counts `*index` down through the rows under `prefix`. Flags reach layers, but no other list. */
static bool find_row(const Table *table, const char *prefix, bool has_flags, size_t *index,
                     orbray_setting *found) {
    for (const Setting *row = table->rows; row < table->rows + table->count; row++) {
        char key[sizeof found->key];
        size_t length = (size_t)snprintf(key, sizeof key, "%s%s", prefix, row->key);
        if ((*index)-- == 0) {
            *found = (orbray_setting){.flag = has_flags ? row->flag : NULL,
                                      .form = row->form,
                                      .fallback = row->fallback,
                                      .help = row->help,
                                      .bare = row->type == VALUE_BOOLEAN ? "true" : row->bare};
            memcpy(found->key, key, sizeof key);
            return true;
        }
        snprintf(key + length, sizeof key - length, row->type == VALUE_LIST ? ".*." : ".");
        bool flags_within = has_flags && (row->type == VALUE_GROUP || row->table == &LAYER);
        if (row->table && find_row(row->table, key, flags_within, index, found)) {
            return true;
        }
    }
    return false;
}

bool orbray_setting_at(size_t index, orbray_setting *setting, size_t size) {
    orbray_setting found;
    if (!find_row(&SCENE_TABLE, "", true, &index, &found)) {
        return false;
    }
    sized_fill(setting, size, &found, sizeof found);
    return true;
}
