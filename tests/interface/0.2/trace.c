#include "../frozen.h"

#include <neap/arena.h>
#include <neap/common.h>
#include <neap/trace.h>

PIN_TYPE(neap_trace_writer, bool(const void *, size_t, void *));
PIN_FUNCTION(neap_trace_start, neap_result(const char *));
PIN_FUNCTION(neap_trace_start_with, neap_result(neap_trace_writer *, void *, void *, size_t));
PIN_FUNCTION(neap_trace_stop, void(void));
PIN_FUNCTION(neap_trace_error, const char *(void));
PIN_FUNCTION(neap_trace_alloc, void(const char *, const void *, size_t));
PIN_FUNCTION(neap_trace_free, void(const char *, const void *));
PIN_FUNCTION(neap_trace_resize, void(const char *, const void *, const void *, size_t));
PIN_FUNCTION(neap_trace_free_range, void(const char *, const void *, size_t));
PIN_FUNCTION(neap_trace_free_all, void(const char *));
PIN_FUNCTION(neap_trace_alloc_offset, void(const char *, uint64_t, uint64_t));
PIN_FUNCTION(neap_trace_free_offset, void(const char *, uint64_t));
PIN_FUNCTION(neap_trace_marker, void(const char *));
PIN_FUNCTION(neap_trace_end_frame, void(void));

static neap_trace_writer count_bytes;
static bool count_bytes(const void *bytes, size_t size, void *total) {
    *(size_t *)total += size;
    return bytes != NULL;
}

int main(void) {
    static char buffer[NEAP_TRACE_MIN_BUFFER], blocks[64];
    size_t total = 0;
    EXPECT(neap_trace_start("no such folder/game.neap") == NEAP_BAD_ARGUMENT && neap_trace_error());
    EXPECT(neap_trace_start_with(count_bytes, &total, buffer, sizeof buffer) == NEAP_OK);
    neap_trace_marker("level 1");
    neap_trace_alloc("game", blocks, 8);
    neap_trace_resize("game", blocks, blocks + 8, 16);
    neap_trace_free("game", blocks + 8);
    neap_trace_free_range("game", blocks, sizeof blocks);
    neap_trace_alloc_offset("gpu", 0, 256);
    neap_trace_free_offset("gpu", 0);
    neap_trace_free_all("gpu");
    neap_arena arena;
    EXPECT(neap_arena_init(&arena, &(neap_desc){.size = 4096, .flags = NEAP_TRACED}) == NEAP_OK);
    EXPECT(neap_arena_alloc(&arena, 8, 8));
    neap_arena_destroy(&arena);
    neap_trace_end_frame();
    neap_trace_stop();
    EXPECT(total > 0 && !neap_trace_error());
}
