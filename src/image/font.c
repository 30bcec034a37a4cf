#include "image/font.h"

#include <math.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "image/font_file.h"

/* What stb allocates for one glyph. It crashes on some failed allocations and leaves the glyph out on others,
 * so a failure jumps out of it. */
typedef struct Scratch {
    void **blocks;
    size_t count, capacity;
    orbray_error *error;
    jmp_buf failure;
} Scratch;

static void *scratch_take(Scratch *scratch, size_t size) {
    if (!array_reserve(&scratch->blocks, &scratch->capacity, scratch->count + 1, sizeof(void *),
                       scratch->error) ||
        !(scratch->blocks[scratch->count] = array_new(size, 1, scratch->error))) {
        longjmp(scratch->failure, 1);
    }
    return scratch->blocks[scratch->count++];
}

#define STBTT_malloc(size, scratch) scratch_take(scratch, size)
#define STBTT_free(block, scratch) ((void)(block), (void)(scratch))
#define STBTT_STATIC
#ifndef __clang_analyzer__ /* which would report on stb's own code */
#define STB_TRUETYPE_IMPLEMENTATION
#endif
#include <stb/stb_truetype.h>

/* The Makefile names the file. */
__asm__(".pushsection .rodata\n.hidden embedded_font\nembedded_font: .incbin \"" FONT_FILE "\"\n.popsection");
extern const unsigned char embedded_font[] __attribute__((visibility("hidden")));

typedef struct Pen {
    stbtt_fontinfo font;
    FontFile *file;
    double size;
    float scale; /* of the embedded font */
    const char *text;
    uint32_t character;
    Glyph own;        /* the character in the user's font */
    int glyph;        /* the same in the embedded font, if the user's lacks it */
    double x, next_x; /* where the glyph and the one after it start */
} Pen;

static Pen pen_for(FontFile *file, const char *text, double size) {
    Pen pen = {.file = file, .size = size, .text = text};
    stbtt_InitFont(&pen.font, embedded_font, 0);
    pen.scale = stbtt_ScaleForMappingEmToPixels(&pen.font, (float)size);
    return pen;
}

static bool pen_advance(Pen *pen) {
    if (!*pen->text) {
        return false;
    }
    pen->text += utf8_next(pen->text, &pen->character);
    pen->character = pen->character < ' ' ? ' ' : pen->character;
    pen->own = pen->file ? font_file_glyph(pen->file, pen->character, pen->own.index) : (Glyph){0};
    if (pen->own.index) {
        pen->x = pen->next_x + pen->size * pen->own.kerning;
        pen->next_x = pen->x + pen->size * pen->own.advance;
        pen->glyph = 0;
        return true;
    }
    int advance;
    int glyph = stbtt_FindGlyphIndex(&pen->font, (int)pen->character);
    stbtt_GetGlyphHMetrics(&pen->font, glyph, &advance, NULL);
    pen->x = pen->next_x + (double)pen->scale * stbtt_GetGlyphKernAdvance(&pen->font, pen->glyph, glyph);
    pen->next_x = pen->x + (double)pen->scale * advance;
    pen->glyph = glyph;
    return true;
}

static void lacking_add(Lacking *lacking, uint32_t character) {
    size_t i = 0;
    while (i < lacking->count && lacking->characters[i] != character) {
        i++;
    }
    if (i == lacking->count && i < COUNT_OF(lacking->characters)) {
        lacking->characters[lacking->count++] = character;
    }
}

bool font_check(FontFile *font, const char *text, Lacking *lacking, orbray_error *error) {
    for (Pen pen = pen_for(font, text, 1); pen_advance(&pen);) {
        if (pen.own.is_damaged) {
            return font_file_refuse(font, error);
        }
        if (!pen.own.index && !pen.glyph && pen.character != '\n') {
            lacking_add(lacking, pen.character);
        }
    }
    return true;
}

double font_width(FontFile *font, const char *text, double size) {
    Pen pen = pen_for(font, text, size);
    while (pen_advance(&pen)) {
    }
    return fmax(pen.next_x, 0);
}

double font_size_to_fit(FontFile *font, const char *text, double size, double room) {
    return size * fmin(room / fmax(font_width(font, text, size), 1), 1);
}

/* The boxes of neighbouring glyphs overlap, so each is drawn apart and then added in. */
static void add_glyph(Lettering *lettering, const Pen *pen) {
    int width = 0;
    int height = 0;
    int left = 0;
    int top = 0;
    uint8_t *glyph =
        stbtt_GetGlyphBitmapSubpixel(&pen->font, pen->scale, pen->scale, (float)(pen->x - floor(pen->x)),
                                     0.0f, pen->glyph, &width, &height, &left, &top);
    for (int i = 0; glyph && i < width * height; i++) {
        lettering_add(lettering, lettering->margin + (int)floor(pen->x) + left + i % width,
                      lettering->baseline + top + i / width, glyph[i]);
    }
}

static bool try_glyph(Lettering *lettering, Pen *pen, Scratch *scratch) {
    pen->font.userdata = scratch;
    if (setjmp(scratch->failure)) {
        return false;
    }
    add_glyph(lettering, pen);
    return true;
}

bool font_draw(Lettering *lettering, FontFile *font, const char *text, double size, int margin,
               int most_width, orbray_error *error) {
    margin += (int)(0.1 * size) + 1;
    *lettering = (Lettering){.width = (int)fmin(font_width(font, text, size), most_width) + 2 * margin,
                             .height = (int)(1.25 * size) + 2 * margin,
                             .margin = margin,
                             .baseline = (int)size + margin};
    lettering->coverage = array_zeroed((size_t)lettering->width, (size_t)lettering->height, error);
    Scratch scratch = {.error = error};
    bool ok = lettering->coverage != NULL;
    for (Pen pen = pen_for(font, text, size); ok && pen_advance(&pen) && pen.x < most_width;) {
        ok = pen.own.index ? font_file_draw(font, pen.own.index, size, pen.x, lettering, error)
                           : try_glyph(lettering, &pen, &scratch);
        while (scratch.count > 0) {
            free(scratch.blocks[--scratch.count]);
        }
    }
    free(scratch.blocks);
    if (!ok) {
        free(lettering->coverage);
        lettering->coverage = NULL;
    }
    return ok;
}
