/* The CPU back end's state, and its work on whole pictures. */
#ifndef ORBRAY_CPU_STATE_H
#define ORBRAY_CPU_STATE_H

#include "backend/backend.h"
#include "cpu/tracer.h"

typedef struct Cpu {
    Backend backend;
    const Tracer *tracer;
    int threads;
    bool uses_beams;
    void *workers; /* the tracer's memory for each thread */
    Trees trees;
    World world;
    FilmPixel *film;
    float *shown;      /* by pixel, at the last noise check */
    uint32_t *stopped; /* by patch */
    float *ink;        /* outlines for showing; NULL until they are needed */
    size_t pixel_count, patch_count;
} Cpu;

/* As BackendFunctions describes them. */
bool cpu_check_noise(Backend *backend, NoiseCheck check, NoiseLeft *left, orbray_error *error);
bool cpu_resolve(Backend *backend, uint32_t samples, Rgba *pixels, orbray_error *error);
bool cpu_show(Backend *backend, const Display *display, bool on_device, orbray_error *error);
bool cpu_guides(Backend *backend, Guide *guides, orbray_error *error);
bool cpu_outline(Backend *backend, float width, float *ink, orbray_error *error);

#endif
