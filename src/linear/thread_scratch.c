// The per-thread scratch.
#include "../core/region.h"
#include "../os/os.h"

static bool is_set_up(const neap_scratch *scratch) {
    return scratch->arenas[0].region.base != NULL;
}

static void destroy_thread_scratch(void) {
    neap_scratch_destroy(neap_os_thread_scratch());
}

neap_result neap_thread_scratch_init(const neap_desc *desc) {
    neap_scratch *scratch = neap_os_thread_scratch();
    if (scratch && is_set_up(scratch))
        return neap_bad_argument(desc, "this thread's scratch is set up already");
    if (!scratch || !neap_os_at_thread_exit(destroy_thread_scratch))
        return neap_no_memory(desc, "the system has no thread-local storage for it");
    return neap_scratch_init(scratch, desc);
}

neap_scratch *neap_thread_scratch(void) {
    static neap_scratch refuses_all;
    neap_scratch *scratch = neap_os_thread_scratch();
    if (NEAP_UNLIKELY_(!scratch))
        return &refuses_all;
    if (NEAP_UNLIKELY_(!is_set_up(scratch))) {
        size_t most = (size_t)1 << (sizeof(void *) >= 8 ? 31 : 26);
        (void)neap_thread_scratch_init(&(neap_desc){.name = "thread scratch", .max_size = most});
    }
    return scratch;
}
