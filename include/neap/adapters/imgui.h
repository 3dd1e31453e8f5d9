// Dear ImGui on a heap: ImGui::SetAllocatorFunctions(neap_imgui_alloc, neap_imgui_free, &heap). It needs none
// of ImGui's headers, so it serves the C bindings too.
#ifndef NEAP_ADAPTERS_IMGUI_H
#define NEAP_ADAPTERS_IMGUI_H

#include <neap/detail/adapters.h>
#include <stdlib.h>

NEAP_BEGIN_C_

/// ImGui writes to a block without testing it for NULL, so what the heap refuses comes from malloc. The
/// heap's statistics count the refusal, and its `on_refusal` hears of it first: abort there for a hard limit.
static inline void *neap_imgui_alloc(size_t size, void *heap) {
    void *block = neap_heap_alloc((neap_heap *)heap, size, NEAP_MALLOC_ALIGN_);
    return block ? block : malloc(size);
}

/// Also frees the blocks that ImGui's default allocator, which is malloc, gave before.
static inline void neap_imgui_free(void *block, void *heap) {
    if (neap_heap_owns((neap_heap *)heap, block))
        neap_heap_free((neap_heap *)heap, block);
    else
        free(block);
}

NEAP_END_C_
#endif
