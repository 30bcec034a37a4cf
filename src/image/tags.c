/* Each tag tries places on rings around what it names, and takes the cheapest one that is free. A second and
 * a third round let the first tags make way for the later ones. Lengths are in units of the text's size. */
#include "image/tags.h"

#include <stdlib.h>

#include "base/memory.h"

#define HALF_HEIGHT 0.55
#define PADDING 0.2 /* at each end of the text */
#define RING_STEP 0.45
#define CELL 0.25
#define LEADER_GAP 0.3 /* a tag that is further than this from its atom gets a line */

/* Covering a whole spot of weight 1 costs this much more than standing one unit further away. */
#define COST_OF_COVERING 14.0
#define COST_OF_MOVING 1.5
#define COST_OF_CROSSING 3.0 /* a line through a spot of weight 1 */

enum { RINGS = 14, RAYS = 24, ROUNDS = 3, MOST_CELLS = 1024, MOST_OWN_SPOTS = 32, LINE_PROBES = 8 };

typedef struct Placing {
    Tag *tags;
    size_t count;
    const Spot *spots;
    const Lettered *look;
    double *half_widths; /* by tag, in pixels */
    double cell;         /* in pixels */
    int columns, rows;
    float *sums; /* of the spots' weights over all the cells above and to the left, with a border of zeros */
} Placing;

static int cell_of(const Placing *placing, double pixel, int cells) {
    return (int)fmin(fmax(round(pixel / placing->cell), 0), cells);
}

static float *sum_at(const Placing *placing, int column, int row) {
    return &placing->sums[(size_t)row * (size_t)(placing->columns + 1) + (size_t)column];
}

static void add_up_spots(const Placing *placing, size_t count) {
    for (const Spot *spot = placing->spots; spot < placing->spots + count; spot++) {
        for (int row = cell_of(placing, spot->at.y - spot->radius, placing->rows);
             spot->weight > 0 && row < cell_of(placing, spot->at.y + spot->radius, placing->rows); row++) {
            for (int column = cell_of(placing, spot->at.x - spot->radius, placing->columns);
                 column < cell_of(placing, spot->at.x + spot->radius, placing->columns); column++) {
                float *weight = sum_at(placing, column + 1, row + 1);
                *weight = fmaxf(*weight, (float)spot->weight);
            }
        }
    }
    for (int row = 1; row <= placing->rows; row++) {
        float in_row = 0.0f;
        for (int column = 1; column <= placing->columns; column++) {
            in_row += *sum_at(placing, column, row);
            *sum_at(placing, column, row) = in_row + *sum_at(placing, column, row - 1);
        }
    }
}

/* The mean weight in a box. */
static double covered(const Placing *placing, Point at, Point half) {
    int left = cell_of(placing, at.x - half.x, placing->columns);
    int right = cell_of(placing, at.x + half.x, placing->columns);
    int top = cell_of(placing, at.y - half.y, placing->rows);
    int bottom = cell_of(placing, at.y + half.y, placing->rows);
    float sum = *sum_at(placing, right, bottom) - *sum_at(placing, left, bottom) -
                *sum_at(placing, right, top) + *sum_at(placing, left, top);
    return (double)sum / fmax((right - left) * (bottom - top), 1);
}

/* The point of a box that is nearest to another point. */
static Point nearest_in(Point at, Point half, Point to) {
    return (Point){fmin(fmax(to.x, at.x - half.x), at.x + half.x),
                   fmin(fmax(to.y, at.y - half.y), at.y + half.y)};
}

static double apart(Point a, Point b) {
    return sqrt((a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y));
}

static bool is_within(Rectangle room, Point at, Point half) {
    return at.x - half.x >= room.left && at.x + half.x <= room.right && at.y - half.y >= room.top &&
           at.y + half.y <= room.bottom;
}

static bool is_free(const Placing *placing, size_t index, Point at, Point half) {
    for (size_t i = 0; i < placing->count; i++) {
        const Tag *other = &placing->tags[i];
        if (i != index && other->state == TAG_PLACED && fabs(other->at.y - at.y) < 2 * half.y &&
            fabs(other->at.x - at.x) < half.x + placing->half_widths[i]) {
            return false;
        }
    }
    return true;
}

/* Fills in the tag's target for that place. */
static double cost_at(const Placing *placing, Tag *tag, Point half) {
    double size = placing->look->size;
    double gap = INFINITY;
    for (size_t i = 0; i < tag->spot_count; i += 1 + tag->spot_count / MOST_OWN_SPOTS) {
        const Spot *spot = &placing->spots[tag->first_spot + i];
        double distance = apart(nearest_in(tag->at, half, spot->at), spot->at) - spot->radius;
        tag->target = distance < gap ? *spot : tag->target;
        gap = fmin(gap, distance);
    }
    double cost = fmax(gap, 0) / size + COST_OF_COVERING * covered(placing, tag->at, half) +
                  0.2 * apart(tag->offset, (Point){0, 0}) / size;
    Point start = nearest_in(tag->at, half, tag->target.at);
    for (int i = 0; gap > LEADER_GAP * size && i < LINE_PROBES; i++) {
        double share = (i + 0.5) / LINE_PROBES * gap / (gap + tag->target.radius);
        Point probe = {start.x + share * (tag->target.at.x - start.x),
                       start.y + share * (tag->target.at.y - start.y)};
        cost += COST_OF_CROSSING * gap / size / LINE_PROBES *
                covered(placing, probe, (Point){0.5 * placing->cell, 0.5 * placing->cell});
    }
    return cost + (isnan(tag->liked.x) ? 0 : COST_OF_MOVING * apart(tag->offset, tag->liked) / size);
}

static void place_tag(const Placing *placing, size_t index) {
    Tag *tag = &placing->tags[index];
    double size = placing->look->size;
    Point half = {placing->half_widths[index], HALF_HEIGHT * size};
    Point middle = {0, 0};
    double reach = 0;
    const Spot *own = &placing->spots[tag->first_spot];
    for (const Spot *spot = own; spot < own + tag->spot_count; spot++) {
        middle.x += spot->weight > 0 ? spot->at.x / (double)tag->spot_count : (double)NAN;
        middle.y += spot->at.y / (double)tag->spot_count;
    }
    tag->state = is_within(placing->look->room, middle, (Point){0, 0}) ? TAG_CROWDED_OUT : TAG_OUTSIDE;
    for (const Spot *spot = own; spot < own + tag->spot_count; spot++) {
        reach = fmax(reach, apart(spot->at, middle) + spot->radius);
    }
    double least = INFINITY;
    double step = fmax(RING_STEP * size, 1.5 * reach / RINGS);
    for (int i = isnan(tag->liked.x) ? 0 : -1; tag->state != TAG_OUTSIDE && i < RINGS * RAYS; i++) {
        int ring = i / RAYS;
        double angle = 2 * M_PI * (i + 0.5 * ring) / RAYS;
        Tag tried = *tag;
        tried.offset =
            i < 0 ? tag->liked
                  : (Point){(half.x + ring * step) * cos(angle), -(half.y + ring * step) * sin(angle)};
        tried.at = (Point){middle.x + tried.offset.x, middle.y + tried.offset.y};
        tried.state = TAG_PLACED;
        double cost = is_within(placing->look->room, tried.at, half) ? cost_at(placing, &tried, half) : least;
        if (cost < least && is_free(placing, index, tried.at, half)) {
            least = cost;
            *tag = tried;
        }
    }
}

bool tags_place(Tag *tags, size_t count, const Spot *spots, size_t spot_count, const Lettered *look,
                orbray_error *error) {
    Placing placing = {tags, count, spots, look,
                       .cell =
                           fmax(CELL * look->size, fmax(look->room.right, look->room.bottom) / MOST_CELLS)};
    placing.columns = (int)ceil(look->room.right / placing.cell);
    placing.rows = (int)ceil(look->room.bottom / placing.cell);
    bool ok = (placing.half_widths = array_new(count, sizeof(double), error)) &&
              (placing.sums = array_zeroed((size_t)(placing.columns + 1) * (size_t)(placing.rows + 1),
                                           sizeof(float), error));
    if (ok) {
        add_up_spots(&placing, spot_count);
    }
    for (size_t i = 0; ok && i < count; i++) {
        placing.half_widths[i] =
            0.5 * font_width(look->font, tags[i].text, look->size) + PADDING * look->size;
        tags[i].state = TAG_OUTSIDE;
    }
    for (size_t i = 0; ok && i < ROUNDS * count; i++) {
        place_tag(&placing, i % count);
    }
    free(placing.half_widths);
    free(placing.sums);
    return ok;
}

void tag_draw(const Tag *tag, Point corner, double size, Triple ink, Canvas *canvas) {
    Point at = {corner.x + tag->at.x, corner.y + tag->at.y};
    Point to = {corner.x + tag->target.at.x, corner.y + tag->target.at.y};
    Point half = {0.5 * font_width(canvas->font, tag->text, size) + PADDING * size, HALF_HEIGHT * size};
    Point from = nearest_in(at, half, to);
    double length = apart(from, to);
    if (length - tag->target.radius > LEADER_GAP * size && canvas->halo == 0) {
        double share = 1 - 0.5 * tag->target.radius / length;
        canvas_stroke(canvas, from,
                      (Point){from.x + share * (to.x - from.x), from.y + share * (to.y - from.y)},
                      0.025 * size, 0.025 * size, ink);
    }
    canvas_text(canvas, tag->text, at, 0.5, false, size, ink);
}
