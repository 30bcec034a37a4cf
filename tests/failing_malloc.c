/* For LD_PRELOAD. It fails allocation number FAIL_FIRST, counted from 1, and FAIL_COUNT - 1 after it. With a
 * FAIL_FIRST of 0 it prints how many there were. Only those within main count, since the CUDA runtime's
 * constructors cannot fail. */
#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

void *real_malloc(size_t bytes) __asm__("__libc_malloc");
void *real_calloc(size_t count, size_t size) __asm__("__libc_calloc");
void *real_realloc(void *old, size_t bytes) __asm__("__libc_realloc");
void *real_memalign(size_t alignment, size_t bytes) __asm__("__libc_memalign");

static long first, count;
static atomic_long made;

static long number_in(const char *variable) {
    const char *text = getenv(variable);
    return text ? strtol(text, NULL, 10) : 0;
}

typedef int (*Main)(int argument_count, char **arguments, char **environment);
typedef int (*Start)(Main program, int argument_count, char **arguments, void *init, void *end,
                     void *loader_end, void *stack);

static Main real_main;

static int counting_main(int argument_count, char **arguments, char **environment) {
    unsetenv("LD_PRELOAD");
    made = 0;
    first = number_in("FAIL_FIRST");
    count = number_in("FAIL_COUNT");
    int status = real_main(argument_count, arguments, environment);
    count = 0;
    if (first == 0) {
        fprintf(stderr, "%ld\n", (long)made);
    }
    return status;
}

int start(Main program, int argument_count, char **arguments, void *init, void *end, void *loader_end,
          void *stack) __asm__("__libc_start_main");

int start(Main program, int argument_count, char **arguments, void *init, void *end, void *loader_end,
          void *stack) {
    real_main = program;
    return ((Start)dlsym(RTLD_NEXT, "__libc_start_main"))(counting_main, argument_count, arguments, init, end,
                                                          loader_end, stack);
}

static bool fails(void) {
    long number = ++made;
    bool is_chosen = first > 0 && number >= first && number - first < count;
    errno = is_chosen ? ENOMEM : errno;
    return is_chosen;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's names are reserved. */
void *malloc(size_t bytes) {
    return fails() ? NULL : real_malloc(bytes);
}

void *calloc(size_t items, size_t size) {
    return fails() ? NULL : real_calloc(items, size);
}

void *realloc(void *old, size_t bytes) {
    return fails() ? NULL : real_realloc(old, bytes);
}

int posix_memalign(void **memory, size_t alignment, size_t bytes) {
    *memory = fails() ? NULL : real_memalign(alignment, bytes);
    return *memory ? 0 : ENOMEM;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
