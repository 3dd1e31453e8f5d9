#include "conformance/subjects/heap.h"

static neap_result init(void *self, const neap_desc *desc) {
    neap_desc locked = *desc;
    locked.flags |= NEAP_LOCKED;
    return neap_heap_init(self, &locked);
}

const conformance_subject subject = {HEAP_SUBJECT, .traits = OVERFLOWS | ROUNDS_SIZES | IS_SHARED,
                                     .init = init};
