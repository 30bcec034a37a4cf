#include "viewer/screen.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "image/font.h"

#define EMBED(name, path)                                                                                    \
    __asm__(".pushsection .rodata\n.hidden " #name "\n" #name ": .incbin \"" path                            \
            "\"\n.byte 0\n.popsection");                                                                     \
    extern const char name[] __attribute__((visibility("hidden"))) // NOLINT(bugprone-macro-parentheses)

EMBED(quad_vertex, "shaders/quad.vert");
EMBED(quad_fragment, "shaders/quad.frag");

enum { MOST_LINES = 48, WIDEST_BOX = 4000 };

static void attach(GLuint program, GLenum kind, const char *source) {
    GLuint shader = gl.CreateShader(kind);
    gl.ShaderSource(shader, 1, &source, NULL);
    gl.CompileShader(shader);
    gl.AttachShader(program, shader);
    gl.DeleteShader(shader);
}

/* If `bytes` is NULL, the pixels come from the bound pixel buffer. */
static void texture_fill(Texture *texture, int width, int height, const void *bytes) {
    if (!texture->name) {
        gl.GenTextures(1, &texture->name);
    }
    gl.BindTexture(GL_TEXTURE_2D, texture->name);
    if (texture->width == width && texture->height == height) {
        gl.TexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, width, height, GL_RGBA, GL_UNSIGNED_BYTE, bytes);
        return;
    }
    gl.TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    gl.TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    gl.TexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, width, height, 0, GL_RGBA, GL_UNSIGNED_BYTE, bytes);
    texture->width = width;
    texture->height = height;
}

bool screen_open(Screen *screen, bool tries_interop, orbray_error *error) {
    GLuint program = gl.CreateProgram();
    GLuint vertices;
    GLint linked = 0;
    attach(program, GL_VERTEX_SHADER, quad_vertex);
    attach(program, GL_FRAGMENT_SHADER, quad_fragment);
    gl.LinkProgram(program);
    gl.GetProgramiv(program, GL_LINK_STATUS, &linked);
    gl.UseProgram(program);
    screen->edges = gl.GetUniformLocation(program, "edges");
    screen->tint = gl.GetUniformLocation(program, "tint");
    screen->uses_interop = tries_interop;
    gl.GenVertexArrays(1, &vertices);
    gl.BindVertexArray(vertices);
    gl.GenBuffers(1, &screen->buffer);
    gl.Enable(GL_BLEND);
    gl.BlendFuncSeparate(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA, GL_ZERO, GL_ONE);
    texture_fill(&screen->white, 1, 1, &(uint32_t){UINT32_MAX});
    return linked || fail(error, ORBRAY_ERROR_DEVICE, "OpenGL could not build the window's shaders");
}

static bool take_through_interop(Screen *screen, orbray_renderer *renderer, const orbray_stats *stats,
                                 orbray_error *error) {
    size_t bytes = (size_t)stats->width * stats->height * 4;
    bool ok = true;
    gl.BindBuffer(GL_PIXEL_UNPACK_BUFFER, screen->buffer);
    if (bytes > screen->buffer_bytes) {
        ok = orbray_renderer_show_in_gl(renderer, 0, error) == ORBRAY_OK;
        gl.BufferData(GL_PIXEL_UNPACK_BUFFER, (GLsizeiptr)bytes, NULL, GL_STREAM_DRAW);
        screen->buffer_bytes = bytes;
    }
    ok = ok && orbray_renderer_show_in_gl(renderer, screen->buffer, error) == ORBRAY_OK;
    if (ok) {
        texture_fill(&screen->picture, (int)stats->width, (int)stats->height, NULL);
    }
    gl.BindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
    return ok;
}

static bool reserve(Screen *screen, size_t width, size_t height, orbray_error *error) {
    return array_reserve(&screen->bytes, &screen->byte_capacity, width * height * 4, 1, error);
}

bool screen_take_picture(Screen *screen, orbray_renderer *renderer, Notices notices, orbray_error *error) {
    orbray_stats stats;
    orbray_renderer_stats(renderer, &stats, sizeof stats);
    if (screen->uses_interop && take_through_interop(screen, renderer, &stats, error)) {
        return true;
    }
    if (screen->uses_interop) {
        notify(notices, "the picture is copied to the window, without interop: %s", error->message);
        screen->uses_interop = false;
    }
    if (!reserve(screen, stats.width, stats.height, error) ||
        orbray_renderer_show(renderer, screen->bytes, error)) {
        return false;
    }
    texture_fill(&screen->picture, (int)stats.width, (int)stats.height, screen->bytes);
    return true;
}

bool screen_set_image(Screen *screen, Texture *texture, const orbray_image *image, orbray_error *error) {
    uint32_t width;
    uint32_t height;
    if (!image) {
        texture->width = 0;
        return true;
    }
    orbray_image_pixels(image, &width, &height);
    if (!reserve(screen, width, height, error)) {
        return false;
    }
    orbray_image_bytes(image, screen->bytes);
    texture_fill(texture, (int)width, (int)height, screen->bytes);
    return true;
}

static void letter(Screen *screen, const Texture *box, const Lettering *lettering, int left, int top) {
    for (int i = 0; i < lettering->width * lettering->height; i++) {
        int x = left + i % lettering->width - lettering->margin;
        int y = top + i / lettering->width - lettering->margin;
        if (lettering->coverage[i] && x >= 0 && x < box->width && y >= 0 && y < box->height) {
            uint8_t *pixel = &screen->bytes[((size_t)y * box->width + x) * 4];
            for (int channel = 0; channel < 4; channel++) {
                pixel[channel] += (255 - pixel[channel]) * lettering->coverage[i] / 255;
            }
        }
    }
}

/* What follows a tab stands in a second column. */
bool screen_set_text(Screen *screen, BoxName box, const char *text, double size, orbray_error *error) {
    static const uint8_t dark[4] = {28, 30, 36, 225};
    if (strcmp(text, text_chars(&screen->texts[box])) == 0) {
        return true;
    }
    text_free(&screen->texts[box]);
    text_append(&screen->texts[box], "%s", text);
    char copy[4096];
    char *cells[MOST_LINES][2];
    double widths[2] = {0, 0};
    int count = 0;
    snprintf(copy, sizeof copy, "%s", text);
    for (char *rest = copy; rest && *rest && count < MOST_LINES; count++) {
        cells[count][1] = strsep(&rest, "\n");
        cells[count][0] = strsep(&cells[count][1], "\t");
        widths[0] = fmax(widths[0], font_width(NULL, cells[count][0], size));
        widths[1] = fmax(widths[1], cells[count][1] ? font_width(NULL, cells[count][1], size) + size : 0);
    }
    int margin = (int)(0.4 * size);
    int line = (int)(1.35 * size);
    Texture shape = {0, (int)fmin(widths[0] + widths[1], WIDEST_BOX) + 2 * margin, count * line + margin};
    bool ok = reserve(screen, (size_t)shape.width, (size_t)shape.height, error);
    for (int i = 0; ok && i < shape.width * shape.height; i++) {
        memcpy(&screen->bytes[(size_t)i * 4], dark, 4);
    }
    for (int i = 0; ok && i < 2 * count; i++) {
        Lettering lettering = {0};
        if (cells[i / 2][i % 2] &&
            (ok = font_draw(&lettering, NULL, cells[i / 2][i % 2], size, 0, WIDEST_BOX, error))) {
            letter(screen, &shape, &lettering, margin + i % 2 * (int)(widths[0] + size),
                   margin / 2 + i / 2 * line);
        }
        free(lettering.coverage);
    }
    screen->boxes[box].width = 0;
    if (ok && count) {
        texture_fill(&screen->boxes[box], shape.width, shape.height, screen->bytes);
    }
    return ok;
}

typedef struct Area {
    double left, top, width, height;
} Area;

static void draw(const Screen *screen, const Texture *texture, Area area, Area window) {
    if (texture->width) {
        gl.BindTexture(GL_TEXTURE_2D, texture->name);
        gl.Uniform4f(screen->edges, (float)(area.left / window.width), (float)(area.top / window.height),
                     (float)((area.left + area.width) / window.width),
                     (float)((area.top + area.height) / window.height));
        gl.DrawArrays(GL_TRIANGLE_STRIP, 0, 4);
    }
}

void screen_draw(const Screen *screen, int width, int height, double played, int timeline_height) {
    Area window = {0, 0, width, height};
    int bottom = played < 0 ? height : height - timeline_height;
    gl.Viewport(0, 0, width, height);
    gl.ClearColor(1.0f, 1.0f, 1.0f, 1.0f);
    gl.Clear(GL_COLOR_BUFFER_BIT);
    gl.Uniform4f(screen->tint, 1.0f, 1.0f, 1.0f, 1.0f);
    draw(screen, &screen->picture, window, window);
    draw(screen, &screen->annotations, window, window);
    for (int name = 0; name < BOX_COUNT; name++) {
        const Texture *box = &screen->boxes[name];
        Area area = {name == BOX_HELP ? width - box->width : 0, name == BOX_STATUS ? bottom - box->height : 0,
                     box->width, box->height};
        draw(screen, box, area, window);
    }
    if (played >= 0) {
        gl.Uniform4f(screen->tint, 0.3f, 0.32f, 0.36f, 1.0f);
        draw(screen, &screen->white, (Area){0, bottom, width, timeline_height}, window);
        gl.Uniform4f(screen->tint, 0.34f, 0.7f, 0.91f, 1.0f);
        draw(screen, &screen->white, (Area){0, bottom, played * width, timeline_height}, window);
    }
}

void screen_close(Screen *screen, orbray_renderer *renderer) {
    if (screen->buffer_bytes) {
        orbray_renderer_show_in_gl(renderer, 0, NULL);
    }
    for (int name = 0; name < BOX_COUNT; name++) {
        text_free(&screen->texts[name]);
    }
    free(screen->bytes);
}
