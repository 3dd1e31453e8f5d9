// The thread caches, under a shared pool: a cache holds 4 items, and a batch 2.
#include "explorer.h"

#include <neap/pool.h>

enum { CAPACITY = 32 };

static neap_pool pool;
static void *items[CAPACITY], *held[CAPACITY];
static unsigned live;

// A byte stands for each item, since a free one holds a link.
static unsigned char *byte_of(void *const *item) {
    return memory + (item - (void *const *)items);
}

static void *take(void) {
    void *item = neap_pool_alloc(&pool);
    live += item && own(byte_of(item), 1);
    return item;
}

static void give(void *item) {
    if (!item)
        return;
    disown(byte_of(item), 1);
    live--;
    neap_pool_free(&pool, item);
}

// Thread 0 holds `count` items, and every thread has an empty cache.
static void open_pool(unsigned count) {
    neap_desc desc = {.buffer = items, .size = sizeof items, .flags = NEAP_SHARED};
    neap_pool_init(&pool, NEAP_LAYOUT(void *), CAPACITY, &desc);
    for (acting_thread = MOST_THREADS; acting_thread-- > 0;)
        neap_pool_free(&pool, neap_pool_alloc(&pool));
    acting_thread = live = 0;
    neap_pool_reset(&pool);
    for (unsigned i = 0; i < count; i++)
        held[i] = take();
}

static void check_outcome(void) {
    expect(neap_pool_stats(&pool).used == live, "an item is not counted");
    while (live < CAPACITY && take()) {
    }
    expect(live == CAPACITY, "an item is lost");
    neap_pool_destroy(&pool);
}

// ---- A batch in the depot, whose slot empties and gets another batch with the same first item ------------

static void open_with_a_batch(void) {
    open_pool(6);
    for (unsigned i = 0; i < 5; i++)
        give(held[i]);
    for (unsigned i = 0; i < 3; i++)
        held[i] = take();
}

static void take_it_and_put_back_another(void) {
    void *first = take();
    take();
    for (unsigned i = 0; i < 3; i++)
        give(held[i]);
    give(first);
    give(held[5]);
}

static void take_two(void) {
    take();
    take();
}

// ---- A reclaim while a thread is inside its cache --------------------------------------------------------

static void open_with_the_last_item_cached(void) {
    open_pool(CAPACITY);
    give(held[0]);
    give(held[1]);
    held[1] = take(); // its link is now out of date
    held[0] = take();
    give(held[2]);
}

static void give_one(void) {
    give(held[1]);
}

static void take_all(void) {
    expect(take() != NULL, "a cached item is refused");
    take_two();
}

// ---- A request while a batch is on its way ---------------------------------------------------------------

static unsigned surely_free;

static void open_with_a_full_cache(unsigned batches_in_depot) {
    open_pool(CAPACITY);
    surely_free = 4 + 2 * batches_in_depot;
    for (unsigned i = 0; i < surely_free; i++)
        give(held[i]);
}

static void open_with_a_full_depot(void) {
    open_with_a_full_cache(8);
}

static void open_with_an_empty_depot(void) {
    open_with_a_full_cache(0);
    surely_free = 2; // whatever the other thread has taken by then
}

static void give_the_last(void) {
    give(held[CAPACITY - 1]);
}

static void give_the_last_and_take_three(void) {
    give_the_last();
    take();
    take_two();
}

static void take_what_is_surely_free(void) {
    void *taken[CAPACITY];
    bool is_granted = neap_pool_alloc_many(&pool, taken, surely_free);
    expect(is_granted, "a batch on its way is refused");
    for (unsigned i = 0; is_granted && i < surely_free; i++)
        live += own(byte_of(taken[i]), 1);
}

int main(void) {
    static const scenario scenarios[] = {
        {"depot", open_with_a_batch, {take_it_and_put_back_another, take_two}, check_outcome, 2},
        {"reclaim", open_with_the_last_item_cached, {give_one, take_all}, check_outcome, 2},
        {"to the source",
         open_with_a_full_depot,
         {give_the_last, take_what_is_surely_free},
         check_outcome,
         1},
        {"to the depot",
         open_with_an_empty_depot,
         {give_the_last_and_take_three, take_what_is_surely_free},
         check_outcome,
         2},
    };
    bool holds = true;
    for (size_t i = 0; i < sizeof scenarios / sizeof *scenarios; i++)
        holds &= explore(&scenarios[i]);
    return !holds;
}
