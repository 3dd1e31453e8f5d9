#include "support/fixtures.h"

#include <neap/scratch.h>
#include <neap/text.h>
#include <pthread.h>

// Each level keeps its callee's result in scratch, and returns its own in its caller's.
static char *nested_brackets(neap_scratch *scratch, neap_arena *result, int depth) {
    neap_arena *temporary = neap_scratch_arena(scratch, result);
    neap_mark mark = neap_arena_mark(temporary);
    char *inner = depth ? nested_brackets(scratch, temporary, depth - 1) : "";
    char *text = neap_arena_printf(result, "(%d%s)", depth, inner);
    neap_arena_rewind(temporary, mark);
    filled_block(temporary, 100, 1, '#'); // what the next user of this scratch would do
    neap_arena_rewind(temporary, mark);
    return text;
}

TEST(a_result_survives_its_callees_scratch_at_any_depth) {
    neap_scratch scratch;
    require_ok(neap_scratch_init(&scratch, &(neap_desc){.size = 1000}));
    assert_string_equal(nested_brackets(&scratch, neap_scratch_arena(&scratch, NULL), 4), "(4(3(2(1(0)))))");
    assert_int_equal(neap_scratch_stats(&scratch).used, 16);
    neap_scratch_destroy(&scratch);
}

TEST(the_two_arenas_halve_a_buffer) {
    static unsigned char buffer[201];
    neap_scratch scratch;
    require_ok(neap_scratch_init(&scratch, &(neap_desc){.buffer = buffer, .size = sizeof buffer}));
    neap_arena *first = neap_scratch_arena(&scratch, NULL);
    neap_arena *second = neap_scratch_arena(&scratch, first);
    assert_ptr_equal(neap_scratch_arena(&scratch, second), first);
    assert_ptr_equal(neap_arena_alloc(first, 30, 1), buffer);
    assert_ptr_equal(neap_arena_alloc(second, 100, 1), buffer + 100);
    assert_null(neap_arena_alloc(first, 80, 1));
    assert_stats(neap_scratch_stats(&scratch), .capacity = 100, .used = 100, .peak = 100, .allocs = 2,
                 .failures = 1, .wanted = 110);
    neap_scratch_reset(&scratch);
    assert_int_equal(neap_scratch_stats(&scratch).used, 0);
    neap_scratch_destroy(&scratch);
}

TEST(each_arena_grows_to_half_of_max_size) {
    neap_scratch scratch;
    require_ok(neap_scratch_init(&scratch, &(neap_desc){.max_size = MIB}));
    neap_arena *arena = NULL;
    for (int i = 0; i < 2; i++) {
        arena = neap_scratch_arena(&scratch, arena);
        filled_block(arena, MIB / 2, 1, 0);
        assert_null(neap_arena_alloc(arena, 1, 1));
    }
    neap_scratch_destroy(&scratch);
}

// ---- The per-thread scratch ------------------------------------------------------------------------------
// cmocka's assertions work on the main thread only, so the others report what they saw.

static void run_thread(void *(*body)(void *), void *context) {
    pthread_t thread;
    require(pthread_create(&thread, NULL, body, context) == 0);
    require(pthread_join(thread, NULL) == 0);
}

static void *take_a_block(void *block) {
    *(void **)block = neap_arena_alloc(neap_scratch_arena(neap_thread_scratch(), NULL), MIB, 1);
    return NULL;
}

TEST(each_thread_has_its_own_scratch_until_it_exits) {
    void *mine, *theirs;
    take_a_block(&mine);
    run_thread(take_a_block, &theirs);
    require(mine && theirs);
    assert_int_equal(neap_scratch_stats(neap_thread_scratch()).allocs, 1);
    assert_true(is_mapped(mine));
    assert_false(is_mapped(theirs));
}

typedef struct {
    neap_arena parent;
    neap_result empty, first, second;
    uint64_t capacity, parent_used;
} own_setup;

static void *set_up_own_scratch(void *context) {
    own_setup *seen = context;
    neap_desc desc = {.size = 600, .parent = neap_arena_allocator(&seen->parent)};
    seen->empty = neap_thread_scratch_init(NULL);
    seen->first = neap_thread_scratch_init(&desc);
    seen->second = neap_thread_scratch_init(&desc);
    seen->capacity = neap_scratch_stats(neap_thread_scratch()).capacity;
    seen->parent_used = neap_arena_stats(&seen->parent).used;
    return NULL;
}

TEST(a_thread_may_set_its_scratch_up_once) {
    own_setup seen;
    require_ok(neap_arena_init(&seen.parent, &(neap_desc){.size = 4096}));
    run_thread(set_up_own_scratch, &seen);
    assert_int_equal(seen.empty, NEAP_BAD_ARGUMENT);
    assert_int_equal(seen.first, NEAP_OK);
    assert_int_equal(seen.second, NEAP_BAD_ARGUMENT);
    assert_int_equal(seen.capacity, 300);
    assert_int_equal(seen.parent_used, 600);
    assert_int_equal(neap_arena_stats(&seen.parent).used, 0);
    neap_arena_destroy(&seen.parent);
}

static void take_a_block_at_exit(void *block) {
    take_a_block(block);
}

// The key is made after neap's own, so its destructor runs when the scratch is already gone.
static void *use_scratch_while_exiting(void *block) {
    pthread_key_t key;
    neap_thread_scratch();
    if (pthread_key_create(&key, take_a_block_at_exit) == 0)
        pthread_setspecific(key, block);
    return NULL;
}

TEST(scratch_used_by_a_later_thread_destructor_is_released_too) {
    void *block = NULL;
    run_thread(use_scratch_while_exiting, &block);
    require(block);
    assert_false(is_mapped(block));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_result_survives_its_callees_scratch_at_any_depth),
        cmocka_unit_test(the_two_arenas_halve_a_buffer),
        cmocka_unit_test(each_arena_grows_to_half_of_max_size),
        cmocka_unit_test(each_thread_has_its_own_scratch_until_it_exits),
        cmocka_unit_test(a_thread_may_set_its_scratch_up_once),
        cmocka_unit_test(scratch_used_by_a_later_thread_destructor_is_released_too),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
