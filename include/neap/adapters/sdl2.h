// SDL2 on a heap: one for the whole process.
#ifndef NEAP_ADAPTERS_SDL2_H
#define NEAP_ADAPTERS_SDL2_H

#include <SDL_stdinc.h>
#include <neap/detail/adapters.h>

NEAP_BEGIN_C_

typedef struct {
    neap_heap *heap;
    SDL_realloc_func earlier_realloc; // for the blocks from before the heap
    SDL_free_func earlier_free;
} neap_sdl2_state_;

// SDL's hooks get no user pointer. Each source file has its own copy of this and of the hooks.
static inline neap_sdl2_state_ *neap_sdl2_(void) {
    static neap_sdl2_state_ state;
    return &state;
}

static inline void *SDLCALL neap_sdl2_malloc_(size_t size) {
    return neap_heap_alloc(neap_sdl2_()->heap, size, NEAP_MALLOC_ALIGN_);
}

static inline void *SDLCALL neap_sdl2_calloc_(size_t count, size_t size) {
    void *block = neap_heap_alloc_items_(neap_sdl2_()->heap, count, size);
    return block ? memset(block, 0, count * size) : NULL;
}

// A size of 0 leaves a block to free: SDL takes NULL for a failure, and goes on counting the block as live.
static inline void *SDLCALL neap_sdl2_realloc_(void *block, size_t size) {
    const neap_sdl2_state_ *state = neap_sdl2_();
    if (!block || neap_heap_owns(state->heap, block))
        return neap_heap_resize(state->heap, block, size, NEAP_MALLOC_ALIGN_);
    return state->earlier_realloc(block, size != 0 ? size : 1);
}

static inline void SDLCALL neap_sdl2_free_(void *block) {
    const neap_sdl2_state_ *state = neap_sdl2_();
    if (neap_heap_owns(state->heap, block))
        neap_heap_free(state->heap, block);
    else
        state->earlier_free(block);
}

/// SDL's new blocks come from the heap, and those that it has already stay with their allocator. Call it
/// once, while no other thread is in SDL. The heap must outlast every use of SDL. NEAP_BAD_ARGUMENT, with
/// nothing changed, if the heap has neither NEAP_LOCKED nor NEAP_SHARED, one of which SDL's own threads need,
/// or if this source file's last call is still in force.
static inline neap_result neap_sdl2_use_heap(neap_heap *heap) {
    neap_sdl2_state_ state = {heap, NULL, NULL};
    SDL_GetMemoryFunctions(NULL, NULL, &state.earlier_realloc, &state.earlier_free);
    if (!(heap->region.flags & NEAP_LOCKED) || state.earlier_free == neap_sdl2_free_)
        return NEAP_BAD_ARGUMENT;
    *neap_sdl2_() = state;
    SDL_SetMemoryFunctions(neap_sdl2_malloc_, neap_sdl2_calloc_, neap_sdl2_realloc_, neap_sdl2_free_);
    return NEAP_OK;
}

NEAP_END_C_
#endif
