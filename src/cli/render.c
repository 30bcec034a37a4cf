/* The commands that render: one job from the command line, or a file of them. */
#include <inttypes.h>
#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "base/paths.h"
#include "base/text.h"
#include "base/threads.h"
#include "cli/commands.h"
#include "cli/messages.h"
#include "cli/setup.h"

typedef struct Tally {
    bool is_batch, prints_json;
    bool awaits_start; /* no file is begun yet, so a signal can still end the process at once */
    double started;
    size_t kept, failed;
    ExitStatus status;
} Tally;

static volatile sig_atomic_t caught;

static void catch_signal(int number) {
    caught = number;
}

/* A signal that the shell told this process to ignore stays ignored. */
static void handle_stop_signals(void (*handler)(int)) {
    for (const int *number = (const int[]){SIGINT, SIGTERM, SIGHUP, 0}; *number; number++) {
        struct sigaction old;
        if (sigaction(*number, NULL, &old) == 0 && old.sa_handler != SIG_IGN) {
            sigaction(*number, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_RESTART}, NULL);
        }
    }
}

static void print_json(const Tally *tally, const orbray_event *event) {
    const orbray_stats *stats = event->stats;
    Text output = {0};
    text_append_quoted(&output, event->output);
    printf("{\"output\": %s, \"job\": %zu, \"frame\": %" PRId64, output.failed ? "null" : output.chars,
           event->job, event->frame);
    if (stats) {
        printf(", \"device\": \"%s\", \"width\": %" PRIu32 ", \"height\": %" PRIu32 ", \"spp\": %" PRIu32
               ", \"spheres\": %" PRIu64 ", \"triangles\": %" PRIu64 ", \"rays\": %" PRIu64
               ", \"shadow_rays\": %" PRIu64 ", \"load_ms\": %.3f, \"upload_ms\": %.3f"
               ", \"build_ms\": %.3f, \"trace_ms\": %.3f, \"write_ms\": %.3f"
               ", \"total_ms\": %.3f, \"device_bytes\": %" PRIu64 ", \"reused_tree\": %s",
               stats->device, stats->width, stats->height, stats->samples, stats->spheres, stats->triangles,
               stats->rays, stats->shadow_rays, stats->load_ms, stats->upload_ms, stats->build_ms,
               stats->trace_ms, event->write_ms, clock_ms() - tally->started, stats->device_bytes,
               stats->reused_tree ? "true" : "false");
    }
    puts("}");
    text_free(&output);
}

static bool take_event(void *context, const orbray_event *event) {
    Tally *tally = context;
    if (tally->awaits_start) {
        handle_stop_signals(catch_signal);
        tally->awaits_start = false;
    }
    bool has_line = event->kind == ORBRAY_EVENT_WRITTEN || event->kind == ORBRAY_EVENT_LISTED;
    if (has_line && (tally->prints_json || event->kind == ORBRAY_EVENT_LISTED)) {
        progress_clear();
        if (tally->prints_json) {
            print_json(tally, event);
        } else {
            puts(event->output);
        }
        fflush(stdout);
    } else if (event->kind == ORBRAY_EVENT_FAILED && !caught) {
        tally->status = report(event->error);
        tally->failed++;
        if (tally->is_batch) {
            say("job %zu failed: %s", event->job, event->output);
        }
    }
    tally->kept += event->kind == ORBRAY_EVENT_KEPT;
    progress_show(event->progress, clock_ms() - tally->started);
    return !caught;
}

/* Stops malloc from returning freed arrays to the system. The next picture needs arrays of the same sizes,
 * and getting fresh pages takes as long as filling them. */
static void keep_freed_memory(void) {
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 512 << 20);
    mallopt(M_TOP_PAD, 64 << 20);
}

static ExitStatus run_batch(const Options *options, orbray_batch *batch, double started) {
    Tally tally = {.is_batch = options->command == COMMAND_BATCH, .started = started};
    tally.prints_json = options->run[RUN_JSON] || (tally.is_batch && !options->run[RUN_DRY_RUN]);
    keep_freed_memory();
    orbray_renderer_options renderer = renderer_options_from(options);
    orbray_batch_options wanted;
    orbray_batch_options_init(&wanted, sizeof wanted);
    wanted.shard = options->shard;
    wanted.shard_count = options->shard_count;
    wanted.resume = options->run[RUN_RESUME];
    wanted.checkpoint_seconds = options->checkpoint_seconds;
    wanted.dry_run = options->run[RUN_DRY_RUN];
    wanted.event = take_event;
    wanted.event_context = &tally;
    orbray_error error;
    tally.awaits_start = !wanted.dry_run;
    orbray_status status = orbray_batch_run(batch, &renderer, &wanted, &error);
    handle_stop_signals(SIG_DFL);
    progress_clear();
    if (tally.kept) {
        say("kept %zu finished %s", tally.kept, tally.kept > 1 ? "outputs" : "output");
    }
    if (caught) {
        say("stopped; add --resume to carry on");
        fflush(stdout);
        raise(caught);
    }
    if (tally.failed) {
        return tally.is_batch
                   ? complain(EXIT_FAILED, "%zu %s failed", tally.failed, tally.failed > 1 ? "jobs" : "job")
                   : tally.status;
    }
    return status == ORBRAY_OK ? EXIT_DONE : report(&error);
}

ExitStatus command_render(const Options *options) {
    double started = clock_ms();
    if (options->input_count && !options->run[RUN_OUTPUT] && !options->run[RUN_SAVE_SCENE]) {
        return complain(EXIT_USAGE, "name the picture with -o, such as -o out.png");
    }
    if (options->run[RUN_JSON] && options->run[RUN_OUTPUT] && strcmp(options->run[RUN_OUTPUT], "-") == 0) {
        return complain(EXIT_USAGE, "--json and -o - cannot both have standard output");
    }
    orbray_scene *scene = NULL;
    orbray_batch *batch = NULL;
    orbray_error error;
    bool ok = scene_from_options(options, &scene, &error) && !orbray_batch_create(&batch, &error) &&
              !orbray_batch_add(batch, scene, options->run[RUN_OUTPUT], options->run[RUN_SAVE_SCENE], &error);
    ExitStatus status = ok ? run_batch(options, batch, started) : report(&error);
    orbray_batch_destroy(batch);
    orbray_scene_destroy(scene);
    return status;
}

ExitStatus command_batch(const Options *options) {
    double started = clock_ms();
    if (options->input_count != 1) {
        return complain(EXIT_USAGE, "batch takes one job file");
    }
    orbray_batch *batch = NULL;
    orbray_error error;
    bool ok = !orbray_batch_open(options->inputs[0], &batch, &error);
    if (!ok && error.status == ORBRAY_ERROR_INPUT && !is_yaml_file(options->inputs[0])) {
        say("batch takes a YAML job file; to render a data file, leave out 'batch'");
    }
    for (size_t i = 0; ok && i < options->change_count; i++) {
        ok = !orbray_batch_set(batch, options->changes[i].key, options->changes[i].value, &error);
    }
    ExitStatus status = ok ? run_batch(options, batch, started) : report(&error);
    orbray_batch_destroy(batch);
    return status;
}
