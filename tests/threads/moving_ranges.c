// Loaders allocate and free in locked GPU ranges, while another thread defragments them.
#include "support/fixtures.h"

#include <neap/ranges.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

enum { LOADERS = 2, KEPT = 16, MOVES = 2000, UNITS = 1 << 16, ALIGN = 12 };

static neap_ranges ranges;
static _Atomic uint64_t frame, faults;
static atomic_bool must_stop;

// A range's user word is its size.
static void *load(void *context) {
    neap_handle kept[KEPT] = {{0}};
    while (!must_stop) {
        neap_handle *handle = &kept[random_below(context, KEPT)];
        uint64_t size = 0;
        if (!neap_handle_is_null(*handle)) {
            faults += neap_ranges_get(&ranges, *handle, &size) % ALIGN != 0;
            faults += neap_ranges_user(&ranges, *handle) != size;
            faults += !neap_ranges_free_after(&ranges, *handle, frame);
        }
        size = 1 + random_below(context, 200);
        *handle = neap_ranges_alloc(&ranges, size, ALIGN).handle;
        neap_ranges_set_user(&ranges, *handle, size);
        sched_yield();
    }
    for (size_t i = 0; i < KEPT; i++)
        neap_ranges_free(&ranges, kept[i]);
    return NULL;
}

TEST(ranges_keep_their_size_and_word_while_another_thread_moves_them) {
    require_ok(neap_ranges_init_gpu(&ranges, UNITS, 4 * LOADERS * KEPT, &(neap_desc){.flags = NEAP_LOCKED}));
    pthread_t loaders[LOADERS];
    uint64_t seeds[LOADERS] = {1, 2};
    for (size_t i = 0; i < LOADERS; i++)
        require(pthread_create(&loaders[i], NULL, load, &seeds[i]) == 0);
    neap_ranges_move moves[4];
    for (uint32_t made = 0; made < MOVES; frame++) {
        uint32_t count = neap_ranges_defrag_plan(&ranges, 500, moves, COUNT_OF(moves));
        sched_yield();
        faults += !(frame % 5 == 0 ? neap_ranges_defrag_cancel(&ranges, moves, count)
                                   : neap_ranges_defrag_commit(&ranges, moves, count, frame + 1));
        faults += !neap_ranges_validate(&ranges);
        neap_ranges_release(&ranges, frame);
        made += count;
    }
    must_stop = true;
    for (size_t i = 0; i < LOADERS; i++)
        require(pthread_join(loaders[i], NULL) == 0);
    neap_ranges_release(&ranges, frame);
    assert_int_equal(faults, 0);
    assert_int_equal(neap_ranges_largest_request(&ranges), UNITS);
    neap_ranges_destroy(&ranges);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ranges_keep_their_size_and_word_while_another_thread_moves_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
