#include "process.h"

#include <errno.h>
#include <malloc.h>
#include <neap/checks.h>
#include <neap/malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>

static neap_heap heap;
static neap_arena arena;

static void *from_heap(size_t size) {
    neap_malloc_scope scope = neap_malloc_begin_heap(&heap);
    void *block = malloc(size);
    neap_malloc_end(scope);
    return block;
}

static void *from_arena(size_t size) {
    neap_malloc_scope scope = neap_malloc_begin_arena(&arena);
    void *block = malloc(size);
    neap_malloc_end(scope);
    return block;
}

static void init_both(neap_desc desc) {
    desc.size = MIB;
    MUST(neap_heap_init(&heap, &desc) == NEAP_OK);
    desc.flags = 0;
    MUST(neap_arena_init(&arena, &desc) == NEAP_OK);
}

static void on_another_thread(void *(*run)(void *), void *argument) {
    pthread_t thread;
    MUST(pthread_create(&thread, NULL, run, argument) == 0 && pthread_join(thread, NULL) == 0);
}

static void *free_it(void *block) {
    free(block);
    return NULL;
}

TEST_APART(scopes_nest_and_free_finds_the_owner) {
    init_both((neap_desc){0});
    uint64_t used = neap_malloc_stats().used;
    void *own = filled(32, 1);
    neap_malloc_scope outer = neap_malloc_begin_heap(&heap);
    void *in_arena = from_arena(100), *in_heap = strdup("in the heap");
    neap_malloc_scope inner = neap_malloc_begin_heap(NULL);
    void *lasting = malloc(32);
    neap_malloc_end(inner);
    own = realloc(own, 5000);
    neap_malloc_end(outer);
    MUST(neap_heap_stats(&heap).allocs == 1 && neap_arena_stats(&arena).used == 116);
    MUST(malloc_usable_size(in_arena) == 100 && malloc_usable_size(in_heap) >= 12);
    free(in_heap);
    free(in_arena);
    free(own);
    free(lasting);
    MUST(neap_heap_stats(&heap).used == 0 && neap_malloc_stats().used == used);
}

static void allocate_in_handler(const neap_refusal *refusal, void *count) {
    free(filled((size_t)refusal->size, 1));
    ++*(int *)count;
}

TEST_APART(a_full_allocator_refuses_and_its_handler_may_allocate) {
    int refusals = 0;
    init_both((neap_desc){.on_refusal = allocate_in_handler, .user = &refusals});
    MUST(!from_heap(2 * MIB) && errno == ENOMEM && !from_arena(40 * MIB) && refusals == 2);
    void *block = from_heap(100);
    MUST(!realloc(block, 2 * MIB) && refusals == 3); // NOLINT(*.Malloc): the budget holds after the end too
    neap_arena_destroy(&arena);
    MUST(!from_arena(1));
}

TEST_APART(every_call_works_in_an_arena) {
    init_both((neap_desc){0});
    memset(neap_arena_alloc(&arena, MIB, 1), 1, MIB);
    neap_arena_reset(&arena);
    neap_malloc_scope scope = neap_malloc_begin_arena(&arena);
    void *zeros = calloc(10, 10), *aligned = memset(memalign(4096, 10), 2, 10);
    MUST(is_filled(zeros, 100, 0) && neap_is_aligned(aligned, 4096) && realloc(aligned, 1000) == aligned);
    zeros = realloc(zeros, 200);
    neap_malloc_end(scope);
    uint64_t used = neap_arena_stats(&arena).used;
    void *moved_out = realloc(aligned, 2000);
    MUST(is_filled(zeros, 100, 0) && is_filled(moved_out, 10, 2) && neap_arena_stats(&arena).used == used);
    free(moved_out);
}

TEST_APART(another_threads_free_is_immediate_in_a_shared_heap) {
    init_both((neap_desc){.flags = NEAP_SHARED});
    on_another_thread(free_it, from_heap(100));
    MUST(neap_heap_stats(&heap).used == 0);
}

TEST_APART(another_threads_free_waits_in_a_one_thread_heap_but_not_past_a_reset) {
    init_both((neap_desc){0});
    on_another_thread(free_it, from_heap(100));
    MUST(neap_heap_stats(&heap).used != 0);
    free(from_heap(1));
    MUST(neap_heap_stats(&heap).used == 0);
    on_another_thread(free_it, from_heap(5000));
    neap_heap_reset(&heap);
    free(from_heap(5000));
    MUST(neap_heap_stats(&heap).used == 0 && neap_heap_validate(&heap));
}

static void *_Atomic passed[64];
static atomic_bool is_over;

static void *free_passed(void *unused) {
    for (size_t i = 0; !is_over || i % COUNT_OF(passed) != 0; i++) {
        void *block = atomic_exchange(&passed[i % COUNT_OF(passed)], NULL);
        free(block && i % 3 == 0 ? realloc(block, 3000) : block);
    }
    return unused;
}

TEST_APART(a_one_thread_heap_stays_whole_while_another_thread_frees) {
    init_both((neap_desc){0});
    pthread_t thread;
    pthread_create(&thread, NULL, free_passed, NULL);
    for (uint64_t i = 0, seed = 1; i < 300000; i++) {
        neap_heap_free(&heap, neap_heap_alloc(&heap, 100, 16));
        free(atomic_exchange(&passed[i % COUNT_OF(passed)], from_heap(random_below(&seed, 2000))));
    }
    is_over = true;
    pthread_join(thread, NULL);
    for (size_t i = 0; i < COUNT_OF(passed); i++)
        free(passed[i]);
    free(from_heap(1));
    MUST(neap_heap_stats(&heap).used == 0 && neap_heap_validate(&heap));
}

// The buffer is a block of malloc's, or the end of one, and its allocator is never destroyed.
TEST_APART(a_buffer_from_malloc_is_told_from_the_blocks_in_it) {
    for (size_t size = 512; size <= 64 * MIB; size *= 2) {
        for (size_t lead = 0; lead < size; lead += size / 2) {
            uint64_t used = neap_malloc_stats().used;
            unsigned char *buffer = malloc(size);
            MUST(neap_arena_init(&arena, &(neap_desc){.buffer = buffer + lead, .size = size - lead}) ==
                 NEAP_OK);
            uint64_t with_buffer = neap_malloc_stats().used;
            free(from_arena(32));
            MUST(neap_malloc_stats().used == with_buffer);
            free(buffer);
            void *reuses[40];
            for (size_t i = 0; i < COUNT_OF(reuses); i++)
                reuses[i] = malloc(size / 32);
            for (size_t i = 0; i < COUNT_OF(reuses); i++)
                free(realloc(reuses[i], 70000));
            MUST(neap_malloc_stats().used <= used + 512); // the keeper's thread-locals
        }
    }
}

TEST_APART(a_buffer_from_a_scope_may_simply_be_freed_too) {
    MUST(neap_heap_init(&heap, &(neap_desc){.size = MIB}) == NEAP_OK);
    void *buffer = from_heap(MIB / 2);
    MUST(neap_arena_init(&arena, &(neap_desc){.buffer = buffer, .size = MIB / 2}) == NEAP_OK);
    free(from_arena(100));
    free(buffer);
    void *first = from_heap(5000), *second = from_heap(5000);
    free(second);
    free(first);
    MUST(neap_heap_stats(&heap).used == 0 && neap_heap_validate(&heap));
}

TEST_APART(an_arena_may_lie_in_a_heap_that_has_a_scope_too) {
    init_both((neap_desc){0});
    free(from_heap(1));
    MUST(neap_arena_init(&arena, &(neap_desc){.size = MIB / 2, .parent = neap_heap_allocator(&heap)}) ==
         NEAP_OK);
    free(from_arena(100));
    neap_arena_destroy(&arena);
    void *first = from_heap(5000), *second = from_heap(5000);
    free(second);
    free(first);
    MUST(neap_heap_stats(&heap).used == 0 && neap_heap_validate(&heap));
}

TEST_APART(a_free_after_the_destroy_does_nothing_however_many_come_and_go) {
    for (int i = 0; i < 3000; i++) {
        void *buffer = i % 2 ? malloc(8192) : NULL;
        MUST(neap_heap_init(&heap, &(neap_desc){.size = 8192, .buffer = buffer}) == NEAP_OK);
        void *block = from_heap(100);
        neap_heap_destroy(&heap);
        uint64_t used = neap_malloc_stats().used;
        free(block);
        MUST(block && neap_malloc_stats().used == used);
        free(buffer);
    }
}

// The kernel maps from the top of a gap, so the giant begins in the middle of the arena's addresses.
TEST_APART(a_giant_may_lie_where_a_destroyed_allocator_did) {
    MUST(neap_arena_init(&arena, &(neap_desc){.size = 200 * MIB, .flags = NEAP_LAZY_PAGES}) == NEAP_OK);
    free(from_arena(1));
    neap_arena_destroy(&arena);
    void *giant = malloc(70 * MIB);
    MUST(malloc_usable_size(giant) >= 70 * MIB);
    free(realloc(giant, 80 * MIB));
    MUST(neap_malloc_stats().used < MIB);
}

TEST_APART_ENDING(one_allocator_too_many_refuses_and_says_so, 0, "1,024 other allocators") {
    static neap_arena arenas[1025];
    static unsigned char buffers[COUNT_OF(arenas)][64];
    for (size_t i = 0; i < COUNT_OF(arenas); i++) {
        neap_arena_init(&arenas[i], &(neap_desc){.buffer = buffers[i], .size = sizeof *buffers});
        neap_malloc_scope scope = neap_malloc_begin_arena(&arenas[i]);
        void *block = malloc(1);
        neap_malloc_end(scope);
        MUST((block != NULL) == (i < 1024));
        free(block);
    }
}

// ---- Checks ----------------------------------------------------------------------------------------------

TEST_APART(checks_pass_blocks_that_are_freed_in_time) {
    init_both((neap_desc){.checks = NEAP_CHECK_ALL | NEAP_CHECK_LEAKS});
    for (int frame = 0; frame < 100; frame++) {
        void *below = from_arena(10), *in_heap = from_heap(0);
        neap_mark mark = neap_arena_mark(&arena);
        neap_malloc_scope scope = neap_malloc_begin_arena(&arena);
        free(realloc(realloc(malloc(10), 100), 1000));
        neap_malloc_end(scope);
        neap_arena_rewind(&arena, mark);
        on_another_thread(free_it, below);
        on_another_thread(free_it, in_heap);
        neap_arena_reset(&arena);
    }
    neap_heap_destroy(&heap);
    neap_arena_destroy(&arena);
}

TEST_APART_ENDING(checks_warn_once_of_a_block_that_a_rewind_takes, 0, "1 from malloc or new not freed") {
    init_both((neap_desc){.checks = NEAP_CHECK_MARKS});
    neap_mark mark = neap_arena_mark(&arena);
    for (int frame = 0; frame < 3; frame++) {
        MUST(from_arena(10));
        neap_arena_rewind(&arena, mark);
    }
}

TEST_APART_ENDING(checks_stop_a_free_after_the_reset, 128 + SIGABRT, "has outlived a rewind or reset") {
    static unsigned char buffer[1000];
    neap_arena_init(&arena, &(neap_desc){.buffer = buffer, .size = sizeof buffer, .checks = NEAP_CHECK_ALL});
    void *block = from_arena(10);
    neap_arena_reset(&arena);
    free(block);
}

TEST_APART_ENDING(checks_stop_a_read_after_the_reset, 128 + SIGABRT, "read of a block from frame 0") {
    init_both((neap_desc){.checks = NEAP_CHECK_ALL});
    volatile char *block = from_arena(10);
    neap_arena_reset(&arena);
    MUST(*block == 0); // NOLINT(*UndefinedBinaryOperatorResult): what is tested
}

static void overflow_in_scopes(neap_allocator fallback) {
    init_both((neap_desc){.fallback = fallback});
    char *in_heap = from_heap(2 * MIB), *in_arena = from_arena(2 * MIB);
    MUST(in_heap && in_arena && malloc_usable_size(in_heap) >= 2 * MIB);
    neap_arena_reset(&arena);
    memset(in_arena, 1, 2 * MIB);

    neap_malloc_scope scope = neap_malloc_begin_heap(&heap);
    char *text = strdup("kept");
    MUST(neap_heap_owns(&heap, text));
    text = realloc(text, 3 * MIB);
    neap_malloc_end(scope);
    MUST(text && strcmp(text, "kept") == 0);
    neap_stats stats = neap_heap_stats(&heap);
    MUST(stats.used == 0 && stats.overflows == 2 && stats.failures == 0 && stats.wanted >= 3 * MIB);
    MUST(neap_arena_stats(&arena).overflows == 1 && neap_arena_stats(&arena).wanted >= 2 * MIB);
    free(text);
    free(in_heap);
    on_another_thread(free_it, in_arena);
}

TEST_APART(what_does_not_fit_comes_from_the_programs_heap_until_it_is_freed) {
    uint64_t used = neap_malloc_stats().used;
    overflow_in_scopes(neap_libc_allocator());
    MUST(neap_malloc_stats().used < used + MIB && neap_malloc_stats().peak >= 7 * MIB);
}

TEST_APART(what_does_not_fit_comes_from_a_heap_that_is_the_fallback) {
    static neap_heap reserve;
    MUST(neap_heap_init(&reserve, &(neap_desc){.size = 16 * MIB, .flags = NEAP_LOCKED}) == NEAP_OK);
    overflow_in_scopes(neap_heap_allocator(&reserve));
    MUST(neap_heap_stats(&reserve).used == 0 && neap_heap_stats(&reserve).peak >= 7 * MIB);
}

TEST_APART(the_c_librarys_allocator_gives_no_block_of_an_open_scope) {
    init_both((neap_desc){.fallback = neap_libc_allocator()});
    static neap_arena frame;
    MUST(neap_arena_init(&frame, &(neap_desc){.size = 8 * MIB}) == NEAP_OK);
    neap_malloc_scope scope = neap_malloc_begin_arena(&frame);
    void *lasting = neap_heap_alloc(&heap, 2 * MIB, 16), *passing = malloc(1);
    neap_malloc_end(scope);
    MUST(lasting && !neap_arena_owns(&frame, lasting) && neap_arena_owns(&frame, passing));
    neap_heap_free(&heap, lasting);
    free(passing);
}

TEST_APART_ENDING(any_other_fallback_refuses_and_says_so, 0, "could not find the blocks of its fallback") {
    static neap_arena reserve;
    MUST(neap_arena_init(&reserve, &(neap_desc){.size = MIB}) == NEAP_OK);
    init_both((neap_desc){.fallback = neap_arena_allocator(&reserve)});
    MUST(!from_heap(1) && !from_arena(1));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scopes_nest_and_free_finds_the_owner),
        cmocka_unit_test(a_full_allocator_refuses_and_its_handler_may_allocate),
        cmocka_unit_test(every_call_works_in_an_arena),
        cmocka_unit_test(another_threads_free_is_immediate_in_a_shared_heap),
        cmocka_unit_test(another_threads_free_waits_in_a_one_thread_heap_but_not_past_a_reset),
        cmocka_unit_test(a_one_thread_heap_stays_whole_while_another_thread_frees),
        cmocka_unit_test(a_buffer_from_malloc_is_told_from_the_blocks_in_it),
        cmocka_unit_test(a_buffer_from_a_scope_may_simply_be_freed_too),
        cmocka_unit_test(an_arena_may_lie_in_a_heap_that_has_a_scope_too),
        cmocka_unit_test(a_free_after_the_destroy_does_nothing_however_many_come_and_go),
        cmocka_unit_test(a_giant_may_lie_where_a_destroyed_allocator_did),
        cmocka_unit_test(one_allocator_too_many_refuses_and_says_so),
        cmocka_unit_test(what_does_not_fit_comes_from_the_programs_heap_until_it_is_freed),
        cmocka_unit_test(what_does_not_fit_comes_from_a_heap_that_is_the_fallback),
        cmocka_unit_test(the_c_librarys_allocator_gives_no_block_of_an_open_scope),
        cmocka_unit_test(any_other_fallback_refuses_and_says_so),
    };
    const struct CMUnitTest checks[] = {
        cmocka_unit_test(checks_pass_blocks_that_are_freed_in_time),
        cmocka_unit_test(checks_warn_once_of_a_block_that_a_rewind_takes),
        cmocka_unit_test(checks_stop_a_free_after_the_reset),
        cmocka_unit_test(checks_stop_a_read_after_the_reset),
    };
    int status = cmocka_run_group_tests(tests, NULL, NULL);
    return status != EXIT_FAILURE && NEAP_WITH_CHECKS ? cmocka_run_group_tests(checks, NULL, NULL) : status;
}
