// Init, destroy, parents and threads: promises 2, 4 and 10 in docs/promises.md.
#include "conformance/fixture.h"

#include <neap/telemetry.h>
#include <pthread.h>
#include <string.h>

static void assert_refuses_all(fixture *it) {
    grant block;
    assert_false(try_alloc(it, 0, 1, &block));
    assert_false(try_alloc(it, 8, 8, &block));
    subject.reset(it->self);
    assert_false(try_alloc(it, 0, 1, &block));
    assert_int_equal(stats_of(it).capacity, 0);
    assert_int_equal(stats_of(it).used, 0);
    if (subject.get)
        assert_false(subject.get(it->self, &(grant){.handle = {0, 1}}));
}

TEST(a_zeroed_or_destroyed_allocator_refuses_all) {
    fixture it;
    fixture_prepare(&it, ON_PARENT);
    assert_refuses_all(&it);
    assert_int_equal(subject.init(it.self, &it.desc), NEAP_OK);
    must_alloc(&it, 8, 8);
    subject.destroy(it.self);
    assert_refuses_all(&it);
    fixture_close(&it);
}

TEST(freeing_nothing_does_nothing) {
    only_if(subject.free && !has(ALIGNS_AS_ITS_BUFFER));
    fixture it;
    fixture_open(&it, ON_PAGES);
    must_alloc(&it, 8, 8);
    uint64_t used = stats_of(&it).used;
    subject.free(it.self, (grant){0});
    assert_int_equal(stats_of(&it).used, used);
    fixture_close(&it);
}

TEST(init_survives_a_parent_that_fails_at_any_call) {
    only_if(!has(TAKES_NO_MEMORY));
    neap_result result = NEAP_NO_MEMORY;
    for (unsigned call = 1; result != NEAP_OK; call++) {
        fixture it;
        fixture_prepare(&it, ON_PARENT);
        it.parent_fails_at = call;
        result = subject.init(it.self, &it.desc);
        assert_int_equal(result, it.parent_calls < call ? NEAP_OK : NEAP_NO_MEMORY);
        if (result == NEAP_OK) {
            assert_true(call > 1);
        } else {
            assert_int_equal(it.parent_bytes, 0);
            assert_refuses_all(&it);
        }
        fixture_close(&it);
    }
}

TEST(init_refuses_a_desc_that_it_cannot_honour) {
    fixture it;
    fixture_prepare(&it, ON_PARENT);
    unsigned char byte;
    neap_desc descs[] = {it.desc, it.desc, it.desc, it.desc, it.desc};
    const char *const fields[] = {"desc.buffer", "desc.flags", "desc.checks", "desc.flags", "desc.max_size"};
    descs[0].buffer = &byte;
    descs[1].flags = 1U << 30;
    descs[2].checks = 1U << 30;
    descs[3].flags = NEAP_LAZY_PAGES;
    descs[4].max_size = 2 * it.desc.size;
    for (size_t i = 0; i < COUNT_OF(descs); i++) {
        const char *why = NULL;
        descs[i].why = &why;
        assert_int_equal(subject.init(it.self, &descs[i]), NEAP_BAD_ARGUMENT);
        require(why);
        assert_non_null(strstr(why, fields[i]));
        assert_refuses_all(&it);
    }
    fixture_close(&it);
}

TEST(handles_of_an_earlier_init_miss_only_if_the_seed_differs) {
    only_if(subject.get && !has(ALIGNS_AS_ITS_BUFFER)); // records have indices
    fixture it;
    fixture_open(&it, ON_PAGES);
    grant old = must_alloc(&it, 8, 8);
    for (it.desc.seed = 0; it.desc.seed < 4; it.desc.seed++) {
        subject.destroy(it.self);
        assert_int_equal(subject.init(it.self, &it.desc), NEAP_OK);
        must_alloc(&it, 8, 8);
        assert_int_equal(subject.get(it.self, &old), it.desc.seed == 0);
    }
    fixture_close(&it);
}

TEST(it_serves_as_a_parent) {
    only_if(subject.allocator);
    fixture it;
    fixture_open(&it, ON_PAGES);
    neap_allocator parent = subject.allocator(it.self);
    grant block = {.address = parent.resize(parent.self, NULL, 0, 20, 16), .size = 20};
    require(block.address && neap_is_aligned(block.address, 16));
    stamp(block, 5);
    assert_null(parent.resize(parent.self, block.address, 20, SIZE_MAX, 16));
    block.address = parent.resize(parent.self, block.address, 20, ITEM_SIZE, 16);
    require(block.address && neap_is_aligned(block.address, 16));
    assert_stamped(&it, block, 5);
    if (parent.release)
        parent.release(parent.self, block.address, ITEM_SIZE, 16);
    assert_true(!subject.free || stats_of(&it).used == 0);
    fixture_close(&it);
}

TEST(telemetry_can_watch_it) {
    fixture it;
    fixture_open(&it, ON_PAGES);
    neap_telemetry telemetry;
    assert_int_equal(neap_telemetry_init(&telemetry, 1, 1, NULL), NEAP_OK);
    assert_int_equal(neap_telemetry_watch(&telemetry, subject.probe(it.self)), NEAP_OK);
    must_alloc(&it, 64, 1);
    const neap_sample *sample = neap_telemetry_end_frame(&telemetry)->samples;
    assert_string_equal(sample->name, "subject");
    assert_int_equal(subject.probe(it.self).unit, has(HOLDS_ITEMS) ? NEAP_ITEMS : NEAP_BYTES);
    uint64_t most_bytes = has(COUNTS_CHUNKS) ? 4096 : 128;
    assert_in_range(sample->used, has(HOLDS_ITEMS) ? 1 : 64, has(HOLDS_ITEMS) ? 1 : most_bytes);
    neap_telemetry_destroy(&telemetry);
    fixture_close(&it);
}

static void refuse_one(fixture *it) {
    for (grant block; try_alloc(it, 2 * (size_t)SUBJECT_BYTES, 1, &block);) {
    }
}

TEST(telemetry_loses_no_refusal_wherever_in_a_frame_it_is_set_up_again) {
    only_if(!has(COUNTS_CHUNKS)); // that subject's probe is not neap's own
    fixture it;
    fixture_open(&it, ON_PAGES);
    neap_telemetry telemetry;
    assert_int_equal(neap_telemetry_init(&telemetry, 1, 1, NULL), NEAP_OK);
    assert_int_equal(neap_telemetry_watch(&telemetry, subject.probe(it.self)), NEAP_OK);
    // Refuse, destroy and init.
    const char *const frames[] = {"rr", "dirr", "dirrr", "rdi", "rdirdir", "rd", "irrd", "", "i"};
    uint64_t total = 0;
    for (size_t i = 0; i < COUNT_OF(frames); i++) {
        uint64_t refusals = 0;
        for (const char *step = frames[i]; *step; refusals += *step++ == 'r') {
            if (*step == 'r')
                refuse_one(&it);
            else if (*step == 'd')
                subject.destroy(it.self);
            else
                assert_int_equal(subject.init(it.self, &it.desc), NEAP_OK);
        }
        assert_int_equal(neap_telemetry_end_frame(&telemetry)->samples[0].failures, refusals);
        total += refusals;
    }
    neap_advice advice;
    require(neap_telemetry_advice(&telemetry, 0, &advice));
    assert_int_equal(advice.stats.failures, total);
    assert_true(advice.stats.wanted > advice.stats.capacity);
    neap_telemetry_destroy(&telemetry);
    fixture_close(&it);
}

enum { THREADS = 4, REQUESTS = 1000 };

typedef struct {
    fixture *it;
    pthread_t thread;
    grant blocks[REQUESTS];
    unsigned number, granted;
} worker;

// Between them, the workers ask for more than there is.
static void *allocate_and_stamp(void *context) {
    worker *self = context;
    for (unsigned i = 0; i < REQUESTS; i++) {
        size_t size = i % 10 == 9 ? SIZE_MAX - i : i;
        if (try_alloc(self->it, size, (size_t)1 << i % 5, &self->blocks[self->granted]))
            stamp(self->blocks[self->granted++], self->number);
    }
    return NULL;
}

TEST(any_thread_may_use_it_and_a_shared_one_all_at_once) {
    static worker workers[THREADS];
    fixture it;
    fixture_open(&it, ON_BUFFER);
    it.keeps_last_refusal = false;
    for (unsigned i = 0; i < THREADS; i++) {
        workers[i] = (worker){.it = &it, .number = i * 61};
        assert_int_equal(pthread_create(&workers[i].thread, NULL, allocate_and_stamp, &workers[i]), 0);
        if (!has(IS_SHARED))
            pthread_join(workers[i].thread, NULL);
    }
    for (unsigned i = 0; has(IS_SHARED) && i < THREADS; i++)
        pthread_join(workers[i].thread, NULL);

    unsigned granted = 0;
    for (unsigned i = 0; i < THREADS; i++) {
        granted += workers[i].granted;
        for (unsigned b = 0; b < workers[i].granted; b++)
            assert_stamped(&it, workers[i].blocks[b], workers[i].number);
    }
    assert_in_range(granted, has(HOLDS_ITEMS) ? SUBJECT_ITEMS : REQUESTS, THREADS * REQUESTS - 1);
    assert_int_equal(stats_of(&it).allocs, granted);
    assert_int_equal(stats_of(&it).failures, THREADS * REQUESTS - granted);
    assert_int_equal(it.refusals, THREADS * REQUESTS - granted);
    fixture_close(&it);
}

int test_lifecycle(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_zeroed_or_destroyed_allocator_refuses_all),
        cmocka_unit_test(freeing_nothing_does_nothing),
        cmocka_unit_test(init_survives_a_parent_that_fails_at_any_call),
        cmocka_unit_test(init_refuses_a_desc_that_it_cannot_honour),
        cmocka_unit_test(handles_of_an_earlier_init_miss_only_if_the_seed_differs),
        cmocka_unit_test(it_serves_as_a_parent),
        cmocka_unit_test(telemetry_can_watch_it),
        cmocka_unit_test(telemetry_loses_no_refusal_wherever_in_a_frame_it_is_set_up_again),
        cmocka_unit_test(any_thread_may_use_it_and_a_shared_one_all_at_once),
    };
    return cmocka_run_group_tests_name("lifecycle", tests, NULL, NULL);
}
