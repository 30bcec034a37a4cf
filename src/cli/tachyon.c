/* `orbray tachyon`: turns the Tachyon program's command line into one of ours, and renders that. Words that
 * are not Tachyon's flags stay as they are, so our own flags work too. */
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/number.h"
#include "base/paths.h"
#include "base/stream.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/messages.h"

/* The flags that take more than a table can say come first, in this order. */
enum {
    OUTPUT,
    FORMAT,
    RES,
    THREADS,
    RESCALE,
    AUTO_SKY,
    ADD_SKY,
    SKY_SAMPLES,
    ORIGINAL,
    VMD,
    RASTER3D,
    SPECIAL_COUNT
};

typedef struct TachyonFlag {
    const char *name;
    int values;
    const char *ours; /* blank-separated flags; its value is appended to the last */
    const char *notice;
} TachyonFlag;

#define NOT_USED "is not supported, and has no effect"

// clang-format off
static const TachyonFlag FLAGS[] = {
    {"-o", .values = 1}, {"-format", .values = 1}, {"-res", .values = 2}, {"-numthreads", .values = 1},
    {"-rescale_lights", .values = 1}, {"-auto_skylight", .values = 1}, {"-add_skylight", .values = 1},
    {"-skylight_samples", .values = 1},
    {"-trans_orig", .values = 0}, {"-trans_vmd", .values = 0}, {"-trans_raster3d", .values = 0},

    {"-aasamples", 1, .ours = "--set=phong.aa_samples="},
    {"-raydepth", 1, .ours = "--set=phong.depth="},
    {"-trans_max_surfaces", 1, .ours = "--set=phong.max_surfaces="},
    {"-fullshade", .ours = "--set=phong.lighting=true --set=phong.shadows=true"},
    {"-mediumshade", .ours = "--set=phong.lighting=true --set=phong.shadows=false"},
    {"-lowshade", .ours = "--set=phong.lighting=false"},
    {"-lowestshade", 0, "--set=phong.lighting=false", "is drawn as -lowshade"},
    {"-shade_blinn", .ours = "--set=phong.highlights=blinn"},
    {"-shade_blinn_fast", 0, "--set=phong.highlights=blinn", "is drawn as -shade_blinn"},
    {"-shade_phong", .ours = "--set=phong.highlights=phong"},
    {"-shade_nullphong", .ours = "--set=phong.highlights=none"},
    {"-shadow_filter_on", .ours = "--set=phong.clear_shadows=true"},
    {"-shadow_filter_off", .ours = "--set=phong.clear_shadows=false"},
    {"-fog_normal", .ours = "--set=phong.radial_fog=true"},
    {"-fog_radial", .ours = "--set=phong.radial_fog=true"},
    {"-fog_vmd", .ours = "--set=phong.radial_fog=false"},
    {"-nosave", 0, "--dry-run", "only checks the job, and traces nothing"},

    /* These change nothing in a picture. */
    {"-V", .values = 0}, {"+V", .values = 0}, {"-clamp", .values = 0}, {"-nobounding", .values = 0}, {"-boundthresh", .values = 1},

    {"-normalfixup", 1, .notice = "has no effect: normals always face the viewer"},
    {"-normalize", .notice = NOT_USED}, {"-gamma", 1, .notice = NOT_USED}, {"-camfile", 1, .notice = NOT_USED},
    {"-cropoutput", 4, .notice = NOT_USED}, {"-cropoutputauto", .notice = NOT_USED},
    {"-spaceball", .notice = NOT_USED}, {"-spaceballport", 1, .notice = NOT_USED},
};

static const struct {
    const char *name, *ending;
} FORMATS[] = {{"TARGA", ".tga"}, {"BMP", ".bmp"}, {"PPM", ".ppm"}, {"PNG", ".png"}, {"JPEG", ".jpg"}, {"JPEG", ".jpeg"}};
// clang-format on

typedef struct Translation {
    Text *words;
    int count;
    char **given[SPECIAL_COUNT]; /* where each of those flags last stood, or NULL */
} Translation;

#define add_word(translation, ...) text_append(&(translation)->words[(translation)->count++], __VA_ARGS__)

static void take_flag(Translation *translation, const TachyonFlag *flag, char **at) {
    if (flag - FLAGS < SPECIAL_COUNT) {
        translation->given[flag - FLAGS] = at;
    }
    if (flag->notice) {
        say("%s %s", flag->name, flag->notice);
    }
    Span rest = span_of(flag->ours ? flag->ours : "");
    for (Span word; span_word(&rest, &word);) {
        add_word(translation, "%.*s%s", (int)span_length(word), word.begin, flag->values ? at[1] : "");
    }
}

static ExitStatus take_arguments(Translation *translation, char **next, char **end) {
    for (; next < end; next++) {
        const TachyonFlag *flag = FLAGS;
        while (flag < FLAGS + COUNT_OF(FLAGS) && strcmp(flag->name, *next) != 0) {
            flag++;
        }
        if (flag == FLAGS + COUNT_OF(FLAGS)) {
            add_word(translation, "%s", *next);
            continue;
        }
        if (end - next <= flag->values) {
            return complain(EXIT_USAGE, "%s needs %d %s", flag->name, flag->values,
                            flag->values > 1 ? "values" : "value");
        }
        double number;
        for (int i = 1; flag - FLAGS >= RES && flag - FLAGS < SPECIAL_COUNT && i <= flag->values; i++) {
            if (!number_parse(next[i], strchr(next[i], 0), &number) || !isfinite(number)) {
                return complain(EXIT_USAGE, "%s needs a number, not '%s'", flag->name, next[i]);
            }
        }
        take_flag(translation, flag, next);
        next += flag->values;
    }
    return EXIT_DONE;
}

static double number_of(const Translation *translation, int flag, double fallback) {
    char **at = translation->given[flag];
    double number;
    return at && number_parse(at[1], strchr(at[1], 0), &number) ? number : fallback;
}

/* As in Tachyon, each of these replaces what the file says, and -auto_skylight overrules the other two. */
static void add_lighting(Translation *translation) {
    double automatic = number_of(translation, AUTO_SKY, 0);
    double sky = automatic > 0 ? automatic : number_of(translation, ADD_SKY, 0);
    double scale = automatic > 0 ? 1 - automatic : number_of(translation, RESCALE, 1);
    double samples = number_of(translation, SKY_SAMPLES, 128);
    if (scale < 1) {
        add_word(translation, "--set=phong.light_scale=%g", fmax(scale, 0));
    } else if (scale > 1) {
        say("-rescale_lights above 1 has no effect, as in Tachyon");
    }
    if (sky > 0) {
        sky = samples > 0 ? sky : 0;
        add_word(translation, "--set=phong.skylight=%g,%g,%g", sky, sky, sky);
        add_word(translation, "--set=phong.skylight_samples=%g", samples);
    } else if (translation->given[SKY_SAMPLES]) {
        say("-skylight_samples has no effect without -auto_skylight or -add_skylight, as in Tachyon");
    }
}

static bool is_in_force(const Translation *translation, int mode) {
    char **const *given = translation->given;
    return given[mode] && (!given[ORIGINAL] || given[mode] > given[ORIGINAL]);
}

static void add_special(Translation *translation) {
    char **const *given = translation->given;
    if (given[RES] && number_of(translation, RES, 0) > 0) {
        add_word(translation, "--size=%sx%s", given[RES][1], given[RES][2]);
    }
    if (given[THREADS] && number_of(translation, THREADS, 0) > 0) {
        add_word(translation, "--threads=%s", given[THREADS][1]);
    }
    if (given[ORIGINAL] || given[VMD] || given[RASTER3D]) {
        add_word(translation, "--set=phong.transparency=%s", is_in_force(translation, VMD) ? "blend" : "add");
        add_word(translation, "--set=phong.thick_edges=%s",
                 is_in_force(translation, RASTER3D) ? "true" : "false");
    }
    add_lighting(translation);
}

/* The ending that gives the file its format, or NULL if its own does. */
static const char *ending_needed(const char *format, const char *path) {
    const char *ending = NULL;
    for (size_t i = 0; i < COUNT_OF(FORMATS); i++) {
        bool is_wanted = format && span_is(span_of(format), FORMATS[i].name);
        if ((is_wanted || !format) && path_ends_in(path, FORMATS[i].ending)) {
            return NULL;
        }
        ending = is_wanted && !ending ? FORMATS[i].ending : ending;
    }
    if (format && !ending) {
        ending = span_is(span_of(format), "PPM48") ? ".ppm" : ".tga";
        say("-format %s is not supported, so the picture is written as %s", format, ending);
    }
    return ending ? ending : ".tga";
}

/* Tachyon writes any format under any name, and we go by the ending. So the file is renamed when it is done.
 */
static ExitStatus render_and_rename(Options *options, const char *path, const char *ending) {
    struct stat old;
    struct stat input;
    if (lstat(path, &old) == 0 && (!S_ISREG(old.st_mode) || access(path, W_OK) != 0 ||
                                   (stat(options->inputs[0], &input) == 0 && input.st_dev == old.st_dev &&
                                    input.st_ino == old.st_ino))) {
        return complain(EXIT_FAILED,
                        "%s: cannot write: it is the scene, is protected, or is not a plain file", path);
    }
    Text name = {0};
    text_append(&name, "%.*s.orbray-%ld%s", (int)(path_name(path) - path), path, (long)getpid(), ending);
    options->run[RUN_OUTPUT] = name.chars;
    ExitStatus status = name.failed ? complain(EXIT_FAILED, "out of memory") : command_render(options);
    if (status == EXIT_DONE && rename(name.chars, path) != 0) {
        status = complain(EXIT_FAILED, "%s: cannot write: %s", path, strerror(errno));
        unlink(name.chars);
    }
    text_free(&name);
    return status;
}

static ExitStatus render(Options *options, const Translation *translation) {
    char **const *given = translation->given;
    if (options->run[RUN_HELP] || options->input_count == 0) {
        return complain(options->run[RUN_HELP] ? EXIT_DONE : EXIT_USAGE,
                        "orbray tachyon SCENE [Tachyon's flags] [our flags]; docs/tachyon.md lists them");
    }
    bool is_series = options->input_count > 1;
    const char *path = given[OUTPUT] ? given[OUTPUT][1] : is_series ? "outfile.%04d" : "outfile";
    const char *ending =
        options->run[RUN_OUTPUT] ? NULL : ending_needed(given[FORMAT] ? given[FORMAT][1] : NULL, path);
    if (ending && given[OUTPUT] && !is_series && !options->run[RUN_DRY_RUN]) {
        return render_and_rename(options, path, ending);
    }
    Text name = {0};
    text_append(&name, "%s%s", options->run[RUN_OUTPUT] ? options->run[RUN_OUTPUT] : path,
                ending ? ending : "");
    options->run[RUN_OUTPUT] = name.chars;
    ExitStatus status = name.failed ? complain(EXIT_FAILED, "out of memory") : command_render(options);
    text_free(&name);
    return status;
}

ExitStatus command_tachyon(int count, char **arguments) {
    size_t room = 2 * (size_t)count + 16;
    Translation translation = {.words = calloc(room, sizeof(Text))};
    char **words = (char **)calloc(room, sizeof *words);
    ExitStatus status = translation.words && words ? EXIT_DONE : complain(EXIT_FAILED, "out of memory");
    if (status == EXIT_DONE) {
        add_word(&translation, "orbray");
        add_word(&translation, "--shading=phong");
        add_word(&translation, "--filter=box");
        bool is_nff = false;
        for (int i = 0; i < count; i++) {
            is_nff = is_nff || span_is(stream_extension(arguments[i]), "nff");
        }
        if (is_nff) {
            add_word(&translation, "--format=tachyon-nff");
        }
        status = take_arguments(&translation, arguments, arguments + count);
    }
    Options options = {0};
    if (status == EXIT_DONE) {
        add_special(&translation);
        for (int i = 0; i < translation.count; i++) {
            words[i] = (char *)text_chars(&translation.words[i]);
            status = translation.words[i].failed ? complain(EXIT_FAILED, "out of memory") : status;
        }
    }
    status = status == EXIT_DONE ? options_parse(&options, translation.count, words) : status;
    status = status == EXIT_DONE ? render(&options, &translation) : status;
    options_free(&options);
    for (int i = 0; i < translation.count; i++) {
        text_free(&translation.words[i]);
    }
    free(translation.words);
    free((void *)words);
    return status;
}
