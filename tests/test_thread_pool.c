/* The pool of threads behind parallel_for, as a guest in someone else's program. */
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fenv.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/paths.h"
#include "base/threads.h"
#include "support/render.h"

enum { THREADS = 4, ITEMS = 1000, GRAIN = 7, ROUNDS = 200 };

typedef struct Visits {
    int counts[ITEMS];
    atomic_bool has_odd_piece;
} Visits;

static void visit(void *context, size_t begin, size_t end) {
    Visits *visits = context;
    if (begin % GRAIN != 0 || (end != begin + GRAIN && end != ITEMS)) {
        visits->has_odd_piece = true;
    }
    for (size_t i = begin; i < end; i++) {
        visits->counts[i]++;
    }
}

static bool visits_each_item_once(int threads) {
    Visits visits = {0};
    parallel_for(threads, ITEMS, GRAIN, visit, &visits);
    bool ok = !visits.has_odd_piece;
    for (int i = 0; i < ITEMS; i++) {
        ok = ok && visits.counts[i] == 1;
    }
    return ok;
}

/* What each thread of a loop finds about itself. */
typedef struct Census {
    pthread_barrier_t all_there;
    struct {
        pid_t id;
        sigset_t blocked;
        cpu_set_t cores;
        int rounding;
    } threads[THREADS];
} Census;

static void answer_census(void *context, size_t index, size_t end) {
    (void)end;
    Census *census = context;
    census->threads[index].id = gettid();
    census->threads[index].rounding = fegetround();
    pthread_sigmask(SIG_SETMASK, NULL, &census->threads[index].blocked);
    sched_getaffinity(0, sizeof(cpu_set_t), &census->threads[index].cores);
    pthread_barrier_wait(&census->all_there);
}

/* The barrier holds each thread in its piece, so this returns only if the loop gets all its threads. */
static void take_census(Census *census) {
    pthread_barrier_init(&census->all_there, NULL, THREADS);
    parallel_for(THREADS, THREADS, 1, answer_census, census);
    pthread_barrier_destroy(&census->all_there);
}

static int pool_threads(void) {
    DIR *tasks = opendir("/proc/self/task");
    assert_non_null(tasks);
    int count = 0;
    for (struct dirent *task; (task = readdir(tasks));) {
        char path[300];
        char name[32] = "";
        snprintf(path, sizeof path, "/proc/self/task/%s/comm", task->d_name);
        FILE *file = fopen(path, "re");
        if (file) {
            count += fgets(name, sizeof name, file) && strcmp(name, "orbray pool\n") == 0;
            fclose(file);
        }
    }
    closedir(tasks);
    return count;
}

static void wait_for_an_empty_pool(void) {
    while (pool_threads() > 0) {
        usleep(10000);
    }
}

/* An idle thread ends after a second, and a busy machine can hold a test up for that long. */
static bool threads_may_have_ended(double since_ms) {
    return clock_ms() - since_ms >= 1000;
}

TEST(the_caller_does_the_work_when_no_thread_can_start) {
    pthread_attr_t usual;
    pthread_attr_t impossible;
    wait_for_an_empty_pool();
    pthread_getattr_default_np(&usual);
    pthread_attr_init(&impossible);
    pthread_attr_setstacksize(&impossible, (size_t)1 << 60);
    assert_int_equal(pthread_setattr_default_np(&impossible), 0);
    bool ok = visits_each_item_once(THREADS);
    pthread_setattr_default_np(&usual);
    pthread_attr_destroy(&impossible);
    pthread_attr_destroy(&usual);
    assert_true(ok);
    assert_int_equal(pool_threads(), 0);
    double started = clock_ms();
    take_census(&(Census){0});
    assert_true(pool_threads() == THREADS - 1 || threads_may_have_ended(started));
}

TEST(the_pieces_do_not_depend_on_the_thread_count) {
    for (int threads = 0; threads < 20; threads++) {
        assert_true(visits_each_item_once(threads));
    }
}

TEST(threads_are_reused_and_end_when_idle) {
    wait_for_an_empty_pool();
    pid_t first = 0;
    double last_round_ms = clock_ms();
    for (int round = 0; round < ROUNDS; round++) {
        Census census;
        double started = clock_ms();
        take_census(&census);
        int callers = 0;
        int firsts = 0;
        for (int i = 0; i < THREADS; i++) {
            first = first || census.threads[i].id == gettid() ? first : census.threads[i].id;
            callers += census.threads[i].id == gettid();
            firsts += census.threads[i].id == first;
        }
        assert_int_equal(callers, 1);
        if (pool_threads() != THREADS - 1 || firsts != 1) {
            assert_true(threads_may_have_ended(last_round_ms));
            wait_for_an_empty_pool();
            first = 0;
            started = clock_ms();
        }
        last_round_ms = started;
    }
}

static void note_thread(void *context, size_t index, size_t end) {
    (void)end;
    ((pid_t *)context)[index] = gettid();
    usleep(100);
}

TEST(a_loop_keeps_to_its_limit_in_a_larger_pool) {
    for (int limit = 1; limit < THREADS; limit++) {
        pid_t ids[ROUNDS];
        take_census(&(Census){0});
        parallel_for(limit, ROUNDS, 1, note_thread, ids);
        int different = 0;
        for (int i = 0; i < ROUNDS; i++) {
            int earlier = 0;
            while (ids[earlier] != ids[i]) {
                earlier++;
            }
            different += earlier == i;
        }
        assert_in_range(different, 1, limit);
    }
}

static void run_inner_loop(void *context, size_t begin, size_t end) {
    (void)begin;
    (void)end;
    take_census(&(Census){0});
    *(atomic_int *)context += visits_each_item_once(THREADS);
}

static void *run_nested_loops(void *right) {
    for (int round = 0; round < ROUNDS / 10; round++) {
        parallel_for(THREADS, 10, 1, run_inner_loop, right);
    }
    return NULL;
}

TEST(several_callers_run_nested_loops_at_once) {
    pthread_t callers[THREADS];
    atomic_int right = 0;
    for (int i = 0; i < THREADS; i++) {
        assert_int_equal(pthread_create(&callers[i], NULL, run_nested_loops, &right), 0);
    }
    for (int i = 0; i < THREADS; i++) {
        pthread_join(callers[i], NULL);
    }
    assert_int_equal(right, THREADS * ROUNDS);
}

TEST(helpers_leave_signals_to_the_host) {
    Census census;
    sigset_t none;
    sigemptyset(&none);
    pthread_sigmask(SIG_SETMASK, &none, NULL);
    wait_for_an_empty_pool();
    take_census(&census);
    for (int i = 0; i < THREADS; i++) {
        for (const int *number = (const int[]){SIGINT, SIGTERM, SIGCHLD, SIGALRM, SIGUSR1, 0}; *number;
             number++) {
            assert_int_equal(sigismember(&census.threads[i].blocked, *number),
                             census.threads[i].id != gettid());
        }
        assert_false(sigismember(&census.threads[i].blocked, SIGSEGV));
    }
}

static void check_helpers_follow(int rounding, const cpu_set_t *cores) {
    Census census;
    assert_int_equal(sched_setaffinity(0, sizeof *cores, cores), 0);
    fesetround(rounding);
    take_census(&census);
    for (int i = 0; i < THREADS; i++) {
        assert_int_equal(census.threads[i].rounding, rounding);
        assert_true(CPU_EQUAL(&census.threads[i].cores, cores));
    }
}

TEST(helpers_take_the_rounding_and_the_cores_of_each_caller) {
    cpu_set_t all;
    cpu_set_t one = {0};
    assert_int_equal(sched_getaffinity(0, sizeof all, &all), 0);
    CPU_SET(sched_getcpu(), &one);
    check_helpers_follow(FE_TONEAREST, &all);
    check_helpers_follow(FE_UPWARD, &one);
    check_helpers_follow(FE_TONEAREST, &all);
}

static void *loop_until_told(void *stops) {
    while (!*(atomic_bool *)stops) {
        visits_each_item_once(THREADS);
    }
    return NULL;
}

TEST(the_child_of_a_fork_gets_a_pool_of_its_own) {
#if defined(__SANITIZE_THREAD__) || defined(__SANITIZE_ADDRESS__)
    skip(); /* The sanitizers' own locks do not survive a fork among busy threads. */
#endif
    atomic_bool stops = false;
    pthread_t busy;
    int failures = 0;
    assert_int_equal(pthread_create(&busy, NULL, loop_until_told, &stops), 0);
    for (int round = 0; round < ROUNDS / 4; round++) {
        fflush(NULL);
        pid_t child = fork();
        if (child == 0) {
            alarm(300);
            take_census(&(Census){0});
            exit(!visits_each_item_once(THREADS));
        }
        int status = -1;
        waitpid(child, &status, 0);
        failures += status != 0;
    }
    stops = true;
    pthread_join(busy, NULL);
    assert_int_equal(failures, 0);
}

#define CALL(library, name) ((__typeof__(name) *)dlsym(library, #name))

static void render_through(void *library) {
    orbray_renderer_options options = {.size = sizeof options, .device = "cpu", .threads = THREADS};
    orbray_renderer *renderer;
    orbray_scene *scene;
    assert_false(CALL(library, orbray_scene_create)(&scene, NULL));
    assert_false(CALL(library, orbray_scene_set)(scene, "layers.+", "{spheres: [[0, 0, 0, 1]]}", NULL));
    assert_false(CALL(library, orbray_scene_set)(scene, "render.size", "200x150", NULL));
    assert_false(CALL(library, orbray_renderer_create)(&options, &renderer, NULL));
    assert_false(CALL(library, orbray_renderer_load)(renderer, scene, NULL));
    while (pool_threads() == 0) {
        assert_false(CALL(library, orbray_renderer_add_samples)(renderer, 1, NULL));
    }
    CALL(library, orbray_renderer_destroy)(renderer);
    CALL(library, orbray_scene_destroy)(scene);
}

/* A thread that outlived the library would crash on waking, and so would a fork that ran the library's
 * handler. */
TEST(unloading_the_library_ends_its_threads) {
    Text path = {0};
    path_append_relative(&path, program_invocation_name, "../lib/liborbray.so");
    wait_for_an_empty_pool();
    for (int round = 0; round < 3; round++) {
        void *library = dlopen(text_chars(&path), RTLD_NOW | RTLD_LOCAL);
        assert_non_null(library);
        render_through(library);
        assert_int_equal(dlclose(library), 0);
        wait_for_an_empty_pool();
    }
    text_free(&path);
    int status = -1;
    pid_t child = fork();
    if (child == 0) {
        raise(SIGKILL); /* On _exit, ThreadSanitizer would blame the child for the parent's threads. */
    }
    waitpid(child, &status, 0);
    assert_int_equal(WTERMSIG(status), SIGKILL);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_caller_does_the_work_when_no_thread_can_start),
        cmocka_unit_test(threads_are_reused_and_end_when_idle),
        cmocka_unit_test(the_pieces_do_not_depend_on_the_thread_count),
        cmocka_unit_test(a_loop_keeps_to_its_limit_in_a_larger_pool),
        cmocka_unit_test(several_callers_run_nested_loops_at_once),
        cmocka_unit_test(helpers_leave_signals_to_the_host),
        cmocka_unit_test(helpers_take_the_rounding_and_the_cores_of_each_caller),
        cmocka_unit_test(the_child_of_a_fork_gets_a_pool_of_its_own),
        cmocka_unit_test(unloading_the_library_ends_its_threads),
    };
    alarm(900); /* A fault in the pool is most likely to show as a hang. */
    return cmocka_run_group_tests(tests, NULL, NULL);
}
