// A program that replaces only the plain operator new and delete gets every other unaligned form through
// them.
#include "support/test.h"

#include <cstdlib>
#include <new>

#ifndef __clang__
#pragma GCC diagnostic ignored "-Wsized-deallocation"
#endif

static int news, deletes;

__attribute__((noinline)) void *operator new(size_t size) {
    news++;
    if (size == 13)
        throw std::bad_alloc();
    char *header = static_cast<char *>(malloc(size + 16));
    return header + 16;
}

__attribute__((noinline)) void operator delete(void *block) noexcept {
    deletes++;
    free(static_cast<char *>(block) - 16);
}

TEST(the_other_forms_call_the_programs_own) {
    news = deletes = 0;
    operator delete(operator new(8, std::nothrow), 8);
    operator delete[](operator new[](8));
    operator delete[](operator new[](8, std::nothrow), 8);
    assert_null(operator new[](13, std::nothrow));
    assert_int_equal(news, 4);
    assert_int_equal(deletes, 3);
}

int main() {
    const CMUnitTest tests[] = {cmocka_unit_test(the_other_forms_call_the_programs_own)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
