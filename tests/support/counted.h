// A fallback that counts what it has lent, and checks that each block comes back as it went.
#ifndef NEAP_TESTS_COUNTED_H
#define NEAP_TESTS_COUNTED_H

#include "support/memory.h"
#include "support/test.h"

#include <neap/common.h>

/// It takes one thread at a time.
typedef struct {
    size_t calls, blocks, bytes;
    size_t most_blocks; ///< it refuses any more; 0 is no limit
} counted_source;

static inline void *resize_counted(void *self, void *block, size_t old_size, size_t new_size, size_t align) {
    counted_source *lender = (counted_source *)self;
    assert_true(!block && old_size == 0 && neap_is_power_of_two(align));
    lender->calls++;
    if (new_size > (size_t)1 << 28 || (lender->most_blocks != 0 && lender->blocks == lender->most_blocks))
        return NULL;
    lender->blocks++;
    lender->bytes += new_size;
    return aligned_block(new_size, align);
}

static inline void release_counted(void *self, void *block, size_t size, size_t align) {
    counted_source *lender = (counted_source *)self;
    assert_true(lender->blocks > 0 && lender->bytes >= size && neap_is_aligned(block, align));
    lender->blocks--;
    lender->bytes -= size;
    assert_true(lender->blocks != 0 || lender->bytes == 0);
    free_aligned_block(block);
}

static inline neap_allocator counted(counted_source *lender) {
    neap_allocator allocator = {resize_counted, release_counted, lender};
    return allocator;
}

#endif
