// The per-thread scratch.
#include "../core/inlining.h"
#include "../core/region.h"
#include "../os/os.h"

static bool is_set_up(const neap_scratch *scratch) {
    return scratch->arenas[0].region.base != NULL;
}

neap_result neap_thread_scratch_init(const neap_desc *desc) {
    os_thread *thread = neap_os_thread();
    if (!thread)
        return neap_no_memory(desc, "the system has no thread-local storage for it");
    if (is_set_up(&thread->scratch))
        return neap_bad_argument(desc, "this thread's scratch is set up already");
    thread->at_exit = neap_scratch_destroy;
    return neap_scratch_init(&thread->scratch, desc);
}

// Where addresses are scarce or rationed, the smaller size has to do.
static NEVER_INLINE void set_up_by_default(void) {
    neap_desc desc = {.name = "thread scratch", .max_size = (size_t)1 << 31};
    if (NEAP_HAS_FEW_ADDRESSES || neap_thread_scratch_init(&desc) != NEAP_OK) {
        desc.max_size = 64 << 20;
        (void)neap_thread_scratch_init(&desc);
    }
}

neap_scratch *neap_thread_scratch(void) {
    static neap_scratch refuses_all;
    os_thread *thread = neap_os_thread();
    if (NEAP_UNLIKELY_(!thread))
        return &refuses_all;
    if (NEAP_UNLIKELY_(!is_set_up(&thread->scratch)))
        set_up_by_default();
    return &thread->scratch;
}
