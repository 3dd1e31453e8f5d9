// Shows that a run with larger pages has them, and that neap follows.
#include "support/fixtures.h"

#include <stdlib.h>

TEST(an_arena_commits_whole_pages_of_the_size_that_the_emulator_was_given) {
    const char *given = getenv("QEMU_PAGESIZE");
    only_if(given);
    require(given);
    neap_arena arena;
    require_ok(neap_arena_init(&arena, &(neap_desc){.size = 1}));
    assert_int_equal(neap_arena_trim(&arena, 0), strtoul(given, NULL, 10));
    neap_arena_destroy(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_arena_commits_whole_pages_of_the_size_that_the_emulator_was_given),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
