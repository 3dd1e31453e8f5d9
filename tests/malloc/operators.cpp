// Every operator new and delete. It is linked with neap::malloc, also on Windows, or run with that preloaded.
#include "support/test.h"

#include <memory>
#include <neap/malloc.h>
#include <new>
#include <thread>
#include <vector>

#ifdef IS_PRELOADED
#include <dlfcn.h>
#define neap_malloc_stats reinterpret_cast<neap_stats (*)()>(dlsym(RTLD_DEFAULT, "neap_malloc_stats"))
#define neap_malloc_set_max reinterpret_cast<void (*)(size_t)>(dlsym(RTLD_DEFAULT, "neap_malloc_set_max"))
#endif

namespace {

constexpr size_t mib = 1 << 20;
constexpr std::align_val_t wide{256};
volatile size_t vast = SIZE_MAX / 4;

void *aligned(void *block) {
    assert_true(neap_is_aligned(block, static_cast<size_t>(wide)));
    return block;
}

TEST(every_form_takes_from_neap_and_gives_back) {
    for (size_t size : {size_t{0}, size_t{100}, mib}) {
        neap_stats before = neap_malloc_stats();
        operator delete(operator new(size));
        operator delete(operator new(size), size);
        operator delete(operator new(size, std::nothrow), std::nothrow);
        operator delete(aligned(operator new(size, wide)), wide);
        operator delete(aligned(operator new(size, wide)), size, wide);
        operator delete(aligned(operator new(size, wide, std::nothrow)), wide, std::nothrow);
        operator delete[](operator new[](size));
        operator delete[](operator new[](size), size);
        operator delete[](operator new[](size, std::nothrow), std::nothrow);
        operator delete[](aligned(operator new[](size, wide)), wide);
        operator delete[](aligned(operator new[](size, wide)), size, wide);
        operator delete[](aligned(operator new[](size, wide, std::nothrow)), wide, std::nothrow);
        assert_int_equal(neap_malloc_stats().allocs, before.allocs + 12);
        assert_int_equal(neap_malloc_stats().used, before.used);
    }
}

template <class Call>
bool throws_bad_alloc(Call call) {
    try {
        call();
    } catch (const std::bad_alloc &) {
        return true;
    }
    return false;
}

void expect_refusals() {
    assert_true(throws_bad_alloc([] { operator delete(operator new(vast)); }));
    assert_true(throws_bad_alloc([] { operator delete[](operator new[](vast, wide), wide); }));
    assert_null(operator new[](vast, std::nothrow));
    assert_null(operator new(vast, wide, std::nothrow));
}

TEST(a_refusal_throws_or_is_null_also_if_the_handler_throws) {
    expect_refusals();
    std::set_new_handler([] { throw std::bad_alloc(); });
    expect_refusals();
    std::set_new_handler(nullptr);
}

TEST(the_handler_is_called_until_there_is_room) {
    static int calls;
    std::set_new_handler([] { neap_malloc_set_max(++calls % 3 == 0 ? 0 : 16 * mib); });
    neap_malloc_set_max(16 * mib);
    operator delete(operator new(20 * mib));
    neap_malloc_set_max(16 * mib);
    void *block = operator new(50 * mib, std::nothrow);
    assert_true(block && calls == 6);
    operator delete(block);
    std::set_new_handler(nullptr);
}

TEST(blocks_pass_between_threads_that_end) {
    std::vector<std::unique_ptr<std::vector<int>>> made(200);
    for (int round = 0; round < 20; round++) {
        std::thread([&made, round] {
            for (auto &each : made) {
                assert_true(!each || each->back() == round - 1);
                each = std::make_unique<std::vector<int>>(round * 1000 + 1, round);
            }
        }).join();
    }
}

} // namespace

int main() {
    const CMUnitTest tests[] = {
        cmocka_unit_test(every_form_takes_from_neap_and_gives_back),
        cmocka_unit_test(a_refusal_throws_or_is_null_also_if_the_handler_throws),
        cmocka_unit_test(the_handler_is_called_until_there_is_room),
        cmocka_unit_test(blocks_pass_between_threads_that_end),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
