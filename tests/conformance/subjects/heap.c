#include "conformance/subjects/heap.h"

static neap_result init(void *self, const neap_desc *desc) {
    return neap_heap_init(self, desc);
}

const conformance_subject subject = {HEAP_SUBJECT, .traits = OVERFLOWS | ROUNDS_SIZES, .init = init};
