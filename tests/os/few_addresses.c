// A process may be denied gigabytes of addresses, even ones that it never uses.
#include "support/fixtures.h"

#include <neap/scratch.h>
#include <sys/resource.h>

TEST(the_thread_scratch_makes_do_with_64_mib) {
    require(setrlimit(RLIMIT_AS, &(struct rlimit){512 * MIB, 512 * MIB}) == 0);
    assert_int_equal(neap_scratch_stats(neap_thread_scratch()).capacity, 32 * MIB);
    assert_non_null(neap_arena_alloc(neap_scratch_arena(neap_thread_scratch(), NULL), MIB, 1));
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_thread_scratch_makes_do_with_64_mib)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
