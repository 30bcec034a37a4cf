#include "base/template.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

typedef struct NumberFormat {
    bool has_sign, has_zeros;
    int width, digits;
    char type;
} NumberFormat;

/* Reads up to two digits. */
static int read_count(const char **at) {
    int count = 0;
    for (int i = 0; i < 2 && isdigit((unsigned char)**at); i++) {
        count = 10 * count + *(*at)++ - '0';
    }
    return count;
}

/* The format ends at a closing brace. */
static bool read_format(const char *at, NumberFormat *format) {
    *format = (NumberFormat){.has_sign = *at == '+', .digits = 6};
    at += format->has_sign;
    format->has_zeros = *at == '0';
    at += format->has_zeros;
    format->width = read_count(&at);
    if (at[0] == '.' && isdigit((unsigned char)at[1])) {
        at++;
        format->digits = read_count(&at);
    }
    format->type = *at;
    format->digits = *at == 'd' ? 0 : format->digits;
    return strchr("fegd", *at) && at[1] == '}';
}

static void append_formatted(Text *text, double number, NumberFormat format) {
    char printed[512]; /* the largest double has 309 digits before its point */
    if (format.type == 'e' || format.type == 'g') {
        snprintf(printed, sizeof printed, format.type == 'e' ? "%.*e" : "%.*g", format.digits, fabs(number));
    } else {
        snprintf(printed, sizeof printed, "%.*f", format.digits, fabs(number));
    }
    bool is_negative = number < 0 && strpbrk(printed, "123456789i"); /* so that there is no "-0.0" */
    const char *sign = is_negative ? "-" : format.has_sign ? "+" : "";
    int padding = (int)fmax(format.width - (double)(strlen(sign) + strlen(printed)), 0);
    text_append(text, "%*s%s%.*d", format.has_zeros ? 0 : padding, "", sign, format.has_zeros ? padding : 0,
                0);
    /* Whatever the locale puts between the digits becomes a point. */
    size_t whole = strspn(printed, "0123456789einfa+-");
    const char *rest = printed + whole + strcspn(printed + whole, "0123456789");
    text_append(text, "%.*s%s%s", (int)whole, printed, printed[whole] ? "." : "", rest);
}

bool template_fill(Text *text, const char *pattern, FieldLookup lookup, const void *context, Place place,
                   orbray_error *error) {
    while (*pattern) {
        const char *close = *pattern == '{' ? strpbrk(pattern + 1, "{}") : NULL;
        const char *colon = close && *close == '}' ? strpbrk(pattern, ":}") : NULL;
        FieldValue value = {.kind = FIELD_UNKNOWN};
        NumberFormat format;
        if (colon && !lookup(context, (Span){pattern + 1, colon}, &value, error)) {
            return false;
        }
        if (value.kind == FIELD_UNKNOWN) {
            text_append(text, "%c", *pattern++);
            continue;
        }
        if (colon == close && value.kind == FIELD_WORD) {
            text_append(text, "%s", value.word);
        } else if (colon == close) {
            text_append_number(text, value.plain);
        } else if (value.kind == FIELD_NUMBER && read_format(colon + 1, &format)) {
            append_formatted(text, value.number, format);
        } else {
            return fail_at(error, place, "%.*s %s", (int)(close + 1 - pattern), pattern,
                           value.kind == FIELD_WORD ? "gives a number's format to words"
                                                    : "has no format such as .1f, .2e, .3g or 04d");
        }
        pattern = close + 1;
    }
    return text_check(text, error);
}
