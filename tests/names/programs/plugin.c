// Built with -DSITE=first or -DSITE=second.
#include <stdlib.h>

void *volatile sink;

static void SITE(void) {
    sink = malloc(40); // at: first, at: second
    free(sink);
}

void tick(void) {
    SITE();
}
