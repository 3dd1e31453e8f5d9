// Counts what a piece of code costs, exactly. Under a sanitizer, whose own work would be counted too, each of
// these ends the calling case.
#ifndef NEAP_TESTS_OBSERVE_H
#define NEAP_TESTS_OBSERVE_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef void observed_work(void *context);

/// Runs `work` in a traced copy of this process, so nothing that it changes is seen here.
uint64_t count_system_calls(observed_work *work, void *context);

/// The same, less the instructions that an empty `work` takes.
uint64_t count_instructions(observed_work *work, void *context);

/// Runs `work` in this thread. Run it once before, on other memory, so that its code and stack are resident.
uint64_t count_page_faults(observed_work *work, void *context);

#ifdef __cplusplus
}
#endif
#endif
