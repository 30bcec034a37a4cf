/* Quotas of control groups, from made-up copies of the kernel's files. */
#include <stdio.h>
#include <string.h>

#include "support/check.h"

#include "base/cpu_quota.h"
#include "base/paths.h"

static char scratch[1024];

static void put(const char *name, const char *text) {
    char path[2048];
    orbray_error error;
    snprintf(path, sizeof path, "%s/%s", scratch, name);
    assert_ok(folders_make_for(path, &error), &error);
    scratch_text(name, text);
}

/* The groups are mounted at `point` in the scratch folder. */
static long cores(const char *groups, const char *root, const char *point, const char *kind) {
    char mounts[2048];
    snprintf(mounts, sizeof mounts,
             "20 1 8:1 / / rw - ext4 /dev/sda1 rw\n30 20 0:26 %s %s/%s rw shared:4 - %s\n", root, scratch,
             point, kind);
    put("cgroup", groups);
    put("mountinfo", mounts);
    return cpu_quota_cores(scratch);
}

TEST(version_2_takes_the_tightest_of_the_group_and_its_ancestors) {
    const char *kind = "cgroup2 cgroup2 rw,nsdelegate";
    put("v 2/jobs/cpu.max", "350000 100000\n");
    put("v 2/jobs/free/cpu.max", "max 100000\n");
    put("v 2/jobs/loose/cpu.max", "800000 100000\n");
    put("v 2/jobs/a:b/cpu.max", "10000 50000\n");
    assert_int_equal(cores("0::/\n", "/", "v\\0402", kind), 0);
    assert_int_equal(cores("0::/jobs/free\n", "/", "v\\0402", kind), 4);
    assert_int_equal(cores("0::/jobs/loose\n", "/", "v\\0402", kind), 4);
    assert_int_equal(cores("0::/jobs/a:b\n", "/", "v\\0402", kind), 1);
    assert_int_equal(cores("0::/\n", "/", "v\\0402/jobs/loose", kind), 8); /* in a namespace of its own */
}

TEST(version_1_follows_the_cpu_controller) {
    const char *kind = "cgroup cgroup rw,cpu,cpuacct";
    const char *groups = "5:cpuset:/other\n4:cpu,cpuacct:/docker/abc\n0::/other\n";
    put("v1/cpu.cfs_quota_us", "-1\n");
    put("v1/cpu.cfs_period_us", "100000\n");
    put("v1/docker/abc/cpu.cfs_quota_us", "200000\n");
    put("v1/docker/abc/cpu.cfs_period_us", "100000\n");
    assert_int_equal(cores(groups, "/", "v1", kind), 2);
    assert_int_equal(cores(groups, "/docker/abc", "v1/docker/abc", kind), 2); /* as a container sees it */
    assert_int_equal(cores(groups, "/docker/ab", "v1/docker/abc", kind), 0);
    assert_int_equal(cores(groups, "/", "v1", "cgroup cgroup rw,cpuset"), 0);
    assert_int_equal(cores("4:cpu,cpuacct:/\n", "/", "v1", kind), 0);
}

TEST(what_cannot_be_read_is_no_quota) {
    assert_int_equal(cpu_quota_cores("/no/such/folder"), 0);
    assert_int_equal(cores("nonsense\n0:\n", "", "", "cgroup"), 0);
}

int main(void) {
    const char *file = scratch_text("cgroup", "");
    snprintf(scratch, sizeof scratch, "%.*s", (int)(strrchr(file, '/') - file), file);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(version_2_takes_the_tightest_of_the_group_and_its_ancestors),
        cmocka_unit_test(version_1_follows_the_cpu_controller),
        cmocka_unit_test(what_cannot_be_read_is_no_quota),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
