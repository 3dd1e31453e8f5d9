#include "../frozen.h"

#include <neap/heap.h>

PIN_FUNCTION(neap_heap_trim, size_t(neap_heap *, size_t));

int main(void) {
    neap_heap heap;
    EXPECT(neap_heap_init(&heap, &(neap_desc){.size = 1 << 20}) == NEAP_OK);
    EXPECT(neap_heap_trim(&heap, 1 << 19) == 1 << 19);
    EXPECT(neap_heap_alloc(&heap, 900000, 1));
    neap_heap_destroy(&heap);
}
