// Threads that are stopped in a heap call, or leave one by another way than its return.
#include "graphics.h"
#include "subject.h"

#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <unistd.h>

enum { WORKERS = 16 };

static sem_t parked;
static atomic_int frames;
static atomic_bool is_over;
static jmp_buf way_out;

// An allocator that takes no lock, so that only the recorder could make one thread wait for another.
__attribute__((noinline)) void *mi_malloc(size_t size);
__attribute__((noinline)) void mi_free(void *block);

void *mi_malloc(size_t size) {
    static _Thread_local char block;
    if (size == 0)
        longjmp(way_out, 1);
    return &block;
}

void mi_free(void *block) {
    *(volatile char *)block = 0;
}

static void park(int number) {
    (void)number;
    int frame = frames;
    sem_post(&parked);
    while (frames == frame)
        poll(NULL, 0, 1);
}

static void *churn(void *unused) {
    for (; !is_over; usleep(100))
        for (int i = 0; i < 500; i++)
            mi_free(mi_malloc(1));
    return unused;
}

// Each frame stops the workers wherever they are, and then makes more calls than the ring holds.
static void collector(void) {
    alarm(60);
    signal(SIGUSR1, park);
    sem_init(&parked, 0, 0);
    pthread_t workers[WORKERS];
    for (int i = 0; i < WORKERS; i++)
        CHECK(pthread_create(&workers[i], NULL, churn, NULL) == 0);
    for (int frame = 0; frame < 4; frame++) {
        usleep(2000);
        for (int i = 0; i < WORKERS; i++) {
            pthread_kill(workers[i], SIGUSR1);
            sem_wait(&parked);
        }
        for (int i = 0; i < 70000; i++)
            mi_free(mi_malloc(2));
        end_frame();
        frames++;
    }
    is_over = true;
    for (int i = 0; i < WORKERS; i++)
        pthread_join(workers[i], NULL);
}

// Its frame covers those of the call that was left, and writes over none of them.
static __attribute__((noinline)) void allocate_deeper(void) {
    volatile char locals[8000];
    locals[0] = 3;
    mi_free(mi_malloc((size_t)locals[0]));
}

static __attribute__((noinline)) void leave_from_deep(void) {
    volatile char locals[1000];
    locals[0] = 0;
    mi_malloc((size_t)locals[0]);
}

static void jumps_out(void) {
    end_frame();
    if (!setjmp(way_out))
        leave_from_deep();
    allocate_deeper();
    if (!setjmp(way_out))
        leave_from_deep();
    mi_free(mi_malloc(4));
    end_frame();
}

static void *work_briefly(void *unused) {
    for (int i = 0; i < 1000; i++)
        free(malloc(5));
    return unused;
}

static void many_threads(void) {
    static pthread_t workers[600];
    for (int i = 0; i < 600; i++)
        CHECK(pthread_create(&workers[i], NULL, work_briefly, NULL) == 0);
    for (int i = 0; i < 600; i++)
        pthread_join(workers[i], NULL);
}

int main(int argc, char **argv) {
    SCENE(collector);
    SCENE(jumps_out);
    SCENE(many_threads);
    return 1;
}
