/* What stands around the panels of a picture: colour bars, legends, labels, a caption, a scale bar and a
 * tripod. Each has room of its own. Where the subject reaches into that room all the same, as after a zoom, a
 * plate lies between the two. */
#ifndef ORBRAY_IMAGE_FIGURE_H
#define ORBRAY_IMAGE_FIGURE_H

#include "base/triple.h"
#include "image/tags.h"

enum { MAX_KEYS = 4, MAX_KEY_ENTRIES = 60, MAX_FIGURE_PANELS = 64 };

/* A key to the figure's colours. It is a colour bar if it has a ramp, and otherwise a legend. */
typedef struct Key {
    const char *title;
    const Triple *ramp;
    size_t count; /* of colours in the ramp, or of entries */
    double low, high;
    bool log;
    const char *names[MAX_KEY_ENTRIES];
    Triple colors[MAX_KEY_ENTRIES];
} Key;

/* An arrow of a round value, as long as it would be in the picture. */
typedef struct ArrowKey {
    char label[128];
    double length; /* in pixels */
    Triple color;
} ArrowKey;

/* It borrows its strings, ramps, tags and font. */
typedef struct Figure {
    int width, height;
    int columns, rows; /* 0 for one picture, which fills the figure and lies under its annotations */
    double text_scale;
    FontFile *font;
    Triple ink;
    Triple paper; /* the plates' colour */
    Key keys[MAX_KEYS];
    size_t key_count;
    ArrowKey arrows[MAX_KEYS]; /* figure_lay_out needs only their count */
    size_t arrow_count;
    const char *caption;
    const char *labels[MAX_FIGURE_PANELS];
    size_t lettered; /* how many panels are marked a, b, c */
    size_t tripods;  /* one stands beside the panels; with more, each panel has its own */
    bool has_scale_bar;
    const char *unit;
    /* Set by figure_lay_out: */
    double em; /* the text's size in pixels */
    int panel_width, panel_height;
    Rectangle area;    /* of all the panels' subjects */
    Rectangle subject; /* within a panel */
    /* Set once the camera is placed: */
    Frame cameras[MAX_FIGURE_PANELS]; /* x right, y down */
    double scale_length, pixels_per_unit;
    const Tag *tags;
    size_t tag_count;
    Rectangle reach; /* of the subject, within a panel */
} Figure;

/* Fails if the annotations leave no room. */
bool figure_lay_out(Figure *figure, orbray_error *error);

/* Gives the top left corner of a panel, in pixels. */
void figure_place_panel(const Figure *figure, size_t panel, int *left, int *top);

/* In pixels. */
double figure_tag_size(const Figure *figure);

bool figure_has_text(const Figure *figure);

/* Gives a notice of characters that will be drawn as boxes, and fails if the font is damaged. */
bool figure_check_text(const Figure *figure, Notices notices, orbray_error *error);

/* The image holds the picture or, if it `is_overlay`, will be laid over it. */
bool figure_draw(const Figure *figure, orbray_image *image, bool is_overlay, orbray_error *error);

/* Adds to `*digest` every pixel that figure_draw would cover. */
bool figure_digest(const Figure *figure, uint64_t *digest, orbray_error *error);

#endif
