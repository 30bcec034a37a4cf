/* The library's batch calls. */
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

#include "base/paths.h"
#include "support/render.h"

typedef struct Log {
    pthread_t caller;
    Text events;        /* but for progress, each as its kind, job and frame */
    size_t stops_after; /* pictures, or SIZE_MAX */
    size_t pictures;
    double progress;
} Log;

static bool note_event(void *context, const orbray_event *event) {
    Log *log = context;
    assert_true(pthread_equal(pthread_self(), log->caller));
    assert_true(event->progress >= log->progress - 1e-9 && event->progress <= 1 + 1e-9);
    log->progress = event->progress;
    if (event->kind != ORBRAY_EVENT_PROGRESS) {
        text_append(&log->events, "%c%zu.%d ", "PLWKF"[event->kind], event -> job, (int)event -> frame);
    }
    if (event->kind == ORBRAY_EVENT_WRITTEN) {
        assert_int_equal(access(event->output, F_OK), 0);
        assert_int_equal(event->stats->spheres, 3);
        log->pictures++;
    }
    return log->pictures < log->stops_after;
}

/* The arrays are gone by the time that it is rendered. */
static orbray_scene *turntable_of_arrays(int pictures) {
    const float centers[3][3] = {{0, 0, 0}, {2, 0, 0}, {0, 1, 1}};
    const orbray_column columns[] = {{"x", &centers[0][0], ORBRAY_FLOAT32, sizeof centers[0]},
                                     {"y", &centers[0][1], ORBRAY_FLOAT32, sizeof centers[0]},
                                     {"z", &centers[0][2], ORBRAY_FLOAT32, sizeof centers[0]}};
    orbray_scene *scene;
    orbray_error error;
    char count[16];
    assert_ok(!orbray_scene_create(&scene, &error), &error);
    assert_ok(!orbray_scene_add_spheres(scene, 3, columns, 3, &error), &error);
    snprintf(count, sizeof count, "%d", pictures);
    set(scene, "render", "{size: 32x24, spp: 2}");
    set(scene, "movie.turntable", count);
    return scene;
}

static Text scratch_path(const char *name) {
    Text path = {0};
    path_append_relative(&path, scratch_text("mark", ""), name);
    return path;
}

static bool exists(const char *name) {
    Text path = scratch_path(name);
    bool found = access(path.chars, F_OK) == 0;
    text_free(&path);
    return found;
}

/* A job for each of `outputs`, which ends with NULL. */
static orbray_status run(const char *device, const orbray_scene *scene, const char *const *outputs,
                         bool resume, Log *log, orbray_error *error) {
    orbray_batch *batch;
    assert_ok(!orbray_batch_create(&batch, error), error);
    for (; *outputs; outputs++) {
        Text path = scratch_path(*outputs);
        assert_ok(!orbray_batch_add(batch, scene, path.chars, NULL, error), error);
        text_free(&path);
    }
    orbray_renderer_options renderer;
    orbray_batch_options options;
    orbray_renderer_options_init(&renderer, sizeof renderer);
    orbray_batch_options_init(&options, sizeof options);
    renderer.device = device;
    renderer.threads = 8; /* for several writers */
    options.resume = resume;
    options.event = note_event;
    options.event_context = log;
    log->caller = pthread_self();
    orbray_status status = orbray_batch_run(batch, &renderer, &options, error);
    orbray_batch_destroy(batch);
    return status;
}

DEVICE_TEST(events_come_in_order_and_a_failed_job_stops_no_other) {
    orbray_scene *scene = turntable_of_arrays(3);
    const char *const outputs[] = {"a%d.png", "b%d.tif", "c%d.npy", NULL};
    const char *expected[] = {"W0.0 W0.1 W0.2 F1.0 W2.0 W2.1 W2.2 ", "K0.0 K0.1 K0.2 F1.0 K2.0 K2.1 K2.2 "};
    for (int resume = 0; resume < 2; resume++) {
        orbray_error error;
        Log log = {.stops_after = SIZE_MAX};
        assert_int_equal(run(device, scene, outputs, resume, &log, &error), ORBRAY_ERROR_ARGUMENT);
        assert_contains(error.file, "b%d.tif");
        assert_string_equal(log.events.chars, expected[resume]);
        text_free(&log.events);
    }
    orbray_scene_destroy(scene);
}

DEVICE_TEST(a_stopped_batch_has_told_of_every_file_that_it_wrote) {
    orbray_scene *scene = turntable_of_arrays(1000);
    for (size_t wanted = 0; wanted < 4; wanted++) {
        orbray_error error;
        Log log = {.stops_after = wanted};
        char name[64];
        snprintf(name, sizeof name, "%s%zu-%%d.png", device, wanted);
        assert_int_equal(
            run(device, scene, (const char *const[]){name, "never%d.png", NULL}, false, &log, &error),
            ORBRAY_STOPPED);
        size_t files = 0;
        for (int picture = 0; picture < 1000; picture++) {
            snprintf(name, sizeof name, "%s%zu-%d.png", device, wanted, picture);
            files += exists(name);
        }
        assert_int_equal(files, log.pictures);
        assert_in_range(files, wanted, wanted ? 100 : 0);
        assert_false(exists("never0.png"));
        text_free(&log.events);
    }
    orbray_scene_destroy(scene);
}

TEST(jobs_that_share_an_output_are_refused_up_front) {
    orbray_scene *scene = turntable_of_arrays(3);
    orbray_error error;
    Log log = {0};
    assert_int_equal(
        run("cpu", scene, (const char *const[]){"d%d.png", "d%01d.png", NULL}, false, &log, &error),
        ORBRAY_ERROR_INPUT);
    assert_contains(error.message, "two jobs write");
    assert_false(exists("d0.png"));
    orbray_scene_destroy(scene);
}

TEST(a_batch_runs_once) {
    orbray_batch *batch;
    orbray_error error;
    assert_ok(!orbray_batch_create(&batch, &error) && !orbray_batch_run(batch, NULL, NULL, &error), &error);
    assert_int_equal(orbray_batch_run(batch, NULL, NULL, &error), ORBRAY_ERROR_ARGUMENT);
    assert_int_equal(orbray_batch_set(batch, "render.spp", "1", &error), ORBRAY_ERROR_ARGUMENT);
    orbray_batch_destroy(batch);
}

TEST(a_wrong_change_is_refused_when_it_is_made) {
    orbray_batch *batch;
    orbray_error error;
    assert_ok(!orbray_batch_create(&batch, &error), &error);
    const char *const wrong[][2] = {
        {"nonsense", "1"},     {"render.sp", "1"},     {"layers.2.colour", "red"},   {"", "1"},
        {"add.nonsense", "1"}, {"render.spp", "many"}, {"layers.first.color", "red"}};
    for (size_t i = 0; i < sizeof wrong / sizeof *wrong; i++) {
        assert_int_equal(orbray_batch_set(batch, wrong[i][0], wrong[i][1], &error), ORBRAY_ERROR_ARGUMENT);
    }
    const char *const right[][2] = {{"layers.7.color", "red"},  {"lights.*.angle", "3"},
                                    {"lights.1", "{angle: 3}"}, {"layers.current.types.+", "C:color=red"},
                                    {"show", "x > 0"},          {"add", "a.stl"}};
    for (size_t i = 0; i < sizeof right / sizeof *right; i++) {
        assert_ok(!orbray_batch_set(batch, right[i][0], right[i][1], &error), &error);
    }
    orbray_batch_destroy(batch);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_BOTH(events_come_in_order_and_a_failed_job_stops_no_other),
        ON_BOTH(a_stopped_batch_has_told_of_every_file_that_it_wrote),
        cmocka_unit_test(jobs_that_share_an_output_are_refused_up_front),
        cmocka_unit_test(a_batch_runs_once),
        cmocka_unit_test(a_wrong_change_is_refused_when_it_is_made),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
