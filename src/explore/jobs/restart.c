#include "explore/jobs/restart.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

#include "explore/jobs/rewind.h"

void restart_die_with_parent(void)
{
#ifdef __linux__
    prctl(PR_SET_PDEATHSIG, SIGKILL);
#endif
}

void restart_from_here(void (*ended)(void *data, int signal), void *data, unsigned long forks_per_mark)
{
    sigset_t heard;
    sigemptyset(&heard);
    sigaddset(&heard, SIGUSR1);
    sigaddset(&heard, SIGCHLD);
    sigprocmask(SIG_BLOCK, &heard, NULL);
    pid_t self = getpid();
    for (unsigned long forks = 1;; forks++) {
        pid_t child = fork();
        if (child == 0) {
            restart_die_with_parent();
            if (getppid() != self)
                _exit(0);
            /* A short search is not worth a mark, and it is set ever more rarely if rewinding fails. */
            if (forks > forks_per_mark && (forks & (forks - 1)) == 0)
                rewind_mark();
            return;
        }
        if (child < 0)
            _exit(1);
        int number = 0, status = 0;
        while (number != SIGUSR1 && waitpid(child, &status, WNOHANG) == 0)
            sigwait(&heard, &number);
        if (number == SIGUSR1) {
            kill(child, SIGKILL);
            waitpid(child, NULL, 0);
            _exit(0);
        }
        ended(data, WIFSIGNALED(status) ? WTERMSIG(status) : status ? SIGABRT : 0);
    }
}
