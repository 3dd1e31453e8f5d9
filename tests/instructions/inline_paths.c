// What the inline paths cost when the allocator is in memory and the result is stored. Each budget is the
// higher of gcc 12's and clang 14's counts on x86-64, and a quarter more; a call out of line exceeds it.
#include "support/fixtures.h"
#include "support/observe.h"
#include "support/test.h"

#include <neap/neap.h>

#define SPARK_FIELDS(X) X(float, heat) X(uint64_t, owner)
NEAP_TYPED_TABLE(spark_table, SPARK_FIELDS);

typedef struct {
    neap_arena arena;
    neap_pool pool;
    neap_heap heap;
    neap_slots slots;
    spark_table sparks;
    neap_records records;
    neap_records_view view;
    neap_atomic_arena atomic_arena;
    neap_double_stack stack;
    neap_ring ring, offsets;
    volatile uint64_t offset;
    neap_handle handle;
    size_t size, count;
    void *volatile block;
} fixture;

static fixture all;

static int set_up(void **state) {
    (void)state;
    all.size = 40;
    const neap_desc sized = {.size = 1 << 20}, one_thread = {.size = 1 << 20, .flags = NEAP_ONE_THREAD};
    return neap_arena_init(&all.arena, &sized) != NEAP_OK ||
           neap_atomic_arena_init(&all.atomic_arena, &sized) != NEAP_OK ||
           neap_double_stack_init(&all.stack, &one_thread) != NEAP_OK ||
           neap_ring_init(&all.ring, &sized) != NEAP_OK ||
           neap_ring_init_offsets(&all.offsets, 1 << 20, NULL) != NEAP_OK ||
           neap_pool_init(&all.pool, neap_layout_of(48, 16), 10, NULL) != NEAP_OK ||
           spark_table_init(&all.sparks, 200, NULL) != NEAP_OK ||
           neap_slots_init(&all.slots, neap_layout_of(48, 16), 200, NULL) != NEAP_OK;
}

static int tear_down(void **state) {
    (void)state;
    neap_arena_destroy(&all.arena);
    neap_atomic_arena_destroy(&all.atomic_arena);
    neap_double_stack_destroy(&all.stack);
    neap_ring_destroy(&all.ring);
    neap_ring_destroy(&all.offsets);
    neap_pool_destroy(&all.pool);
    neap_slots_destroy(&all.slots);
    spark_table_destroy(&all.sparks);
    return 0;
}

#define WORK(name)                                                                                           \
    static inline void name##_on(fixture *f);                                                                \
    static void name(void *context) {                                                                        \
        name##_on(context);                                                                                  \
    }                                                                                                        \
    static inline void name##_on(fixture *f)

static void do_nothing(void *context) {
    (void)context;
}

static uint64_t cost_of(observed_work *work) {
#ifndef __x86_64__
    print_message("The budgets are for x86-64.\n");
    only_if(false);
#endif
    return count_instructions(work, &all) - count_instructions(do_nothing, NULL);
}

// Of one more round of a loop that runs `all.count` times.
static uint64_t cost_of_a_round(observed_work *work) {
    all.count = 100;
    uint64_t longer = cost_of(work);
    all.count = 50;
    return (longer - cost_of(work)) / 50;
}

static void assert_budget(uint64_t instructions, uint64_t budget) {
    print_message("%d instructions\n", (int)instructions);
    assert_in_range(instructions, 1, budget);
}

WORK(arena_alloc) {
    f->block = neap_arena_alloc(&f->arena, f->size, 16);
}

TEST(an_arena_allocates_inline) {
    assert_budget(cost_of(arena_alloc), 18);
}

WORK(arena_alloc_on_a_mark) {
    neap_mark mark = neap_arena_mark(&f->arena);
    f->block = neap_arena_alloc(&f->arena, f->size, 16);
    neap_arena_rewind(&f->arena, mark);
}

TEST(an_arena_marks_and_rewinds_inline) {
    assert_budget(cost_of(arena_alloc_on_a_mark), 66);
}

// The store through each block is what would force an arena's fields back to memory.
static inline __attribute__((always_inline)) void fill_and_close(fixture *f, neap_cursor cursor) {
    size_t size = f->size;
    for (size_t left = f->count; left > 0; left--) {
        char *block = neap_cursor_alloc(&cursor, size, 16);
        if (!block)
            break;
        *block = 1;
    }
    neap_cursor_close(&cursor);
}

WORK(cursor_loop) {
    fill_and_close(f, neap_arena_cursor(&f->arena));
}

TEST(a_cursor_stays_in_registers) {
    assert_budget(cost_of_a_round(cursor_loop), 18);
}

WORK(lease_loop) {
    fill_and_close(f, neap_atomic_arena_lease(&f->atomic_arena, 8192));
}

TEST(a_lease_stays_in_registers) {
    assert_budget(cost_of_a_round(lease_loop), 15);
}

WORK(low_alloc) {
    f->block = neap_double_stack_alloc(&f->stack, NEAP_LOW, f->size, 16);
}

WORK(high_alloc) {
    f->block = neap_double_stack_alloc(&f->stack, NEAP_HIGH, f->size, 16);
}

TEST(a_double_stack_for_one_thread_allocates_inline) {
    assert_budget(cost_of(low_alloc), 25);
    assert_budget(cost_of(high_alloc), 24);
}

WORK(ring_alloc) {
    f->block = neap_ring_alloc(&f->ring, f->size, 16);
}

WORK(ring_alloc_offset) {
    f->offset = neap_ring_alloc_offset(&f->offsets, f->size, 16);
}

TEST(a_ring_allocates_inline) {
    ring_alloc(&all); // a drained ring's first block opens the path
    assert_budget(cost_of(ring_alloc), 28);
    ring_alloc_offset(&all);
    assert_budget(cost_of(ring_alloc_offset), 28);
}

WORK(pool_alloc) {
    f->block = neap_pool_alloc(&f->pool);
}

WORK(pool_free) {
    neap_pool_free(&f->pool, f->block);
}

TEST(a_pool_allocates_and_frees_inline) {
    assert_budget(cost_of(pool_alloc), 20); // an item never used
    pool_alloc(&all);
    assert_budget(cost_of(pool_free), 12);
    pool_free(&all);
    assert_budget(cost_of(pool_alloc), 14);
}

WORK(pool_cursor_loop) {
    neap_pool_cursor cursor = neap_pool_cursor_open(&f->pool);
    for (size_t left = f->count; left > 0; left--) {
        f->block = neap_pool_cursor_alloc(&cursor);
        neap_pool_cursor_free(&cursor, f->block);
    }
    neap_pool_cursor_close(&cursor);
}

TEST(a_pool_cursor_stays_in_registers) {
    pool_cursor_loop(&all);
    assert_budget(cost_of_a_round(pool_cursor_loop), 20);
}

WORK(heap_alloc) {
    f->block = neap_heap_alloc(&f->heap, f->size, 16);
}

WORK(heap_free) {
    neap_heap_free(&f->heap, f->block);
}

TEST(a_heap_allocates_and_frees_a_small_block_inline) {
    require_ok(neap_heap_init(&all.heap, &(neap_desc){.size = 1 << 20}));
    heap_alloc(&all);
    assert_budget(cost_of(heap_free), 25);
    heap_free(&all);
    assert_budget(cost_of(heap_alloc), 34);
    neap_heap_destroy(&all.heap);
}

WORK(slots_add) {
    f->handle = neap_slots_add(&f->slots);
}

WORK(slots_get) {
    f->block = neap_slots_get(&f->slots, f->handle);
}

WORK(slots_remove) {
    neap_slots_remove(&f->slots, f->handle);
}

TEST(slots_add_look_up_and_remove_inline) {
    assert_budget(cost_of(slots_add), 26); // a slot never used
    slots_add(&all);
    assert_budget(cost_of(slots_get), 20);
    assert_budget(cost_of(slots_remove), 30);
    slots_remove(&all);
    assert_budget(cost_of(slots_add), 26);
}

WORK(table_add) {
    f->handle = spark_table_add(&f->sparks, (spark_table_row){1, f->size}).untyped;
}

WORK(table_get) {
    f->block = neap_table_get(&f->sparks.table, f->handle, 1);
}

WORK(table_remove_first) {
    spark_table_remove(&f->sparks, (spark_table_handle){f->handle});
}

TEST(a_typed_table_adds_looks_up_and_removes_inline) {
    assert_budget(cost_of(table_add), 50);
    table_add(&all);
    table_add(&all);
    all.handle = neap_table_handle_of(&all.sparks.table, 0);
    assert_budget(cost_of(table_get), 25);
    assert_budget(cost_of(table_remove_first), 60);
}

WORK(records_add) {
    f->block = neap_records_add(&f->records, f->size, 1, NULL);
}

WORK(records_view_get) {
    f->block = (void *)neap_records_view_get(&f->view, (uint32_t)f->count, &f->size);
}

TEST(a_packet_is_written_and_read_inline) {
    unsigned char packet[1200];
    size_t size;
    require_ok(
        neap_records_init(&all.records, &(neap_desc){.size = sizeof packet, .flags = NEAP_ONE_THREAD}));
    assert_budget(cost_of(records_add), 64);
    records_add(&all);
    require_ok(neap_records_pack(&all.records, packet, sizeof packet, &size));
    require_ok(neap_records_open(&all.view, packet, size));
    all.count = 0;
    assert_budget(cost_of(records_view_get), 33);
    neap_records_destroy(&all.records);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_arena_allocates_inline),
        cmocka_unit_test(an_arena_marks_and_rewinds_inline),
        cmocka_unit_test(a_cursor_stays_in_registers),
        cmocka_unit_test(a_lease_stays_in_registers),
        cmocka_unit_test(a_double_stack_for_one_thread_allocates_inline),
        cmocka_unit_test(a_ring_allocates_inline),
        cmocka_unit_test(a_pool_allocates_and_frees_inline),
        cmocka_unit_test(a_pool_cursor_stays_in_registers),
        cmocka_unit_test(a_heap_allocates_and_frees_a_small_block_inline),
        cmocka_unit_test(slots_add_look_up_and_remove_inline),
        cmocka_unit_test(a_typed_table_adds_looks_up_and_removes_inline),
        cmocka_unit_test(a_packet_is_written_and_read_inline),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
