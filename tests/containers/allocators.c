// The three containers on neap's own allocators.
#include <neap/neap.h>

#include "support/fixtures.h"

NEAP_TYPED_ARRAY(ints, int);
NEAP_TYPED_MAP(squares, int, int);

typedef struct {
    ints array;
    squares map;
    neap_string string;
} trio;

// Grows all three by turns until each has been refused, checks them, and destroys them. Returns their items.
static size_t fill_until_refused(neap_allocator allocator) {
    trio all;
    ints_init(&all.array, allocator);
    squares_init(&all.map, allocator);
    neap_string_init(&all.string, allocator);
    for (bool has_grown = true; has_grown;) {
        has_grown = ints_push(&all.array, (int)all.array.count);
        has_grown |= squares_put(&all.map, (int)all.map.count, -(int)all.map.count) != NULL;
        has_grown |= neap_string_push(&all.string, (char)('a' + all.string.length % 26));
    }
    for (size_t i = 0; i < all.array.count; i++)
        require(all.array.items[i] == (int)i);
    for (size_t i = 0; i < all.map.count; i++)
        require(*squares_get(&all.map, (int)i) == -(int)i);
    for (size_t i = 0; i <= all.string.length; i++)
        require(all.string.text[i] == (i < all.string.length ? (char)('a' + i % 26) : '\0'));
    require(all.array.count > 0 && all.map.count > 0 && all.string.length > 0);
    size_t items = all.array.count + all.map.count + all.string.length;
    ints_destroy(&all.array);
    squares_destroy(&all.map);
    neap_string_destroy(&all.string);
    return items;
}

static const neap_desc small = {.size = 128 * KIB};

TEST(a_heap_and_a_pool_get_everything_back) {
    neap_heap heap;
    require_ok(neap_heap_init(&heap, &small));
    assert_true(fill_until_refused(neap_heap_allocator(&heap)) > 4000);
    assert_true(neap_heap_stats(&heap).used == 0 && neap_heap_validate(&heap));
    neap_heap_destroy(&heap);

    neap_pool pool;
    require_ok(neap_pool_init(&pool, neap_layout_of(512, 16), 3, NULL));
    assert_int_equal(fill_until_refused(neap_pool_allocator(&pool)), 128 + 26 + 511);
    assert_true(neap_pool_stats(&pool).used == 0 && neap_pool_validate(&pool));
    neap_pool_destroy(&pool);
}

TEST(they_share_an_arena_or_a_stack_even_with_no_release) {
    neap_arena arena;
    require_ok(neap_arena_init(&arena, &small));
    neap_allocator allocator = neap_arena_allocator(&arena);
    size_t items = fill_until_refused(allocator);
    neap_arena_reset(&arena);
    allocator.release = NULL;
    assert_true(items > 4000 && fill_until_refused(allocator) == items && neap_arena_validate(&arena));
    neap_arena_destroy(&arena);

    neap_atomic_arena shared;
    require_ok(neap_atomic_arena_init(&shared, &small));
    assert_true(fill_until_refused(neap_atomic_arena_allocator(&shared)) > 4000);
    neap_atomic_arena_destroy(&shared);

    neap_double_stack stack;
    require_ok(neap_double_stack_init(&stack, &small));
    assert_true(fill_until_refused(neap_double_stack_allocator(&stack, NEAP_HIGH)) > 4000);
    assert_true(neap_double_stack_validate(&stack));
    neap_double_stack_destroy(&stack);
}

TEST(the_last_block_of_an_arena_grows_in_place) {
    neap_arena arena;
    require_ok(neap_arena_init(&arena, &(neap_desc){.size = MIB}));
    trio all;
    ints_init(&all.array, neap_arena_allocator(&arena));
    squares_init(&all.map, neap_arena_allocator(&arena));
    neap_string_init(&all.string, neap_arena_allocator(&arena));

    for (int i = 0; i < 5000; i++)
        require(ints_push(&all.array, i));
    require(ints_trim(&all.array));
    assert_in_range(neap_arena_stats(&arena).used, 20000, 20064); // with a red zone, under checks
    for (int i = 0; i < 5000; i++)
        require(neap_string_printf(&all.string, "%4d", i));
    require(neap_string_trim(&all.string));
    assert_in_range(neap_arena_stats(&arena).used, 40001, 40129);
    for (int i = 0; i < 5000; i++)
        require(squares_put(&all.map, i, i * i));
    assert_true(neap_arena_stats(&arena).allocs == 3 && squares_validate(&all.map));

    squares_destroy(&all.map);
    assert_in_range(neap_arena_stats(&arena).used, 40001, 40144);
    neap_arena_destroy(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_heap_and_a_pool_get_everything_back),
        cmocka_unit_test(they_share_an_arena_or_a_stack_even_with_no_release),
        cmocka_unit_test(the_last_block_of_an_arena_grows_in_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
