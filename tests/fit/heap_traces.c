// Real games' calls, in a region of 1.1 times their peak of live bytes.
#include "support/test.h"

#include <neap/heap.h>
#include <stdlib.h>
#include <text_trace.h>

static size_t peak_of(const text_trace *trace) {
    uint64_t live = 0, peak = 0;
    for (const trace_event *event = trace->events; event < trace->events + trace->event_count; event++) {
        if (event->action == TRACE_FREE)
            live -= event->size;
        else if (event->action != TRACE_END_FRAME)
            live += event->size - (event->action == TRACE_RESIZE ? event->old_size : 0);
        peak = live > peak ? live : peak;
    }
    return (size_t)peak;
}

static void replay(neap_heap *heap, const text_trace *trace, void **blocks) {
    for (const trace_event *event = trace->events; event < trace->events + trace->event_count; event++) {
        void **block = &blocks[event->block];
        if (event->action == TRACE_ALLOC) {
            *block = neap_heap_alloc(heap, (size_t)event->size, event->align);
            require(*block && neap_is_aligned(*block, event->align));
        } else if (event->action == TRACE_RESIZE) {
            *block = neap_heap_resize(heap, *block, (size_t)event->size, 16);
            require(*block);
        } else if (event->action == TRACE_FREE) {
            neap_heap_free(heap, *block);
            *block = NULL;
        }
    }
}

// One block outlives all three, so the heap never sees itself empty.
static void replay_three_times(const char *path) {
    text_trace trace;
    neap_heap heap;
    require(text_trace_read(&trace, path));
    neap_desc desc = {.size = peak_of(&trace) / 10 * 11, .flags = NEAP_LAZY_PAGES};
    void **blocks = calloc(trace.block_count, sizeof *blocks);
    require(blocks && neap_heap_init(&heap, &desc) == NEAP_OK && neap_heap_alloc(&heap, 16, 16));
    uint64_t used = neap_heap_stats(&heap).used;
    for (unsigned round = 0; round < 3; round++) {
        replay(&heap, &trace, blocks);
        assert_true(neap_heap_validate(&heap));
        for (size_t i = 0; i < trace.block_count; i++) {
            size_t left = round == 1 ? trace.block_count - 1 - i : i;
            neap_heap_free(&heap, blocks[left]);
        }
        assert_int_equal(neap_heap_stats(&heap).used, used);
    }
    assert_true(neap_heap_fragmentation(&heap) < 0.001);
    neap_heap_destroy(&heap);
    free(blocks);
    text_trace_free(&trace);
}

TEST(love_replays_three_times_without_a_reset) {
    replay_three_times(NEAP_TRACES "/love.trace.gz");
}

TEST(openttd_replays_three_times_without_a_reset) {
    replay_three_times(NEAP_TRACES "/openttd.trace.gz");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(love_replays_three_times_without_a_reset),
        cmocka_unit_test(openttd_replays_three_times_without_a_reset),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
