// What programs do that a recorder might not survive, or might spoil.
#include "graphics.h"
#include "subject.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

// Each has 10 allocations.
static void play(int frames) {
    for (int frame = 0; frame < frames; frame++) {
        for (int i = 0; i < 10; i++)
            free(malloc(10));
        end_frame();
    }
}

static void five_frames(void) {
    play(5);
}

static void quick_exit_3(void) {
    play(5);
    _exit(3);
}

static void crash(void) {
    play(5);
    free(malloc(99));
    prctl(PR_SET_DUMPABLE, 0);
    raise(SIGSEGV);
}

static void killed(void) {
    play(5);
    free(malloc(99));
    raise(SIGKILL);
}

static void present_and_die(int number) {
    (void)number;
    end_frame(); // NOLINT(bugprone-signal-handler): as a crash screen does
    raise(SIGKILL);
}

static void abort_in_free(void) {
    play(5);
    signal(SIGABRT, present_and_die);
    char *block = malloc(100);
    char *volatile inside = block + 1;
    free(inside); // NOLINT(*.Malloc): glibc aborts inside free
}

// The alarm ends a test that failed to end it.
static void endless(void) {
    alarm(100);
    play(5);
    puts("playing");
    fflush(stdout);
    for (;; usleep(1000))
        play(1);
}

static void stubborn(void) {
    signal(SIGTERM, SIG_IGN);
    endless();
}

static void exit_with_7(int number) {
    (void)number;
    _exit(7);
}

static void handles_usr1(void) {
    signal(SIGUSR1, exit_with_7);
    endless();
}

// Once its input ends, it makes more calls than the ring holds.
static void outlives(void) {
    play(5);
    puts("playing");
    fflush(stdout);
    CHECK(getchar() == EOF);
    play(20000);
    puts("finished");
}

// Its trace is several times the limit of the test of a full disk, however well the durations compress.
static void long_game(void) {
    play(200000);
    puts("finished");
}

static atomic_bool stop;

static void *churn(void *unused) {
    while (!stop)
        free(malloc(10));
    return unused;
}

// Only children allocate 666 bytes.
static void forks(void) {
    end_frame();
    pthread_t workers[2];
    for (int i = 0; i < 2; i++)
        CHECK(pthread_create(&workers[i], NULL, churn, NULL) == 0);
    for (int i = 0; i < 10; i++) {
        pid_t child = fork();
        if (child == 0) {
            free(malloc(666));
            CHECK(dlopen(PROGRAMS "plugin-small.so", RTLD_NOW));
            play(1);
            if (i % 2)
                execl(PROGRAMS "hazards", "hazards", "no_such_scene", NULL);
            exit(0);
        }
        int status;
        CHECK(waitpid(child, &status, 0) == child && WIFEXITED(status) && WEXITSTATUS(status) == i % 2);
    }
    stop = true;
    for (int i = 0; i < 2; i++)
        pthread_join(workers[i], NULL);
    end_frame();
}

static void descriptors(void) {
    for (int descriptor = 3; descriptor < 100; descriptor++)
        CHECK(fcntl(descriptor, F_GETFD) < 0);
    closefrom(3);
    play(5);
    CHECK(open("/dev/null", O_RDONLY) == 3);
}

static void signal_state(void) {
    sigset_t blocked;
    sigprocmask(SIG_BLOCK, NULL, &blocked);
    for (int number = 1; number < 32; number++) {
        struct sigaction action = {0};
        sigaction(number, NULL, &action);
        printf("%d%d ", sigismember(&blocked, number), action.sa_handler == SIG_IGN);
    }
}

int main(int argc, char **argv) {
    SCENE(five_frames);
    SCENE(quick_exit_3);
    SCENE(crash);
    SCENE(killed);
    SCENE(abort_in_free);
    SCENE(endless);
    SCENE(stubborn);
    SCENE(handles_usr1);
    SCENE(outlives);
    SCENE(long_game);
    SCENE(forks);
    SCENE(descriptors);
    SCENE(signal_state);
    return 1;
}
