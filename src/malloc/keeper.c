#include "keeper.h"

#include "../core/hooks.h"
#include "chunks.h"
#include "giants.h"
#include "pages.h"
#include "thread.h"

enum { AGEING_MILLISECONDS = 250 };
enum { KEEPER_NOT_ALLOWED, KEEPER_ABSENT, KEEPER_STARTING, KEEPER_RUNNING };

static struct { uint32_t state, is_wanted, is_banned, has_lost_first_thread; } keeper;

static bool must_end(void) {
    return load_relaxed_u32(&keeper.is_banned) || load_relaxed_u32(&keeper.has_lost_first_thread);
}

static void keep(void) {
    const uint64_t millisecond = 1000000, period = AGEING_MILLISECONDS * millisecond;
    store_release_u32(&keeper.state, KEEPER_RUNNING);
    for (uint64_t next_ageing = neap_os_now_ns() + period; !must_end();) {
        bool is_wanted = compare_swap_u32(&keeper.is_wanted, &(uint32_t){true}, false);
        uint64_t now = neap_os_now_ns();
        if (now >= next_ageing) {
            (void)neap_giants_unmap_spares(SPARES_THAT_ARE_OLD);
            (void)neap_chunks_pass(PASS_TO_AGE);
            next_ageing = now + period;
        } else if (is_wanted) { // the heap is growing, and should not do so on top of the spares
            (void)neap_chunks_pass(PASS_TO_PREPARE);
            (void)neap_giants_unmap_spares(ALL_SPARES);
        } else {
            neap_os_nap(&keeper.is_wanted, (unsigned)((next_ageing - now) / millisecond) + 1);
        }
    }
    store_release_u32(&keeper.state, KEEPER_ABSENT);
    (void)neap_giants_unmap_spares(ALL_SPARES);
}

static void end_nap(void) {
    if (compare_swap_u32(&keeper.is_wanted, &(uint32_t){false}, true) && neap_keeper_is_running())
        neap_os_end_nap(&keeper.is_wanted);
}

// After a pthread_exit from main, the process ends with its last thread, which must not be the keeper.
static void lose_first_thread(void) {
    store_relaxed_u32(&keeper.has_lost_first_thread, true);
    end_nap();
}

void neap_keeper_allow(void) {
    neap_os_at_own_exit(lose_first_thread);
    store_relaxed_u32(&keeper.has_lost_first_thread, false);
    store_release_u32(&keeper.state,
                      HAS_LISTENER(&neap_program_heap.region) ? KEEPER_NOT_ALLOWED : KEEPER_ABSENT);
}

void neap_keeper_ban(bool is_banned) {
    store_relaxed_u32(&keeper.is_banned, is_banned);
    end_nap();
}

// The C library allocates for a new thread, which must not happen in a scope. If the system refuses the
// thread, the state stays KEEPER_STARTING, and there is no second try.
void neap_keeper_start(void) {
    const malloc_thread *thread = THIS_THREAD;
    if (!must_end() && !thread->scope.owner &&
        compare_swap_u32(&keeper.state, &(uint32_t){KEEPER_ABSENT}, KEEPER_STARTING))
        (void)neap_os_start_helper(keep);
}

void neap_keeper_wake(void) {
    end_nap();
    neap_keeper_start();
}

bool neap_keeper_is_running(void) {
    return load_acquire_u32(&keeper.state) == KEEPER_RUNNING;
}
