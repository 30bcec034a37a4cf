// The one C++ file on the host. It uses nothing from libstdc++ at run time.
#include "base/number.h"

#include <fast_float/fast_float.h>

bool number_parse(const char *begin, const char *end, double *value) {
    if (end - begin > 1 && begin[0] == '+' && begin[1] != '-') {
        begin++;
    }
    fast_float::from_chars_result result = fast_float::from_chars(begin, end, *value);
    return result.ec == std::errc() && result.ptr == end;
}
