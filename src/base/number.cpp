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

bool number_parse_data(const char *begin, const char *end, char point, double *value) {
    if (point == '.' && number_parse(begin, end, value)) {
        return true;
    }
    char plain[128];
    size_t length = 0;
    for (const char *at = begin; at < end; at++) {
        // Beside decimal commas, a point groups thousands.
        if (length == sizeof plain || (*at == '.' && point != '.')) {
            return false;
        }
        bool starred = *at == '*' && at + 1 < end && at[1] == '^';
        plain[length++] = starred || *at == 'D' || *at == 'd' ? 'e' : *at == point ? '.' : *at;
        at += starred;
    }
    return number_parse(plain, plain + length, value);
}
