// Runs on the C library's malloc, under a preloaded mimalloc, and with the C++ library linked statically.
#include "support/test.h"

#include <cstdlib>
#include <cstring>
#include <dlfcn.h>
#include <malloc.h>
#include <neap/count.h>
#include <neap/telemetry.h>
#include <new>
#include <pthread.h>
#include <thread>
#include <vector>

#define assert_calls(expected, ...)                                                                          \
    do {                                                                                                     \
        const uint64_t calls_before = neap_count_heap_calls();                                               \
        __VA_ARGS__;                                                                                         \
        assert_int_equal(neap_count_heap_calls() - calls_before, expected);                                  \
    } while (0)

static void *aligned_to(size_t align, void *block) {
    assert_true(block && neap_is_aligned(block, align));
    return block;
}

TEST(each_form_of_malloc_counts_once_and_free_does_not) {
    void *block = nullptr;
    assert_calls(1, free(aligned_to(8, malloc(10))));
    assert_calls(1, block = aligned_to(8, calloc(2, 10)));
    assert_calls(1, block = aligned_to(8, realloc(block, 100000)));
    assert_calls(1, block = aligned_to(8, reallocarray(block, 2, 100000)));
    assert_calls(0, free(block));
    assert_calls(1, free(aligned_to(8, realloc(nullptr, 10))));
    assert_calls(1, free(aligned_to(256, aligned_alloc(256, 256))));
    assert_calls(1, free(aligned_to(256, memalign(256, 10))));
    assert_calls(1, free(aligned_to(4096, valloc(10))));
    assert_calls(1, free(aligned_to(4096, pvalloc(10))));
    assert_calls(1, assert_int_equal(posix_memalign(&block, 256, 10), 0));
    free(aligned_to(256, block));
}

TEST(a_copied_string_counts_once) {
    assert_calls(1, free(strdup("tide")));
    assert_calls(1, free(strndup("tide", 2)));
}

TEST(each_form_of_operator_new_counts_once) {
    const std::align_val_t wide{256};
    assert_calls(1, operator delete(aligned_to(8, operator new(10))));
    assert_calls(1, operator delete(aligned_to(1, operator new(0))));
    assert_calls(1, operator delete(aligned_to(8, operator new(10, std::nothrow))));
    assert_calls(1, operator delete(aligned_to(256, operator new(10, wide)), wide));
    assert_calls(1, operator delete(aligned_to(256, operator new(10, wide, std::nothrow)), wide));
    assert_calls(1, operator delete[](aligned_to(8, operator new[](10))));
    assert_calls(1, operator delete[](aligned_to(8, operator new[](10, std::nothrow))));
    assert_calls(1, operator delete[](aligned_to(256, operator new[](10, wide)), wide));
    assert_calls(1, operator delete[](aligned_to(256, operator new[](10, wide, std::nothrow)), wide));
}

// Null unless mimalloc is loaded.
static auto *const is_in_mimalloc =
    reinterpret_cast<bool (*)(const void *)>(dlsym(RTLD_DEFAULT, "mi_is_in_heap_region"));

TEST(a_preloaded_allocator_still_serves_the_calls) {
    const char *preloaded = getenv("LD_PRELOAD");
    if (!preloaded || !strstr(preloaded, "mimalloc")) {
        print_message("count/under_mimalloc runs this one.\n");
        only_if(false);
    }
    require(is_in_mimalloc);
    void *from_malloc = malloc(10);
    void *from_new = operator new(10);
    assert_true(is_in_mimalloc(from_malloc) && is_in_mimalloc(from_new));
    free(from_malloc);
    operator delete(from_new);
}

static volatile size_t too_much = PTRDIFF_MAX;

TEST(a_nothrow_new_that_fails_gives_null_and_the_count_goes_on) {
    void *block = operator new(too_much, std::nothrow);
    assert_null(block);
    operator delete(block);
    assert_calls(1, free(malloc(10)));
}

TEST(bad_alloc_reaches_the_caller_and_the_count_goes_on) {
    if (is_in_mimalloc) {
        print_message("mimalloc's operator new aborts when it is built as C.\n");
        only_if(false);
    }
    bool caught = false;
    try {
        operator delete[](operator new[](too_much));
    } catch (const std::bad_alloc &) {
        caught = true;
    }
    assert_true(caught);
    assert_calls(1, free(malloc(10)));
}

// More threads than have a counter of their own. They start and end outside the part that is counted.
TEST(no_call_is_lost_among_many_threads) {
    constexpr int thread_count = 200;
    constexpr int rounds = 500;
    pthread_barrier_t barrier;
    pthread_barrier_init(&barrier, nullptr, thread_count + 1);
    const auto work = [&] {
        pthread_barrier_wait(&barrier); // all have started
        pthread_barrier_wait(&barrier);
        for (int i = 0; i < rounds; i++) {
            free(malloc(10));
            operator delete(operator new(10));
        }
        pthread_barrier_wait(&barrier);
        pthread_barrier_wait(&barrier); // the count has been read
    };
    std::vector<std::thread> threads(thread_count);
    for (std::thread &thread : threads)
        thread = std::thread(work);
    pthread_barrier_wait(&barrier);
    const uint64_t before = neap_count_heap_calls();
    pthread_barrier_wait(&barrier);
    pthread_barrier_wait(&barrier);
    const uint64_t calls = neap_count_heap_calls() - before;
    pthread_barrier_wait(&barrier);
    for (std::thread &thread : threads)
        thread.join();
    pthread_barrier_destroy(&barrier);
    assert_int_equal(calls, 2 * rounds * thread_count);
}

TEST(telemetry_gives_each_frame_its_calls_and_makes_none) {
    neap_telemetry telemetry;
    require(neap_telemetry_init(&telemetry, 5, 0, nullptr) == NEAP_OK);
    for (int frame = 0; frame < 5; frame++) {
        for (int i = 0; i < frame; i++)
            free(malloc(10));
        assert_int_equal(neap_telemetry_end_frame(&telemetry)->heap_calls, frame);
    }
    const neap_summary summary = neap_telemetry_summary(&telemetry);
    assert_true(summary.counts_heap_calls && summary.heap_calls.mean == 2 && summary.heap_calls.worst == 4);

    free(malloc(10));
    neap_telemetry_begin_frame(&telemetry);
    assert_int_equal(neap_telemetry_end_frame(&telemetry)->heap_calls, 0);
    neap_telemetry_destroy(&telemetry);
}

int main() {
    const CMUnitTest tests[] = {
        cmocka_unit_test(each_form_of_malloc_counts_once_and_free_does_not),
        cmocka_unit_test(a_copied_string_counts_once),
        cmocka_unit_test(each_form_of_operator_new_counts_once),
        cmocka_unit_test(a_preloaded_allocator_still_serves_the_calls),
        cmocka_unit_test(a_nothrow_new_that_fails_gives_null_and_the_count_goes_on),
        cmocka_unit_test(bad_alloc_reaches_the_caller_and_the_count_goes_on),
        cmocka_unit_test(no_call_is_lost_among_many_threads),
        cmocka_unit_test(telemetry_gives_each_frame_its_calls_and_makes_none),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
