#include "render/idle_settings.h"

#include <stdio.h>

#include "scene/look.h"
#include "settings/dependents.h"
#include "structure/computed_columns.h"

/* How to tell that a part is in the picture. Without either test it is not judged here. */
typedef struct Part {
    const char *absence;
    bool (*is_in_scene)(const PreparedScene *prepared);
    bool (*is_in_layer)(const PreparedScene *prepared, size_t layer);
    bool spares_file; /* a scene file may keep such settings through a draft, so only flags get the notice */
} Part;

static bool has_solid_floor(const PreparedScene *prepared) {
    return prepared->settings.floor == FLOOR_SOLID;
}

static bool has_outline(const PreparedScene *prepared) {
    const OutlineSettings *outline = &prepared->settings.outline;
    bool has_subject = outline->around != OUTLINE_MESHES;
    for (size_t i = 0; i < prepared->styling.panel_count; i++) {
        has_subject = has_subject || prepared->device_scenes[i].counts.triangles > 0;
    }
    return outline->show && has_subject;
}

static bool has_scale_bar(const PreparedScene *prepared) {
    return prepared->figure.has_scale_bar;
}

static bool has_text(const PreparedScene *prepared) {
    return figure_has_text(&prepared->figure);
}

static bool is_lit(const PreparedScene *prepared) {
    return prepared->settings.shading == SHADING_LIT;
}

static bool is_phong(const PreparedScene *prepared) {
    bool found = false;
    for (size_t panel = 0; panel < styling_kinds(&prepared->styling); panel++) {
        found = found || styling_settings(&prepared->styling, panel).shading == SHADING_PHONG;
    }
    return found;
}

static bool uses_sky(const PreparedScene *prepared) {
    return is_lit(prepared) || prepared->settings.background.kind == BACKGROUND_ENVIRONMENT;
}

static bool has_key(const PreparedScene *prepared, size_t layer) {
    bool found = false;
    for (size_t panel = 0; panel < styling_kinds(&prepared->styling); panel++) {
        found =
            found || look_shows_key(&prepared->settings, &styling_scales(&prepared->styling, panel)[layer]);
    }
    return found;
}

static bool has_bonds(const PreparedScene *prepared, size_t layer) {
    const LayerSettings *settings = &prepared->settings.layers.items[layer];
    bool found = settings->whole && settings->style == STYLE_SPACEFILL; /* its cutoff tells the molecules */
    found = found || settings->polyhedra || computed_column_is_named(settings, COORDINATION_COLUMN);
    for (size_t panel = 0; panel < prepared->styling.panel_count; panel++) {
        found = found || prepared->styling.panels[panel].items[layer].shows_bonds;
    }
    return found;
}

static bool has_arrows(const PreparedScene *prepared, size_t layer) {
    bool found = false;
    for (size_t panel = 0; panel < styling_kinds(&prepared->styling); panel++) {
        found = found || prepared->styling.panels[panel].items[layer].settings->arrows;
    }
    return found;
}

static bool has_shapes(const PreparedScene *prepared, size_t layer) {
    return asks_for_shapes(&prepared->settings.layers.items[layer]);
}

static bool has_polyhedra(const PreparedScene *prepared, size_t layer) {
    return prepared->settings.layers.items[layer].polyhedra != NULL;
}

static const Part PARTS[NEED_COUNT] = {
    [NEED_SOLID_FLOOR] = {"the floor is not solid", .is_in_scene = has_solid_floor},
    [NEED_OUTLINE] = {"no outline is drawn", .is_in_scene = has_outline},
    [NEED_SCALE_BAR] = {"the scale bar is off", .is_in_scene = has_scale_bar},
    [NEED_BONDS] = {"the layer has no bonds to draw", .is_in_layer = has_bonds},
    [NEED_ARROWS] = {"the layer has no arrows", .is_in_layer = has_arrows},
    [NEED_SHAPES] = {"the particles are spheres; give a --shape", .is_in_layer = has_shapes,
                     .spares_file = true},
    [NEED_POLYHEDRA] = {"the layer has no polyhedra", .is_in_layer = has_polyhedra},
    [NEED_KEY] = {"the layer has no colour bar or legend", .is_in_layer = has_key},
    [NEED_TEXT] = {"the picture has no text", .is_in_scene = has_text},
    [NEED_LIGHT] = {"only lit shading uses it", .is_in_scene = is_lit, .spares_file = true},
    [NEED_SKY] = {"only lit shading and the background 'environment' use the sky", .is_in_scene = uses_sky,
                  .spares_file = true},
    [NEED_PHONG] = {"only phong shading uses it", .is_in_scene = is_phong, .spares_file = true},
    [NEED_MOVIE_FILE] = {"the output is not a movie file, such as .mp4", .is_in_scene = NULL},
};

typedef struct Search {
    const Settings *given;
    Notices notices;
    Need need;
} Search;

/* A setting is named by its flag if a flag or key gave it. Lists are not searched. */
static void announce_in(const Search *search, const Table *table, const void *group, const char *prefix) {
    const Part *part = &PARTS[search->need];
    for (const Setting *row = table->rows; row < table->rows + table->count; row++) {
        const void *field = setting_field(row, group);
        char key[128];
        if (row->type == VALUE_GROUP) {
            snprintf(key, sizeof key, "%s%s.", prefix, row->key);
            announce_in(search, row->table, field, key);
        } else if (row->needs == search->need && setting_asks(row, field)) {
            bool by_key = dependents_is_kept(search->given, row);
            if (by_key && row->flag) {
                notify(search->notices, "--%s has no effect: %s", row->flag, part->absence);
            } else if (by_key || !part->spares_file) {
                notify_at(search->notices, by_key ? (Place){0} : *(const Place *)group,
                          "%s%s has no effect: %s", prefix, row->key, part->absence);
            }
        }
    }
}

void idle_settings_announce(const PreparedScene *prepared, const Settings *given) {
    for (Need need = NEED_NOTHING; need < NEED_COUNT; need++) {
        const Part *part = &PARTS[need];
        Search search = {given, prepared->styling.notices, need};
        bool is_absent = part->is_in_scene && !part->is_in_scene(prepared);
        if (is_absent) {
            announce_in(&search, &SCENE_TABLE, given, "");
        }
        for (size_t i = 0; i < given->layers.count; i++) {
            if (is_absent || (part->is_in_layer && !part->is_in_layer(prepared, i))) {
                announce_in(&search, &LAYER_TABLE, &given->layers.items[i], "");
                for (size_t panel = 0; part->is_in_layer && panel < given->panels.count; panel++) {
                    const Settings *changes = &given->panels.items[panel];
                    if (i < changes->layers.count) {
                        announce_in(&(Search){changes, search.notices, need}, &LAYER_TABLE,
                                    &changes->layers.items[i], "");
                    }
                }
            }
        }
    }
}

void idle_settings_announce_no_movie(const Settings *given, Notices notices) {
    announce_in(&(Search){given, notices, NEED_MOVIE_FILE}, &SCENE_TABLE, given, "");
}
