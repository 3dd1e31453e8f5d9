#include "blocks.h"

#include "../core/call.h"
#include "../core/inlining.h"
#include "budget.h"
#include "chunks.h"
#include "errands.h"
#include "giants.h"
#include "keeper.h"
#include "pages.h"
#include "process.h"
#include "scopes.h"
#include "statistics.h"
#include "traced.h"
#include <errno.h>
#include <stdlib.h>

// Games take and free blocks of several MiB in each frame, and those must not cost a system call.
enum { LEAST_GIANT = 32 << 20, LEAST_SHRUNK_GIANT = 1 << 20 };

static neap_heap *const heap = &neap_program_heap;

// ---- The way in and out ----------------------------------------------------------------------------------

typedef struct {
    malloc_thread *thread;
    bool was_forking;
} malloc_call;

static NEVER_INLINE void meet_thread(malloc_thread *thread) {
    int kept = errno;
    if (neap_process_start(thread))
        neap_join_thread(thread, heap);
    errno = kept;
}

static inline malloc_call enter_malloc(void) {
    malloc_call call = {THIS_THREAD, THIS_THREAD->is_forking};
    if (NEAP_UNLIKELY_(call.was_forking))
        neap_process_release();
    if (NEAP_UNLIKELY_(!call.thread->has_joined))
        meet_thread(call.thread);
    return call;
}

static inline void leave_malloc(malloc_call call) {
    if (NEAP_UNLIKELY_(call.was_forking))
        neap_process_hold();
}

static inline void *leave_granting(malloc_call call, void *block) {
    leave_malloc(call);
    if (NEAP_UNLIKELY_(!block))
        errno = ENOMEM;
    return block;
}

// ---- The program's own blocks ----------------------------------------------------------------------------

static bool is_giant_size(size_t size) {
    return NEAP_UNLIKELY_(size >= LEAST_GIANT) && size >= neap_pages_resident();
}

static void *use_heap_block(void *block, size_t size) {
    if (block && NEAP_UNLIKELY_(neap_chunks_use(block, size)))
        neap_keeper_wake();
    return block;
}

static NEVER_INLINE void *alloc_giant(malloc_thread *thread, size_t size, size_t align, bool is_zeroed) {
    void *block = neap_giants_alloc(size, align, is_zeroed);
    if (block) {
        neap_count_other_call(thread);
        neap_owners_note_mapping(block, size);
        neap_keeper_start();
    }
    return block;
}

// A giant that the budget or the system refuses may still fit in a hole of the heap. During the start there
// is no heap yet.
static inline void *try_alloc(malloc_thread *thread, size_t size, size_t align, bool is_zeroed) {
    void *block;
    if (NEAP_UNLIKELY_(is_giant_size(max_size(size, align)) || !thread->has_joined) &&
        ((block = alloc_giant(thread, size, align, is_zeroed)) || !thread->has_joined))
        return block;
    block = NEAP_LIKELY_(heap->caches) ? neap_shared_heap_alloc(heap, thread->own_cache, size, align)
                                       : neap_heap_alloc(heap, size, align);
    if (block && is_zeroed)
        neap_chunks_zero(block, size);
    return use_heap_block(block, size);
}

// Whether a refused request may now fit.
static NEVER_INLINE bool has_made_room(uint32_t *errands) {
    (void)neap_giants_unmap_spares(ALL_SPARES);
    bool has_room = neap_errands_await(*errands);
    *errands = neap_errands_so_far();
    if (has_room)
        neap_count_retry();
    return has_room;
}

static inline void *alloc_own(malloc_thread *thread, size_t size, size_t align, bool is_zeroed) {
    uint32_t errands = neap_errands_so_far();
    void *block;
    while (NEAP_UNLIKELY_(!(block = try_alloc(thread, size, align, is_zeroed)))) {
        if (!has_made_room(&errands)) {
            neap_budget_note_refusal(size);
            break;
        }
    }
    return block;
}

static size_t size_in_heap(const void *block) {
    size_t size = heap->caches ? neap_shared_heap_size(heap, block) : 0;
    return size != 0 ? size : neap_heap_usable_size(heap, block);
}

// Whether the block may be a scope's, or hold a scope's allocator. No cache takes one of those.
static inline bool may_concern_owner(const void *block) {
    return !is_in_program_heap(block) ||
           (neap_owners_may_be_in_heap() && (!heap->caches || neap_shared_heap_size(heap, block) == 0));
}

static inline void free_to_heap(const malloc_thread *thread, void *block) {
    if (NEAP_LIKELY_(heap->caches))
        neap_shared_heap_free(heap, thread->own_cache, block);
    else
        neap_heap_free(heap, block);
}

// ---- Any block -------------------------------------------------------------------------------------------

static inline void *alloc_any(malloc_thread *thread, size_t size, size_t align, bool is_zeroed) {
    if (NEAP_LIKELY_(!thread->scope.owner))
        return alloc_own(thread, size, align, is_zeroed);
    neap_count_other_call(thread);
    void *block = neap_scope_alloc(thread, size, align);
    return block && is_zeroed ? memset(block, 0, size) : block;
}

// A scope's block may be the buffer of another scope's allocator, which ends with a free or realloc of it.
static void forget_owners_inside(const scope_owner *owner, const void *block) {
    if (owner && NEAP_UNLIKELY_(load_relaxed_u32(&owner->has_inner)))
        neap_owners_forget(block, neap_scope_size(owner, block));
}

static NEVER_INLINE void free_unusual(malloc_thread *thread, void *block) {
    scope_owner *owner = neap_owners_find(block);
    size_t size;
    if (owner) {
        forget_owners_inside(owner, block);
        neap_scope_free(thread, owner, block);
    } else if (is_in_program_heap(block)) {
        neap_owners_forget(block, size_in_heap(block));
        free_to_heap(thread, block);
    } else if ((size = neap_giants_size(block)) != 0) {
        neap_owners_forget(block, size);
        neap_note_peak();
        neap_giants_free(block, neap_keeper_is_running());
    } else if (!neap_os_free_foreign(block)) {
        neap_heap_free(heap, block); // which does nothing, unless it is checked
    }
}

static inline void free_any(malloc_thread *thread, void *block) {
    if (NEAP_UNLIKELY_(may_concern_owner(block)))
        free_unusual(thread, block);
    else
        free_to_heap(thread, block);
}

static inline void *leave_with_new(malloc_call call, void *block, size_t size) {
    if (leave_granting(call, block) && is_heap_traced())
        neap_report_heap_block(REPORT_ALLOC, NULL, block, size);
    return block;
}

void *neap_malloc_alloc(size_t size, size_t align) {
    malloc_call call = enter_malloc();
    return leave_with_new(call, alloc_any(call.thread, size, max_size(align, ANY_TYPE_ALIGN), false), size);
}

void *neap_malloc_alloc_zeroed(size_t size) {
    malloc_call call = enter_malloc();
    return leave_with_new(call, alloc_any(call.thread, size, ANY_TYPE_ALIGN, true), size);
}

void neap_malloc_free(void *block) {
    if (!block)
        return;
    if (is_heap_traced())
        neap_report_heap_block(REPORT_FREE, NULL, block, 0);
    malloc_call call = enter_malloc();
    free_any(call.thread, block);
    leave_malloc(call);
}

size_t neap_malloc_size(const void *block) {
    malloc_call call = enter_malloc();
    const scope_owner *owner = block && may_concern_owner(block) ? neap_owners_find(block) : NULL;
    size_t size = owner                       ? neap_scope_size(owner, block)
                  : is_in_program_heap(block) ? size_in_heap(block)
                  : block                     ? neap_giants_size(block)
                                              : 0;
    leave_malloc(call);
    return size;
}

// ---- Resizing --------------------------------------------------------------------------------------------
// A block of the program's own stays so, also in a scope: it may well outlive that.

static void *move_to(malloc_thread *thread, void *moved, size_t size, void *block, size_t old_size) {
    if (moved) {
        memcpy(moved, block, min_size(size, old_size));
        free_any(thread, block);
    }
    return moved;
}

static inline void *resize_in_heap(malloc_thread *thread, void *block, size_t size) {
    void *resized;
    if (is_giant_size(size) && (resized = alloc_giant(thread, size, ANY_TYPE_ALIGN, false)))
        return move_to(thread, resized, size, block, size_in_heap(block));
    uint32_t errands = neap_errands_so_far();
    do
        resized = NEAP_LIKELY_(heap->caches)
                      ? neap_shared_heap_resize(heap, thread->own_cache, block, size, ANY_TYPE_ALIGN)
                      : neap_heap_resize(heap, block, size, ANY_TYPE_ALIGN);
    while (NEAP_UNLIKELY_(!resized) && has_made_room(&errands));
    if (resized == block)
        neap_count_other_call(thread);
    else if (!resized)
        neap_budget_note_refusal(size);
    return use_heap_block(resized, size);
}

static void *resize_giant(malloc_thread *thread, void *block, size_t old_size, size_t size) {
    neap_note_peak();
    void *resized = size >= LEAST_SHRUNK_GIANT ? neap_giants_resize(block, size) : NULL;
    if (resized) {
        neap_count_other_call(thread);
        neap_owners_note_mapping(resized, size);
        return resized;
    }
    resized = move_to(thread, alloc_own(thread, size, ANY_TYPE_ALIGN, false), size, block, old_size);
    return resized || size > old_size ? resized : block;
}

static NEVER_INLINE void *resize_unusual(malloc_thread *thread, void *block, size_t size) {
    scope_owner *owner = neap_owners_find(block);
    void *resized;
    forget_owners_inside(owner, block);
    if (owner && neap_scope_resize(thread, owner, block, size, &resized)) {
        neap_count_other_call(thread);
        return resized;
    }
    if (!owner && is_in_program_heap(block)) {
        size_t old_size = size_in_heap(block);
        resized = resize_in_heap(thread, block, size);
        if (resized && resized != block)
            neap_owners_forget(block, old_size);
        return resized;
    }
    size_t old_size = owner ? neap_scope_size(owner, block) : neap_giants_size(block);
    if (old_size == 0) {
        neap_os_say(
            "neap: realloc of an address that is no live block of malloc's, so its size is unknown.\n"
            "      It is free already, is another allocator's, or was in a scope whose allocator is gone.\n");
        abort();
    }
    return owner ? move_to(thread, alloc_any(thread, size, ANY_TYPE_ALIGN, false), size, block, old_size)
                 : resize_giant(thread, block, old_size, size);
}

static inline void *resize_any(void *block, size_t size) {
    malloc_call call = enter_malloc();
    return leave_granting(call, NEAP_UNLIKELY_(may_concern_owner(block))
                                    ? resize_unusual(call.thread, block, size)
                                    : resize_in_heap(call.thread, block, size));
}

// Another thread may be given the old address at once, so the trace parks the block at one on this stack.
static NEVER_INLINE void *resize_traced(void *block, size_t size) {
    char parked = 0;
    neap_report_heap_block(REPORT_RESIZE, block, &parked, REPORT_SAME_SIZE);
    void *resized = resize_any(block, size);
    neap_report_heap_block(REPORT_RESIZE, &parked, resized ? resized : block,
                           resized ? size : REPORT_SAME_SIZE);
    return resized;
}

void *neap_malloc_resize(void *block, size_t size) {
    return is_heap_traced() ? resize_traced(block, size) : resize_any(block, size);
}

bool neap_malloc_trim(void) {
    malloc_call call = enter_malloc();
    bool has_given = neap_giants_unmap_spares(ALL_SPARES);
    has_given |= neap_chunks_pass(PASS_TO_TRIM);
    leave_malloc(call);
    return has_given;
}
