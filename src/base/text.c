#include "base/text.h"

#include <locale.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/number.h"

void text_append(Text *text, const char *format, ...) {
    va_list values;
    va_start(values, format);
    int length = vsnprintf(NULL, 0, format, values);
    va_end(values);
    orbray_error unused;
    text->failed = text->failed || length < 0 ||
                   !array_reserve(&text->chars, &text->capacity, text->length + length + 1, 1, &unused);
    if (!text->failed) {
        va_start(values, format);
        text->length += vsnprintf(text->chars + text->length, (size_t)length + 1, format, values);
        va_end(values);
    }
}

void text_append_item(Text *text, const char *word) {
    text_append(text, "%s%s", text->length ? ", " : "", word);
}

/* The character at `bytes` and its length, or a length of 0 if it is not well formed (RFC 3629). */
static int utf8_decode(const unsigned char *bytes, uint32_t *character) {
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    int length = bytes[0] < 0x80 ? 1 : bytes[0] < 0xc0 ? 0 : bytes[0] < 0xe0 ? 2 : bytes[0] < 0xf0 ? 3 : 4;
    uint32_t code = length == 1 ? bytes[0] : bytes[0] & (0xffU >> length);
    for (int i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80) {
            return 0;
        }
        code = code << 6 | (bytes[i] & 0x3f);
    }
    *character = code;
    return code < least[length] || code > 0x10ffff || (code >= 0xd800 && code < 0xe000) ? 0 : length;
}

int utf8_next(const char *text, uint32_t *character) {
    int length = utf8_decode((const unsigned char *)text, character);
    *character = length ? *character : 0xfffd;
    return length ? length : 1;
}

void text_append_quoted(Text *text, const char *string) {
    text_append(text, "\"");
    while (*string) {
        uint32_t code = 0;
        int length = utf8_next(string, &code);
        bool breaks_yaml = (code >= 0x7f && code < 0xa0) || code == 0x2028 || code == 0x2029 ||
                           code == 0xfeff || code == 0xfffe || code == 0xffff;
        if (code == 0xfffd || code < 0x20 || breaks_yaml) {
            text_append(text, "\\u%04x", code);
        } else {
            text_append(text, "%s%.*s", code == '"' || code == '\\' ? "\\" : "", length, string);
        }
        string += length;
    }
    text_append(text, "\"");
}

void text_append_number(Text *text, double value) {
    locale_t plain = newlocale(LC_NUMERIC_MASK, "C", (locale_t)0);
    locale_t callers = uselocale(plain);
    char digits[32];
    for (int precision = 15; precision <= 17; precision++) {
        int length = snprintf(digits, sizeof digits, "%.*g", precision, value);
        double read;
        if (number_parse(digits, digits + length, &read) && read == value) {
            break;
        }
    }
    uselocale(callers);
    if (plain) {
        freelocale(plain);
    }
    text_append(text, "%s", digits);
}

const char *text_chars(const Text *text) {
    return text->chars ? text->chars : "";
}

void text_free(Text *text) {
    free(text->chars);
    *text = (Text){0};
}
