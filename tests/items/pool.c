#include "support/fixtures.h"

#include <neap/pool.h>

static alignas(64) unsigned char buffer[4096];

static void init_pool(neap_pool *pool, size_t size, size_t align, uint32_t capacity) {
    neap_desc desc = {.buffer = buffer, .size = sizeof buffer};
    require_ok(neap_pool_init(pool, neap_layout_of(size, align), capacity, &desc));
}

TEST(an_item_costs_its_aligned_size_and_at_least_a_pointer) {
    assert_int_equal(neap_pool_bytes(neap_layout_of(64, 16), 100), 6400 + 15);
    assert_int_equal(neap_pool_bytes(neap_layout_of(20, 16), 100), 3200 + 15);
    assert_int_equal(neap_pool_bytes(neap_layout_of(9, 1), 100), 900);
    assert_int_equal(neap_pool_bytes(neap_layout_of(1, 1), 100), 100 * sizeof(void *));
}

TEST(the_item_freed_last_is_reused_first) {
    neap_pool pool;
    init_pool(&pool, 16, 16, 4);
    for (int i = 0; i < 3; i++)
        assert_ptr_equal(neap_pool_alloc(&pool), buffer + 16 * i);
    neap_pool_free(&pool, buffer + 32);
    neap_pool_free(&pool, buffer);
    assert_ptr_equal(neap_pool_alloc(&pool), buffer);
    assert_ptr_equal(neap_pool_alloc(&pool), buffer + 32);
    assert_ptr_equal(neap_pool_alloc(&pool), buffer + 48);
    assert_null(neap_pool_alloc(&pool));
    assert_stats(neap_pool_stats(&pool), .capacity = 4, .used = 4, .peak = 4, .allocs = 6, .failures = 1,
                 .wanted = 5);
    neap_pool_destroy(&pool);
}

TEST(an_address_outside_the_pool_is_not_freed) {
    neap_pool pool;
    require_ok(
        neap_pool_init(&pool, neap_layout_of(16, 16), 2, &(neap_desc){.buffer = buffer + 16, .size = 32}));
    void *items[] = {buffer, NULL, buffer + 48, neap_pool_alloc(&pool)};
    for (size_t i = 0; i < 3; i++)
        neap_pool_free(&pool, items[i]);
    assert_int_equal(neap_pool_stats(&pool).used, 1);
    neap_pool_free_many(&pool, items, 4);
    assert_int_equal(neap_pool_stats(&pool).used, 0);
    assert_ptr_equal(neap_pool_alloc(&pool), buffer + 16);
    assert_ptr_equal(neap_pool_alloc(&pool), buffer + 32);
    neap_pool_destroy(&pool);
}

TEST(a_batch_is_granted_whole_or_not_at_all) {
    neap_pool pool;
    init_pool(&pool, 8, 8, 5);
    void *items[6] = {0};
    assert_false(neap_pool_alloc_many(&pool, items, 6));
    assert_null(items[0]);
    assert_stats(neap_pool_stats(&pool), .capacity = 5, .failures = 1, .wanted = 6);
    assert_true(neap_pool_alloc_many(&pool, items, 5));
    assert_true(neap_pool_alloc_many(&pool, NULL, 0));
    assert_ptr_equal(items[4], buffer + 32);
    neap_pool_destroy(&pool);
}

TEST(wanted_counts_the_refusals_of_one_turnover_not_of_all_time) {
    neap_pool pool;
    init_pool(&pool, 8, 8, 10);
    for (int wave = 0; wave < 5; wave++) {
        void *items[13];
        for (size_t i = 0; i < 13; i++)
            items[i] = neap_pool_alloc(&pool);
        neap_pool_free_many(&pool, items, 13);
    }
    assert_stats(neap_pool_stats(&pool), .capacity = 10, .peak = 10, .allocs = 50, .failures = 15,
                 .wanted = 13);
    neap_pool_destroy(&pool);
}

TEST(as_a_parent_it_grants_what_fits_in_an_item) {
    neap_pool pool;
    init_pool(&pool, 64, 16, 2);
    neap_allocator parent = neap_pool_allocator(&pool);
    assert_null(parent.resize(parent.self, NULL, 0, 65, 1));
    assert_null(parent.resize(parent.self, NULL, 0, 1, 32));
    assert_ptr_equal(parent.resize(parent.self, NULL, 0, 10, 8), buffer);
    assert_ptr_equal(parent.resize(parent.self, buffer, 10, 64, 16), buffer);
    parent.release(parent.self, buffer, 64, 16);
    assert_stats(neap_pool_stats(&pool), .capacity = 2, .peak = 1, .allocs = 1, .failures = 2, .wanted = 1);
    neap_pool_destroy(&pool);
}

// ---- Random operations beside a model --------------------------------------------------------------------

enum { CAPACITY = 60, LARGEST_BATCH = 19 };

// One stack of all the items: the live ones below `stats.used`, and above them the free ones in their order.
typedef struct {
    neap_pool pool;
    size_t item_size, stride;
    unsigned char *items[CAPACITY];
    neap_stats stats;
    uint64_t seed;
} pool_model;

static int fill_of(const pool_model *model, const unsigned char *item) {
    return (int)((size_t)(item - buffer) / model->stride);
}

static void model_reset(pool_model *model) {
    neap_pool_reset(&model->pool);
    for (size_t i = 0; i < CAPACITY; i++)
        model->items[i] = buffer + i * model->stride;
    model->stats.used = 0;
}

static void model_alloc(pool_model *model, size_t count) {
    void *items[LARGEST_BATCH];
    bool granted = count == 1 ? (items[0] = neap_pool_alloc(&model->pool)) != NULL
                              : neap_pool_alloc_many(&model->pool, items, count);
    assert_int_equal(granted, model->stats.used + count <= CAPACITY);
    model->stats.failures += !granted;
    for (size_t i = 0; granted && i < count; i++) {
        assert_ptr_equal(items[i], model->items[model->stats.used++]);
        memset(items[i], fill_of(model, items[i]), model->item_size);
        model->stats.allocs++;
    }
    if (model->stats.used > model->stats.peak)
        model->stats.peak = model->stats.used;
}

static void model_free(pool_model *model, size_t count) {
    void *items[LARGEST_BATCH] = {0};
    for (size_t i = 0; i < count && model->stats.used > 0; i++) {
        unsigned char **victim = &model->items[random_below(&model->seed, (uint32_t)model->stats.used)];
        assert_true(is_filled_with(*victim, model->item_size, fill_of(model, *victim)));
        items[i] = *victim;
        *victim = model->items[--model->stats.used];
        model->items[model->stats.used] = items[i];
    }
    if (count == 1)
        neap_pool_free(&model->pool, items[0]);
    else
        neap_pool_free_many(&model->pool, items, count);
}

static void model_step(pool_model *model) {
    size_t count = random_below(&model->seed, 3) == 0 ? 1 : random_below(&model->seed, LARGEST_BATCH + 1);
    uint32_t choice = random_below(&model->seed, 200);
    if (choice == 0)
        model_reset(model);
    else if (choice < 110)
        model_alloc(model, count);
    else
        model_free(model, count);
    neap_stats stats = neap_pool_stats(&model->pool);
    assert_true(stats.failures ? stats.wanted > CAPACITY : stats.wanted == stats.peak);
    model->stats.wanted = stats.wanted;
    assert_memory_equal(&stats, &model->stats, sizeof stats);
}

TEST(random_operations_match_a_stack_of_items) {
    const struct {
        size_t size, align, stride;
    } shapes[] = {{1, 1, sizeof(void *)}, {9, 1, 9}, {12, 4, 12}, {20, 16, 32}, {64, 64, 64}};
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        pool_model model = {.item_size = shapes[i].size, .stride = shapes[i].stride, .seed = i};
        model.stats.capacity = CAPACITY;
        init_pool(&model.pool, shapes[i].size, shapes[i].align, CAPACITY);
        model_reset(&model);
        for (int step = 0; step < 20000; step++)
            model_step(&model);
        neap_pool_destroy(&model.pool);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_item_costs_its_aligned_size_and_at_least_a_pointer),
        cmocka_unit_test(the_item_freed_last_is_reused_first),
        cmocka_unit_test(an_address_outside_the_pool_is_not_freed),
        cmocka_unit_test(a_batch_is_granted_whole_or_not_at_all),
        cmocka_unit_test(wanted_counts_the_refusals_of_one_turnover_not_of_all_time),
        cmocka_unit_test(as_a_parent_it_grants_what_fits_in_an_item),
        cmocka_unit_test(random_operations_match_a_stack_of_items),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
