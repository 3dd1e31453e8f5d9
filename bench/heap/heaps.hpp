// The contenders of the heap's suite, and its parts.
#pragma once

#include "harness/work.hpp"

#include <neap/heap.h>

namespace bench {

/// A neap heap with its inline paths, as a program uses it.
template <unsigned FLAGS = NEAP_HUGE_PAGES>
class InlinedHeap {
public:
    using Block = void *;

    InlinedHeap(Run &, size_t bytes) {
        neap_desc desc{};
        desc.size = bytes;
        desc.flags = FLAGS;
        require(neap_heap_init(&heap_, &desc));
    }
    ~InlinedHeap() { neap_heap_destroy(&heap_); }
    InlinedHeap(const InlinedHeap &) = delete;
    InlinedHeap &operator=(const InlinedHeap &) = delete;

    void *alloc(size_t size) { return use(neap_heap_alloc(&heap_, size, 16)); }
    void *resize(void *block, size_t size) { return use(neap_heap_resize(&heap_, block, size, 16)); }
    void free(void *block, size_t) { neap_heap_free(&heap_, block); }
    void *alloc_aligned(size_t size, size_t align) { return use(neap_heap_alloc(&heap_, size, align)); }
    void free_aligned(void *block) { neap_heap_free(&heap_, block); }

    /// From the start of its memory, so the bookkeeping counts.
    size_t offset_of(void *block) const {
        return size_t(static_cast<unsigned char *>(block) - heap_.region.base);
    }

private:
    neap_heap heap_;
};

/// The process's malloc, through pointers to its functions.
class CalledHeap {
public:
    using Block = void *;

    CalledHeap(Run &run, size_t) : malloc_(run.malloc) {}

    void *alloc(size_t size) const { return use(malloc_.alloc(size)); }
    void *resize(void *block, size_t size) const { return use(malloc_.resize(block, size)); }
    void free(void *block, size_t size) const { malloc_.free(block, size); }
    void *alloc_aligned(size_t size, size_t align) const { return use(malloc_.alloc_aligned(align, size)); }
    void free_aligned(void *block) const { malloc_.free_aligned(block); }

protected:
    explicit CalledHeap(Malloc malloc) : malloc_(*opaque(&malloc)) {}

private:
    Malloc malloc_;
};

/// A neap heap behind the same pointers. A process has one at a time.
template <unsigned FLAGS = NEAP_HUGE_PAGES>
class CalledNeapHeap : public CalledHeap {
public:
    CalledNeapHeap(Run &, size_t bytes)
        : CalledHeap(Malloc{
              [](size_t size) { return neap_heap_alloc(&heap, size, 16); },
              [](void *block, size_t size) { return neap_heap_resize(&heap, block, size, 16); },
              [](void *block, size_t) { neap_heap_free(&heap, block); },
              [](size_t align, size_t size) { return neap_heap_alloc(&heap, size, align); },
              [](void *block) { neap_heap_free(&heap, block); },
          }) {
        neap_desc desc{};
        desc.size = bytes;
        desc.flags = FLAGS;
        require(neap_heap_init(&heap, &desc));
    }
    ~CalledNeapHeap() { neap_heap_destroy(&heap); }
    CalledNeapHeap(const CalledNeapHeap &) = delete;
    CalledNeapHeap &operator=(const CalledNeapHeap &) = delete;

private:
    static inline neap_heap heap;
};

/// Adds a neap heap with `FLAGS`, without and with its lock, and the mallocs, all called in the same way.
/// `Work::body<Heap>(arguments...)` gives each its body.
template <class Work, unsigned FLAGS, class... Arguments>
Row &add_heaps(Row &row, const Arguments &...arguments) {
    return row.add("neap", Work::template body<CalledNeapHeap<FLAGS>>(arguments...))
        .add("neap, locked", Work::template body<CalledNeapHeap<FLAGS | NEAP_LOCKED>>(arguments...))
        .add_mallocs(Work::template body<CalledHeap>(arguments...))
        .unequal("Any thread may call the mallocs and \"neap, locked\"; \"neap\" takes one at a time.");
}

void define_worst_rows(Suite &suite);
void define_footprint_rows(Suite &suite);
void define_trace_rows(Suite &suite);
void define_frame_rows(Suite &suite);

} // namespace bench
