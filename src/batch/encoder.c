#include "batch/encoder.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/paths.h"
#include "base/threads.h"
#include "image/output.h"

typedef struct MovieFormat {
    const char *ending;
    const char *options;               /* separated by blanks */
    const char *pixels, *clear_pixels; /* ffmpeg's pixel formats without and with alpha, or NULL */
} MovieFormat;

#define VIDEO_COLORS " -colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1"

static const MovieFormat FORMATS[] = {
    {".mp4", "-f mp4 -c:v libx264 -crf 17 -preset fast -movflags +faststart" VIDEO_COLORS, "yuv420p", NULL},
    {".webm", "-f webm -c:v libvpx-vp9 -crf 24 -b:v 0 -cpu-used 4 -row-mt 1" VIDEO_COLORS, "yuv420p",
     "yuva420p"},
    {".gif", "-f gif -loop 0", NULL, NULL},
};

/* One palette for the whole movie would keep all its pictures in memory. */
#define GIF_FILTERS                                                                                          \
    "split[a][b];[a]palettegen=stats_mode=single[p];[b][p]paletteuse=new=1:dither=bayer:bayer_scale=4"

struct Encoder {
    char *path;
    Output output;
    pid_t child;   /* 0 until it runs */
    int feed, log; /* its standard input, and all that it prints */
    pthread_t thread;
    bool has_thread;
    atomic_bool has_ended;
    bool failed, is_fed;
    orbray_error error;
    pthread_mutex_t lock; /* guards `offered` and `are_all` */
    pthread_cond_t changed;
    size_t offered;
    bool are_all;
};

static const MovieFormat *format_of(const char *path) {
    for (size_t i = 0; i < COUNT_OF(FORMATS); i++) {
        if (path_ends_in(path, FORMATS[i].ending)) {
            return &FORMATS[i];
        }
    }
    return NULL;
}

bool is_movie_file(const char *path) {
    return format_of(path) != NULL;
}

bool movie_file_check(const char *path, const Settings *settings, orbray_error *error) {
    const MovieFormat *format = format_of(path);
    if (settings->background.kind == BACKGROUND_TRANSPARENT && format->pixels && !format->clear_pixels) {
        return fail(error, ORBRAY_ERROR_ARGUMENT,
                    "%s cannot be transparent; give a background, or make a .webm", path);
    }
    if (!format->pixels && movie_fps(settings) > 50) {
        return fail(error, ORBRAY_ERROR_ARGUMENT, "a GIF plays at most 50 pictures a second");
    }
    return !settings->render.passes ||
           fail(error, ORBRAY_ERROR_ARGUMENT, "a movie holds no passes; write numbered pictures");
}

double movie_fps(const Settings *settings) {
    return or_else(settings->movie.fps, 30);
}

Text movie_picture_path(const char *movie, size_t picture) {
    Text path = {0};
    text_append(&path, "%s.frames/%06zu.png", movie, picture);
    return path;
}

static bool is_own_file(const void *context, const char *name) {
    (void)context;
    size_t digits = strspn(name, "0123456789");
    return (digits >= 6 && strncmp(name + digits, ".png", 4) == 0) || strncmp(name, ".orbray-", 8) == 0;
}

void movie_pictures_remove(const char *movie) {
    Text path = movie_picture_path(movie, 0);
    if (!path.failed) {
        remove_beside(path.chars, is_own_file, NULL);
        *strrchr(path.chars, '/') = '\0';
        rmdir(path.chars);
    }
    text_free(&path);
}

/* Colour is stored for pairs of pixels, so an odd size gets a copy of its last column or row. */
static void append_filters(Text *text, const MovieFormat *format, const Settings *settings) {
    const int *size = settings->render.size;
    if (!format->pixels) {
        text_append(text, GIF_FILTERS);
        return;
    }
    if (size[0] % 2 || size[1] % 2) {
        text_append(text, "pad=%d:%d,fillborders=right=%d:bottom=%d:mode=smear,", size[0] + size[0] % 2,
                    size[1] + size[1] % 2, size[0] % 2, size[1] % 2);
    }
    text_append(text, "scale=out_color_matrix=bt709:flags=accurate_rnd+full_chroma_int,format=%s",
                settings->background.kind == BACKGROUND_TRANSPARENT ? format->clear_pixels : format->pixels);
}

/* The file's name is an argument of its own, and "file:" keeps it from being an option or an address. */
static bool spawn(Encoder *encoder, const Settings *settings, int threads, int input, orbray_error *error) {
    const MovieFormat *format = format_of(encoder->path);
    Text words = {0};
    Text file = {0};
    text_append(&words, "ffmpeg -nostdin -loglevel error -xerror -y -filter_threads %d -threads %d", threads,
                threads < 4 ? threads : 4);
    text_append(&words, " -f image2pipe -c:v png -framerate ");
    text_append_number(&words, movie_fps(settings));
    text_append(&words, " -i pipe:0 -vf ");
    append_filters(&words, format, settings);
    text_append(&words, " -threads %d -fflags +bitexact %s", threads < 16 ? threads : 16, format->options);
    text_append(&file, "file:%s", encoder->output.temporary);
    char *arguments[64] = {0};
    size_t count = 0;
    for (char *rest = words.chars; rest && count + 2 < COUNT_OF(arguments);) {
        arguments[count++] = strsep(&rest, " ");
    }
    arguments[count] = file.chars;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    errno = words.failed || file.failed || posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO) ||
                    posix_spawn_file_actions_adddup2(&actions, encoder->log, STDOUT_FILENO) ||
                    posix_spawn_file_actions_adddup2(&actions, encoder->log, STDERR_FILENO)
                ? ENOMEM
                : posix_spawnp(&encoder->child, "ffmpeg", &actions, NULL, arguments, environ);
    bool ok = errno == 0 || fail_system(error, encoder->path, "a movie needs ffmpeg, which cannot be run");
    posix_spawn_file_actions_destroy(&actions);
    text_free(&words);
    text_free(&file);
    return ok;
}

/* The picture goes through a socket, because writing to a pipe would raise SIGPIPE if ffmpeg had died.
 * ffmpeg's log then says why it did. */
static bool send_picture(Encoder *encoder, size_t picture) {
    Text path = movie_picture_path(encoder->path, picture);
    size_t size = 0;
    char *bytes = text_check(&path, &encoder->error) ? file_read(path.chars, &size, &encoder->error) : NULL;
    bool ok = bytes != NULL;
    encoder->failed = !ok;
    for (size_t done = 0; ok && done < size;) {
        ssize_t sent = send(encoder->feed, bytes + done, size - done, MSG_NOSIGNAL);
        ok = sent >= 0 || errno == EINTR;
        done += sent > 0 ? (size_t)sent : 0;
    }
    free(bytes);
    text_free(&path);
    return ok;
}

static bool await_picture(Encoder *encoder, size_t picture) {
    pthread_mutex_lock(&encoder->lock);
    while (picture >= encoder->offered && !encoder->are_all) {
        pthread_cond_wait(&encoder->changed, &encoder->lock);
    }
    bool exists = picture < encoder->offered;
    pthread_mutex_unlock(&encoder->lock);
    return exists;
}

/* The child is left for encoder_close to reap, so that no other process can get its id before it is killed
 * there. */
static void *feed_pictures(void *argument) {
    Encoder *encoder = argument;
    size_t picture = 0;
    while (!(encoder->is_fed = !await_picture(encoder, picture)) && send_picture(encoder, picture)) {
        picture++;
    }
    shutdown(encoder->feed, SHUT_WR);
    siginfo_t ending;
    while (waitid(P_PID, (id_t)encoder->child, &ending, WEXITED | WNOWAIT) != 0 && errno == EINTR) {
    }
    encoder->has_ended = true;
    return NULL;
}

Encoder *encoder_start(const char *path, const Settings *settings, int threads, orbray_error *error) {
    Encoder *encoder = array_new(1, sizeof *encoder, error);
    int ends[2] = {-1, -1};
    if (!encoder) {
        return NULL;
    }
    *encoder = (Encoder){.path = strdup(path),
                         .log = memfd_create("ffmpeg", MFD_CLOEXEC),
                         .lock = PTHREAD_MUTEX_INITIALIZER,
                         .changed = PTHREAD_COND_INITIALIZER};
    bool ok = ((encoder->path && encoder->log >= 0 &&
                socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0) ||
               fail_system(error, path, "cannot start ffmpeg")) &&
              output_open(&encoder->output, encoder->path, error) &&
              spawn(encoder, settings, threads, ends[1], error);
    encoder->feed = ends[0];
    close(ends[1]);
    encoder->has_thread = ok && start_thread(&encoder->thread, feed_pictures, encoder, error);
    if (!encoder->has_thread) {
        orbray_error unused;
        encoder_close(encoder, &unused);
        return NULL;
    }
    return encoder;
}

void encoder_offer(Encoder *encoder, size_t count, bool are_all) {
    pthread_mutex_lock(&encoder->lock);
    encoder->offered = count;
    encoder->are_all = are_all;
    pthread_cond_signal(&encoder->changed);
    pthread_mutex_unlock(&encoder->lock);
}

bool encoder_has_ended(const Encoder *encoder) {
    return encoder->has_ended;
}

/* Some versions of ffmpeg exit with status 0 after failing to close the file, so anything that it prints
 * counts as a failure. */
static bool check_ending(Encoder *encoder, int status, orbray_error *error) {
    char said[512] = "";
    bool is_silent = pread(encoder->log, said, sizeof said - 1, 0) <= 0;
    said[strcspn(said, "\n")] = '\0';
    if (encoder->failed) {
        *error = encoder->error;
    } else if (status != 0 || !is_silent || !encoder->is_fed) {
        error_set_at(error, (Place){.file = encoder->path}, "ffmpeg %s %d%s%s",
                     WIFSIGNALED(status) ? "was ended by signal" : "failed, with status",
                     WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status), is_silent ? "" : ": ",
                     said);
        error->status = ORBRAY_ERROR_IO;
    } else {
        return true;
    }
    return false;
}

bool encoder_close(Encoder *encoder, orbray_error *error) {
    bool has_ended = encoder->has_ended;
    int status = 0;
    if (encoder->child) {
        kill(encoder->child, SIGKILL);
        shutdown(encoder->feed, SHUT_RDWR);
    }
    if (encoder->has_thread) {
        encoder_offer(encoder, 0, true);
        pthread_join(encoder->thread, NULL);
    }
    while (encoder->child && waitpid(encoder->child, &status, 0) < 0 && errno == EINTR) {
    }
    bool ok = (has_ended || fail(error, ORBRAY_STOPPED, "the movie is unfinished")) &&
              check_ending(encoder, status, error) && output_commit(&encoder->output, error);
    output_discard(&encoder->output);
    close(encoder->feed);
    close(encoder->log);
    free(encoder->path);
    free(encoder);
    return ok;
}
