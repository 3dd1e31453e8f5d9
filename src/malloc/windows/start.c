// What operators.cpp needs of the C files, whose headers are not C++.
#include "start.h"

#include "../../os/observers.h"
#include "../keeper.h"
#include "../process.h"

void neap_malloc_start_(void) {
    neap_malloc_tracer = neap_malloc_trace_;
    (void)neap_process_start(THIS_THREAD);
    neap_keeper_allow();
}

void *neap_malloc_new(size_t size, size_t align) {
    return alloc_aligned_block(size, align);
}

void neap_malloc_delete(void *block) {
    free_block(block);
}
