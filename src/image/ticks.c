#include "image/ticks.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/rounding.h"

static void append(char text[TICK_TEXT], const char *more) {
    snprintf(text + strlen(text), TICK_TEXT - strlen(text), "%s", more);
}

static void append_power(char text[TICK_TEXT], int exponent) {
    static const char *const raised[] = {"⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹"};
    char digits[16];
    snprintf(digits, sizeof digits, "%d", exponent);
    append(text, "10");
    for (const char *digit = digits; *digit; digit++) {
        append(text, *digit == '-' ? "⁻" : raised[*digit - '0']);
    }
}

/* The digits are printed from integers, so that the locale cannot change the decimal point. */
void number_print(char text[TICK_TEXT], double value, double step, double largest) {
    int exponent = largest >= 1e6 || largest < 1e-3 ? (int)floor(log10(largest) + 1e-9) : 0;
    int decimals = exponent - (int)floor(log10(step) + 1e-9);
    decimals = decimals < 0 ? 0 : decimals > 15 ? 15 : decimals;
    long long units = llround(fabs(decimal(value, decimals - exponent)));
    long long one = llround(pow(10, decimals));
    snprintf(text, TICK_TEXT, decimals ? "%s%lld.%0*lld" : "%s%lld", value < 0 && units ? "−" : "",
             units / one, decimals, units % one);
    if (exponent && units == 0) {
        snprintf(text, TICK_TEXT, "0");
    } else if (exponent) {
        append(text, "×");
        append_power(text, exponent);
    }
}

static size_t decade_ticks(Tick *ticks, double low, double high) {
    static const double within[] = {1, 2, 5};
    double decades = log10(high) - log10(low);
    int stride = (int)ceil(decades / 8);
    size_t count = 0;
    for (int exponent = (int)floor(log10(low) / stride) * stride; exponent <= log10(high) + 1e-9;
         exponent += stride) {
        for (int i = 0; i < (decades < 2.5 ? 3 : 1); i++) {
            double value = decimal(within[i], exponent);
            Tick *tick = &ticks[count];
            *tick = (Tick){.share = (log10(value) - log10(low)) / decades};
            if (decades >= 2.5 && (low < 1e-3 || high >= 1e5)) {
                append_power(tick->text, exponent);
            } else {
                number_print(tick->text, value, value, value);
            }
            count += tick->share > -1e-9 && tick->share < 1 + 1e-9 && count + 1 < MAX_TICKS;
        }
    }
    return count;
}

size_t ticks_choose(Tick ticks[MAX_TICKS], double low, double high, bool log) {
    if (log && high / low > 9.99) {
        return decade_ticks(ticks, low, high);
    }
    double step = round_step((high - low) / 3.5);
    double first = ceil(low / step - 1e-9);
    size_t count = 0;
    for (; count < MAX_TICKS && first + (double)count <= high / step + 1e-9; count++) {
        double value = (first + (double)count) * step;
        ticks[count].share = log ? log2(value / low) / log2(high / low) : (value - low) / (high - low);
        number_print(ticks[count].text, value, step, fmax(fabs(low), fabs(high)));
    }
    return count;
}
