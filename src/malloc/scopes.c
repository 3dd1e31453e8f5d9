// While an allocator is being called, the thread's scope is the program's heap: a handler may call malloc.
#include "scopes.h"

#include "../core/call.h"
#include "../fit/heap_blocks.h"
#include "../os/for_malloc/for_malloc.h"
#include "blocks.h"

// ---- Heaps -----------------------------------------------------------------------------------------------

typedef enum { MAY_NOT_CALL, MAY_CALL, MAY_CALL_UNDER_LOCK } heap_access;

// Outside its scope, the home thread takes the lock, since another thread may begin a scope at any time.
static heap_access enter_heap(malloc_thread *thread, scope_owner *owner) {
    uint64_t self = thread_number(thread);
    if (owner->is_shared || thread->scope.owner == owner || load_relaxed_u64(&owner->holder) == self)
        return owner->heap ? MAY_CALL : MAY_NOT_CALL;
    if (load_relaxed_u64(&owner->home) != self)
        return MAY_NOT_CALL;
    neap_lock_acquire(&owner->lock);
    if (load_relaxed_u64(&owner->home) != self || !owner->heap) {
        neap_lock_release(&owner->lock);
        return MAY_NOT_CALL;
    }
    store_relaxed_u64(&owner->holder, self);
    return MAY_CALL_UNDER_LOCK;
}

static void leave_heap(scope_owner *owner, heap_access access) {
    if (access == MAY_CALL_UNDER_LOCK) {
        store_relaxed_u64(&owner->holder, 0);
        neap_lock_release(&owner->lock);
    }
}

static void catch_up(scope_owner *owner) {
    if (NEAP_UNLIKELY_(load_relaxed_u64(&owner->queue) != 0))
        neap_owner_free_queue(owner);
}

static void free_in_scope_heap(malloc_thread *thread, scope_owner *owner, void *block) {
    heap_access access = enter_heap(thread, owner);
    if (access != MAY_NOT_CALL) {
        catch_up(owner);
        neap_heap_free(owner->heap, block);
    } else if (owner->heap) {
        neap_owner_queue(owner, block);
    }
    leave_heap(owner, access);
}

// ---- Arenas ----------------------------------------------------------------------------------------------

// Stands right before a block, since realloc is not told its size.
typedef struct {
    size_t lead; // from the arena's own block to this one
    size_t size;
} arena_header;

static arena_header header_of(const void *block) {
    arena_header header;
    memcpy(&header, (const unsigned char *)block - sizeof header, sizeof header);
    return header;
}

static void *finish_arena_block(const neap_arena *arena, unsigned char *bytes, arena_header header) {
    if (!bytes)
        return NULL;
    unsigned char *block = bytes + header.lead;
    memcpy(block - sizeof header, &header, sizeof header);
    TELL(neap_on_lend, &arena->region, block, header.size);
    return block;
}

static bool is_live_in_arena(const scope_owner *owner, const void *block, bool is_freed) {
    return !owner->is_checked || !owner->region || ASK(true, neap_ask_loan, owner->region, block, is_freed);
}

static void *resize_in_scope_arena(const scope_owner *owner, unsigned char *block, size_t size) {
    if (!is_live_in_arena(owner, block, false))
        return NULL;
    arena_header old = header_of(block);
    if (size <= old.size)
        return block;
    unsigned char *bytes = neap_arena_resize(owner->arena, block - old.lead, old.lead + old.size,
                                             add_size(old.lead, size), ANY_TYPE_ALIGN);
    if (bytes)
        (void)is_live_in_arena(owner, block, true);
    return finish_arena_block(owner->arena, bytes, (arena_header){old.lead, size});
}

// ---- Fallbacks -------------------------------------------------------------------------------------------
// free finds a block's owner by its address, and the fallback's blocks lie outside their allocator. So once
// one has been counted it goes back, and the caller gets a block from a scope on the fallback instead.
// A shared neap::malloc has its own copy of neap, so it cannot know a fallback by its functions.

static neap_heap *fallback_heap(const neap_region_ *region) {
    return region->flags & FALLS_BACK_ON_HEAP ? region->overflow.fallback.self : NULL;
}

static bool may_have_scope(const neap_region_ *region) {
    static uint32_t has_said;
    const neap_heap *heap = fallback_heap(region);
    if (!has_fallback(region) || region->overflow.fallback.self == LIBC_ALLOCATOR_SELF ||
        (heap && (!region->overflow.turn || heap->region.flags & NEAP_LOCKED)))
        return true;
    if (compare_swap_u32(&has_said, &(uint32_t){false}, true))
        neap_os_say(
            "neap: malloc refuses all in this scope: free could not find the blocks of its fallback.\n"
            "      Use neap_libc_allocator(), or a heap that takes as many threads as the allocator.\n");
    return false;
}

static void *alloc_in_fallback(const scope_owner *owner, void *counted, size_t size, size_t align) {
    neap_overflow_free(owner->region, counted);
    if (owner->heap) {
        enter_call(owner->region);
        neap_blocks_count_missed(owner->heap, size, align);
        leave_call(owner->region);
    }
    neap_malloc_scope scope = neap_malloc_begin_heap(fallback_heap(owner->region));
    void *block = neap_malloc_alloc(size, align);
    neap_malloc_end(scope);
    return block;
}

// ---- Either ----------------------------------------------------------------------------------------------

static neap_malloc_scope replace_scope(malloc_thread *thread, neap_malloc_scope scope) {
    neap_malloc_scope old = thread->scope;
    set_scope(thread, scope);
    return old;
}

static void *alloc_in_owner(const scope_owner *owner, size_t size, size_t align) {
    void *bytes = owner->heap ? neap_heap_alloc(owner->heap, size, align)
                              : neap_arena_alloc(owner->arena, add_size(align, size), align);
    if (is_overflow(owner->region, bytes))
        return alloc_in_fallback(owner, bytes, size, align);
    return owner->heap ? bytes : finish_arena_block(owner->arena, bytes, (arena_header){align, size});
}

void *neap_scope_alloc(malloc_thread *thread, size_t size, size_t align) {
    scope_owner *owner = thread->scope.owner;
    if (load_relaxed_u32(&owner->serial) != thread->scope.serial)
        return NULL;
    neap_malloc_scope scope = replace_scope(thread, (neap_malloc_scope){0});
    if (owner->heap)
        catch_up(owner);
    // With a byte, the block lies inside its owner, and has a size to be asked for.
    void *block = alloc_in_owner(owner, max_size(size, 1), align);
    set_scope(thread, scope);
    return block;
}

void neap_scope_free(malloc_thread *thread, scope_owner *owner, void *block) {
    if (owner->heap)
        free_in_scope_heap(thread, owner, block);
    else if (owner->arena)
        (void)is_live_in_arena(owner, block, true);
}

// A live block's size is safe to read while its heap's own thread works on the others.
size_t neap_scope_size(const scope_owner *owner, const void *block) {
    if (owner->heap)
        return neap_heap_usable_size(owner->heap, block);
    return owner->arena && is_live_in_arena(owner, block, false) ? header_of(block).size : 0;
}

// For an allocator with a fallback, whose own resize might free the old block before the new one is certain.
static void *grow_by_moving(const scope_owner *owner, void *block, size_t old_size, size_t size) {
    void *moved = alloc_in_owner(owner, size, ANY_TYPE_ALIGN);
    if (moved) {
        memcpy(moved, block, old_size);
        if (owner->heap)
            neap_heap_free(owner->heap, block);
        else
            (void)is_live_in_arena(owner, block, true);
    }
    return moved;
}

bool neap_scope_resize(malloc_thread *thread, scope_owner *owner, void *block, size_t size, void **resized) {
    heap_access access = owner->heap ? enter_heap(thread, owner) : MAY_NOT_CALL;
    if (access == MAY_NOT_CALL && !(owner->arena && thread->scope.owner == owner))
        return false;
    neap_malloc_scope scope = replace_scope(thread, (neap_malloc_scope){0});
    size_t old_size = owner->region && has_fallback(owner->region) ? neap_scope_size(owner, block) : SIZE_MAX;
    if (owner->heap)
        catch_up(owner);
    if (size > old_size)
        *resized = grow_by_moving(owner, block, old_size, size);
    else if (owner->heap)
        *resized = neap_heap_resize(owner->heap, block, size, ANY_TYPE_ALIGN);
    else
        *resized = resize_in_scope_arena(owner, block, size);
    set_scope(thread, scope);
    leave_heap(owner, access);
    return true;
}

// ---- The public calls ------------------------------------------------------------------------------------

neap_malloc_scope neap_malloc_begin_heap(neap_heap *heap) {
    malloc_thread *thread = THIS_THREAD;
    neap_malloc_scope scope =
        heap ? neap_owners_enter(may_have_scope(&heap->region) ? heap : NULL, NULL) : (neap_malloc_scope){0};
    scope_owner *owner = scope.owner;
    if (owner && owner->heap && !owner->is_shared) {
        if (load_relaxed_u64(&owner->home) != thread_number(thread)) {
            neap_lock_acquire(&owner->lock);
            store_relaxed_u64(&owner->home, thread->number);
            neap_lock_release(&owner->lock);
        }
        catch_up(owner);
    }
    return replace_scope(thread, scope);
}

neap_malloc_scope neap_malloc_begin_arena(neap_arena *arena) {
    return replace_scope(THIS_THREAD,
                         neap_owners_enter(NULL, arena && may_have_scope(&arena->region) ? arena : NULL));
}

void neap_malloc_end(neap_malloc_scope scope) {
    set_scope(THIS_THREAD, scope);
}
