// Adding, removing, resizing and compacting, on one thread.
#include "helpers.h"

#include <neap/checks.h>
#include <stdlib.h>

TEST(records_of_24_and_14_bytes_lie_at_0_and_24) {
    unsigned char buffer[100];
    neap_records records;
    require_ok(neap_records_init(&records, &(neap_desc){.buffer = buffer, .size = sizeof buffer}));
    uint32_t index = 9;
    assert_ptr_equal(neap_records_add(&records, 24, 1, &index), buffer);
    assert_int_equal(index, 0);
    assert_ptr_equal(neap_records_add(&records, 14, 1, &index), buffer + 24);
    assert_int_equal(index, 1);
    assert_int_equal(neap_records_top(&records), 38);
    assert_stats(neap_records_stats(&records), .capacity = 100, .used = 54, .peak = 54, .allocs = 2,
                 .wanted = 54);

    assert_null(neap_records_add(&records, 43, 1, &index));
    assert_int_equal(index, 1);
    assert_ptr_equal(neap_records_add(&records, 42, 1, NULL), buffer + 38);
    assert_null(neap_records_add(&records, 0, 1, NULL));
    neap_records_reset(&records);
    assert_stats(neap_records_stats(&records), .capacity = 100, .peak = 100, .allocs = 3, .failures = 2,
                 .wanted = 100 + 47 + 4);
    neap_records_destroy(&records);
}

TEST(a_record_costs_4_bytes_up_to_32_kib_and_8_above) {
    const struct {
        size_t size, largest, empty_records;
    } cases[] = {{8, 0, 0}, {1200, 1188, 298}, {32 * KIB, 32756, 8190}, {32 * KIB + 1, 32745, 4094}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        neap_records records;
        init_records(&records, cases[i].size);
        while (neap_records_add(&records, 0, 1, NULL)) {
        }
        assert_int_equal(neap_records_count(&records), cases[i].empty_records);
        neap_records_reset(&records);
        assert_null(neap_records_add(&records, cases[i].largest + 1, 1, NULL));
        if (cases[i].largest > 0) {
            add_filled(&records, cases[i].largest, 1, 7);
            assert_true(holds(&records, 0, cases[i].largest, 1, 7));
        }
        neap_records_destroy(&records);
    }
}

TEST(init_takes_sizes_from_8_bytes_to_2_gib) {
    neap_records records;
    assert_int_equal(neap_records_init(&records, NULL), NEAP_BAD_ARGUMENT);
    assert_int_equal(neap_records_init(&records, &(neap_desc){.size = 7}), NEAP_NO_MEMORY);
    neap_desc desc = {.size = (size_t)NEAP_RECORDS_MAX_SIZE + 1, .flags = NEAP_LAZY_PAGES};
    assert_int_equal(neap_records_init(&records, &desc), NEAP_BAD_ARGUMENT);
    if (sizeof(size_t) == 4 || NEAP_SANITIZED) // either has no room for 2 GiB and its shadow
        return;
    desc.size--;
    require_ok(neap_records_init(&records, &desc));
    size_t first = desc.size - 16 - 2 * 8 - 3, size;
    unsigned char *base = neap_records_add(&records, first, 1, NULL);
    assert_ptr_equal(add_filled(&records, 3, 1, 5), base + first);
    assert_ptr_equal(neap_records_get(&records, 0, &size), base);
    assert_int_equal(size, first);
    assert_true(holds(&records, 1, 3, 1, 5) && neap_records_validate(&records));
    assert_int_equal(neap_records_stats(&records).used, desc.size);
    neap_records_destroy(&records);
}

TEST(an_alignment_above_the_buffers_own_is_refused) {
    alignas(64) unsigned char buffer[256];
    neap_records records;
    require_ok(neap_records_init(&records, &(neap_desc){.buffer = buffer + 8, .size = 200}));
    assert_null(neap_records_add(&records, 1, 16, NULL));
    assert_ptr_equal(neap_records_add(&records, 1, 8, NULL), buffer + 8);
    assert_null(neap_records_resize(&records, 0, 1, 16));
    neap_records_destroy(&records);

    init_records(&records, 8 * page_size());
    assert_null(neap_records_add(&records, 1, 2 * page_size(), NULL));
    assert_non_null(neap_records_add(&records, 1, page_size(), NULL));
    neap_records_destroy(&records);
}

TEST(iteration_passes_over_removed_records_and_not_empty_ones) {
    neap_records records;
    init_records(&records, 200);
    for (size_t size = 0; size < 6; size++)
        add_filled(&records, size % 3, 1, 0);
    assert_true(neap_records_remove(&records, 1) && neap_records_remove(&records, 2));
    assert_true(neap_records_remove(&records, 5));
    assert_false(neap_records_remove(&records, 5) || neap_records_remove(&records, 6));
    assert_null(neap_records_resize(&records, 5, 1, 1));

    size_t seen = 0, size = 9;
    for (uint32_t i = 0; neap_records_next(&records, &i, &size); i++)
        seen = seen * 100 + (i + 1) * 10 + size;
    assert_int_equal(seen, 104051);
    assert_int_equal(size, 0);
    assert_null(neap_records_next(&records, &(uint32_t){UINT32_MAX}, NULL));
    neap_records_destroy(&records);
}

TEST(compact_keeps_indices_and_alignments_and_gives_no_index_again) {
    neap_records records;
    init_records(&records, 200);
    unsigned char *base = add_filled(&records, 50, 1, 1);
    add_filled(&records, 3, 1, 2);
    add_filled(&records, 10, 16, 3);
    add_filled(&records, 20, 32, 4);
    assert_true(neap_records_remove(&records, 0) && neap_records_remove(&records, 3));
    assert_null(neap_records_add(&records, 100, 1, NULL));

    neap_records_compact(&records);
    assert_ptr_equal(neap_records_get(&records, 1, NULL), base);
    assert_ptr_equal(neap_records_get(&records, 2, NULL), base + 16);
    assert_true(holds(&records, 1, 3, 1, 2) && holds(&records, 2, 10, 16, 3));
    assert_int_equal(neap_records_stats(&records).used, 26 + 4 * 4 + 16);
    assert_int_equal(neap_records_stats(&records).peak, 116 + 4 * 4 + 32);
    uint32_t index;
    assert_ptr_equal(neap_records_add(&records, 100, 1, &index), base + 26);
    assert_int_equal(index, 4);
    neap_records_destroy(&records);
}

TEST(a_resize_moves_only_the_records_in_its_way) {
    neap_records records;
    init_records(&records, 8 + 4 * 4 + 50);
    unsigned char *base = add_filled(&records, 10, 1, 1);
    add_filled(&records, 10, 2, 2);
    add_filled(&records, 10, 1, 3);
    add_filled(&records, 10, 1, 4);
    neap_records_remove(&records, 2);

    assert_ptr_equal(neap_records_resize(&records, 0, 19, 1), base);
    assert_ptr_equal(neap_records_get(&records, 1, NULL), base + 20);
    assert_ptr_equal(neap_records_get(&records, 3, NULL), base + 30);
    assert_null(neap_records_resize(&records, 0, 31, 1));
    assert_ptr_equal(neap_records_resize(&records, 0, 30, 1), base);
    assert_int_equal(neap_records_top(&records), 50);
    assert_ptr_equal(neap_records_resize(&records, 0, 10, 1), base);
    assert_ptr_equal(neap_records_resize(&records, 3, 4, 1), base + 40);
    assert_int_equal(neap_records_top(&records), 44);
    assert_true(holds(&records, 0, 10, 1, 1) && holds(&records, 1, 10, 2, 2) && holds(&records, 3, 4, 1, 4));
    assert_int_equal(neap_records_stats(&records).allocs, 4);
    neap_records_destroy(&records);
}

TEST(the_inline_add_does_what_the_shared_one_does) {
    neap_records alone, shared;
    require_ok(neap_records_init(&alone, &(neap_desc){.size = 300, .flags = NEAP_ONE_THREAD}));
    init_records(&shared, 300);
    uint64_t seed = 1;
    for (int step = 1; step < 50000; step++) {
        size_t size = random_below(&seed, 30) - (size_t)2,
               align = random_below(&seed, step % 400 < 200 ? 3 : 34);
        uint32_t indices[2] = {0};
        assert_int_equal(!neap_records_add(&alone, size, align, &indices[0]),
                         !neap_records_add(&shared, size, align, &indices[1]));
        neap_stats stats[] = {neap_records_stats(&alone), neap_records_stats(&shared)};
        require(indices[0] == indices[1] && memcmp(&stats[0], &stats[1], sizeof *stats) == 0);
        if (step % 200 == 0) {
            require(neap_records_validate(&alone));
            neap_records_reset(&alone);
            neap_records_reset(&shared);
        }
    }
    neap_records_destroy(&alone);
    neap_records_destroy(&shared);
}

TEST(validate_sees_a_damaged_table) {
    const unsigned char entries[][4] = {{0, 0, 1, 0}, {17, 0, 10, 0}, {21, 0, 11, 0}, {48, 0, 0, 0}};
    for (size_t i = 0; i < COUNT_OF(entries); i++) { // a removed one's size, overlap, past the top, alignment
        alignas(16) unsigned char buffer[64];
        neap_records records;
        require_ok(neap_records_init(&records, &(neap_desc){.buffer = buffer, .size = sizeof buffer}));
        add_filled(&records, 10, 1, 0);
        add_filled(&records, 10, 1, 0);
        assert_true(neap_records_validate(&records));
        memcpy(buffer + sizeof buffer - 8, entries[i], 4);
        assert_false(neap_records_validate(&records));
        neap_records_destroy(&records);
    }
}

typedef struct {
    neap_records records;
    size_t capacity, most_size, gap;
    uint64_t seed;
    uint32_t count;
    neap_layout expected[60]; // a removed record has alignment 0; record i is filled with i + 1
} model;

static neap_layout random_layout(model *it) {
    size_t size = random_below(&it->seed, 5) ? random_below(&it->seed, (uint32_t)it->most_size) : 0;
    return neap_layout_of(size, (size_t)1 << random_below(&it->seed, 7));
}

static void model_add(model *it) {
    neap_layout layout = random_layout(it);
    uint32_t index;
    void *record = neap_records_add(&it->records, layout.size, layout.align, &index);
    if (!record)
        return;
    assert_int_equal(index, it->count);
    it->expected[it->count++] = layout;
    memset(record, (int)index + 1, layout.size);
}

static void model_resize(model *it, uint32_t index) {
    neap_layout layout = random_layout(it), old = it->expected[index];
    void *record = neap_records_resize(&it->records, index, layout.size, layout.align);
    if (!record) {
        assert_true(old.align == 0 || layout.size > old.size || layout.align > old.align);
        return;
    }
    assert_true(is_filled_with(record, old.size < layout.size ? old.size : layout.size, (int)index + 1));
    it->expected[index] = layout;
    memset(record, (int)index + 1, layout.size);
}

static void model_compact(model *it) {
    neap_records_compact(&it->records);
    size_t top = 0, from = 0;
    for (uint32_t i = 0; i < it->count; i++) {
        if (it->expected[i].align == 0)
            continue;
        top = neap_align_up(from, it->expected[i].align) + it->expected[i].size;
        from = top + it->gap;
    }
    assert_int_equal(neap_records_top(&it->records), top);
}

static void model_step(model *it) {
    uint32_t choice = random_below(&it->seed, 200), index = random_below(&it->seed, it->count);
    if (choice == 0 || it->count == COUNT_OF(it->expected)) {
        neap_records_reset(&it->records);
        it->count = 0;
    } else if (choice < 80 || it->count == 0) {
        model_add(it);
    } else if (choice < 160) {
        model_resize(it, index);
    } else if (choice < 190) {
        assert_int_equal(neap_records_remove(&it->records, index), it->expected[index].align != 0);
        it->expected[index] = neap_layout_of(0, 0);
    } else {
        model_compact(it);
    }
}

static void assert_matches(const model *it, unsigned char *packed) {
    size_t written, size;
    neap_records_view view;
    require(neap_records_validate(&it->records));
    require_ok(neap_records_pack(&it->records, packed, it->capacity, &written));
    require_ok(neap_records_open(&view, packed, written));
    assert_int_equal(neap_records_view_count(&view), it->count);
    for (uint32_t i = 0; i < it->count; i++) {
        neap_layout layout = it->expected[i];
        const void *record = neap_records_get(&it->records, i, NULL);
        const void *sent = neap_records_view_get(&view, i, &size);
        require(size == layout.size && !record == !layout.align && !sent == !layout.align);
        require(!sent || (neap_is_aligned(sent, layout.align) && memcmp(sent, record, size) == 0));
        require(!record || holds(&it->records, i, size, layout.align, (int)i + 1));
    }
}

TEST(random_edits_match_a_model_and_always_pack_into_the_buffers_size) {
    const struct {
        size_t capacity, most_size;
        unsigned flags, checks;
        int steps;
    } cases[] = {{256, 30, 0, 0, 20000},
                 {1216, 100, NEAP_ONE_THREAD, 0, 10000},
                 {80 * KIB, 9000, 0, 0, 600},
                 {512, 40, 0, NEAP_CHECK_ALL, 20000},
                 {512, 40, 0, NEAP_CHECK_FREES, 5000}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        model it = {.capacity = cases[i].capacity, .most_size = cases[i].most_size, .seed = i};
        it.gap = NEAP_WITH_CHECKS && cases[i].checks & NEAP_CHECK_OVERRUNS ? 16 : 0;
        require_ok(neap_records_init(
            &it.records,
            &(neap_desc){.size = it.capacity, .flags = cases[i].flags, .checks = cases[i].checks}));
        unsigned char *packed = aligned_block(it.capacity, 64);
        for (int step = 0; step < cases[i].steps; step++) {
            model_step(&it);
            assert_matches(&it, packed);
        }
        assert_true(neap_records_stats(&it.records).peak > it.capacity * 98 / 100);
        free_aligned_block(packed);
        neap_records_destroy(&it.records);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(records_of_24_and_14_bytes_lie_at_0_and_24),
        cmocka_unit_test(a_record_costs_4_bytes_up_to_32_kib_and_8_above),
        cmocka_unit_test(init_takes_sizes_from_8_bytes_to_2_gib),
        cmocka_unit_test(an_alignment_above_the_buffers_own_is_refused),
        cmocka_unit_test(iteration_passes_over_removed_records_and_not_empty_ones),
        cmocka_unit_test(compact_keeps_indices_and_alignments_and_gives_no_index_again),
        cmocka_unit_test(a_resize_moves_only_the_records_in_its_way),
        cmocka_unit_test(the_inline_add_does_what_the_shared_one_does),
        cmocka_unit_test(validate_sees_a_damaged_table),
        cmocka_unit_test(random_edits_match_a_model_and_always_pack_into_the_buffers_size),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
