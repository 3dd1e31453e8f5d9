#include "../frozen.h"

#include <neap/malloc.h>
#include <string.h>

PIN_FUNCTION(neap_malloc_set_max, void(size_t));
PIN_FUNCTION(neap_malloc_set_resident, neap_result(size_t));
PIN_FUNCTION(neap_malloc_stats, neap_stats(void));
PIN_FUNCTION(neap_malloc_probe, neap_probe(void));
PIN_FUNCTION(neap_malloc_begin_heap, neap_malloc_scope(neap_heap *));
PIN_FUNCTION(neap_malloc_begin_arena, neap_malloc_scope(neap_arena *));
PIN_FUNCTION(neap_malloc_end, void(neap_malloc_scope));

static void use_malloc(void) {
    void *volatile block = malloc(100);
    free(block);
}

int main(void) {
    neap_malloc_set_max(64 << 20);
    EXPECT(neap_malloc_set_resident(1 << 20) == NEAP_OK);
    EXPECT(neap_malloc_stats().capacity == 64 << 20);
    EXPECT(strcmp(neap_malloc_probe().name, "malloc") == 0);

    neap_heap heap;
    neap_arena arena;
    EXPECT(neap_heap_init(&heap, &(neap_desc){.size = 65536}) == NEAP_OK);
    EXPECT(neap_arena_init(&arena, &(neap_desc){.size = 65536}) == NEAP_OK);
    neap_malloc_scope outer = neap_malloc_begin_heap(&heap), inner = neap_malloc_begin_arena(&arena);
    use_malloc();
    neap_malloc_end(inner);
    use_malloc();
    neap_malloc_end(outer);
    use_malloc();
    EXPECT(neap_heap_stats(&heap).allocs == 1 && neap_arena_stats(&arena).allocs == 1);
    neap_heap_destroy(&heap);
    neap_arena_destroy(&arena);
}
