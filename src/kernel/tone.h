/* Tone maps, which fit any amount of light into what a screen can show.
 *
 * AgX is Troy Sobotka's, with the numbers of his first configuration (github.com/sobotka/AgX). Each primary
 * is mixed with a little of the others, so that a bright colour pales toward white and does not clip to
 * another hue. Then 16.5 stops of each channel pass through an S curve. The mixing is undone afterwards, as
 * in Benjamin Wrensch's "Minimal AgX Implementation", which gives the darker colours their saturation back.
 */
#ifndef ORBRAY_KERNEL_TONE_H
#define ORBRAY_KERNEL_TONE_H

#include "kernel/film.h"

typedef enum ToneMap { TONE_MAP_NONE, TONE_MAP_AGX } ToneMap;

#define AGX_GREY 0.18f /* the radiance that is shown as a signal of one half */
#define AGX_STOPS_BELOW 10.0f
#define AGX_STOPS_ABOVE 6.5f
#define AGX_SLOPE 2.0f /* at that grey, with all the stops as the unit */
#define AGX_TOE_POWER 3.0f
#define AGX_SHOULDER_POWER 3.25f

/* From radiance to a screen's signal. Each half of the curve leaves the grey at the same slope, and bends
 * just enough to reach black or white at its last stop. */
KERNEL float agx_curve(float radiance) {
    const float all_stops = AGX_STOPS_BELOW + AGX_STOPS_ABOVE;
    float stops = clamped(log2f(greater(radiance, 1e-9f) / AGX_GREY), -AGX_STOPS_BELOW, AGX_STOPS_ABOVE);
    float power = stops < 0.0f ? AGX_TOE_POWER : AGX_SHOULDER_POWER;
    float reach = (stops < 0.0f ? AGX_STOPS_BELOW : AGX_STOPS_ABOVE) / all_stops;
    float bend = powf(2.0f * AGX_SLOPE, power) - powf(reach, -power);
    float offset = stops / all_stops;
    return 0.5f + AGX_SLOPE * offset * powf(1.0f + bend * powf(fabsf(offset), power), -1.0f / power);
}

/* The light that sRGB codes as that signal. */
KERNEL float signal_light(float signal) {
    signal = clamped(signal, 0.0f, 1.0f);
    return signal <= 0.04045f ? signal / 12.92f : powf((signal + 0.055f) / 1.055f, 2.4f);
}

/* The light that a screen gives for `color`. It is linear, so that all which follows is the same with a tone
 * map as without. */
KERNEL Vec3 tone_map_color(ToneMap map, Vec3 color) {
    if (map == TONE_MAP_NONE) {
        return color;
    }
    Vec3 signal = vec3(agx_curve(dot(color, vec3(0.84247906f, 0.07843360f, 0.07922375f))),
                       agx_curve(dot(color, vec3(0.04232824f, 0.87846864f, 0.07916613f))),
                       agx_curve(dot(color, vec3(0.04237565f, 0.07843360f, 0.87914297f))));
    return vec3(signal_light(dot(signal, vec3(1.19687901f, -0.09802088f, -0.09902974f))),
                signal_light(dot(signal, vec3(-0.05289685f, 1.15190313f, -0.09896118f))),
                signal_light(dot(signal, vec3(-0.05297164f, -0.09804345f, 1.15107367f))));
}

/* Alpha is divided out first, or a partly covered pixel would get the colour of a dimmer surface. */
KERNEL Rgba tone_map_pixel(ToneMap map, Rgba pixel) {
    if (map != TONE_MAP_NONE && pixel.alpha > 0.0f) {
        pixel.color = scale(tone_map_color(map, scale(pixel.color, 1.0f / pixel.alpha)), pixel.alpha);
    }
    return pixel;
}

#endif
