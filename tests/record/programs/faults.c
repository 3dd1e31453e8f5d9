// Takes page faults in known places, and spends time in known ways.
#include "graphics.h"
#include "subject.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define PAGES(count) ((size_t)(count)*4096)
#define OWN_FRAME __attribute__((noinline))

static void present(void) {
    eglSwapBuffers(1, 2, 3, 4);
}

static OWN_FRAME char *new_image(void) {
    return malloc(PAGES(300));
}

static OWN_FRAME void clear_image(char *image) {
    memset(image, 1, PAGES(300));
}

static OWN_FRAME char *grow_list(void) {
    return realloc(malloc(1), PAGES(200));
}

static OWN_FRAME void *fill_list(void *list) {
    for (size_t at = 0; at < PAGES(200); at += PAGES(1))
        ((volatile char *)list)[at] = 1;
    return NULL;
}

static OWN_FRAME void touch_mapping(volatile char *mapping) {
    for (size_t at = 0; at < PAGES(100); at += PAGES(1))
        mapping[at] = 1;
}

static OWN_FRAME void make_nodes(void) {
    for (size_t bytes = 0; bytes < PAGES(150); bytes += 1024)
        CHECK(malloc(1024 - 16));
}

static char *map(size_t size) {
    return mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

static void places(void) {
    prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
    char *image = new_image(), *list = grow_list();
    int zeros = open("/dev/zero", O_RDONLY);
    present();
    clear_image(image);
    pthread_t filler;
    CHECK(pthread_create(&filler, NULL, fill_list, list) == 0 && pthread_join(filler, NULL) == 0);
    touch_mapping(map(PAGES(100)));
    make_nodes();
    CHECK(read(zeros, map(PAGES(50)), PAGES(50)) == PAGES(50));
    present();
    free(image);
    free(list);
}

static void forked(void) {
    free(malloc(1));
    if (fork() == 0)
        places();
    wait(NULL);
}

static void stay_on_this_processor(void) {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET((size_t)sched_getcpu(), &one);
    CHECK(sched_setaffinity(0, sizeof one, &one) == 0);
}

// More faults than the buffers hold, while the recorder is stopped.
static void flood(void) {
    prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
    char *mapping = map(PAGES(100));
    stay_on_this_processor();
    present();
    kill(getppid(), SIGSTOP);
    for (int i = 0; i < 200; i++) {
        touch_mapping(mapping);
        madvise(mapping, PAGES(100), MADV_DONTNEED);
    }
    present();
    kill(getppid(), SIGCONT);
}

static long long cpu_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

// Each frame after the first holds 32 MiB, works for 2 ms and then waits for 20.
static void paced(void) {
    memset(map(32 << 20), 1, 32 << 20);
    for (int frame = 0; frame < 12; frame++) {
        present();
        for (long long start = cpu_ns(); cpu_ns() - start < 2000000;)
            continue;
        usleep(20000);
    }
}

static atomic_bool is_done;

static void *compete(void *unused) {
    while (!is_done)
        continue;
    return unused;
}

// The frame thread does little but call the heap, on a processor that three other threads want.
static void crowded(void) {
    stay_on_this_processor();
    pthread_t rivals[3];
    for (int i = 0; i < 3; i++)
        CHECK(pthread_create(&rivals[i], NULL, compete, NULL) == 0);
    free(calloc(1, PAGES(1000))); // from here on the allocator clears such a block itself
    present();
    for (long long start = cpu_ns(); cpu_ns() - start < 30000000;)
        free(calloc(1, PAGES(1000)));
    present();
    is_done = true;
}

// Runs a command as a container would that forbids perf_event_open.
static int without_perf(char **command) {
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0), BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM), BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
    CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    CHECK(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, steps}) == 0);
    return execv(command[0], command);
}

int main(int argc, char **argv) {
    if (argc > 2 && strcmp(argv[1], "without_perf") == 0)
        return without_perf(argv + 2);
    SCENE(places);
    SCENE(forked);
    SCENE(flood);
    SCENE(paced);
    SCENE(crowded);
    return 1;
}
