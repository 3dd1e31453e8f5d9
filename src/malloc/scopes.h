// The blocks of scopes. The owner is the one that neap_owners_find gave for the block.
#ifndef NEAP_SRC_MALLOC_SCOPES_H
#define NEAP_SRC_MALLOC_SCOPES_H

#include "owners.h"
#include "thread.h"

/// From the thread's scope, which has an owner.
void *neap_scope_alloc(malloc_thread *thread, size_t size, size_t align);

void neap_scope_free(malloc_thread *thread, scope_owner *owner, void *block);

/// 0 if the block's allocator has been destroyed, or under checks if the block is not live.
size_t neap_scope_size(const scope_owner *owner, const void *block);

/// False if this thread may not call the block's allocator now, so that the block has to move out of it.
/// Otherwise `*resized` is the block, or NULL for a refusal.
bool neap_scope_resize(malloc_thread *thread, scope_owner *owner, void *block, size_t size, void **resized);

#endif
