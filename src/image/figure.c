/* Lengths are in ems unless they say otherwise. */
#include "image/figure.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "base/color.h"
#include "base/rounding.h"
#include "base/text.h"
#include "image/font.h"
#include "image/keys.h"
#include "image/ticks.h"

#define EMS_PER_PICTURE 36.0 /* how many ems high a 4:3 picture is; other shapes go by their area */
#define CAPTION_ROOM 2.2
#define CAPTION_SIZE 1.15
#define TAG_SIZE 0.85
#define LABEL_ROOM 1.9
#define LINE_HEIGHT 1.3 /* in the size of the text */
#define SCALE_ROOM 2.6
#define ARM 2.0               /* the length of each arm of the tripod */
#define PANEL_TRIPOD_SIZE 0.7 /* of one in a panel, over that of one beside the panels */
#define LETTER_ROOM 2.2
#define LETTER_SIZE 1.2
#define PLATE_MARGIN 0.4
#define TRIPOD_ROOM 3.4 /* the room around the tripod's middle */

/* The height of the lines after the first, in the size of the text. A final line break begins no line. */
static double further_lines(const char *text) {
    double lines = 0;
    for (const char *at = text; at && (at = strchr(at, '\n')) && *++at;) {
        lines++;
    }
    return lines * LINE_HEIGHT;
}

/* The room over each panel, in ems. */
static double label_room(const Figure *figure) {
    double further = 0;
    for (size_t i = 0; i < MAX_FIGURE_PANELS; i++) {
        further = fmax(further, further_lines(figure->labels[i]));
    }
    return figure->labels[0] || figure->lettered ? LABEL_ROOM + further : 0;
}

bool figure_lay_out(Figure *figure, orbray_error *error) {
    double em = figure->em =
        figure->text_scale * sqrt(0.75 * figure->width * figure->height) / EMS_PER_PICTURE;
    Rectangle *area = &figure->area;
    double caption_room = CAPTION_ROOM + CAPTION_SIZE * further_lines(figure->caption);
    *area = (Rectangle){0, figure->caption ? (int)(caption_room * em) : 0, figure->width, figure->height};
    area->bottom -= figure->has_scale_bar || figure->arrow_count ? (int)(SCALE_ROOM * em) : 0;
    /* The tripod's room is at the side, where a fitted subject seldom needs it. */
    area->left = figure->tripods == 1 ? (int)(2 * TRIPOD_ROOM * em) : 0;
    area->right -= area->bottom > area->top ? (int)keys_width(figure) : 0;
    figure->panel_width = figure->width;
    figure->panel_height = figure->height;
    figure->subject = *area;
    if (figure->columns) {
        figure->panel_width = (area->right - area->left) / figure->columns;
        figure->panel_height = (area->bottom - area->top) / figure->rows;
        figure->subject =
            (Rectangle){0, (int)(label_room(figure) * em), figure->panel_width, figure->panel_height};
        figure->subject.left = figure->tripods > 1 ? (int)(2 * PANEL_TRIPOD_SIZE * TRIPOD_ROOM * em) : 0;
    }
    return (figure->subject.right > figure->subject.left && figure->subject.bottom > figure->subject.top) ||
           fail(error, ORBRAY_ERROR_INPUT,
                "%dx%d pixels leave no room beside the annotations; give a larger size or smaller text",
                figure->width, figure->height);
}

void figure_place_panel(const Figure *figure, size_t panel, int *left, int *top) {
    *left = figure->columns ? figure->area.left + (int)panel % figure->columns * figure->panel_width : 0;
    *top = figure->columns ? figure->area.top + (int)panel / figure->columns * figure->panel_height : 0;
}

double figure_tag_size(const Figure *figure) {
    return TAG_SIZE * figure->em *
           sqrt((double)figure->panel_width / figure->width * figure->panel_height / figure->height);
}

bool figure_has_text(const Figure *figure) {
    return figure->key_count || figure->arrow_count || figure->caption || figure->labels[0] ||
           figure->lettered || figure->tripods || figure->has_scale_bar || figure->tag_count;
}

bool figure_check_text(const Figure *figure, Notices notices, orbray_error *error) {
    FontFile *font = figure->font;
    Lacking lacking = {0};
    bool ok = font_check(font, "0123456789.xyz", &lacking, error) &&
              (!figure->caption || font_check(font, figure->caption, &lacking, error)) &&
              (!figure->has_scale_bar || !figure->unit || font_check(font, figure->unit, &lacking, error));
    for (size_t i = 0; ok && i < MAX_FIGURE_PANELS && figure->labels[i]; i++) {
        ok = font_check(font, figure->labels[i], &lacking, error);
    }
    for (size_t i = 0; ok && i < figure->tag_count; i++) {
        ok = font_check(font, figure->tags[i].text, &lacking, error);
    }
    for (const Key *key = figure->keys; ok && key < figure->keys + figure->key_count; key++) {
        ok = font_check(font, key->title, &lacking, error);
        for (size_t i = 0; ok && !key->ramp && i < key->count; i++) {
            ok = font_check(font, key->names[i], &lacking, error);
        }
    }
    for (size_t i = 0; ok && i < figure->arrow_count; i++) {
        ok = font_check(font, figure->arrows[i].label, &lacking, error);
    }
    Text codes = {0};
    for (size_t i = 0; i < lacking.count; i++) {
        text_append(&codes, "%sU+%04" PRIX32, i ? ", " : "", lacking.characters[i]);
    }
    if (ok && lacking.count) {
        notify(
            notices,
            "the font lacks characters such as %s, and draws boxes; give one that has them with --font FILE",
            text_chars(&codes));
    }
    text_free(&codes);
    return ok;
}

/* `at` is the middle of the first line. All lines take the size at which the widest fits the room. */
static void draw_centered(const Figure *figure, const char *text, Point at, double size, double room,
                          Canvas *canvas) {
    char *lines = strdup(text);
    if (!lines) {
        error_set(canvas->error, ORBRAY_ERROR_MEMORY, "out of memory");
        canvas->failed = true;
        return;
    }
    const char *end = lines + strlen(lines);
    double fitted = size;
    for (char *rest = lines; rest;) {
        fitted =
            fmin(fitted, font_size_to_fit(figure->font, strsep(&rest, "\n"), size, 0.96 * fmax(room, size)));
    }
    for (const char *line = lines; line < end; line += strlen(line) + 1) {
        canvas_text(canvas, line, at, 0.5, false, fitted, figure->ink);
        at.y += LINE_HEIGHT * size;
    }
    free(lines);
}

static void draw_scale_bar(const Figure *figure, Canvas *canvas) {
    double em = figure->em;
    double length = round(figure->scale_length * figure->pixels_per_unit);
    double step = round_step(figure->scale_length);
    for (int digits = 0; digits < 12 && round_at(figure->scale_length, step, round) != figure->scale_length;
         digits++) {
        step /= 10;
    }
    char number[TICK_TEXT];
    Text label = {0};
    number_print(number, figure->scale_length, step, figure->scale_length);
    text_append(&label, "%s%s%s", number, figure->unit && *figure->unit ? " " : "",
                figure->unit ? figure->unit : "");
    Point middle = {figure->area.right - em -
                        fmax(length, font_width(figure->font, text_chars(&label), em)) / 2,
                    figure->height - em};
    canvas_box(canvas, (Point){middle.x - length / 2, middle.y},
               (Point){middle.x + length / 2, middle.y + 0.25 * em}, figure->ink);
    canvas_text(canvas, text_chars(&label), (Point){middle.x, middle.y - 0.8 * em}, 0.5, false, em,
                figure->ink);
    if (label.failed) {
        error_set(canvas->error, ORBRAY_ERROR_MEMORY, "out of memory");
        canvas->failed = true;
    }
    text_free(&label);
}

/* An axis that points at the viewer is drawn as a dot, with its letter beside it. */
static void draw_tripod(const Figure *figure, size_t panel, Canvas *canvas) {
    static const uint32_t colors[3] = {0xd55e00, 0x009e73, 0x1f86d0};
    static const char *const letters[3] = {"x", "y", "z"};
    double em = figure->em;
    Point middle = {TRIPOD_ROOM * em, figure->height - TRIPOD_ROOM * em};
    if (figure->tripods > 1) {
        int left;
        int top;
        figure_place_panel(figure, panel, &left, &top);
        em *= PANEL_TRIPOD_SIZE;
        middle = (Point){left + TRIPOD_ROOM * em, top + figure->panel_height - TRIPOD_ROOM * em};
    }
    for (int near = 0; near < 2; near++) {
        for (int axis = 0; axis < 3; axis++) {
            Vec3 seen = to_frame(figure->cameras[panel], vec3(axis == 0, axis == 1, axis == 2));
            Point way = {(double)seen.x * em, (double)seen.y * em};
            double length = hypot(way.x, way.y) / em;
            Point neck = {middle.x + 0.75 * ARM * way.x, middle.y + 0.75 * ARM * way.y};
            Point tip = {middle.x + ARM * way.x, middle.y + ARM * way.y};
            Point aside =
                length > 0.2 ? (Point){way.x / length, way.y / length} : (Point){-0.7 * em, 0.7 * em};
            if ((seen.z <= 0.0f) == near) {
                canvas_stroke(canvas, middle, neck, 0.07 * em, 0.07 * em, color_from_hex(colors[axis]));
                canvas_stroke(canvas, neck, tip, 0.19 * em, 0.02 * em, color_from_hex(colors[axis]));
                canvas_text(canvas, letters[axis],
                            (Point){tip.x + 0.6 * aside.x, tip.y + 0.6 * aside.y - 0.1 * em}, 0.5, false, em,
                            figure->ink);
            }
        }
    }
}

/* The annotations are numbered in the order in which they are drawn. */
enum {
    PART_CAPTION = MAX_KEYS,
    PART_FIRST_LABEL,
    PART_SCALE_BAR = PART_FIRST_LABEL + MAX_FIGURE_PANELS,
    PART_FIRST_TRIPOD,
    PART_FIRST_LETTER = PART_FIRST_TRIPOD + MAX_FIGURE_PANELS,
    PART_ARROWS = PART_FIRST_LETTER + MAX_FIGURE_PANELS,
    PART_COUNT
};

static void draw_label(const Figure *figure, size_t panel, Canvas *canvas) {
    int left;
    int top;
    figure_place_panel(figure, panel, &left, &top);
    draw_centered(figure, figure->labels[panel],
                  (Point){left + 0.5 * figure->panel_width, top + 0.6 * LABEL_ROOM * figure->em}, figure->em,
                  figure->panel_width - (figure->lettered ? 2 * LETTER_ROOM * figure->em : 0), canvas);
}

/* After z come aa, ab and so on. The font has no bold face, so the letter is drawn a few times side by side.
 */
static void draw_letter(const Figure *figure, size_t panel, Canvas *canvas) {
    const char letters[] = {(char)('a' + panel / 26 - 1), (char)('a' + panel % 26), '\0'};
    int left;
    int top;
    figure_place_panel(figure, panel, &left, &top);
    for (int shift = 0; shift <= 0.07 * figure->em; shift++) {
        Point at = {left + 0.6 * figure->em + shift, top + 0.6 * LABEL_ROOM * figure->em};
        canvas_text(canvas, letters + (panel < 26), at, 0, false, LETTER_SIZE * figure->em, figure->ink);
    }
}

/* It draws nothing if the figure lacks that part. */
static void draw_part(const Figure *figure, size_t part, Canvas *canvas) {
    if (part < figure->key_count) {
        key_draw(figure, part, canvas);
    } else if (part == PART_CAPTION && figure->caption) {
        double middle = 0.5 * (figure->area.left + figure->area.right);
        draw_centered(figure, figure->caption, (Point){middle, 0.6 * CAPTION_ROOM * figure->em},
                      CAPTION_SIZE * figure->em, 2 * fmin(middle, figure->width - middle), canvas);
    } else if (part >= PART_FIRST_LABEL && part < PART_SCALE_BAR && figure->labels[part - PART_FIRST_LABEL]) {
        draw_label(figure, part - PART_FIRST_LABEL, canvas);
    } else if (part == PART_SCALE_BAR && figure->has_scale_bar) {
        draw_scale_bar(figure, canvas);
    } else if (part >= PART_FIRST_TRIPOD && part < PART_FIRST_TRIPOD + figure->tripods) {
        draw_tripod(figure, part - PART_FIRST_TRIPOD, canvas);
    } else if (part >= PART_FIRST_LETTER && part < PART_FIRST_LETTER + figure->lettered) {
        draw_letter(figure, part - PART_FIRST_LETTER, canvas);
    } else if (part == PART_ARROWS) {
        arrow_keys_draw(figure, canvas);
    }
}

static void draw_tags(const Figure *figure, Canvas *canvas) {
    for (size_t i = 0; i < figure->tag_count; i++) {
        int left;
        int top;
        figure_place_panel(figure, figure->tags[i].panel, &left, &top);
        if (figure->tags[i].state == TAG_PLACED) {
            tag_draw(&figure->tags[i], (Point){left, top}, figure_tag_size(figure), figure->ink, canvas);
        }
    }
}

static bool subject_meets(const Figure *figure, Rectangle box) {
    const Rectangle *reach = &figure->reach;
    for (int panel = 0; panel < (figure->columns ? figure->columns * figure->rows : 1); panel++) {
        int left;
        int top;
        figure_place_panel(figure, (size_t)panel, &left, &top);
        if (box.left < left + reach->right && box.right > left + reach->left &&
            box.top < top + reach->bottom && box.bottom > top + reach->top) {
            return true;
        }
    }
    return false;
}

/* Returns whether the part needs one. */
static bool draw_plate(const Figure *figure, size_t part, bool is_overlay, Canvas *canvas) {
    const Rectangle *reach = &figure->reach;
    const Rectangle *room = &figure->subject;
    if (reach->left >= room->left && reach->top >= room->top && reach->right <= room->right &&
        reach->bottom <= room->bottom) {
        return false;
    }
    Rectangle box = {INT_MAX, INT_MAX, 0, 0};
    canvas->extent = &box;
    draw_part(figure, part, canvas);
    canvas->extent = NULL;
    bool is_needed = box.right > 0 && subject_meets(figure, box);
    if (is_needed) {
        canvas_plate(canvas, box, PLATE_MARGIN * figure->em, figure->paper, !is_overlay);
    }
    return is_needed;
}

/* On a plain background the halo has its colour, and does not show. */
static Triple halo_color(const Figure *figure, const orbray_image *image) {
    Rgba corner = image->pixels[0];
    Rgba other = image->pixels[(size_t)image->width * image->height - 1];
    bool is_plain = corner.alpha == 1.0f && largest(absolute(sub(corner.color, other.color))) == 0.0f &&
                    largest(corner.color) <= 1.0f;
    double level = triple_largest(figure->ink) < 0.3 ? 1 : 0;
    return is_plain ? triple((double)corner.color.x, (double)corner.color.y, (double)corner.color.z)
                    : triple(level, level, level);
}

bool figure_draw(const Figure *figure, orbray_image *image, bool is_overlay, orbray_error *error) {
    Canvas canvas = {.image = image, .error = error, .font = figure->font};
    Triple halo = halo_color(figure, image);
    bool has_plate[PART_COUNT];
    for (size_t part = 0; part < PART_COUNT; part++) {
        has_plate[part] = draw_plate(figure, part, is_overlay, &canvas);
    }
    canvas.halo = fmax(figure_tag_size(figure) / 9, 1);
    canvas.halo_color = figure->paper;
    draw_tags(figure, &canvas);
    canvas.halo = fmax(figure->em / 14, 1);
    for (size_t part = 0; part < PART_COUNT; part++) {
        canvas.halo_color = has_plate[part] ? figure->paper : halo;
        draw_part(figure, part, &canvas);
    }
    canvas.halo = 0;
    draw_tags(figure, &canvas);
    for (size_t part = 0; part < PART_COUNT; part++) {
        draw_part(figure, part, &canvas);
    }
    return !canvas.failed;
}

/* Plates and halos follow from the parts and the picture under them. */
bool figure_digest(const Figure *figure, uint64_t *digest, orbray_error *error) {
    orbray_image blank = {.width = (uint32_t)figure->width, .height = (uint32_t)figure->height};
    Canvas canvas = {.image = &blank, .error = error, .font = figure->font};
    canvas.digest = digest;
    draw_tags(figure, &canvas);
    for (size_t part = 0; part < PART_COUNT; part++) {
        draw_part(figure, part, &canvas);
    }
    return !canvas.failed;
}
