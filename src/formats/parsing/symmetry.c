#include "formats/parsing/symmetry.h"

#include "base/number.h"

static bool take_number(Span *text, double *value) {
    const char *begin = text->begin;
    while (text->begin < text->end && (is_digit(*text->begin) || *text->begin == '.')) {
        text->begin++;
    }
    return number_parse(begin, text->begin, value);
}

/* A sum of axes, numbers and fractions. */
static bool parse_sum(Span text, Triple *factors, double *shift) {
    double sign = 1;
    while (text.begin < text.end) {
        char next = to_upper(*text.begin);
        double above, below = 1;
        if (next == '+' || next == '-' || is_blank(next)) {
            sign = next == '-' ? -sign : sign;
            text.begin++;
            continue;
        }
        if (next >= 'X' && next <= 'Z') {
            factors->at[next - 'X'] += sign;
            text.begin++;
        } else if (take_number(&text, &above)) {
            bool is_fraction = text.begin < text.end && *text.begin == '/';
            text.begin += is_fraction;
            if (is_fraction && !(take_number(&text, &below) && below > 0)) {
                return false;
            }
            *shift += sign * above / below;
        } else {
            return false;
        }
        sign = 1;
    }
    return isfinite(*shift);
}

bool symmetry_parse(Span text, Affine *map) {
    *map = (Affine){0};
    for (int axis = 0; axis < 3; axis++) {
        if (!parse_sum(span_until(&text, ','), &map->rows[axis], &map->shift.at[axis])) {
            return false;
        }
    }
    return span_length(text) == 0 && fabs(affine_determinant(map)) == 1;
}
