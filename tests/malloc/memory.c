// What the program's malloc takes from the system, and when. Each case starts from a small process.
#include "process.h"

#include <errno.h>
#include <malloc.h>
#include <neap/malloc.h>
#include <sys/mman.h>
#include <sys/resource.h>

static long own_page_faults(void) {
    struct rusage usage;
    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_minflt;
}

// Each block starts with the address of the one before. Stops at `bytes`, or at a refusal.
static void **take_chain(size_t bytes, size_t size, size_t *taken) {
    void **last = NULL, **block;
    for (*taken = 0; *taken < bytes && (block = malloc(size)); *taken += size, last = block)
        *(void **)memset(block, 1, size) = last;
    return last;
}

static void free_chain(void **block) {
    for (void **next; block; block = next) {
        next = *block;
        free(block);
    }
}

TEST_APART(a_small_program_stays_small_and_has_one_thread) {
    free_chain(take_chain(MIB, 100, &(size_t){0}));
    MUST(resident_bytes() < 2 * MIB && status_number("Threads:") == 1);
}

TEST_APART(a_calloc_of_gigabytes_touches_nothing) {
    unsigned char *zeros = calloc(2048, MIB);
    MUST(zeros && resident_bytes() < 2 * MIB);
    zeros[1000 * MIB] = 1;
    MUST(zeros[0] == 0 && zeros[2048 * MIB - 1] == 0 && resident_bytes() < 6 * MIB);
    free(zeros);
}

TEST_APART(a_giant_grows_without_a_copy) {
    unsigned char *block = filled(64 * MIB, 5);
    long faults = own_page_faults();
    for (size_t size = 128 * MIB; size <= 1024 * MIB; size *= 2)
        MUST((block = realloc(block, size)));
    MUST(own_page_faults() - faults < 16 && is_filled(block, 64 * MIB, 5));
    free(block);
    EVENTUALLY(resident_bytes() < 4 * MIB);
}

TEST_APART(a_freed_giant_is_not_taken_for_zeros) {
    free(filled(40 * MIB, 1));
    EVENTUALLY(status_number("Threads:") == 2);
    free(filled(40 * MIB, 1));
    void *zeros = calloc(40, MIB);
    MUST(zeros && is_filled(zeros, 40 * MIB, 0));
    free(zeros);
}

TEST_APART(resident_memory_costs_no_fault_and_stays) {
    MUST(neap_malloc_set_resident(64 * MIB) == NEAP_OK && resident_bytes() >= 64 * MIB);
    free(filled(100, 1));
    long faults = own_page_faults();
    free_chain(take_chain(20 * MIB, 200, &(size_t){0}));
    free(filled(40 * MIB, 1));
    MUST(own_page_faults() - faults < 16); // code, and what the fork has write-protected
    malloc_trim(0);
    MUST(resident_bytes() >= 64 * MIB);
}

static bool is_resident(const void *address) {
    unsigned char answer;
    uintptr_t page = (uintptr_t)address & ~((uintptr_t)sysconf(_SC_PAGESIZE) - 1);
    return mincore((void *)page, 1, &answer) == 0 && answer & 1;
}

TEST_APART(pages_are_resident_ahead_of_use) {
    unsigned char *last = (void *)take_chain(8 * MIB, 100000, &(size_t){0});
    for (int frame = 0; frame < 5; frame++) {
        EVENTUALLY(is_resident(last + 3 * MIB));
        long faults = own_page_faults();
        last = (void *)take_chain(2 * MIB, 100000, &(size_t){0});
        MUST(own_page_faults() - faults < 4);
    }
}

// In this order, the blocks that stay in the thread's cache lie all over the spike.
TEST_APART(a_spike_goes_back_by_itself_also_from_below_a_live_block) {
    enum { COUNT = 1 << 19, STRIDE = 7919 };
    void **blocks = malloc(COUNT * sizeof *blocks);
    for (size_t i = 0; i < COUNT; i++)
        blocks[i] = filled(128, 1);
    void *above = filled(MIB, 2);
    for (size_t i = 0; i < COUNT; i++)
        free(blocks[i * STRIDE % COUNT]);
    free(blocks);
    MUST(resident_bytes() > 48 * MIB);
    EVENTUALLY(resident_bytes() < 20 * MIB);
    MUST(is_filled(above, MIB, 2));
    free(above);
}

TEST_APART(a_spike_of_blocks_of_all_cached_sizes_goes_back) {
    enum { COUNT = 1500, STRIDE = 7919 };
    void *blocks[COUNT];
    for (uint64_t i = 0, seed = 1; i < COUNT; i++)
        blocks[i] = filled(1000 + random_below(&seed, 200000), 1);
    for (size_t i = 0; i < COUNT; i++)
        free(blocks[i * STRIDE % COUNT]);
    EVENTUALLY(resident_bytes() < 60 * MIB); // pages made ready past the heap's end stay
}

enum { HOLE_SIZE = 520 << 10 }; // so that its middle lies in a whole chunk of 256 KiB
static uintptr_t holes[800];

static void leave_many_holes(void) {
    for (size_t i = 0; i < COUNT_OF(holes); i++) {
        holes[i] = (uintptr_t)filled(HOLE_SIZE, 1);
        MUST(malloc(20000));
    }
    for (size_t i = 0; i < COUNT_OF(holes); i++)
        free((void *)holes[i]);
}

static size_t resident_holes(void) {
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(holes); i++)
        count += is_resident((void *)(holes[i] + HOLE_SIZE / 2));
    return count;
}

TEST_APART(a_spike_goes_back_from_any_number_of_holes) {
    leave_many_holes();
    EVENTUALLY(resident_holes() < 100); // some are kept ready
}

TEST_APART(trim_gives_back_any_number_of_holes_at_once) {
    MUST(neap_malloc_set_resident(0) == NEAP_OK);
    leave_many_holes();
    MUST(malloc_trim(0) == 1 && resident_holes() == 0);
}

// MADV_COLLAPSE, from Linux 6.1, does now what khugepaged would within minutes.
TEST_APART(the_system_does_not_fill_a_huge_page_again_that_went_back_in_part) {
    enum { COLLAPSE = 25 };
    MUST(neap_malloc_set_resident(0) == NEAP_OK && malloc(8 * MIB));
    uintptr_t hole = (uintptr_t)filled(MIB, 1), middle = hole + MIB / 2;
    MUST(filled(4 * MIB, 2));
    free((void *)hole);
    MUST(malloc_trim(0) == 1);
    (void)madvise((void *)(middle & ~(2 * MIB - 1)), 2 * MIB, COLLAPSE);
    MUST(!is_resident((void *)middle));
}

TEST_APART(with_nothing_resident_there_is_no_thread_and_trim_gives_back) {
    MUST(neap_malloc_set_resident(0) == NEAP_OK);
    free_chain(take_chain(40 * MIB, 3000, &(size_t){0}));
    MUST(status_number("Threads:") == 1 && malloc_trim(0) == 1 && resident_bytes() < 4 * MIB);
}

TEST_APART_ENDING(the_maximum_holds_for_every_size_and_is_told_once, 0, "its maximum of 104857600 bytes") {
    neap_malloc_set_max(100 * MIB);
    MUST(neap_malloc_set_resident(101 * MIB) == NEAP_BAD_ARGUMENT);
    const size_t sizes[] = {33 * MIB, 48, 5 * MIB, 33 * MIB, 4096, 90 * MIB};
    for (size_t i = 0, taken; i < COUNT_OF(sizes); i++) {
        void **chain = take_chain(SIZE_MAX, sizes[i], &taken);
        MUST(errno == ENOMEM && taken >= 90 * MIB && taken <= 100 * MIB && resident_bytes() < 104 * MIB);
        free_chain(chain);
    }
    neap_stats stats = neap_malloc_stats();
    MUST(stats.capacity == 100 * MIB && stats.failures >= COUNT_OF(sizes) && stats.wanted > stats.capacity);
}

TEST_APART(an_address_limit_that_is_set_later_is_nearly_all_usable) {
    size_t taken, limit = (status_number("VmSize:") << 10) + 64 * MIB;
    MUST(limit < 64 * MIB + (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE) / 400 + 48 * MIB);
    MUST(setrlimit(RLIMIT_AS, &(struct rlimit){limit, limit}) == 0);
    free_chain(take_chain(SIZE_MAX, 1000, &taken));
    MUST(errno == ENOMEM && taken > 56 * MIB);
    free(filled(50 * MIB, 1));
}

// V8 takes 46 random bits. With an unlimited stack the kernel itself maps below that, and so does the heap.
TEST_APART(the_heap_lies_above_the_addresses_that_v8_picks_at_random) {
    uint64_t mapped = (uintptr_t)mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    void *block = filled(100, 1);
    MUST(mapped >> 46 == 0 || (uint64_t)(uintptr_t)block >> 46 != 0);
    free(block);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_small_program_stays_small_and_has_one_thread),
        cmocka_unit_test(a_calloc_of_gigabytes_touches_nothing),
        cmocka_unit_test(a_giant_grows_without_a_copy),
        cmocka_unit_test(a_freed_giant_is_not_taken_for_zeros),
        cmocka_unit_test(resident_memory_costs_no_fault_and_stays),
        cmocka_unit_test(pages_are_resident_ahead_of_use),
        cmocka_unit_test(a_spike_goes_back_by_itself_also_from_below_a_live_block),
        cmocka_unit_test(a_spike_of_blocks_of_all_cached_sizes_goes_back),
        cmocka_unit_test(a_spike_goes_back_from_any_number_of_holes),
        cmocka_unit_test(trim_gives_back_any_number_of_holes_at_once),
        cmocka_unit_test(the_system_does_not_fill_a_huge_page_again_that_went_back_in_part),
        cmocka_unit_test(with_nothing_resident_there_is_no_thread_and_trim_gives_back),
        cmocka_unit_test(the_maximum_holds_for_every_size_and_is_told_once),
        cmocka_unit_test(an_address_limit_that_is_set_later_is_nearly_all_usable),
        cmocka_unit_test(the_heap_lies_above_the_addresses_that_v8_picks_at_random),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
