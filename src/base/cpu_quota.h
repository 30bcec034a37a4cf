/* The share of the processors that Linux's control groups allow a process, in either of their versions. */
#ifndef ORBRAY_BASE_CPU_QUOTA_H
#define ORBRAY_BASE_CPU_QUOTA_H

/* The tightest quota of the process's group and of its ancestors, rounded up to whole cores; 0 if there is
 * none. `process` is its folder in /proc. */
long cpu_quota_cores(const char *process);

#endif
