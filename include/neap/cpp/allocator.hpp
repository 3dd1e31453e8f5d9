// Standard allocators with no virtual call, over an arena, a block pool and a heap.
#ifndef NEAP_CPP_ALLOCATOR_HPP
#define NEAP_CPP_ALLOCATOR_HPP

#include <neap/detail/begin.hpp>

#include <cstdio>
#include <cstdlib>
#include <neap/cpp/arena.hpp>
#include <neap/cpp/block_pool.hpp>
#include <neap/cpp/heap.hpp>

namespace neap {
namespace detail {

// The standard's interfaces cannot return null, so without exceptions the program ends.
template <class Exception>
[[noreturn]] void throw_refusal([[maybe_unused]] const char *name, [[maybe_unused]] size_t size) {
#if NEAP_HAS_EXCEPTIONS_
    throw Exception();
#else
    std::fprintf(stderr,
                 "neap: \"%s\" refused %zu bytes to a standard container, in a build without exceptions.\n"
                 "      Give it more memory, or see that its init succeeded.\n",
                 name, size);
    std::abort();
#endif
}

// A source is a pointer to an allocator, with the calls that the standard's interfaces need.

class arena_source {
public:
    arena_source(neap_arena *target) noexcept : target_(target) {}
    arena_source(arena_ref target) noexcept : target_(target.native()) {}
    template <class Self>
    arena_source(arena_calls<Self> &target) noexcept : arena_source(arena_ref(target)) {}

    NEAP_ALWAYS_INLINE_ void *alloc(size_t size, size_t align) const {
        return neap_arena_alloc(target_, size, align);
    }
    // Not even the last block: a container may end after a rewind has given its bytes to another.
    static void release(void *, size_t, size_t) {}
    const neap_arena *native() const { return target_; }

private:
    neap_arena *target_;
};

class pool_source {
public:
    pool_source(block_pool &target) noexcept : target_(&target) {}

    NEAP_ALWAYS_INLINE_ void *alloc(size_t size, size_t align) const { return target_->alloc(size, align); }
    void release(void *block, size_t size, size_t align) const { (target_->free)(block, size, align); }
    const neap_pool *native() const { return target_->native(); }

    // The part of alloc that makes no call. Its null is no refusal: alloc must then be asked.
    NEAP_ALWAYS_INLINE_ void *take_ready(size_t size, size_t align) const {
        neap_pool *pool = target_->native();
        bool has_item = NEAP_LIKELY_(pool->free_list != nullptr) || pool->fresh != pool->fresh_limit;
        return NEAP_LIKELY_(target_->fits(size, align) && has_item) ? neap_pool_alloc(pool) : nullptr;
    }

private:
    block_pool *target_;
};

class heap_source {
public:
    heap_source(neap_heap *target) noexcept : target_(target) {}
    heap_source(heap &target) noexcept : target_(target.native()) {}

    NEAP_ALWAYS_INLINE_ void *alloc(size_t size, size_t align) const {
        return neap_heap_alloc(target_, size, align);
    }
    void release(void *block, size_t, size_t) const { neap_heap_free(target_, block); }
    const neap_heap *native() const { return target_; }

private:
    neap_heap *target_;
};

template <class Source>
NEAP_ALWAYS_INLINE_ void *alloc_or_throw(Source source, size_t size, size_t align) {
    void *block = source.alloc(size, align);
    if (NEAP_UNLIKELY_(!block))
        throw_refusal<std::bad_alloc>(source.native()->region.name, size);
    return block;
}

/// One pointer wide. Two are equal if they use the same allocator. An assigned container keeps its own, so
/// that a long-lived one never takes on a frame's memory; a copy shares it, and a swap exchanges them.
template <class T, class Source>
class allocator {
public:
    using value_type = T;
    using propagate_on_container_swap = std::true_type;

    template <class Target, class = std::enable_if_t<std::is_convertible_v<Target, Source>>>
    allocator(Target &&target) noexcept : source_(std::forward<Target>(target)) {}
    template <class Other>
    allocator(const allocator<Other, Source> &other) noexcept : source_(other.source_) {}

    /// Throws std::bad_alloc if refused, or std::bad_array_new_length if the size overflows.
    [[nodiscard]] NEAP_ALWAYS_INLINE_ T *allocate(size_t count) {
        // With its larger blocks, a pool's whole path is too long for clang to inline into a container.
        if constexpr (std::is_same_v<Source, pool_source>) {
            void *item = overflows(count) ? nullptr : source_.take_ready(count * item_size(), alignof(T));
            return NEAP_LIKELY_(item != nullptr) ? static_cast<T *>(item) : allocate_slow(source_, count);
        } else {
            return allocate_from(source_, count);
        }
    }
    void deallocate(T *items, size_t count) noexcept {
        source_.release(items, count * item_size(), alignof(T));
    }

    template <class Other>
    bool operator==(const allocator<Other, Source> &other) const noexcept {
        return source_.native() == other.source_.native();
    }
    template <class Other>
    bool operator!=(const allocator<Other, Source> &other) const noexcept {
        return !(*this == other);
    }

private:
    template <class, class>
    friend class allocator;

    // NOLINTNEXTLINE(bugprone-sizeof-expression): T may be a pointer
    static constexpr size_t item_size() { return sizeof(T); }
    NEAP_ALWAYS_INLINE_ static bool overflows(size_t count) {
        return NEAP_UNLIKELY_(count > SIZE_MAX / item_size());
    }

    NEAP_ALWAYS_INLINE_ static T *allocate_from(Source source, size_t count) {
        if (overflows(count))
            throw_refusal<std::bad_array_new_length>(source.native()->region.name, SIZE_MAX);
        return static_cast<T *>(detail::alloc_or_throw(source, count * item_size(), alignof(T)));
    }
    NEAP_NEVER_INLINE_ static T *allocate_slow(Source source, size_t count) {
        return allocate_from(source, count);
    }

    Source source_;
};

} // namespace detail

/// From an arena, an arena_ref, a scope or a `neap_arena *`. It frees nothing.
template <class T>
using arena_allocator = detail::allocator<T, detail::arena_source>;

/// From a block_pool.
template <class T>
using pool_allocator = detail::allocator<T, detail::pool_source>;

/// From a heap or a `neap_heap *`.
template <class T>
using heap_allocator = detail::allocator<T, detail::heap_source>;

} // namespace neap

#include <neap/detail/end.hpp>
#endif
