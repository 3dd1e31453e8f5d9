#include "checks/runner/gallery.h"

#include <neap/pool.h>

enum { SIZE = 24, CAPACITY = 10 };

static neap_pool pool;

static unsigned char *open_and_take(void) {
    must(neap_pool_init(&pool, neap_layout_of(SIZE, 8), CAPACITY, &(neap_desc){.name = "sparks"}) == NEAP_OK);
    return neap_pool_alloc(&pool);
}

static void double_free(void) {
    void *item = open_and_take();
    neap_pool_free(&pool, item);
    neap_pool_free(&pool, item);
}

static void double_free_in_a_batch(void) {
    void *item = open_and_take();
    neap_pool_free_many(&pool, (void *[]){item, NULL, item}, 3);
}

static void free_after_reset(void) {
    void *item = open_and_take();
    neap_pool_reset(&pool);
    neap_pool_free(&pool, item);
}

static void foreign_free(void) {
    static double elsewhere;
    open_and_take();
    neap_pool_free(&pool, &elsewhere);
}

static void free_of_the_middle(void) {
    neap_pool_free(&pool, open_and_take() + 8);
}

static void write_after_free(void) {
    void *item = open_and_take();
    neap_pool_free(&pool, item);
    poke(item, 12);
    neap_pool_alloc(&pool);
}

static void read_after_free(void) {
    void *item = open_and_take();
    neap_pool_free(&pool, item);
    peek(item, 0);
}

static void write_after_reset(void) {
    void *item = open_and_take();
    neap_pool_reset(&pool);
    poke(item, 0);
    neap_pool_destroy(&pool);
}

static void overrun(void) {
    void *item = open_and_take();
    poke(item, SIZE);
    neap_pool_free(&pool, item);
}

static void leak(void) {
    open_and_take();
    neap_pool_free(&pool, neap_pool_alloc(&pool));
    neap_pool_alloc(&pool);
    neap_pool_destroy(&pool);
}

static void *churn_for_ever(void *context) {
    for (int round = 0; round < RACE_ROUNDS; round++)
        neap_pool_free(context, neap_pool_alloc(context));
    return NULL;
}

static void two_threads(void) {
    open_and_take();
    race(churn_for_ever, &pool);
}

static void odd_items_fill_a_stack_buffer(void) {
    char buffer[11 * CAPACITY];
    neap_desc desc = {.buffer = buffer, .size = sizeof buffer};
    must(neap_pool_init(&pool, neap_layout_of(11, 1), CAPACITY, &desc) == NEAP_OK);
    void *items[CAPACITY];
    must(neap_pool_alloc_many(&pool, items, CAPACITY));
    for (size_t i = 0; i < CAPACITY; i += 2)
        neap_pool_free(&pool, items[i]);
    for (size_t i = 1; i < CAPACITY; i += 2)
        memset(items[i], 1, 11);
    neap_pool_destroy(&pool);
    for (size_t i = 0; i < sizeof buffer; i++)
        poke(buffer, i);
}

static void a_copy_of_the_struct(void) {
    open_and_take();
    neap_pool copy = pool;
    neap_pool_alloc(&copy);
}

const planted_bug planted_bugs[] = {
    {BUG(double_free), "frees", "pool \"sparks\": free of 0x*, which is free already"},
    {BUG(double_free_in_a_batch), "frees", "pool \"sparks\": free of 0x*, which is free already"},
    {BUG(free_after_reset), "frees", "pool \"sparks\": free of 0x*, which is free already"},
    {BUG(foreign_free), "frees", "pool \"sparks\": free of 0x*, which is not its own"},
    {BUG(free_of_the_middle), "frees", "pool \"sparks\": free of 0x*, which is in the middle of a block"},
    {BUG(write_after_free), "frees", "pool \"sparks\": write to byte 12 of the freed block at *", true},
    {BUG(write_after_reset), "frees", "pool \"sparks\": write to byte 0 of the freed block at *", true},
    {BUG(read_after_free), .is_seen_by_tools = true},
    {BUG(overrun), "overruns", "pool \"sparks\": write to byte 24 of the block of 24 bytes at *", true},
    {BUG(leak), "leaks", "pool \"sparks\": 2 still live at destroy, the first at *"},
    {BUG(two_threads), "threads", "pool \"sparks\": two threads in it at once", .needs_its_check = true},
    {BUG(odd_items_fill_a_stack_buffer), .is_innocent = true},
    {BUG(a_copy_of_the_struct), "calls", "pool \"sparks\": call on a copy of it"},
    {0},
};
