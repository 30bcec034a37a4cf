/* Lengths are in ems unless they say otherwise. */
#include "image/figure.h"

#include "base/color.h"
#include "base/rounding.h"
#include "base/text.h"
#include "image/font.h"
#include "image/keys.h"
#include "image/ticks.h"

#define EMS_PER_PICTURE 36.0 /* how many ems high a 4:3 picture is; other shapes go by their area */
#define CAPTION_ROOM 2.2
#define CAPTION_SIZE 1.15
#define LABEL_ROOM 1.9
#define SCALE_ROOM 2.6
#define ARM 2.0         /* the length of each arm of the tripod */
#define TRIPOD_ROOM 3.4 /* the room around the tripod's middle */

bool figure_lay_out(Figure *figure, orbray_error *error) {
    double em = figure->em =
        figure->text_scale * sqrt(0.75 * figure->width * figure->height) / EMS_PER_PICTURE;
    Rectangle *area = &figure->area;
    *area = (Rectangle){0, figure->caption ? (int)(CAPTION_ROOM * em) : 0, figure->width, figure->height};
    area->bottom -= figure->has_scale_bar ? (int)(SCALE_ROOM * em) : 0;
    /* The tripod's room is at the side, where a fitted subject seldom needs it. */
    area->left = figure->has_tripod ? (int)(2 * TRIPOD_ROOM * em) : 0;
    area->right -= area->bottom > area->top ? (int)keys_width(figure) : 0;
    figure->panel_width = figure->width;
    figure->panel_height = figure->height;
    figure->subject = *area;
    if (figure->columns) {
        figure->panel_width = (area->right - area->left) / figure->columns;
        figure->panel_height = (area->bottom - area->top) / figure->rows;
        figure->subject = (Rectangle){0, figure->labels[0] ? (int)(LABEL_ROOM * em) : 0, figure->panel_width,
                                      figure->panel_height};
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

bool figure_has_text(const Figure *figure) {
    return figure->key_count || figure->caption || figure->labels[0] || figure->has_tripod || figure->has_scale_bar;
}

static void draw_centered(const Figure *figure, const char *text, Point at, double size, double room,
                          Canvas *canvas) {
    canvas_text(canvas, text, at, 0.5, false, font_size_to_fit(text, size, 0.96 * room), figure->ink);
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
    Point middle = {figure->area.right - em - fmax(length, font_width(text_chars(&label), em)) / 2,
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
static void draw_tripod(const Figure *figure, Canvas *canvas) {
    static const uint32_t colors[3] = {0xd55e00, 0x009e73, 0x1f86d0};
    static const char *const letters[3] = {"x", "y", "z"};
    double em = figure->em;
    Point middle = {TRIPOD_ROOM * em, figure->height - TRIPOD_ROOM * em};
    for (int near = 0; near < 2; near++) {
        for (int axis = 0; axis < 3; axis++) {
            Vec3 seen = to_frame(figure->camera, vec3(axis == 0, axis == 1, axis == 2));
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

static void draw_all(const Figure *figure, Canvas *canvas) {
    double em = figure->em;
    keys_draw(figure, canvas);
    if (figure->caption) {
        double middle = 0.5 * (figure->area.left + figure->area.right);
        draw_centered(figure, figure->caption, (Point){middle, 0.6 * CAPTION_ROOM * em}, CAPTION_SIZE * em,
                      2 * fmin(middle, figure->width - middle), canvas);
    }
    for (size_t panel = 0; panel < MAX_FIGURE_PANELS && figure->labels[panel]; panel++) {
        int left;
        int top;
        figure_place_panel(figure, panel, &left, &top);
        draw_centered(figure, figure->labels[panel],
                      (Point){left + 0.5 * figure->panel_width, top + 0.6 * LABEL_ROOM * em}, em,
                      figure->panel_width, canvas);
    }
    if (figure->has_scale_bar) {
        draw_scale_bar(figure, canvas);
    }
    if (figure->has_tripod) {
        draw_tripod(figure, canvas);
    }
}

bool figure_draw(const Figure *figure, orbray_image *image, orbray_error *error) {
    /* On a plain background the halo has its colour, and does not show. */
    Rgba corner = image->pixels[0];
    Rgba other = image->pixels[(size_t)image->width * image->height - 1];
    bool is_plain = corner.alpha == 1.0f && largest(absolute(sub(corner.color, other.color))) == 0.0f &&
                    largest(corner.color) <= 1.0f;
    double level = triple_largest(figure->ink) < 0.3 ? 1 : 0;
    Canvas canvas = {image, fmax(figure->em / 14, 1),
                     is_plain ? triple((double)corner.color.x, (double)corner.color.y, (double)corner.color.z)
                              : triple(level, level, level),
                     error, false};
    draw_all(figure, &canvas);
    canvas.halo = 0;
    draw_all(figure, &canvas);
    return !canvas.failed;
}
