#include "settings/cutoffs.h"

#include <math.h>

#include "base/number.h"

#define LONGEST_CUTOFF 1e100

static bool separates(char letter) {
    return letter == ',' || letter == ';' || is_blank(letter);
}

bool list_take_item(Span *list, Span *item) {
    while (list->begin < list->end && separates(*list->begin)) {
        list->begin++;
    }
    item->begin = list->begin;
    while (list->begin < list->end && !separates(*list->begin)) {
        list->begin++;
    }
    item->end = list->begin;
    return item->begin < item->end;
}

static bool parse_length(Span text, double *length) {
    return number_parse(text.begin, text.end, length) && *length >= 0 && *length <= LONGEST_CUTOFF;
}

/* A name may end in a minus sign, as in Cl--Na+. */
static bool split_pair(Span pair, Span names[2]) {
    for (const char *at = pair.begin + 1; at + 1 < pair.end; at++) {
        if (at[0] == '-' && at[1] != '-') {
            names[0] = (Span){pair.begin, at};
            names[1] = (Span){at + 1, pair.end};
            return true;
        }
    }
    return false;
}

bool cutoffs_parse(const char *text, Cutoffs *cutoffs) {
    bool has_others = false;
    cutoffs->count = 0;
    cutoffs->others = 0;
    for (Span list = span_of(text), item; list_take_item(&list, &item);) {
        if (!memchr(item.begin, ':', span_length(item))) {
            cutoffs->others = NAN;
            if (has_others || !(span_is(item, "auto") || parse_length(item, &cutoffs->others))) {
                return false;
            }
            has_others = true;
            continue;
        }
        size_t pair = cutoffs->count++;
        if (pair == MOST_PAIRS || !split_pair(span_until(&item, ':'), &cutoffs->names[2 * pair]) ||
            !parse_length(item, &cutoffs->lengths[pair])) {
            return false;
        }
    }
    return cutoffs->count > 0;
}
