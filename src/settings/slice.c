#include "settings/slice.h"

#include "base/lines.h"

/* An empty part leaves `*number` as it is. */
static bool parse_part(Span part, int64_t *number, bool *given) {
    uint64_t size = 0;
    part = span_trim(part);
    *given = span_length(part) > 0;
    if (!*given) {
        return true;
    }
    bool negative = *part.begin == '-';
    part.begin += negative;
    bool ok = span_count(part, &size) && size <= INT32_MAX;
    *number = negative ? -(int64_t)size : (int64_t)size;
    return ok;
}

bool slice_parse(const char *text, Slice *slice) {
    Span rest = span_of(text);
    bool has_step;
    *slice = (Slice){.step = 1};
    return span_is(rest, "all") ||
           (strchr(text, ':') && parse_part(span_until(&rest, ':'), &slice->start, &slice->has_start) &&
            parse_part(span_until(&rest, ':'), &slice->stop, &slice->has_stop) &&
            parse_part(rest, &slice->step, &has_step) && slice->step != 0);
}

static int64_t bound_within(int64_t bound, int64_t length, bool backward) {
    bound += bound < 0 ? length : 0;
    return bound < 0 ? -backward : bound >= length ? length - backward : bound;
}

size_t slice_apply(Slice slice, int64_t length, int64_t *first) {
    bool backward = slice.step < 0;
    int64_t stop = slice.has_stop ? bound_within(slice.stop, length, backward) : backward ? -1 : length;
    *first = slice.has_start ? bound_within(slice.start, length, backward) : backward ? length - 1 : 0;
    int64_t span = backward ? *first - stop : stop - *first;
    return span > 0 ? (size_t)((span - 1) / (backward ? -slice.step : slice.step) + 1) : 0;
}
