/* The files are those of cgroups(7) and proc(5). Whatever cannot be read counts as no quota. */
#include "base/cpu_quota.h"

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static FILE *open_in(const char *folder, const char *name) {
    char path[PATH_MAX];
    return snprintf(path, sizeof path, "%s/%s", folder, name) < (int)sizeof path ? fopen(path, "re") : NULL;
}

/* The first or second number of a file; 0 for a word such as "max". */
static long number_in(const char *folder, const char *name, bool second) {
    char line[64] = "";
    FILE *file = open_in(folder, name);
    if (!file) {
        return 0;
    }
    const char *number = fgets(line, sizeof line, file) && second ? strchr(line, ' ') : line;
    fclose(file);
    return number ? strtol(number, NULL, 10) : 0;
}

static long quota_of(const char *folder, bool is_v2) {
    long quota = number_in(folder, is_v2 ? "cpu.max" : "cpu.cfs_quota_us", false);
    long period = quota > 0 ? number_in(folder, is_v2 ? "cpu.max" : "cpu.cfs_period_us", is_v2) : 0;
    return period > 0 ? (quota - 1) / period + 1 : 0;
}

static long tighter(long a, long b) {
    return a > 0 && (b == 0 || a < b) ? a : b;
}

static bool lists_cpu(char *names) {
    while (names) {
        if (strcmp(strsep(&names, ","), "cpu") == 0) {
            return true;
        }
    }
    return false;
}

/* Each line is ID:CONTROLLERS:PATH, and that of version 2 has no controllers. `groups` gets the path in
 * version 1, then that in version 2. */
static void find_groups(const char *process, char groups[2][PATH_MAX]) {
    FILE *file = open_in(process, "cgroup");
    char *line = NULL;
    size_t capacity = 0;
    while (file && getline(&line, &capacity, file) > 0) {
        char *rest = line;
        strsep(&rest, ":");
        char *controllers = strsep(&rest, ":");
        bool is_v2 = rest && !*controllers;
        if (rest && (is_v2 || lists_cpu(controllers))) {
            snprintf(groups[is_v2], PATH_MAX, "%s", strsep(&rest, "\n"));
        }
    }
    free(line);
    if (file) {
        fclose(file);
    }
}

/* The list of mounts writes a blank or a backslash as \040 or \134. */
static char *unescape(char *path) {
    char *to = path;
    for (const char *at = path; *at; to++) {
        bool is_code = at[0] == '\\' && strspn(at + 1, "01234567") >= 3;
        *to = (char)(is_code ? (at[1] - '0') * 64 + (at[2] - '0') * 8 + (at[3] - '0') : *at);
        at += is_code ? 4 : 1;
    }
    *to = '\0';
    return path;
}

/* A mount shows the groups under `root` at `point`. In a container, `root` is often the process's own. */
static long quota_in_mount(const char *group, const char *root, const char *point, bool is_v2) {
    char folder[PATH_MAX];
    size_t skipped = strcmp(root, "/") == 0 ? 0 : strlen(root);
    if (strncmp(group, root, skipped) != 0 || (group[skipped] && group[skipped] != '/') ||
        snprintf(folder, sizeof folder, "%s%s", point, group + skipped) >= (int)sizeof folder) {
        return 0;
    }
    long cores = quota_of(folder, is_v2);
    for (char *slash; (slash = strrchr(folder + strlen(point), '/'));) {
        *slash = '\0';
        cores = tighter(cores, quota_of(folder, is_v2));
    }
    return cores;
}

/* A line is ID PARENT DEVICE ROOT POINT ... - TYPE SOURCE OPTIONS. */
static long quota_in_line(char *line, char groups[2][PATH_MAX]) {
    char *tail = strstr(line, " - cgroup");
    char *fields[5];
    if (!tail) {
        return 0;
    }
    tail += strlen(" - ");
    bool is_v2 = strcmp(strsep(&tail, " "), "cgroup2") == 0;
    strsep(&tail, " ");
    if (!*groups[is_v2] || !(is_v2 || lists_cpu(strsep(&tail, "\n")))) {
        return 0;
    }
    for (int i = 0; i < 5; i++) {
        fields[i] = strsep(&line, " ");
    }
    return line ? quota_in_mount(groups[is_v2], unescape(fields[3]), unescape(fields[4]), is_v2) : 0;
}

long cpu_quota_cores(const char *process) {
    char groups[2][PATH_MAX] = {"", ""};
    find_groups(process, groups);
    FILE *mounts = open_in(process, "mountinfo");
    char *line = NULL;
    size_t capacity = 0;
    long cores = 0;
    while (mounts && getline(&line, &capacity, mounts) > 0) {
        cores = tighter(cores, quota_in_line(line, groups));
    }
    free(line);
    if (mounts) {
        fclose(mounts);
    }
    return cores;
}
