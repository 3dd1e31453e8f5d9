// What is granted and what is refused: promises 1 to 4, 7 and 8 in docs/promises.md.
#include "conformance/fixture.h"

TEST(a_buffer_is_packed_to_the_byte) {
    only_if(has(PACKS_A_BUFFER) && !fixture_checks);
    alignas(16) unsigned char buffer[30];
    fixture it;
    fixture_prepare(&it, ON_PAGES);
    it.desc.buffer = buffer;
    it.desc.size = sizeof buffer;
    assert_int_equal(subject.init(it.self, &it.desc), NEAP_OK);
    grant block;
    assert_ptr_equal(must_alloc(&it, 10, 1).address, buffer);
    assert_false(try_alloc(&it, 15, 16, &block));
    assert_ptr_equal(must_alloc(&it, 14, 16).address, buffer + 16);
    assert_false(try_alloc(&it, 1, 1, &block));
    assert_int_equal(stats_of(&it).used, 30);
    fixture_close(&it);
}

TEST(capacity_n_holds_n_items) {
    only_if(has(HOLDS_ITEMS));
    for (source where = 0; where < SOURCE_COUNT; where++) {
        fixture it;
        fixture_open(&it, where);
        for (unsigned i = 0; i < SUBJECT_ITEMS; i++)
            stamp(must_alloc(&it, 0, 1), i);
        grant block;
        assert_false(try_alloc(&it, 0, 1, &block));
        neap_stats stats = stats_of(&it);
        assert_int_equal(stats.capacity, SUBJECT_ITEMS);
        assert_int_equal(stats.peak, SUBJECT_ITEMS);
        assert_int_equal(stats.wanted, SUBJECT_ITEMS + 1);
        fixture_close(&it);
    }
}

TEST(an_empty_allocator_grants_its_whole_size) {
    only_if(has(GRANTS_ITS_CAPACITY));
    for (source where = 0; where < SOURCE_COUNT; where++) {
        fixture it;
        fixture_open(&it, where);
        size_t capacity = (size_t)stats_of(&it).capacity;
        grant block;
        assert_false(try_alloc(&it, capacity + 1, 1, &block));
        must_alloc(&it, 100, 1);
        subject.reset(it.self);
        stamp(must_alloc(&it, capacity, 1), 1);
        assert_false(try_alloc(&it, 1, 1, &block));
        fixture_close(&it);
    }
}

static void assert_refused(fixture *it, grant live, size_t size, size_t align) {
    neap_stats before = stats_of(it);
    unsigned heard = it->refusals;
    grant block;
    assert_false(try_alloc(it, size, align, &block));
    assert_memory_equal(it->last_refusal.name, "subject", 7);
    assert_int_equal(it->last_refusal.size, size);
    assert_int_equal(it->last_refusal.align, align);
    if (subject.resize)
        assert_false(subject.resize(it->self, &(grant){live.address, live.offset, live.handle, live.size},
                                    size, align));

    neap_stats after = stats_of(it);
    assert_int_equal(it->refusals - heard, subject.resize ? 2 : 1);
    assert_int_equal(after.failures - before.failures, it->refusals - heard);
    assert_int_equal(after.used, before.used);
    assert_int_equal(after.peak, before.peak);
    assert_int_equal(after.allocs, before.allocs);
}

TEST(a_refusal_changes_nothing_but_the_statistics) {
    only_if(!has(HOLDS_ITEMS));
    const size_t high_bit = SIZE_MAX / 2 + 1;
    const size_t past_32_bits = sizeof(size_t) > 4 ? (size_t)UINT32_MAX + 9 : high_bit + 8;
    const size_t sizes[] = {SUBJECT_BYTES + 1, past_32_bits,  high_bit - 1, high_bit, SIZE_MAX - 4096,
                            SIZE_MAX - 64,     SIZE_MAX - 15, SIZE_MAX - 1, SIZE_MAX};
    fixture it, twin;
    fixture_open(&it, ON_BUFFER);
    fixture_open(&twin, ON_BUFFER);
    grant live = must_alloc(&it, 101, 1), twin_live = must_alloc(&twin, 101, 1);
    stamp(live, 7);

    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        for (size_t align = 1; align <= 4096; align *= 8)
            assert_refused(&it, live, sizes[i], align);
    assert_refused(&it, live, 8, 0);
    if (!has(GIVES_OFFSETS)) {
        assert_refused(&it, live, 8, 3);
        assert_refused(&it, live, 8, 48);
        assert_refused(&it, live, 8, SIZE_MAX);
        assert_refused(&it, live, 8, high_bit);
    }

    assert_stamped(&it, live, 7);
    assert_true(stats_of(&it).wanted > SUBJECT_BYTES);
    assert_int_equal(place_of(must_alloc(&it, 101, 1)) - place_of(live),
                     place_of(must_alloc(&twin, 101, 1)) - place_of(twin_live));
    fixture_close(&it);
    fixture_close(&twin);
}

TEST(the_address_is_aligned_in_any_buffer) {
    for (source where = 0; where < SOURCE_COUNT; where++) {
        if (has(ALIGNS_AS_ITS_BUFFER) && where != ON_BUFFER)
            continue;
        fixture it;
        fixture_open(&it, where);
        for (size_t align = 1; align <= (has(ALIGNS_AS_ITS_BUFFER) ? 4096 : 32768); align *= 2) {
            grant block = must_alloc(&it, 3, align);
            assert_int_equal(place_of(block) % (has(HOLDS_ITEMS) ? ITEM_ALIGN : align), 0);
            if (!subject.resize)
                continue;
            block = must_alloc(&it, 5, 1);
            stamp(block, 3);
            assert_true(subject.resize(it.self, &block, 9, align));
            assert_int_equal(place_of(block) % align, 0);
            assert_stamped(&it, block, 3);
        }
        if (has(GIVES_OFFSETS))
            assert_int_equal(must_alloc(&it, 5, 12).offset % 12, 0);
        fixture_close(&it);
    }
}

TEST(zero_bytes_is_a_valid_request) {
    only_if(!has(HOLDS_ITEMS));
    fixture it;
    fixture_open(&it, ON_BUFFER);
    for (size_t align = 1; align <= 256; align *= 16) {
        grant block = must_alloc(&it, 0, align);
        assert_int_equal(place_of(block) % align, 0);
        if (subject.free)
            subject.free(it.self, block);
    }
    assert_int_equal(stats_of(&it).allocs, 3);
    fixture_close(&it);
}

TEST(a_stale_handle_never_becomes_valid) {
    only_if(subject.get && !has(ALIGNS_AS_ITS_BUFFER));
    fixture it, other;
    fixture_open(&it, ON_PAGES);
    fixture_prepare(&other, ON_PAGES);
    other.desc.name = "other";
    assert_int_equal(subject.init(other.self, &other.desc), NEAP_OK);

    grant stale[100];
    for (size_t i = 0; i < COUNT_OF(stale); i++) {
        stale[i] = must_alloc(&it, 8, 8);
        must_alloc(&other, 8, 8);
        assert_true(subject.get(it.self, &stale[i]));
        assert_false(subject.get(other.self, &(grant){.handle = stale[i].handle}));
        for (size_t older = 0; older < i; older++)
            assert_false(subject.get(it.self, &stale[older]));
        if (i % 3 == 0)
            subject.reset(it.self);
        else
            subject.free(it.self, stale[i]);
    }

    const uint32_t indices[] = {0, 1, SUBJECT_ITEMS - 1, SUBJECT_ITEMS, INT32_MAX, UINT32_MAX};
    const uint32_t last = stale[COUNT_OF(stale) - 1].handle.generation;
    const uint32_t generations[] = {0, 1, last, last + 1, last + 2, UINT32_MAX};
    for (size_t i = 0; i < COUNT_OF(indices); i++)
        for (size_t g = 0; g < COUNT_OF(generations); g++)
            assert_false(subject.get(it.self, &(grant){.handle = {indices[i], generations[g]}}));
    fixture_close(&it);
    fixture_close(&other);
}

typedef struct {
    grant blocks[400];
    unsigned seeds[400];
    size_t count;
    neap_stats stats;
} model;

static void model_alloc(fixture *it, model *live, uint64_t *seed) {
    size_t size = random_below(seed, random_below(seed, 8) ? 100 : 30000);
    size_t align = (size_t)1 << random_below(seed, 8);
    uint64_t used = stats_of(it).used;
    grant block;
    if (!try_alloc(it, size, align, &block)) {
        live->stats.failures++;
        return;
    }
    uint64_t growth = stats_of(it).used - used;
    if (has(HOLDS_ITEMS))
        assert_int_equal(growth, 1);
    else if (has(COUNTS_CHUNKS))
        assert_true(growth == 0 || growth >= size);
    else
        assert_in_range(growth, size, has(ROUNDS_SIZES) || fixture_checks ? SUBJECT_BYTES : size + align - 1);

    for (size_t i = 0; has(GIVES_OFFSETS) && i < live->count; i++) {
        grant other = live->blocks[i];
        require(block.offset + block.size <= other.offset || other.offset + other.size <= block.offset ||
                block.size == 0 || other.size == 0);
    }
    live->seeds[live->count] = random_next(seed);
    stamp(block, live->seeds[live->count]);
    live->blocks[live->count++] = block;
    live->stats.allocs++;
}

static void model_forget(const fixture *it, model *live, size_t index) {
    assert_stamped(it, live->blocks[index], live->seeds[index]);
    live->count--;
    live->blocks[index] = live->blocks[live->count];
    live->seeds[index] = live->seeds[live->count];
}

static void model_step(fixture *it, model *live, uint64_t *seed) {
    if (live->count == COUNT_OF(live->blocks) || random_below(seed, 1500) == 0) {
        while (live->count > 0)
            model_forget(it, live, 0);
        subject.reset(it->self);
        assert_int_equal(stats_of(it).used, 0);
    } else if (subject.free && live->count > 0 && random_below(seed, 5) < 2) {
        size_t index = random_below(seed, (uint32_t)live->count);
        grant block = live->blocks[index];
        model_forget(it, live, index);
        subject.free(it->self, block);
    } else {
        model_alloc(it, live, seed);
    }
}

TEST(live_blocks_never_overlap_and_the_statistics_are_exact) {
    for (source where = 0; where < SOURCE_COUNT; where++) {
        fixture it;
        fixture_open(&it, where);
        model live = {.count = 0};
        uint64_t seed = where;
        for (int step = 0; step < 4000; step++) {
            model_step(&it, &live, &seed);
            neap_stats stats = stats_of(&it);
            live.stats.peak = stats.used > live.stats.peak ? stats.used : live.stats.peak;
            assert_in_range(stats.peak, live.stats.peak,
                            has(CACHES_BLOCKS) ? stats.capacity : live.stats.peak);
            assert_int_equal(stats.allocs, live.stats.allocs);
            assert_int_equal(stats.failures, live.stats.failures);
            assert_true(stats.used <= stats.capacity && stats.peak <= stats.wanted);
            assert_true(step % 64 != 0 || subject.validate(it.self));
        }
        fixture_close(&it);
    }
}

int test_grants(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_buffer_is_packed_to_the_byte),
        cmocka_unit_test(capacity_n_holds_n_items),
        cmocka_unit_test(an_empty_allocator_grants_its_whole_size),
        cmocka_unit_test(a_refusal_changes_nothing_but_the_statistics),
        cmocka_unit_test(the_address_is_aligned_in_any_buffer),
        cmocka_unit_test(zero_bytes_is_a_valid_request),
        cmocka_unit_test(a_stale_handle_never_becomes_valid),
        cmocka_unit_test(live_blocks_never_overlap_and_the_statistics_are_exact),
    };
    return cmocka_run_group_tests_name("grants", tests, NULL, NULL);
}
