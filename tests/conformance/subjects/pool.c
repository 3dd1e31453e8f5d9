#include "conformance/subjects/pool.h"

static neap_result init(void *self, const neap_desc *desc) {
    return neap_pool_init(self, neap_layout_of(ITEM_SIZE, ITEM_ALIGN), SUBJECT_ITEMS, desc);
}

const conformance_subject subject = {POOL_SUBJECT, .traits = OVERFLOWS | HOLDS_ITEMS, .init = init};
