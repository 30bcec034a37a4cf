/* posix_spawn cannot ask for a signal at the parent's death, and fork would copy the tables of all the
 * scene's memory. That leaves vfork. */
#include "batch/child.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>

/* It shares the parent's memory until execvp, so it makes only system calls, and none of the parent's signal
 * handlers may run in it. A failure is written to `report`. */
static _Noreturn void become(char *const *arguments, int input, int log, int report, pid_t parent) {
    for (int number = 1; number < NSIG; number++) {
        struct sigaction old;
        if (sigaction(number, NULL, &old) == 0 && old.sa_handler != SIG_IGN) {
            sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
        }
    }
    sigset_t none;
    sigemptyset(&none);
    /* In a process that has closed its standard streams, either could have the number of one. */
    input = fcntl(input, F_DUPFD_CLOEXEC, 3);
    log = fcntl(log, F_DUPFD_CLOEXEC, 3);
    report = fcntl(report, F_DUPFD_CLOEXEC, 3);
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == parent && dup2(input, STDIN_FILENO) >= 0 &&
        dup2(log, STDOUT_FILENO) >= 0 && dup2(log, STDERR_FILENO) >= 0 &&
        sigprocmask(SIG_SETMASK, &none, NULL) == 0) {
        execvp(arguments[0], arguments);
    }
    int cause = errno;
    _exit(write(report, &cause, sizeof cause) < 0 ? 126 : 127);
}

bool child_start(pid_t *child, char *const *arguments, int input, int log) {
    int report[2];
    *child = 0;
    if (pipe2(report, O_CLOEXEC) != 0) {
        return false;
    }
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pid_t parent = getpid();
    pid_t started = vfork(); // NOLINT(clang-analyzer-security.insecureAPI.vfork)
    if (started == 0) {
        become(arguments, input, log, report[1], parent); // NOLINT(clang-analyzer-unix.Vfork)
    }
    int cause = started < 0 ? errno : 0;
    close(report[1]);
    bool ok = started > 0 && read(report[0], &cause, sizeof cause) == 0;
    close(report[0]);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    *child = started > 0 ? started : 0;
    errno = cause;
    return ok;
}
