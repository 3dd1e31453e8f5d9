// Read before each file of a scenario, to let the explorer switch threads ahead of every atomic operation.
#ifndef NEAP_TESTS_SWITCHES_H
#define NEAP_TESTS_SWITCHES_H

#include "../../src/core/atomic.h"
#include "../../src/core/lock.h"
#include "../../src/os/os.h"
#include "explorer.h"
#include <neap/detail/relaxed.h>

#define load_relaxed_u64(...) (may_switch(), load_relaxed_u64(__VA_ARGS__))
#define load_acquire_u64(...) (may_switch(), load_acquire_u64(__VA_ARGS__))
#define store_relaxed_u64(...) (may_switch(), store_relaxed_u64(__VA_ARGS__))
#define store_release_u64(...) (may_switch(), store_release_u64(__VA_ARGS__))
#define compare_swap_u64(...) (may_switch(), compare_swap_u64(__VA_ARGS__))
#define fetch_add_u64(...) (may_switch(), fetch_add_u64(__VA_ARGS__))
#define raise_to_u64(...) (may_switch(), raise_to_u64(__VA_ARGS__))
#define add_saturating_u64(...) (may_switch(), add_saturating_u64(__VA_ARGS__))
#define load_acquire_u32(...) (may_switch(), load_acquire_u32(__VA_ARGS__))
#define store_relaxed_u32(...) (may_switch(), store_relaxed_u32(__VA_ARGS__))
#define store_release_u32(...) (may_switch(), store_release_u32(__VA_ARGS__))
#define compare_swap_u32(...) (may_switch(), compare_swap_u32(__VA_ARGS__))

// The threads are coroutines, which the OS can neither tell apart nor put to sleep.
#define neap_os_thread_id() ((uintptr_t)current_thread() + NO_THREAD_ID + 1)
#define neap_os_prepare_fence() true
#define neap_os_fence_threads() true
#define neap_os_let_others_run() wait_for_others()
#define neap_lock_acquire(lock)                                                                              \
    while (!compare_swap_u32(lock, &(uint32_t){0}, 1))                                                       \
    wait_for_others()
#define neap_lock_release(lock) store_release_u32(lock, 0)

#undef NEAP_LOAD_RELAXED_
#undef NEAP_STORE_RELAXED_
#define NEAP_LOAD_RELAXED_ load_relaxed_u64
#define NEAP_STORE_RELAXED_ store_relaxed_u64

#endif
