// The ring between threads of one process, where the sanitizers can watch it.
#include "ring/reader.h"
#include "ring/writer.h"
#include "support/test.h"

#include <pthread.h>
#include <sched.h>

enum { WRITERS = 4, CALLS = 3 * RING_CELLS };

static ring shared;
static ring_reader reader;
static _Atomic uint64_t clock_now, last_sent;
static _Atomic unsigned writers_done;

static int clear(void **state) {
    (void)state;
    memset(&shared, 0, sizeof shared);
    reader = (ring_reader){0};
    return 0;
}

static void send_call(ring_writer *writer, call_message call) {
    lane *held;
    while (!(held = ring_take_lane(&shared, writer, 1)))
        sched_yield();
    lane_put_call(held, MESSAGE_ALLOC, call);
    lane_publish(held, writer, 1, ++clock_now);
}

// Each call has a number as its address, and as its size that of a call that was sent before it.
static void *write_calls(void *first) {
    ring_writer writer = {0};
    for (uint64_t number = (uintptr_t)first; number <= CALLS; number += WRITERS) {
        send_call(&writer, (call_message){.address = number, .size = last_sent});
        last_sent = number;
    }
    writers_done++;
    return NULL;
}

static unsigned read_round(bool is_last, message *last) {
    unsigned count = 0;
    for (ring_begin_round(&reader, &shared, is_last); ring_read(&reader, last);)
        count++;
    return count;
}

TEST(each_message_comes_once_and_after_those_that_it_followed) {
    static bool was_read[CALLS + 1] = {true};
    pthread_t writers[WRITERS];
    for (uintptr_t i = 0; i < WRITERS; i++)
        require(pthread_create(&writers[i], NULL, write_calls, (void *)(i + 1)) == 0);
    unsigned count = 0, out_of_order = 0;
    for (bool is_last = false; !is_last; sched_yield()) {
        is_last = writers_done == WRITERS;
        ring_begin_round(&reader, &shared, is_last);
        for (message taken; ring_read(&reader, &taken); count++) {
            out_of_order += was_read[taken.body.call.address] || !was_read[taken.body.call.size];
            was_read[taken.body.call.address] = true;
        }
    }
    for (int i = 0; i < WRITERS; i++)
        pthread_join(writers[i], NULL);
    assert_int_equal(count, CALLS);
    assert_int_equal(out_of_order, 0);
}

TEST(a_writer_that_stops_in_a_lane_holds_up_no_one) {
    ring_writer stopped = {0}, other = {0};
    require(ring_take_lane(&shared, &stopped, 1));
    for (int lap = 0; lap < 3; lap++) {
        for (int i = 0; i < RING_CELLS - LANE_CELLS; i++)
            send_call(&other, (call_message){0});
        assert_null(ring_take_lane(&shared, &other, 1));
        assert_int_equal(read_round(false, &(message){0}), RING_CELLS - LANE_CELLS);
    }
}

TEST(the_reader_waits_for_a_duration_but_not_for_ever) {
    ring_writer writer = {0};
    message taken;
    for (uint32_t ns = 0; ns < 2; ns++) {
        lane *held = ring_take_lane(&shared, &writer, 1);
        require(held);
        uint32_t pending = lane_pending_ns(held);
        cell *sent = lane_put_call(held, MESSAGE_FREE, (call_message){.ns = pending});
        lane_publish(held, &writer, 1, ++clock_now);
        assert_int_equal(read_round(false, &taken), 0);
        if (ns)
            cell_settle(sent, pending, ns);
        for (int rounds = 0; read_round(false, &taken) == 0; rounds++)
            require(rounds < 100 && !ns);
        assert_int_equal(taken.body.call.ns, ns);
    }
}

TEST(a_long_message_may_wrap_round_its_lane) {
    ring_writer writer = {0};
    module_message sent = {0};
    message taken;
    for (int i = 0; i < 50; i++) {
        memset(sent.path, i, sizeof sent.path);
        require(lane_try_take(&shared.lanes[0], cells_for(sizeof sent)));
        lane_put(&shared.lanes[0], MESSAGE_MODULE, &sent, sizeof sent);
        lane_publish(&shared.lanes[0], &writer, cells_for(sizeof sent), ++clock_now);
        assert_int_equal(read_round(false, &taken), 1);
        assert_memory_equal(&taken.body, &sent, sizeof sent);
    }
}

TEST(a_ring_that_was_written_over_is_read_safely_and_called_damaged) {
    uint64_t seed = 1;
    for (size_t i = 0; i < sizeof shared; i++)
        ((unsigned char *)&shared)[i] = (unsigned char)random_below(&seed, i % 8 ? 2 : 256);
    for (uint32_t i = 0; i < LANE_COUNT; i++)
        shared.lanes[i].head = shared.lanes[i].tail + random_below(&seed, 2 * LANE_CELLS);
    assert_in_range(read_round(true, &(message){0}), 1, RING_CELLS);
    assert_true(reader.is_damaged);
    assert_int_equal(read_round(true, &(message){0}), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(each_message_comes_once_and_after_those_that_it_followed, clear),
        cmocka_unit_test_setup(a_writer_that_stops_in_a_lane_holds_up_no_one, clear),
        cmocka_unit_test_setup(the_reader_waits_for_a_duration_but_not_for_ever, clear),
        cmocka_unit_test_setup(a_long_message_may_wrap_round_its_lane, clear),
        cmocka_unit_test_setup(a_ring_that_was_written_over_is_read_safely_and_called_damaged, clear),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
