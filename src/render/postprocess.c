/* From films to the finished picture: each panel is resolved, denoised and outlined, and then the annotations
 * are drawn over them all. */
#include <stdlib.h>

#include "backend/geometry_arrays.h"
#include "base/arguments.h"
#include "base/memory.h"
#include "image/canvas.h"
#include "render/record.h"
#include "render/renderer.h"

Triple outline_ink(const Settings *settings) {
    return is_set(settings->outline.color.x) ? settings->outline.color : triple(0.01, 0.01, 0.012);
}

Rgba between_panels(const PreparedScene *prepared) {
    const World *world = &prepared->device_scenes->world;
    return (Rgba){scale(world->sky.horizon, world->sky_is_background ? world->exposure : 0.0f),
                  world->sky_is_background};
}

static bool add_outlines(Backend *backend, const Settings *settings, Rgba *pixels, size_t count,
                         orbray_error *error) {
    float *ink = array_new(count, sizeof *ink, error);
    bool ok = ink && backend->functions->outline(backend, (float)settings->outline.width, ink, error);
    for (size_t i = 0; ok && i < count; i++) {
        pixel_cover(&pixels[i], outline_ink(settings), (double)ink[i]);
    }
    free(ink);
    return ok;
}

/* Converts depths to the data's unit, and indices to rows of the data. */
static void translate_guides(Guide *guides, size_t count, const DeviceScene *device_scene, double unit) {
    for (Guide *guide = guides; guide < guides + count; guide++) {
        guide->depth = guide->index == NO_HIT ? INFINITY : (float)((double)guide->depth * unit);
        guide->index = geometry_row(&device_scene->world.geometry, guide->index);
    }
}

static bool develop_panel(orbray_renderer *renderer, size_t index, orbray_image *image, orbray_error *error) {
    Settings own = styling_settings(&renderer->prepared->styling, index);
    const Settings *settings = &own;
    const Panel *panel = &renderer->panels[index];
    Backend *backend = panel->backend;
    size_t count = (size_t)image->width * image->height;
    if (!backend->functions->resolve(backend, panel->progress.samples, image->pixels, error)) {
        return false;
    }
    if (settings->render.denoise || settings->render.passes) {
        image->guides = array_new(count, sizeof *image->guides, error);
        if (!image->guides || !backend->functions->guides(backend, image->guides, error) ||
            (settings->render.denoise &&
             !denoiser_run(renderer->denoiser, image->pixels, image->guides, image->width, image->height,
                           settings->floor == FLOOR_SHADOW && !panel->opaque, error))) {
            return false;
        }
        translate_guides(image->guides, count, &renderer->prepared->device_scenes[index],
                         renderer->prepared->styling.space.unit);
    }
    return !settings->outline.show || add_outlines(backend, settings, image->pixels, count, error);
}

static bool develop_grid(orbray_renderer *renderer, orbray_image *image, orbray_error *error) {
    const PreparedScene *prepared = renderer->prepared;
    const Figure *figure = &prepared->figure;
    size_t count = (size_t)image->width * image->height;
    Rgba between = between_panels(prepared);
    bool ok = !image->passes || (image->guides = array_new(count, sizeof *image->guides, error));
    for (size_t i = 0; ok && i < count; i++) {
        image->pixels[i] = between;
        if (image->guides) {
            image->guides[i] = (Guide){.depth = INFINITY, .index = NO_ROW};
        }
    }
    for (size_t index = 0; ok && index < prepared->styling.panel_count; index++) {
        int left;
        int top;
        figure_place_panel(figure, index, &left, &top);
        orbray_image *panel =
            image_create((uint32_t)figure->panel_width, (uint32_t)figure->panel_height, 1, error);
        ok = panel && develop_panel(renderer, index, panel, error);
        for (size_t y = 0; ok && y < panel->height; y++) {
            size_t at = (top + y) * image->width + left;
            memcpy(&image->pixels[at], &panel->pixels[y * panel->width], panel->width * sizeof(Rgba));
            if (image->guides && panel->guides) {
                memcpy(&image->guides[at], &panel->guides[y * panel->width], panel->width * sizeof(Guide));
            }
        }
        orbray_image_destroy(panel);
    }
    return ok;
}

static void lay_over_background(orbray_image *image, const Background *background) {
    Vec3 color = narrow(background->color);
    for (size_t i = 0; background->kind == BACKGROUND_COLOR && i < (size_t)image->width * image->height;
         i++) {
        image->pixels[i] = (Rgba){along(image->pixels[i].color, color, 1.0f - image->pixels[i].alpha), 1.0f};
    }
}

static void warn_if_blank(const orbray_image *image, Notices notices) {
    for (size_t i = 0; i < (size_t)image->width * image->height; i++) {
        if (image->pixels[i].alpha > 0.0f) {
            return;
        }
    }
    notify(notices, "the picture is blank: the camera sees nothing");
}

static bool develop(orbray_renderer *renderer, orbray_image *image, orbray_error *error) {
    const PreparedScene *prepared = renderer->prepared;
    Text record = {0};
    image->passes = (unsigned)prepared->settings.render.passes;
    image->dpi = or_else(prepared->settings.render.dpi, 0);
    bool ok = prepared_record(prepared, &record, error) &&
              (prepared->figure.columns ? develop_grid(renderer, image, error)
                                        : develop_panel(renderer, 0, image, error));
    image->record = record.chars;
    if (ok) {
        warn_if_blank(image, prepared->styling.notices);
        lay_over_background(image, &prepared->settings.background);
    }
    return ok && figure_draw(&prepared->figure, image, false, error);
}

orbray_status orbray_renderer_image(orbray_renderer *renderer, orbray_image **image, orbray_error *error) {
    REFUSE_NULL(image, error);
    *image = NULL;
    REFUSE_NULL(renderer, error);
    orbray_error failure;
    const Figure *figure = &renderer->prepared->figure;
    bool ok = (renderer->loaded && renderer->panels->progress.samples > 0) ||
              fail(&failure, ORBRAY_ERROR_ARGUMENT, "the renderer has no samples");
    *image = ok ? image_create((uint32_t)figure->width, (uint32_t)figure->height, renderer->options.threads,
                               &failure)
                : NULL;
    if (*image && !develop(renderer, *image, &failure)) {
        orbray_image_destroy(*image);
        *image = NULL;
    }
    return error_return(*image != NULL, &failure, error);
}
