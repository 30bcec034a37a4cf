/* Lengths are in ems unless they say otherwise. */
#include "image/keys.h"

#include "image/font.h"
#include "image/ticks.h"

#define MARGIN 0.7
#define BAR_WIDTH 1.0
#define BAR_LENGTH 20.0
#define TICK_LENGTH 0.3
#define TICK_GAP 0.6 /* from the bar to its numbers */
#define TITLE_ROOM 1.7
#define ROW_HEIGHT 1.45
#define SWATCH_ROOM 1.5
#define LONGEST_NAME 12.0

/* A key's colours go through the picture's tone map, so that they still match what they explain. */
static Triple as_shown(const Canvas *canvas, Triple color) {
    ToneMap map = canvas->image->tone_map;
    Vec3 shown = tone_map_color(map, vec3((float)color.x, (float)color.y, (float)color.z));
    return map == TONE_MAP_NONE ? color : triple((double)shown.x, (double)shown.y, (double)shown.z);
}

/* The height that each key may take, in pixels. */
static double share_of_height(const Figure *figure) {
    return (figure->area.bottom - figure->area.top) / (double)figure->key_count;
}

static double widest_tick(const Figure *figure, const Key *key) {
    Tick ticks[MAX_TICKS];
    double widest = 0;
    for (size_t i = ticks_choose(ticks, key->low, key->high, key->log); i-- > 0;) {
        widest = fmax(widest, font_width(figure->font, ticks[i].text, figure->em));
    }
    return widest;
}

typedef struct Legend {
    size_t rows, columns;
    double column_width; /* pixels */
} Legend;

static Legend legend_of(const Figure *figure, const Key *key) {
    size_t most_rows = (size_t)fmax(share_of_height(figure) / (ROW_HEIGHT * figure->em) - 2, 1);
    Legend legend = {.columns = (key->count + most_rows - 1) / most_rows};
    legend.rows = (key->count + legend.columns - 1) / legend.columns;
    for (size_t i = 0; i < key->count; i++) {
        legend.column_width =
            fmax(legend.column_width,
                 fmin(font_width(figure->font, key->names[i], figure->em), LONGEST_NAME * figure->em));
    }
    legend.column_width += (SWATCH_ROOM + MARGIN) * figure->em;
    return legend;
}

double keys_width(const Figure *figure) {
    double em = figure->em;
    double widest = 0;
    for (const Key *key = figure->keys; key < figure->keys + figure->key_count; key++) {
        if (key->ramp) {
            widest =
                fmax(widest, widest_tick(figure, key) +
                                 (BAR_WIDTH + TICK_GAP + (*key->title ? TITLE_ROOM : 0) + 2 * MARGIN) * em);
        } else {
            Legend legend = legend_of(figure, key);
            double title = fmin(font_width(figure->font, key->title, em), LONGEST_NAME * em) + MARGIN * em;
            widest = fmax(widest, fmax(legend.column_width * (double)legend.columns, title) + MARGIN * em);
        }
    }
    return widest;
}

static void draw_bar(const Figure *figure, const Key *key, Point middle_left, Canvas *canvas) {
    double em = figure->em;
    double line = fmax(round(em / 20), 1);
    double length = fmax(round(fmin(BAR_LENGTH * em, 0.75 * share_of_height(figure))), 2);
    Point low = {round(middle_left.x), round(middle_left.y + length / 2)};
    double right = low.x + round(BAR_WIDTH * em);
    canvas_box(canvas, (Point){low.x - line, low.y - length - line}, (Point){right + line, low.y + line},
               figure->ink);
    for (int row = 0; canvas->halo == 0 && row < length; row++) {
        Triple color = key->ramp[(size_t)((row + 0.5) / length * (double)key->count)];
        canvas_box(canvas, (Point){low.x, low.y - row - 1}, (Point){right, low.y - row},
                   as_shown(canvas, color));
    }
    Tick ticks[MAX_TICKS];
    for (size_t i = ticks_choose(ticks, key->low, key->high, key->log); i-- > 0;) {
        double y = low.y - ticks[i].share * (length + line);
        canvas_box(canvas, (Point){right, y}, (Point){right + TICK_LENGTH * em, y + line}, figure->ink);
        canvas_text(canvas, ticks[i].text, (Point){right + TICK_GAP * em, y + line / 2}, 0, false, em,
                    figure->ink);
    }
    Point title = {right + widest_tick(figure, key) + (TICK_GAP + TITLE_ROOM - 0.6) * em, middle_left.y};
    canvas_text(canvas, key->title, title, 0.5, true,
                font_size_to_fit(figure->font, key->title, em, 0.95 * share_of_height(figure)), figure->ink);
}

static void draw_legend(const Figure *figure, const Key *key, Point middle_left, Canvas *canvas) {
    double em = figure->em;
    Legend legend = legend_of(figure, key);
    double top = middle_left.y - 0.5 * (double)legend.rows * ROW_HEIGHT * em;
    canvas_text(canvas, key->title, (Point){middle_left.x, top}, 0, false,
                font_size_to_fit(figure->font, key->title, em, LONGEST_NAME * em), figure->ink);
    for (size_t i = 0; i < key->count; i++) {
        size_t column = i / legend.rows;
        Point swatch = {middle_left.x + (double)column * legend.column_width + 0.5 * em,
                        top + (double)(i % legend.rows + 1) * ROW_HEIGHT * em};
        Triple color = as_shown(canvas, key->colors[i]);
        canvas_stroke(canvas, swatch, swatch, 0.52 * em, 0.52 * em, triple_scale(color, 0.3));
        canvas_stroke(canvas, swatch, swatch, 0.48 * em, 0.48 * em, color);
        canvas_text(canvas, key->names[i], (Point){swatch.x + (SWATCH_ROOM - 0.5) * em, swatch.y}, 0, false,
                    font_size_to_fit(figure->font, key->names[i], em, LONGEST_NAME * em), figure->ink);
    }
}

void key_draw(const Figure *figure, size_t index, Canvas *canvas) {
    const Key *key = &figure->keys[index];
    Point middle_left = {figure->area.right + MARGIN * figure->em,
                         figure->area.top + ((double)index + 0.5) * share_of_height(figure)};
    (key->ramp ? draw_bar : draw_legend)(figure, key, middle_left, canvas);
}

void arrow_keys_draw(const Figure *figure, Canvas *canvas) {
    double em = figure->em;
    Point tail = {figure->area.left + 1.2 * em, figure->height - 1.3 * em};
    for (const ArrowKey *key = figure->arrows; key < figure->arrows + figure->arrow_count; key++) {
        Point tip = {tail.x + key->length, tail.y};
        Point neck = {tip.x - 0.7 * em, tail.y};
        canvas_box(canvas, (Point){tail.x, tail.y - 0.07 * em}, (Point){neck.x + 1, tail.y + 0.07 * em},
                   as_shown(canvas, key->color));
        canvas_wedge(canvas, neck, tip.x - neck.x, 0.25 * em, as_shown(canvas, key->color));
        canvas_text(canvas, key->label, (Point){tip.x + 0.5 * em, tip.y}, 0, false, em, figure->ink);
        tail.x = tip.x + font_width(figure->font, key->label, em) + 2 * em;
    }
}
