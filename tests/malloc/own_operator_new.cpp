#include "support/test.h"

#include <cstdlib>
#include <neap/count.h>

static int own_calls;

void *operator new(size_t size) {
    own_calls++;
    return malloc(size);
}

void operator delete(void *block) noexcept {
    free(block);
}

void operator delete(void *block, size_t) noexcept {
    free(block);
}

TEST(a_programs_own_operator_new_stays_and_its_malloc_counts_once) {
    const uint64_t before = neap_count_heap_calls();
    operator delete(operator new(10));
    operator delete[](operator new[](10));
    assert_int_equal(neap_count_heap_calls() - before, 2);
    assert_int_equal(own_calls, 2);
}

int main() {
    const CMUnitTest tests[] = {
        cmocka_unit_test(a_programs_own_operator_new_stays_and_its_malloc_counts_once),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
