/* orbray: a path tracer for spheres.
 *
 * A picture takes four steps: describe a scene, load it into a renderer, add samples, write the image.
 *
 * The library never prints or exits. A call that can fail returns a status and, unless `error` is NULL,
 * says why there. One handle is used by one thread at a time; different handles are independent.
 * Text is UTF-8. Structs that begin with `size` can grow in later releases: fill them with their init
 * function, then change the fields you need.
 */
#ifndef ORBRAY_H
#define ORBRAY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Errors and notices ---- */

typedef enum orbray_status {
    ORBRAY_OK = 0,
    ORBRAY_ERROR_INPUT = 1,    /* the content of a file or of an array is wrong */
    ORBRAY_ERROR_ARGUMENT = 2, /* a call, key or value that the library does not take */
    ORBRAY_ERROR_IO = 3,       /* a file could not be read or written */
    ORBRAY_ERROR_MEMORY = 4,   /* host or GPU memory ran out */
    ORBRAY_ERROR_DEVICE = 5    /* the GPU is absent or failed */
} orbray_status;

typedef struct orbray_error {
    orbray_status status;
    int64_t line;    /* from 1; 0 where there is none */
    int64_t column;  /* from 1; 0 where there is none */
    char file[1024]; /* empty where no file is at fault */
    char message[1024];
} orbray_error;

/* Writes the error as `file:line:column: message`, without the parts it lacks. Returns `text`. */
char *orbray_error_format(const orbray_error *error, char *text, size_t capacity);

/* Receives one line, without a newline, for each warning and each choice made on the user's behalf.
 * It is called on the thread that called the library. */
typedef void (*orbray_notice_fn)(void *context, const char *message);

/* ---- Data files ---- */

/* An open file of particles: one frame or many. */
typedef struct orbray_data orbray_data;

typedef struct orbray_data_options {
    size_t size;
    const char *format;   /* a format's name; NULL lets the content decide */
    const char *columns;  /* comma-separated names for the file's columns; NULL keeps its own */
    const char *topology; /* the file that names the atoms of a bare trajectory, or NULL */
    int threads;          /* 0 for every permitted core */
    orbray_notice_fn notice;
    void *notice_context;
} orbray_data_options;

void orbray_data_options_init(orbray_data_options *options, size_t size);

/* Opens a data file. `options` may be NULL. */
orbray_status orbray_data_open(const char *path, const orbray_data_options *options, orbray_data **data,
                               orbray_error *error);

void orbray_data_close(orbray_data *data);

typedef enum orbray_report_style { ORBRAY_REPORT_TEXT = 0, ORBRAY_REPORT_JSON = 1 } orbray_report_style;

/* Counts the frames and describes the first as it is stored. The text belongs to `data`. */
orbray_status orbray_data_describe(orbray_data *data, orbray_report_style style, const char **text,
                                   orbray_error *error);

#ifdef __cplusplus
}
#endif

#endif
