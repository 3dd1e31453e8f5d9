// Under an emulator there is no counting what a call costs.
#include "support/observe.h"
#include "support/test.h"

static uint64_t cannot_count(observed_work *work, void *context) {
    (void)work, (void)context;
    only_if(false);
}

uint64_t count_system_calls(observed_work *work, void *context) {
    return cannot_count(work, context);
}

uint64_t count_instructions(observed_work *work, void *context) {
    return cannot_count(work, context);
}

uint64_t count_page_faults(observed_work *work, void *context) {
    return cannot_count(work, context);
}
