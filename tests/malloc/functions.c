// malloc and its kin against their manuals.
#include "process.h"

#include <errno.h>
#include <malloc.h>
#include <neap/count.h>
#include <neap/malloc.h>
#include <neap/telemetry.h>

void free_sized(void *block, size_t size);
void free_aligned_sized(void *block, size_t align, size_t size);

static const size_t sizes[] = {0, 1, 16, 17, 1024, 1025, 65536, 65537, 4 * MIB, 33 * MIB};
static volatile size_t vast = SIZE_MAX;

TEST(every_size_and_alignment_is_served_and_errno_stays) {
    free(malloc(40 * MIB)); // which starts the keeper, for which the C library allocates
    uint64_t used = neap_malloc_stats().used;
    errno = EDOM;
    for (size_t align = sizeof(void *); align <= 64 * MIB; align *= 4) {
        for (size_t i = 0; i < COUNT_OF(sizes); i++) {
            void *blocks[] = {memalign(align, sizes[i]), aligned_alloc(align, sizes[i]), NULL};
            assert_int_equal(posix_memalign(&blocks[2], align, sizes[i]), 0);
            for (size_t j = 0; j < COUNT_OF(blocks); j++) {
                require(blocks[j] && neap_is_aligned(blocks[j], align) && neap_is_aligned(blocks[j], 16));
                assert_true(malloc_usable_size(blocks[j]) >= sizes[i]);
            }
            free(blocks[0]);
            free_aligned_sized(blocks[1], align, sizes[i]);
            free_sized(blocks[2], sizes[i]);
        }
    }
    assert_int_equal(errno, EDOM);
    assert_int_equal(neap_malloc_stats().used, used);
}

TEST(pages_and_odd_alignments_are_as_in_glibc) {
    size_t page_size = (size_t)sysconf(_SC_PAGESIZE), odd = vast % 8 + 41;
    void *page = valloc(1), *pages = pvalloc(page_size + 1), *rounded = memalign(odd, 1), *kept = &page;
    assert_true(neap_is_aligned(page, page_size) && neap_is_aligned(pages, page_size));
    assert_true(malloc_usable_size(pages) >= 2 * page_size && neap_is_aligned(rounded, 64));
    free(page);
    free(pages);
    free(rounded);
    assert_true(!aligned_alloc(odd, 48) && errno == EINVAL);
    assert_true(!memalign(vast, 1) && errno == EINVAL);
    assert_int_equal(posix_memalign(&kept, odd, 1), EINVAL);
    assert_int_equal(posix_memalign(&kept, 2, 1), EINVAL);
    assert_int_equal(posix_memalign(&kept, 64, vast), ENOMEM);
    assert_ptr_equal(kept, &page);
    assert_int_equal(malloc_usable_size(NULL), 0);
}

#define assert_refused(call) (errno = 0, assert_null(call), assert_int_equal(errno, ENOMEM))

TEST(a_refusal_sets_errno_and_leaves_the_old_block_whole) {
    for (size_t i = 1; i < COUNT_OF(sizes); i++) {
        void *volatile block = filled(sizes[i], 7);
        for (size_t size = vast; size > vast >> 8; size = size > vast - 5000 ? size - 999 : size / 2) {
            assert_refused(malloc(size));
            assert_refused(pvalloc(size));
            assert_refused(memalign(MIB, size));
            assert_refused(realloc(block, size));
        }
        assert_refused(calloc(vast / 2 + 2, 2));
        assert_refused(reallocarray(block, vast / 2 + 2, 2));
        assert_true(is_filled(block, sizes[i], 7));
        free(block);
    }
}

TEST(random_calls_keep_every_byte) {
    static struct {
        void *block;
        size_t size;
    } live[200];
    uint64_t seed = 1, used = neap_malloc_stats().used;
    for (unsigned step = 0; step < 6000 + COUNT_OF(live); step++) {
        unsigned slot = step < 6000 ? random_below(&seed, COUNT_OF(live)) : step - 6000;
        size_t size = random_below(&seed, step % 300 == 0 ? 64 * MIB : 2U << random_below(&seed, 20)) + 1;
        void *block = live[slot].block;
        assert_true(is_filled(block, live[slot].size, (int)slot + 1));
        if (step >= 6000 || step % 3 == 1) {
            free(block);
            block = step < 6000 ? calloc(size, 1) : NULL;
            assert_true(step >= 6000 || is_filled(block, size, 0));
        } else {
            block = realloc(block, size);
            assert_true(is_filled(block, size < live[slot].size ? size : live[slot].size, (int)slot + 1));
        }
        live[slot].size = malloc_usable_size(block);
        live[slot].block = block ? memset(block, (int)slot + 1, live[slot].size) : NULL;
        if (step % 1000 == 0)
            malloc_trim(0);
    }
    assert_int_equal(neap_malloc_stats().used, used);
}

TEST(a_realloc_to_zero_frees) {
    uint64_t used = neap_malloc_stats().used;
    assert_null(realloc(malloc(100), 0)); // NOLINT(*.UnixAPI): what is tested
    assert_int_equal(neap_malloc_stats().used, used);
}

TEST(telemetry_counts_each_call_once) {
    neap_telemetry telemetry;
    assert_int_equal(neap_telemetry_init(&telemetry, 1, 1, NULL), NEAP_OK);
    free(malloc(40 * MIB)); // so that the keeper runs
    neap_telemetry_end_frame(&telemetry);
    void *block = malloc(20);
    block = realloc(block, 24);
    block = realloc(block, 5000);
    block = realloc(block, 40 * MIB);
    free(realloc(block, 50 * MIB));
    free(calloc(1, 1));
    free(memalign(4096, 1));
    free(strdup("text"));
    free(malloc(vast));
    assert_int_equal(neap_telemetry_end_frame(&telemetry)->heap_calls, 9);
    assert_int_equal(neap_telemetry_end_frame(&telemetry)->heap_calls, 0);
    assert_true(neap_malloc_stats().peak >= 50 * MIB);
    neap_telemetry_destroy(&telemetry);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_size_and_alignment_is_served_and_errno_stays),
        cmocka_unit_test(pages_and_odd_alignments_are_as_in_glibc),
        cmocka_unit_test(a_refusal_sets_errno_and_leaves_the_old_block_whole),
        cmocka_unit_test(random_calls_keep_every_byte),
        cmocka_unit_test(a_realloc_to_zero_frees),
        cmocka_unit_test(telemetry_counts_each_call_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
