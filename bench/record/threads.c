// Usage: threads THREADS CALLS
// Shares that many heap calls among that many threads, and prints the time from the first to the last.
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { MAX_THREADS = 256, LIVE_BLOCKS = 16 };

static pthread_barrier_t start;
static long pairs_each;

static void *work(void *unused) {
    void *volatile blocks[LIVE_BLOCKS] = {0};
    pthread_barrier_wait(&start);
    for (long i = 0; i < pairs_each + LIVE_BLOCKS; i++) {
        free(blocks[i % LIVE_BLOCKS]);
        blocks[i % LIVE_BLOCKS] = i < pairs_each ? malloc(16 + (size_t)i % 7 * 16) : NULL;
    }
    return unused;
}

static double now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

int main(int argc, char **argv) {
    long count = argc == 3 ? strtol(argv[1], NULL, 10) : 0;
    if (count < 1 || count > MAX_THREADS)
        return 1;
    pairs_each = strtol(argv[2], NULL, 10) / 2 / count;
    pthread_t threads[MAX_THREADS];
    pthread_barrier_init(&start, NULL, (unsigned)count + 1);
    for (long i = 0; i < count; i++)
        if (pthread_create(&threads[i], NULL, work, NULL) != 0)
            return 1;
    double start_ns = now_ns();
    pthread_barrier_wait(&start);
    for (long i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    printf("ns a call: %f\n", (now_ns() - start_ns) / (double)(2 * pairs_each * count));
}
