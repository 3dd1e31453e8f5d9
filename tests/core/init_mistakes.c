// Each mistake in an init names its own cause, beside the result that it has always had.
#include "support/fixtures.h"

#include <neap/neap.h>

static const char *why;
static char buffer[256];

#define DESC(...) (&(neap_desc){.why = &why, __VA_ARGS__})

static void assert_fails(neap_result result, neap_result expected, const char *words) {
    if (result != expected || !why || !strstr(why, words))
        fail_msg("expected \"%s\", and got %s: %s", words, neap_result_text(result), why ? why : "nothing");
    why = NULL;
}

#define assert_bad(call, words) assert_fails(call, NEAP_BAD_ARGUMENT, words)
#define assert_short(call, words) assert_fails(call, NEAP_NO_MEMORY, words)

TEST(a_mistake_in_the_desc_names_its_field) {
    neap_arena arena, empty = {0};
    neap_ring ring;
    neap_allocator parent = neap_arena_allocator(&empty);
    assert_bad(neap_arena_init(&arena, DESC(.size = 0)), "desc.size is 0");
    assert_bad(neap_arena_init(&arena, DESC(.buffer = buffer)), "the buffer's size");
    assert_bad(neap_arena_init(&arena, DESC(.size = 8, .buffer = buffer, .parent = parent)), "both set");
    assert_bad(neap_arena_init(&arena, DESC(.size = 8, .parent.release = parent.release)), "no resize");
    assert_bad(neap_arena_init(&arena, DESC(.size = 8, .checks = 1U << 30)), "desc.checks");
    assert_bad(neap_arena_init(&arena, DESC(.size = 8, .max_size = 4)), "desc.max_size is less");
    assert_bad(neap_arena_init(&arena, DESC(.size = 8, .max_size = 9, .buffer = buffer)), "cannot grow");
    assert_bad(neap_ring_init(&ring, DESC(.size = 8, .max_size = 9)), "heaps can grow");
    assert_bad(neap_arena_init(&arena, DESC(.size = SIZE_MAX)), "too large");
    assert_short(neap_arena_init(&arena, DESC(.size = 8, .parent = parent)), "desc.parent refused");
    if (SIZE_MAX > UINT32_MAX && !NEAP_EMULATED)
        assert_short(neap_arena_init(&arena, DESC(.size = SIZE_MAX / 4)), "the system refused");
}

TEST(a_flag_that_does_not_apply_is_named) {
    neap_arena arena;
    assert_bad(neap_arena_init(&arena, DESC(.size = 8, .flags = NEAP_LOCKED)), "NEAP_LOCKED");
    assert_bad(neap_arena_init(&arena, DESC(.size = 8, .flags = NEAP_ONE_THREAD)), "NEAP_ONE_THREAD");
    assert_bad(neap_arena_init(&arena, DESC(.size = 8, .flags = NEAP_RECYCLE_OLDEST)), "NEAP_RECYCLE_OLDEST");
    assert_bad(neap_arena_init(&arena, DESC(.size = 8, .flags = 1U << 30)), "not a flag");
    assert_bad(neap_arena_init(&arena, DESC(.size = 8, .buffer = buffer, .flags = NEAP_HUGE_PAGES)),
               "NEAP_HUGE_PAGES");
}

TEST(a_container_names_its_argument) {
    neap_pool pool;
    neap_slots slots;
    neap_table table;
    neap_ranges ranges;
    const neap_layout item = NEAP_LAYOUT(int), swapped = neap_layout_of(4, 12), columns[] = {item, swapped};
    for (unsigned checks = 0; checks <= NEAP_CHECK_OVERRUNS; checks += NEAP_CHECK_OVERRUNS) {
        assert_bad(neap_pool_init(&pool, item, 0, DESC(.checks = checks)), "capacity is 0");
        assert_bad(neap_slots_init(&slots, item, 0, DESC(.checks = checks)), "capacity is 0");
        assert_bad(neap_table_init(&table, columns, 1, 0, DESC(.checks = checks)), "capacity is 0");
        assert_bad(neap_ranges_init(&ranges, 100, 0, DESC(.checks = checks)), "capacity is 0");
        assert_bad(neap_pool_init(&pool, swapped, 1, DESC(.checks = checks)), "power of two");
        assert_bad(neap_slots_init(&slots, swapped, 1, DESC(.checks = checks)), "power of two");
        assert_bad(neap_table_init(&table, columns, 2, 1, DESC(.checks = checks)), "power of two");
    }
    assert_bad(neap_table_init(&table, columns, 0, 1, DESC(.size = 0)), "no columns");
    assert_bad(neap_table_init(&table, columns, 1, UINT32_MAX, DESC(.size = 0)), "too large");
    assert_bad(neap_pool_init(&pool, neap_layout_of(SIZE_MAX / 2, 1), 4, DESC(.size = 0)), "too large");
    assert_short(neap_pool_init(&pool, item, 100, DESC(.size = 8)), "_bytes");
    assert_short(neap_slots_init(&slots, item, 100, DESC(.size = 8, .buffer = buffer)), "_bytes");
}

TEST(each_of_the_others_names_its_own_limit) {
    neap_frames frames;
    assert_bad(neap_frames_init(&frames, 0, 1, 8, DESC(.size = 0)), "workers");
    assert_bad(neap_frames_init(&frames, 1, 0, 8, DESC(.size = 0)), "in_flight");
    assert_bad(neap_frames_init(&frames, 1, 1, 0, DESC(.size = 0)), "arena_size");
    assert_bad(neap_frames_init(&frames, 2, 1, 4096, DESC(.max_size = 4096)), "desc.max_size is less");
    assert_short(neap_frames_init(&frames, 1, 1, 4096, DESC(.size = 8)), "neap_frames_bytes");
    assert_bad(neap_scratch_init(&(neap_scratch){0}, DESC(.size = 0)), "desc.size");
    assert_bad(neap_ring_init_offsets(&(neap_ring){0}, 0, DESC(.size = 0)), "size is 0");
    assert_bad(neap_records_init(&(neap_records){0}, DESC(.size = NEAP_RECORDS_MAX_SIZE + 1)), "MAX_SIZE");
    assert_short(neap_records_init(&(neap_records){0}, DESC(.size = 7)), "8 bytes");
    assert_short(neap_heap_init(&(neap_heap){0}, DESC(.size = 8)), "too small for a heap");
    assert_bad(neap_telemetry_init(&(neap_telemetry){0}, 0, 1, DESC(.size = 0)), "history");
    if (SIZE_MAX > UINT32_MAX)
        assert_bad(neap_double_stack_init(&(neap_double_stack){0}, DESC(.size = SIZE_MAX / 4)), "128 GiB");
}

TEST(an_init_that_succeeds_leaves_why_alone) {
    neap_arena arena;
    require_ok(neap_arena_init(&arena, DESC(.size = sizeof buffer, .buffer = buffer)));
    assert_null(why);
    neap_arena_destroy(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_mistake_in_the_desc_names_its_field),
        cmocka_unit_test(a_flag_that_does_not_apply_is_named),
        cmocka_unit_test(a_container_names_its_argument),
        cmocka_unit_test(each_of_the_others_names_its_own_limit),
        cmocka_unit_test(an_init_that_succeeds_leaves_why_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
