// The part of a unity build that comes after neap.c. It uses the pages, the clock and the fault handler.
#include <stdio.h>
#include <stdlib.h>

static void on_stale_read(const neap_misuse *misuse, void *user) {
    (void)user;
    puts(misuse->message);
    exit(0);
}

int main(void) {
    neap_telemetry telemetry;
    neap_arena arena;
    const neap_desc desc = {.size = 1 << 20, .checks = NEAP_CHECK_STALE, .on_misuse = on_stale_read};
    if (neap_telemetry_init(&telemetry, 1, 0, NULL) != NEAP_OK || neap_arena_init(&arena, &desc) != NEAP_OK ||
        neap_telemetry_end_frame(&telemetry)->ns == 0)
        return 1;
    volatile char *block = neap_arena_alloc(&arena, 1, 1);
    neap_arena_reset(&arena);
    return *block + 1;
}
