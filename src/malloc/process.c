#include "process.h"

#include "../core/call.h"
#include "budget.h"
#include "chunks.h"
#include "errands.h"
#include "giants.h"
#include "keeper.h"
#include "owners.h"
#include "pages.h"
#include "settings.h"

static struct {
    uint32_t lock, has_started;
    uint64_t forking_process;
} process;

// ---- Fork ------------------------------------------------------------------------------------------------

void neap_process_hold(void) {
    neap_errand_begin();
    neap_owners_hold();
    neap_giants_hold();
    if (neap_program_heap.caches)
        neap_caches_hold(neap_program_heap.caches);
    else
        enter_call(&neap_program_heap.region);
    neap_pages_hold();
    process.forking_process = neap_os_process_id();
    THIS_THREAD->is_forking = true;
}

void neap_process_release(void) {
    bool is_child = neap_os_process_id() != process.forking_process;
    THIS_THREAD->is_forking = false;
    neap_pages_release();
    if (neap_program_heap.caches)
        neap_caches_release(neap_program_heap.caches, is_child);
    else
        leave_call(&neap_program_heap.region);
    neap_giants_release();
    neap_owners_release();
    neap_errand_end();
    if (is_child)
        neap_keeper_allow();
}

// ---- Start -----------------------------------------------------------------------------------------------

static neap_result set_resident(size_t size) {
    neap_result result = neap_pages_set_resident(size);
    if (result == NEAP_OK)
        neap_keeper_ban(size == 0);
    return result;
}

static void set_up(void) {
    size_t size;
    neap_pages_start();
    neap_chunks_start();
    if (neap_read_size_setting("NEAP_MALLOC_MAX", &size))
        neap_budget_set_max(size);
    if (!neap_read_size_setting("NEAP_MALLOC_RESIDENT", &size))
        return;
    neap_result result = set_resident(size);
    if (result == NEAP_BAD_ARGUMENT)
        neap_os_say("neap: NEAP_MALLOC_RESIDENT is above NEAP_MALLOC_MAX, so malloc goes on without it.\n");
    else if (result != NEAP_OK)
        neap_os_say("neap: the system refused the memory for --resident or NEAP_MALLOC_RESIDENT, so malloc\n"
                    "      goes on without it.\n");
}

bool neap_process_has_started(void) {
    return load_acquire_u32(&process.has_started);
}

// The sooner the fork handlers are in place, the fewer others run while they hold the locks.
bool neap_process_start(malloc_thread *thread) {
    if (neap_process_has_started())
        return true;
    if (thread->is_starting)
        return false;
    neap_lock_acquire(&process.lock);
    if (!neap_process_has_started()) {
        neap_malloc_scope scope = thread->scope;
        thread->is_starting = true;
        set_scope(thread, (neap_malloc_scope){0});
        neap_os_with_environment(set_up);
        store_release_u32(&process.has_started, true);
        neap_os_around_fork(neap_process_hold, neap_process_release);
        set_scope(thread, scope);
        thread->is_starting = false;
    }
    neap_lock_release(&process.lock);
    return true;
}

void neap_malloc_set_max(size_t max) {
    (void)neap_process_start(THIS_THREAD);
    neap_budget_set_max(max);
}

neap_result neap_malloc_set_resident(size_t size) {
    (void)neap_process_start(THIS_THREAD);
    return set_resident(size);
}
