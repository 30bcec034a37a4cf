/* Base64, decoded as far as it is asked for. */
#ifndef ORBRAY_FORMATS_PARSING_BASE64_H
#define ORBRAY_FORMATS_PARSING_BASE64_H

#include "base/lines.h"

/* Starts zeroed, but for `text`. */
typedef struct Base64 {
    Span text; /* what is left */
    uint32_t bits;
    unsigned bit_count;
} Base64;

/* Decodes up to `size` bytes, and returns how many. It stops early at the end of the text, or before a
 * character that is not base64. White space is passed over, and padded runs may follow one another. */
size_t base64_take(Base64 *base64, char *bytes, size_t size);

#endif
