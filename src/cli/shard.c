#include "cli/shard.h"

#include <stdlib.h>

#include "base/lines.h"
#include "cli/messages.h"

static bool read_variable(const char *name, uint64_t *number) {
    const char *text = getenv(name);
    return text && span_count(span_of(text), number);
}

/* A job array's tasks can start at any number and rise by any step. In a list such as 1,2,7, though, a task
 * cannot work out its own position. */
static ExitStatus from_slurm(size_t *shard, size_t *count) {
    uint64_t task;
    uint64_t first;
    uint64_t last;
    uint64_t tasks;
    if (!read_variable("SLURM_ARRAY_TASK_ID", &task) || !read_variable("SLURM_ARRAY_TASK_MIN", &first) ||
        !read_variable("SLURM_ARRAY_TASK_MAX", &last) || !read_variable("SLURM_ARRAY_TASK_COUNT", &tasks)) {
        return complain(EXIT_USAGE, "--shard slurm needs a job array: submit with sbatch --array=0-7");
    }
    uint64_t step = 1;
    read_variable("SLURM_ARRAY_TASK_STEP", &step);
    step += step == 0;
    if (task < first || task > last || (task - first) % step != 0 || (last - first) / step + 1 != tasks) {
        return complain(EXIT_USAGE, "--shard slurm needs an evenly spaced array, such as --array=0-7");
    }
    *shard = (task - first) / step;
    *count = tasks;
    return EXIT_DONE;
}

ExitStatus shard_parse(const char *text, size_t *shard, size_t *count) {
    Span rest = span_of(text);
    uint64_t numbers[2];
    if (span_is(rest, "slurm")) {
        return from_slurm(shard, count);
    }
    if (!span_count(span_until(&rest, '/'), &numbers[0]) || !span_count(rest, &numbers[1]) ||
        numbers[0] >= numbers[1] || numbers[1] > 1000000) {
        return complain(EXIT_USAGE, "--shard must be slurm, or I/N with I from 0 to N - 1, not '%s'", text);
    }
    *shard = numbers[0];
    *count = numbers[1];
    return EXIT_DONE;
}
