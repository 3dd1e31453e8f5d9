// Does what its arguments say, one after another. N is a count.
//
//   playN, idleN   frames with one allocation of 10 bytes, or with none
//   zinkN          frames whose swap a second thread repeats as a Vulkan present; vulkanN: only that present
//   fork           the child goes on and the parent waits; daemon: the parent exits
//   worker         a child allocates until the parent ends
//   exec           runs the rest as a command
//   raiseN         dies of that signal; caught: exits from the handler of a crash
//   once           the same, with the `signal` of strict ISO C; mask: blocks a crash signal
#include "graphics.h"
#include "subject.h"

#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static void *present_with_vulkan(void *unused) {
    vkQueuePresentKHR(0, 0, 0, 0);
    return unused;
}

static void present_on_another_thread(void) {
    pthread_t driver;
    CHECK(pthread_create(&driver, NULL, present_with_vulkan, NULL) == 0);
    pthread_join(driver, NULL);
}

static void start_worker(void) {
    int ready[2];
    CHECK(pipe(ready) == 0);
    if (fork() == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        for (int i = 0; i < 1000; i++)
            free(malloc(20));
        close(ready[1]);
        pause();
    }
    close(ready[1]);
    CHECK(read(ready[0], &(char){0}, 1) == 0);
}

static void exit_with_1(int number) {
    (void)number;
    _exit(1);
}

static void block_abort(void) {
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGABRT);
    sigprocmask(SIG_BLOCK, &set, NULL);
}

static bool is(const char *word, const char *step) {
    return strncmp(word, step, strlen(step)) == 0;
}

static void play_frame(const char *word) {
    if (!is(word, "idle"))
        free(malloc(10));
    if (!is(word, "vulkan"))
        end_frame();
    if (is(word, "vulkan") || is(word, "zink"))
        present_on_another_thread();
}

int main(int argc, char **argv) {
    prctl(PR_SET_DUMPABLE, 0);
    free(malloc(1));
    for (int i = 1; i < argc; i++) {
        const char *word = argv[i];
        int count = (int)strtol(word + strcspn(word, "0123456789"), NULL, 10);
        if (is(word, "exec"))
            execvp(argv[i + 1], argv + i + 1);
        else if (is(word, "fork") && fork() != 0)
            return wait(NULL) < 0;
        else if (is(word, "daemon") && fork() != 0)
            return 0;
        else if (is(word, "worker"))
            start_worker();
        else if (is(word, "raise"))
            raise(count);
        else if ((is(word, "caught") && signal(SIGSEGV, exit_with_1) != SIG_ERR) ||
                 (is(word, "once") && sysv_signal(SIGSEGV, exit) != SIG_ERR))
            raise(SIGSEGV);
        else if (is(word, "mask"))
            block_abort();
        while (count-- > 0)
            play_frame(word);
    }
}
