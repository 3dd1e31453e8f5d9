#include "conformance/subjects/heap.h"

static neap_result init(void *self, const neap_desc *desc) {
    neap_desc shared = *desc;
    shared.flags |= NEAP_SHARED;
    return neap_heap_init(self, &shared);
}

const conformance_subject subject = {
    HEAP_SUBJECT, .traits = OVERFLOWS | ROUNDS_SIZES | IS_SHARED | CACHES_BLOCKS, .init = init};
