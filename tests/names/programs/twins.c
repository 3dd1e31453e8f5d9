// Two functions with the same code, of which only the second allocates in the frames.
#include <sched.h>
#include <stdlib.h>

void *volatile sink;

__attribute__((noinline)) void spawn_enemy(void) {
    sink = malloc(40);
    free(sink);
}

__attribute__((noinline)) void spawn_bullet(void) {
    sink = malloc(40); // at: spawn_bullet
    free(sink);
}

int main(void) {
    spawn_enemy();
    for (int frame = 0; frame < 10; frame++) {
        spawn_bullet();
        sched_yield();
    }
}
