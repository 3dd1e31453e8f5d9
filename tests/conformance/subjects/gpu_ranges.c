#define RANGES_BYTES neap_ranges_bytes_gpu
#include "conformance/subjects/ranges.h"

static neap_result init(void *self, const neap_desc *desc) {
    return neap_ranges_init_gpu(self, SUBJECT_BYTES, CAPACITY, desc);
}

const conformance_subject subject = {RANGES_SUBJECT, .traits = RANGES_TRAITS, .init = init};
