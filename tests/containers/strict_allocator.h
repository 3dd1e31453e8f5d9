// An allocator that is as unkind as its contract allows. Every resize moves the block and spoils the old one,
// a block is aligned no better than was asked, and the sizes that it is told must be exact.
#ifndef NEAP_TESTS_STRICT_ALLOCATOR_H
#define NEAP_TESTS_STRICT_ALLOCATOR_H

#include "support/fixtures.h"

typedef struct {
    unsigned requests, fail_at; ///< it refuses that request, counted from 1
    unsigned live_count;
    struct {
        unsigned char *block;
        size_t size, align;
    } live[4];
} strict_source;

static inline void strict_release(void *self, void *block, size_t size, size_t align) {
    strict_source *source = self;
    unsigned i = 0;
    while (i < source->live_count && source->live[i].block != block)
        i++;
    require(i < source->live_count && source->live[i].size == size && source->live[i].align == align);
    for (size_t byte = 0; byte < size; byte++)
        ((volatile unsigned char *)block)[byte] = 0xDD;
    require(is_filled_with(source->live[i].block + size, 8, 0xCD));
    free_aligned_block(source->live[i].block - align);
    source->live[i] = source->live[--source->live_count];
}

static inline void *strict_resize(void *self, void *old, size_t old_size, size_t size, size_t align) {
    strict_source *source = self;
    require(neap_is_power_of_two(align) && size != 0 && size <= PTRDIFF_MAX);
    if (++source->requests == source->fail_at || size > 64 * MIB)
        return NULL;
    require(source->live_count < COUNT_OF(source->live));
    size_t whole = neap_align_up(align + size + 8, 1024);
    unsigned char *block = (unsigned char *)memset(aligned_block(whole, 1024), 0xCD, whole) + align;
    if (old) {
        memcpy(block, old, old_size < size ? old_size : size);
        strict_release(self, old, old_size, align);
    }
    source->live[source->live_count].block = block;
    source->live[source->live_count].size = size;
    source->live[source->live_count++].align = align;
    return block;
}

static inline neap_allocator strict_allocator(strict_source *source) {
    return (neap_allocator){strict_resize, strict_release, source};
}

#endif
