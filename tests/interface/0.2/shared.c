#include "../frozen.h"

#include <neap/common.h>
#include <neap/heap.h>
#include <neap/pool.h>

int main(void) {
    const neap_desc desc = {.size = 1 << 20, .flags = NEAP_SHARED};
    neap_heap heap;
    neap_pool pool;
    EXPECT(neap_heap_init(&heap, &desc) == NEAP_OK && neap_heap_alloc(&heap, 100, 8));
    EXPECT(neap_pool_init(&pool, neap_layout_of(16, 8), 100, &desc) == NEAP_OK && neap_pool_alloc(&pool));
    EXPECT(neap_heap_stats(&heap).allocs == 1 && neap_pool_stats(&pool).used == 1);
    neap_heap_destroy(&heap);
    neap_pool_destroy(&pool);
}
