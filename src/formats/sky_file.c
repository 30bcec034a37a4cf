#include "formats/sky_file.h"

#include <stdio.h>
#include <sys/stat.h>

#include "settings/settings.h"

#define STB_IMAGE_STATIC
#define STBI_ONLY_HDR
#define STBI_NO_STDIO
#define STBI_MAX_DIMENSIONS 16384
#ifndef __clang_analyzer__ /* which would report on stb's own code */
#define STB_IMAGE_IMPLEMENTATION
#endif
#include <stb/stb_image.h>

typedef struct Input {
    FILE *file;
    bool ran_out;
} Input;

/* stb reads zeros past the end of a file, on which its run-length decoder never ends. So it gets bytes that
 * do end it, and the file is refused afterwards. It reads ahead, except for single pixels. */
static int read_bytes(void *user, char *bytes, int size) {
    Input *input = user;
    int got = (int)fread(bytes, 1, (size_t)size, input->file);
    if (got == 0 || (got < size && size <= 4)) {
        input->ran_out = true;
        memset(bytes, 0xff, (size_t)size);
        return size;
    }
    return got;
}

static void skip_bytes(void *user, int count) {
    fseek(((Input *)user)->file, count, SEEK_CUR);
}

static int at_end(void *user) {
    return ((Input *)user)->ran_out;
}

static const stbi_io_callbacks callbacks = {read_bytes, skip_bytes, at_end};

/* stb takes the memory that a header asks for, and fills it all, however short the file. */
static bool check_size(FILE *file, const char *path, orbray_error *error) {
    enum { MOST_TEXELS_A_BYTE = 16 }; /* a run of 127 takes two bytes in each of four channels */
    struct stat status;
    int width = 0;
    int height = 0;
    if (fstat(fileno(file), &status) != 0 || !S_ISREG(status.st_mode)) {
        return true;
    }
    bool has_size = stbi_info_from_callbacks(&callbacks, &(Input){file, false}, &width, &height, NULL);
    rewind(file);
    if (has_size && (width > STBI_MAX_DIMENSIONS || height > STBI_MAX_DIMENSIONS)) {
        return fail_at(error, (Place){.file = path}, "a sky picture can have at most %d pixels a side",
                       STBI_MAX_DIMENSIONS);
    }
    return !has_size || (int64_t)width * height / MOST_TEXELS_A_BYTE <= status.st_size ||
           fail_at(error, (Place){.file = path}, "truncated: the file is too short for %dx%d pixels", width,
                   height);
}

__asm__(".pushsection .rodata\n.hidden studio_sky, studio_sky_end\n"
        "studio_sky: .incbin \"assets/studio.hdr\"\nstudio_sky_end:\n.popsection");
extern const char studio_sky[] __attribute__((visibility("hidden")));
extern const char studio_sky_end[] __attribute__((visibility("hidden")));

static FILE *open_sky(const char *path) {
    return strcmp(path, STUDIO_SKY) == 0
               ? fmemopen((void *)studio_sky, (uintptr_t)studio_sky_end - (uintptr_t)studio_sky, "rb")
               : fopen(path, "rbe");
}

bool sky_file_read(const char *path, SkyImage *image, orbray_error *error) {
    Input input = {open_sky(path), false};
    if (!input.file) {
        return fail_system(error, path, "cannot open");
    }
    if (!check_size(input.file, path, error)) {
        fclose(input.file);
        return false;
    }
    int width = 0;
    int height = 0;
    float *texels = stbi_loadf_from_callbacks(&callbacks, &input, &width, &height, NULL, 3);
    fclose(input.file);
    if (!texels && strcmp(stbi_failure_reason(), "outofmem") == 0) {
        return fail_memory(error);
    }
    if (!texels || input.ran_out || width < 1 || height < 1) {
        stbi_image_free(texels);
        return fail_at(error, (Place){.file = path}, "cannot read it as a Radiance .hdr picture: %s",
                       input.ran_out ? "it is truncated"
                       : texels      ? "it is empty"
                                     : stbi_failure_reason());
    }
    *image = (SkyImage){(Vec3 *)texels, (uint32_t)width, (uint32_t)height};
    return true;
}
