#include "../frozen.h"

#include <neap/arena.h>
#include <neap/checks.h>

static void note_check(const neap_misuse *misuse, void *user) {
    *(unsigned *)user = misuse->check;
}

int main(void) {
    EXPECT(NEAP_CHECK_ALL & NEAP_CHECK_CALLS);
    unsigned found = 0;
    const neap_desc desc = {
        .size = 4096, .checks = NEAP_CHECK_CALLS, .on_misuse = note_check, .user = &found};
    neap_arena arena;
    EXPECT(neap_arena_init(&arena, &desc) == NEAP_OK);
    EXPECT(!neap_arena_alloc(&arena, 16, 100) && found == NEAP_CHECK_CALLS);
    neap_arena_destroy(&arena);
}
