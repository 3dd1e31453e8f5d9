// Random calls on heaps of many shapes, which are mostly near full, against a list of the live blocks.
#include "support/test.h"

#include <neap/checks.h>
#include <neap/heap.h>
#include <stdlib.h>

enum { MOST_BLOCKS = 1500, KIB = 1024, MIB = 1024 * KIB, ROOMY = 48 * MIB };

typedef struct {
    unsigned char *address;
    size_t size, align;
    unsigned char mark;
} block;

typedef struct {
    neap_heap heap;
    block live[MOST_BLOCKS];
    size_t count, largest_size;
    uint64_t seed, refusals;
} model;

typedef struct {
    const unsigned char *end;
    size_t live_count, live_bytes, largest_hole, largest_spare;
    uintptr_t address_sum;
} survey;

static bool add_to_survey(const neap_heap_block *found, void *user) {
    survey *seen = user;
    require((const unsigned char *)found->address >= seen->end);
    seen->end = (const unsigned char *)found->address + found->size;
    if (found->state == NEAP_HEAP_LIVE) {
        seen->live_count++;
        seen->live_bytes += found->size;
        seen->address_sum += (uintptr_t)found->address;
        return true;
    }
    size_t *largest = found->state == NEAP_HEAP_HOLE ? &seen->largest_hole : &seen->largest_spare;
    *largest = found->size > *largest ? found->size : *largest;
    return true;
}

static survey survey_of(const model *it) {
    survey seen = {0};
    require(neap_heap_walk(&it->heap, add_to_survey, &seen));
    return seen;
}

// Both ends of a block are enough to see an overlap, a lost copy or a stray header.
static bool is_marked_byte(size_t at, size_t size) {
    return at < 48 || size - at <= 48;
}

static size_t next_marked_byte(size_t at, size_t size) {
    return at + 1 >= size || is_marked_byte(at + 1, size) ? at + 1 : size - 48;
}

static void assert_marked(block it, const unsigned char *address, size_t kept) {
    for (size_t at = 0; at < it.size && at < kept; at = next_marked_byte(at, it.size))
        require(address[at] == (unsigned char)(it.mark + at));
}

static block marked(model *it, unsigned char *address, size_t size, size_t align) {
    block made = {address, neap_heap_usable_size(&it->heap, address), align, (unsigned char)it->seed};
    require(made.size >= size && neap_is_aligned(address, align) && neap_is_aligned(address, 16));
    for (size_t at = 0; at < made.size; at = next_marked_byte(at, made.size))
        address[at] = (unsigned char)(made.mark + at);
    return made;
}

static size_t random_size(model *it) {
    size_t limit = it->largest_size >> random_below(&it->seed, 12);
    return random_below(&it->seed, (uint32_t)limit + 1);
}

static size_t random_align(model *it) {
    return (size_t)1 << random_below(&it->seed, random_below(&it->seed, 8) ? 5 : 14);
}

static void assert_refusal_is_fair(model *it, size_t size, size_t align) {
    if (it->refusals++ % 16 != 0)
        return;
    survey seen = survey_of(it);
    require(seen.largest_hole * 8 < (size + align) * 9);
    require(align > 16 || seen.largest_spare == 0 || seen.largest_spare < size);
}

static void step_alloc(model *it) {
    size_t size = random_size(it), align = random_align(it);
    unsigned char *address = neap_heap_alloc(&it->heap, size, align);
    if (address)
        it->live[it->count++] = marked(it, address, size, align);
    else
        assert_refusal_is_fair(it, size, align);
}

static void step_free(model *it, block *victim) {
    assert_marked(*victim, victim->address, SIZE_MAX);
    neap_heap_free(&it->heap, victim->address);
    *victim = it->live[--it->count];
}

static void step_have_again(model *it, block *victim) {
    neap_heap_free(&it->heap, victim->address);
    unsigned char *address = neap_heap_alloc(&it->heap, victim->size, victim->align);
    require(address);
    *victim = marked(it, address, victim->size, victim->align);
}

static void step_resize(model *it, block *victim) {
    size_t size = random_size(it), align = random_align(it);
    bool must_stay = size <= victim->size && neap_is_aligned(victim->address, align);
    unsigned char *address = neap_heap_resize(&it->heap, victim->address, size, align);
    require(!must_stay || address == victim->address);
    if (address) {
        assert_marked(*victim, address, size);
        // A block that stays may be aligned by chance, and then cannot be had again at that alignment.
        *victim = marked(it, address, size, align > 16 && address == victim->address ? 16 : align);
    } else {
        assert_refusal_is_fair(it, size, align);
    }
}

static void assert_walk_matches(model *it) {
    require(neap_heap_validate(&it->heap));
    survey seen = survey_of(it);
    assert_int_equal(seen.live_count, it->count);
    size_t most_added = it->heap.region.listener ? KIB : 8; // a checked block's usable size is not rounded
    assert_in_range(neap_heap_stats(&it->heap).used, seen.live_bytes,
                    seen.live_bytes + most_added * it->count);
    for (size_t i = 0; i < it->count; i++) {
        seen.live_bytes -= it->live[i].size;
        seen.address_sum -= (uintptr_t)it->live[i].address;
    }
    assert_int_equal(seen.live_bytes, 0);
    assert_int_equal(seen.address_sum, 0);
}

static void assert_largest_request_is_exact(model *it) {
    size_t largest = neap_heap_largest_request(&it->heap);
    require(largest * 8 >= survey_of(it).largest_hole * 7);
    assert_null(neap_heap_alloc(&it->heap, largest + 1, 16));
    void *address = neap_heap_alloc(&it->heap, largest, 16);
    require(address || largest == 0);
    neap_heap_free(&it->heap, address);
}

static void step(model *it, bool is_filling) {
    uint32_t choice = random_below(&it->seed, 10);
    block *victim = &it->live[random_below(&it->seed, (uint32_t)it->count)];
    if (it->count == 0 || (choice < (is_filling ? 6 : 2) && it->count < MOST_BLOCKS))
        step_alloc(it);
    else if (choice == 8)
        step_resize(it, victim);
    else if (choice == 9)
        step_have_again(it, victim);
    else
        step_free(it, victim);
}

static void run_model(neap_desc desc, size_t largest_size) {
    model *it = calloc(1, sizeof *it);
    require(it && neap_heap_init(&it->heap, &desc) == NEAP_OK);
    it->seed = it->largest_size = largest_size;
    size_t whole = neap_heap_largest_request(&it->heap);
    for (unsigned i = 0; i < 40000; i++) {
        step(it, i / 5000 % 2 == 0);
        if (i % 200 == 0)
            assert_walk_matches(it);
        if (i % 70 == 0 && i > 15000) // it would make a heap grow all at once
            assert_largest_request_is_exact(it);
    }
    assert_true(it->refusals > 0 || desc.size == ROOMY);
    while (it->count > 0)
        step_free(it, it->live);
    assert_int_equal(neap_heap_largest_request(&it->heap), whole);
    assert_walk_matches(it);
    neap_heap_destroy(&it->heap);
    free(it);
}

TEST(a_heap_too_small_for_slabs_follows_the_model) {
    static unsigned char buffer[20000];
    run_model((neap_desc){.buffer = buffer + 3, .size = sizeof buffer - 3}, 2 * KIB);
}

TEST(a_heap_of_mostly_slabs_follows_the_model) {
    run_model((neap_desc){.size = 400 * KIB}, 4 * KIB);
    run_model((neap_desc){.size = MIB}, 16 * KIB);
}

TEST(a_heap_with_every_class_follows_the_model) {
    run_model((neap_desc){.size = 4 * MIB}, 64 * KIB);
}

TEST(a_heap_with_room_to_cache_spans_follows_the_model) {
    run_model((neap_desc){.size = ROOMY, .flags = NEAP_LAZY_PAGES}, 128 * KIB);
}

TEST(a_growing_heap_follows_the_model) {
    run_model((neap_desc){.max_size = 5 * MIB + 100}, 128 * KIB);
}

TEST(a_locked_heap_follows_the_model) {
    run_model((neap_desc){.size = MIB, .max_size = 4 * MIB, .flags = NEAP_LOCKED}, 96 * KIB);
}

TEST(a_checked_heap_follows_the_model) {
    static unsigned char buffer[300 * KIB];
    run_model((neap_desc){.buffer = buffer + 5, .size = sizeof buffer - 5, .checks = NEAP_CHECK_ALL},
              8 * KIB);
    run_model((neap_desc){.max_size = MIB, .checks = NEAP_CHECK_ALL}, 32 * KIB);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_heap_too_small_for_slabs_follows_the_model),
        cmocka_unit_test(a_heap_of_mostly_slabs_follows_the_model),
        cmocka_unit_test(a_heap_with_every_class_follows_the_model),
        cmocka_unit_test(a_heap_with_room_to_cache_spans_follows_the_model),
        cmocka_unit_test(a_growing_heap_follows_the_model),
        cmocka_unit_test(a_locked_heap_follows_the_model),
        cmocka_unit_test(a_checked_heap_follows_the_model),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
