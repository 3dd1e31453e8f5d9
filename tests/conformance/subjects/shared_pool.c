#include "conformance/subjects/pool.h"

static neap_result init(void *self, const neap_desc *desc) {
    neap_desc shared = *desc;
    shared.flags |= NEAP_SHARED;
    return neap_pool_init(self, neap_layout_of(ITEM_SIZE, ITEM_ALIGN), SUBJECT_ITEMS, &shared);
}

const conformance_subject subject = {
    POOL_SUBJECT, .traits = OVERFLOWS | HOLDS_ITEMS | IS_SHARED | CACHES_BLOCKS, .init = init};
