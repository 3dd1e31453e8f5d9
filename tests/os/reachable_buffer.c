// LeakSanitizer takes no block for lost that only the thread's scratch points to.
#include "support/fixtures.h"

#include <neap/scratch.h>
#include <stdlib.h>

// NOLINTBEGIN(clang-analyzer-unix.Malloc): the buffer stays for the life of the process
TEST(the_thread_scratch_keeps_its_buffer_reachable) {
    require_ok(neap_thread_scratch_init(&(neap_desc){.buffer = malloc(4096), .size = 4096}));
}
// NOLINTEND(clang-analyzer-unix.Malloc)

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_thread_scratch_keeps_its_buffer_reachable)};
    return cmocka_run_group_tests(tests, NULL, NULL); // the search for leaks follows
}
