/* The lengths of bonds, as the setting bond_cutoff gives them: 2.2, or pairs such as Ti-O:2.2,Sr-O:3. Beside
 * pairs, a plain number or the word auto says what holds for all other pairs. */
#ifndef ORBRAY_SETTINGS_CUTOFFS_H
#define ORBRAY_SETTINGS_CUTOFFS_H

#include "base/lines.h"

enum { MOST_PAIRS = 64 };

typedef struct Cutoffs {
    Span names[2 * MOST_PAIRS]; /* two for each pair; they point into the text */
    double lengths[MOST_PAIRS];
    size_t count;
    double others; /* 0 for no bonds, or NaN for bonds by the elements' radii */
} Cutoffs;

/* False if the text is no such list. */
bool cutoffs_parse(const char *text, Cutoffs *cutoffs);

/* Takes the next item off the front of a list that commas or blanks separate. False when none is left. */
bool list_take_item(Span *list, Span *item);

#endif
