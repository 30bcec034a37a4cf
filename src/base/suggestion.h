/* The nearest word for a misspelt one. */
#ifndef ORBRAY_BASE_SUGGESTION_H
#define ORBRAY_BASE_SUGGESTION_H

#include <stddef.h>

/* Looks for the word that `typed` was meant to be. Start with `typed` alone, then offer each word. */
typedef struct Suggestion {
    const char *typed;
    const char *best; /* NULL while nothing is near */
    size_t distance;
} Suggestion;

void suggestion_offer(Suggestion *suggestion, const char *word);

#endif
