#include "image/font_file.h"

#include <dlfcn.h>
#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include <ft2build.h>
#include FT_FREETYPE_H
#include FT_OUTLINE_H

#include "base/memory.h"
#include "base/paths.h"

#define FUNCTION(name) __typeof__(name) *(name) /* NOLINT(bugprone-macro-parentheses): it declares */
#define BIND(name) (*(void **)&font->name = dlsym(library, #name))

/* FreeType's positions are in 64ths of a pixel, and its factors in 65536ths. */
enum { PIXEL = 64, ONE = 0x10000 };

struct FontFile {
    FUNCTION(FT_Init_FreeType);
    FUNCTION(FT_Done_FreeType);
    FUNCTION(FT_New_Face);
    FUNCTION(FT_Get_Char_Index);
    FUNCTION(FT_Get_Kerning);
    FUNCTION(FT_Load_Glyph);
    FUNCTION(FT_Outline_Transform);
    FUNCTION(FT_Outline_Translate);
    FUNCTION(FT_Outline_Render);
    FT_Library library;
    FT_Face face;
    pthread_mutex_t lock; /* a face serves one thread at a time */
    char *path;
};

static bool load_freetype(FontFile *font, orbray_error *error) {
    void *library = dlopen("libfreetype.so.6", RTLD_NOW | RTLD_LOCAL);
    if (library && BIND(FT_Init_FreeType) && BIND(FT_Done_FreeType) && BIND(FT_New_Face) &&
        BIND(FT_Get_Char_Index) && BIND(FT_Get_Kerning) && BIND(FT_Load_Glyph) &&
        BIND(FT_Outline_Transform) && BIND(FT_Outline_Translate) && BIND(FT_Outline_Render)) {
        return font->FT_Init_FreeType(&font->library) == 0 || fail_memory(error);
    }
    return fail(error, ORBRAY_ERROR_IO, "a font file needs FreeType, which Debian has as libfreetype6 (%s)",
                dlerror());
}

bool font_file_refuse(const FontFile *font, orbray_error *error) {
    return fail_at(error, (Place){.file = font->path}, "the font is damaged or truncated");
}

static bool open_face(FontFile *font, orbray_error *error) {
    Place place = {.file = font->path};
    FT_Error fault = font->FT_New_Face(font->library, font->path, 0, &font->face);
    if (fault == FT_Err_Out_Of_Memory) {
        return fail_memory(error);
    }
    if (fault) {
        return fail_at(error, place, "it is not a TrueType or OpenType font, or it is damaged or truncated");
    }
    if (!FT_IS_SCALABLE(font->face) || font->face->units_per_EM == 0) {
        return fail_at(error, place, "the font has no outlines: it holds only bitmaps, or it is truncated");
    }
    return font->face->charmap || fail_at(error, place, "the font has no table of Unicode characters");
}

FontFile *font_file_open(const char *path, orbray_error *error) {
    FontFile *font = array_new(1, sizeof *font, error);
    if (!font) {
        return NULL;
    }
    *font = (FontFile){.lock = PTHREAD_MUTEX_INITIALIZER, .path = strdup(path)};
    if ((font->path || fail_memory(error)) && file_check(path, error) && load_freetype(font, error) &&
        open_face(font, error)) {
        return font;
    }
    font_file_close(font);
    return NULL;
}

void font_file_close(FontFile *font) {
    if (font) {
        if (font->library) {
            font->FT_Done_FreeType(font->library);
        }
        free(font->path);
        free(font);
    }
}

/* In the font's own units and without hints, so that text keeps its proportions at any size. */
static bool load_glyph(FontFile *font, unsigned index) {
    return font->FT_Load_Glyph(font->face, index, FT_LOAD_NO_SCALE) == 0 &&
           font->face->glyph->format == FT_GLYPH_FORMAT_OUTLINE;
}

Glyph font_file_glyph(FontFile *font, uint32_t character, unsigned index_before) {
    pthread_mutex_lock(&font->lock);
    Glyph glyph = {.index = font->FT_Get_Char_Index(font->face, character)};
    glyph.is_damaged = glyph.index && !load_glyph(font, glyph.index);
    if (glyph.index && !glyph.is_damaged) {
        FT_Vector kerning = {0};
        if (index_before) {
            font->FT_Get_Kerning(font->face, index_before, glyph.index, FT_KERNING_UNSCALED, &kerning);
        }
        glyph.advance = (double)font->face->glyph->metrics.horiAdvance / font->face->units_per_EM;
        glyph.kerning = (double)kerning.x / font->face->units_per_EM;
        /* No letter is nearly so wide, and the layout needs a bound. */
        glyph.is_damaged = glyph.advance < 0 || glyph.advance > 16 || fabs(glyph.kerning) > 16;
    }
    pthread_mutex_unlock(&font->lock);
    return glyph;
}

/* FreeType's rows count upward, here from the lettering's bottom. */
static void add_spans(int y, int count, const FT_Span *spans, void *context) {
    Lettering *lettering = context;
    for (const FT_Span *span = spans; span < spans + count; span++) {
        for (int x = span->x; x < span->x + span->len; x++) {
            lettering_add(lettering, x, lettering->height - 1 - y, span->coverage);
        }
    }
}

bool font_file_draw(FontFile *font, unsigned index, double size, double x, Lettering *lettering,
                    orbray_error *error) {
    pthread_mutex_lock(&font->lock);
    bool ok = load_glyph(font, index);
    if (ok) {
        FT_Outline *outline = &font->face->glyph->outline;
        FT_Fixed scale = lround(size * PIXEL * ONE / font->face->units_per_EM);
        FT_Raster_Params raster = {.flags = FT_RASTER_FLAG_AA | FT_RASTER_FLAG_DIRECT | FT_RASTER_FLAG_CLIP,
                                   .gray_spans = add_spans,
                                   .user = lettering,
                                   .clip_box = {0, 0, lettering->width, lettering->height}};
        font->FT_Outline_Transform(outline, &(FT_Matrix){scale, 0, 0, scale});
        font->FT_Outline_Translate(outline, lround((lettering->margin + x) * PIXEL),
                                   (FT_Pos)(lettering->height - lettering->baseline) * PIXEL);
        ok = font->FT_Outline_Render(font->library, outline, &raster) == 0;
    }
    pthread_mutex_unlock(&font->lock);
    return ok || font_file_refuse(font, error);
}
