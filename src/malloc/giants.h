// Giants: blocks that are mappings of their own, so that they start as untouched zeros, grow without a copy,
// and go back to the system whole. A freed one may stay for a moment as a spare, for the next giant to use or
// the keeper to unmap.
#ifndef NEAP_SRC_MALLOC_GIANTS_H
#define NEAP_SRC_MALLOC_GIANTS_H

#include <neap/common.h>

/// NULL if the budget or the system refuses.
void *neap_giants_alloc(size_t size, size_t align, bool is_zeroed);

/// The usable size; 0 if `block` is no giant.
size_t neap_giants_size(const void *block);

/// These two take a giant. NULL, with the block whole, if it cannot be resized without a copy.
void *neap_giants_resize(void *block, size_t size);
void neap_giants_free(void *block, bool may_stay);

typedef enum { ALL_SPARES, SPARES_THAT_ARE_OLD } spare_choice; ///< old: the last such call saw them too

/// Returns whether there were any.
bool neap_giants_unmap_spares(spare_choice choice);

/// Fills in `used` and `allocs`.
neap_stats neap_giants_stats(void);

/// For a fork.
void neap_giants_hold(void);
void neap_giants_release(void);

#endif
