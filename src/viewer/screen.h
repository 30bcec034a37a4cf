/* Draws what the window shows: the picture, its annotations, and boxes of text. Only the main thread may use
 * it. */
#ifndef ORBRAY_VIEWER_SCREEN_H
#define ORBRAY_VIEWER_SCREEN_H

#include "base/text.h"
#include "viewer/libraries.h"

typedef struct Texture {
    GLuint name;
    int width, height; /* 0 while there is nothing to show */
} Texture;

typedef enum BoxName { BOX_STATUS, BOX_MESSAGE, BOX_HELP, BOX_COUNT } BoxName;

/* It starts zeroed. */
typedef struct Screen {
    GLint edges, tint; /* uniforms */
    Texture picture, annotations, white, boxes[BOX_COUNT];
    Text texts[BOX_COUNT];
    GLuint buffer; /* the pixel buffer that CUDA writes into */
    size_t buffer_bytes;
    bool uses_interop;
    uint8_t *bytes;
    size_t byte_capacity;
} Screen;

bool screen_open(Screen *screen, bool tries_interop, orbray_error *error);

/* Takes the renderer's picture. It uses CUDA's interop with OpenGL until that fails. It then gives one
 * notice, and copies through the host from then on. */
bool screen_take_picture(Screen *screen, orbray_renderer *renderer, Notices notices, orbray_error *error);

/* Puts an image in a texture. NULL hides the texture. */
bool screen_set_image(Screen *screen, Texture *texture, const orbray_image *image, orbray_error *error);

/* Sets the lines of light text in a dark box. `size` is the font's em in pixels. Empty text hides the box. */
bool screen_set_text(Screen *screen, BoxName box, const char *text, double size, orbray_error *error);

/* `played` is how far along the timeline is, or negative for none. */
void screen_draw(const Screen *screen, int width, int height, double played, int timeline_height);

void screen_close(Screen *screen, orbray_renderer *renderer);

#endif
