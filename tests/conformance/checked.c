// What every allocator's checks have in common. Their diagnoses are tested in ../checks/gallery.
#include "conformance/fixture.h"

#include <neap/checks.h>

static void open_checked(fixture *it, source where, unsigned checks, uint64_t fail_at) {
    fixture_prepare(it, where);
    it->desc.checks = checks;
    it->desc.fail_at = fail_at;
    assert_int_equal(subject.init(it->self, &it->desc), NEAP_OK);
}

TEST(the_nth_request_fails_and_no_other) {
    fixture it;
    open_checked(&it, ON_PAGES, 0, 3);
    for (unsigned request = 1; request <= 6; request++)
        assert_int_equal(try_alloc(&it, 8, 8, &(grant){0}), request != 3);
    assert_int_equal(it.refusals, 1);
    assert_int_equal(stats_of(&it).failures, 1);
    assert_int_equal(stats_of(&it).allocs, 5);
    assert_int_equal(stats_of(&it).wanted, stats_of(&it).peak);
    fixture_close(&it);
}

TEST(checks_without_red_zones_leave_every_offset_alone) {
    only_if(!has(CACHES_BLOCKS));
    fixture plain, checked;
    open_checked(&plain, ON_BUFFER, 0, 0);
    open_checked(&checked, ON_BUFFER, NEAP_CHECK_ALL & ~NEAP_CHECK_OVERRUNS, 0);
    uint64_t shift = has(GIVES_OFFSETS) ? 0 : (uintptr_t)checked.desc.buffer - (uintptr_t)plain.desc.buffer;
    uint64_t seed = 1;
    for (int i = 0; i < 500; i++) {
        size_t size = random_below(&seed, 2000), align = (size_t)1 << random_below(&seed, 7);
        grant a = must_alloc(&plain, size, align), b = must_alloc(&checked, size, align);
        assert_int_equal(place_of(a) + shift, place_of(b));
        assert_true(neap_handle_equal(a.handle, b.handle));
        if (subject.free && random_below(&seed, 3) == 0) {
            subject.free(plain.self, a);
            subject.free(checked.self, b);
        }
    }
    fixture_close(&plain);
    fixture_close(&checked);
}

TEST(new_and_freed_bytes_hold_their_patterns) {
    only_if(!has(GIVES_OFFSETS) && !has(MOVES_BLOCKS));
    fixture it;
    open_checked(&it, ON_BUFFER, NEAP_CHECK_FILL, 0);
    grant block = must_alloc(&it, ITEM_SIZE, 8);
    for (size_t i = 0; i < ITEM_SIZE; i++)
        assert_int_equal(block.address[i], NEAP_FILL_NEW);
    subject.reset(it.self);
    if (!NEAP_SANITIZED)
        assert_int_equal(block.address[ITEM_SIZE / 2], NEAP_FILL_FREED);
    fixture_close(&it);
}

int test_checked(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_nth_request_fails_and_no_other),
        cmocka_unit_test(checks_without_red_zones_leave_every_offset_alone),
        cmocka_unit_test(new_and_freed_bytes_hold_their_patterns),
    };
    return cmocka_run_group_tests_name("checked", tests, NULL, NULL);
}
