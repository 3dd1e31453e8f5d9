// Ten frames, in each of which `spawn` allocates. -Dspawn=NAME makes another build.
#include <sched.h>
#include <stdlib.h>

void *volatile sink;

static inline __attribute__((always_inline)) void add_particle(void) {
    sink = malloc(24); // at: add_particle
    free(sink);
}

__attribute__((noinline)) void spawn(void) {
    sink = malloc(40); // at: spawn
    free(sink);
    add_particle();
}

int main(void) {
    for (int frame = 0; frame < 10; frame++) {
        spawn();
        sched_yield();
    }
}
