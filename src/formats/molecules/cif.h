/* The syntax of CIF 1.1, as a run of categories, each a table. One that the file gives as pairs of tag and
 * value is a table of one row. */
#ifndef ORBRAY_FORMATS_MOLECULES_CIF_H
#define ORBRAY_FORMATS_MOLECULES_CIF_H

#include "formats/reader.h"

typedef enum CifKind { CIF_END, CIF_BLOCK, CIF_LOOP, CIF_TAG, CIF_VALUE } CifKind;

/* Strings, each with a NUL, end to end. */
typedef struct CifStrings {
    char *chars;
    size_t length, capacity;
    size_t count;
    size_t starts[MAX_FIELDS + 1];
} CifStrings;

/* Starts zeroed but for `reader` and `has_whole_tags`. */
typedef struct Cif {
    Reader *reader;
    /* The core dictionary's tags do not set their category apart. Each item is then a whole tag, with _ for
     * any dot, and a tag outside a loop is a category of its own. */
    bool has_whole_tags;
    Span rest; /* of the line last taken */
    const char *line_start;
    bool open_line;    /* that line has no ending */
    size_t blocks;     /* data_ lines passed */
    char category[80]; /* without the underscore; empty at the end of the file */
    bool looped;
    bool row_waits; /* the one row of a category that is no loop */
    CifStrings items;
    CifStrings values; /* of the present row */
} Cif;

enum { CIF_ABSENT = -1 };

/* Whether the start of a file shows the tags of a small molecule's crystal, and not those of mmCIF. */
bool cif_is_core(Span head);

/* Passes over what is left of this category, and reads the tags of the next. */
bool cif_next_category(Cif *cif, orbray_error *error);

/* Passes over values, whole rows or not, up to the next tag or keyword. */
bool cif_skip_values(Cif *cif, orbray_error *error);

/* Reads the category's next row, if there is one. */
bool cif_next_row(Cif *cif, bool *found, orbray_error *error);

/* The index of the category's item of that name, in any letter case, or CIF_ABSENT. */
int cif_find(const Cif *cif, const char *item);

static inline Span cif_string(const CifStrings *strings, size_t index) {
    return (Span){strings->chars + strings->starts[index], strings->chars + strings->starts[index + 1] - 1};
}

/* A value of the present row, without its quotes. Empty for CIF_ABSENT, and for a bare . or ? */
static inline Span cif_value(const Cif *cif, int item) {
    return item == CIF_ABSENT ? span_of("") : cif_string(&cif->values, (size_t)item);
}

/* The same by the item's name, and trimmed. */
static inline Span cif_named(const Cif *cif, const char *item) {
    return span_trim(cif_value(cif, cif_find(cif, item)));
}

/* Without the uncertainty that may follow a number: 1.25(3) gives 1.25. */
Span cif_bare_number(Span text);

/* Reads an item of the present row that must be a finite number. */
bool cif_number(const Cif *cif, const char *item, double *value, orbray_error *error);

/* Whether only blanks or a comment are left of the line. */
static inline bool cif_ends_line(const Cif *cif) {
    return cif->rest.begin == cif->rest.end;
}

/* Where the next row starts. Even a pipe can come back to it after reading that row. */
bool cif_mark(Cif *cif, Mark *mark, orbray_error *error);
bool cif_seek(Cif *cif, Mark mark, orbray_error *error);

void cif_free(Cif *cif);

#endif
