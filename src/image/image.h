/* A finished picture, and the formats that it is written in. */
#ifndef ORBRAY_IMAGE_IMAGE_H
#define ORBRAY_IMAGE_IMAGE_H

#include "base/text.h"
#include "image/output.h"
#include "kernel/film.h"
#include "kernel/guide.h"

struct orbray_image {
    uint32_t width, height;
    Rgba *pixels;    /* top row first */
    int threads;     /* that writing may use */
    unsigned passes; /* a bit for each of PASSES */
    Guide *guides;   /* NULL without passes */
    char *record;    /* the settings that made it; may be NULL */
    double dpi;      /* 0 if none is given */
};

/* Some floats or one integer of each Guide. */
typedef struct PassInfo {
    const char *name;
    size_t offset;
    const char *channels[3]; /* in an EXR file */
    int channel_count;
    bool is_integer;
} PassInfo;

enum { PASS_COUNT = 4 };

/* In the order of the setting's words. */
extern const PassInfo PASSES[PASS_COUNT];

/* Where a pass goes beside a picture that cannot hold it: out.png has out.depth.npy. */
Text pass_path(const char *path, const PassInfo *pass);

bool image_check_ending(const char *path, orbray_error *error);

/* With uninitialised pixels. */
orbray_image *image_create(uint32_t width, uint32_t height, int threads, orbray_error *error);

bool png_write(const orbray_image *image, Output *output, orbray_error *error);
bool exr_write(const orbray_image *image, Output *output, orbray_error *error);
bool npy_write(const orbray_image *image, Output *output, orbray_error *error);

bool npy_write_pass(const orbray_image *image, const PassInfo *pass, Output *output, orbray_error *error);

/* Whether the file is whole, and was written with that record. */
bool png_has_record(const char *path, const char *record);
bool exr_has_record(const char *path, const char *record);

#endif
