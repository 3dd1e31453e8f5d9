// An old kernel or a sandbox may turn down the advice that makes pages resident.
#include "support/fixtures.h"

#include <errno.h>
#include <sys/mman.h>

static int advice_error;

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's names are reserved
int madvise(void *pages, size_t size, int advice) {
    (void)pages, (void)size, (void)advice;
    errno = advice_error;
    return -1;
}

TEST(pages_become_resident_without_it_and_errno_survives) {
    const int errors[] = {EINVAL, EPERM, ENOSYS};
    for (size_t i = 0; i < sizeof errors / sizeof *errors; i++) {
        advice_error = errors[i];
        neap_arena arena;
        require_ok(neap_arena_init(&arena, &(neap_desc){.size = MIB, .max_size = 2 * MIB}));
        errno = ERANGE;
        void *block = neap_arena_alloc(&arena, 2 * MIB, 1);
        assert_int_equal(errno, ERANGE);
        require(block);
        assert_int_equal(resident_bytes(block, 2 * MIB), 2 * MIB);
        neap_arena_destroy(&arena);
    }
}

TEST(a_lack_of_memory_is_a_refusal) {
#ifndef MADV_POPULATE_WRITE
    skip();
#endif
    advice_error = ENOMEM;
    neap_arena arena;
    assert_int_equal(neap_arena_init(&arena, &(neap_desc){.size = MIB}), NEAP_NO_MEMORY);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pages_become_resident_without_it_and_errno_survives),
        cmocka_unit_test(a_lack_of_memory_is_a_refusal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
