// std::pmr both ways: memory resources over neap's allocators, and any memory resource as a parent.
#ifndef NEAP_CPP_PMR_HPP
#define NEAP_CPP_PMR_HPP

#include <neap/detail/begin.hpp>

#include <cstring>
#include <neap/cpp/allocator.hpp>
#if __has_include(<memory_resource>)
#include <memory_resource>
#endif

// Apple's libc++ has the header for every target, but its code only from macOS 14 and iOS 17.
#ifdef __cpp_lib_memory_resource
namespace neap {
namespace detail {

/// Equal only to itself, as the standard's own resources are. It must outlive the containers that use it.
template <class Source>
class resource final : public std::pmr::memory_resource {
public:
    explicit resource(Source source) noexcept : source_(source) {}
    resource(const resource &) = delete;
    resource &operator=(const resource &) = delete;

private:
    // The standard wants each block to have an address of its own.
    static size_t at_least_one(size_t size) { return size != 0 ? size : 1; }

    void *do_allocate(size_t size, size_t align) override {
        return detail::alloc_or_throw(source_, at_least_one(size), align);
    }
    void do_deallocate(void *block, size_t size, size_t align) override {
        source_.release(block, at_least_one(size), align);
    }
    bool do_is_equal(const memory_resource &other) const noexcept override { return this == &other; }

    Source source_;
};

inline void *alloc_or_null(std::pmr::memory_resource *source, size_t size, size_t align) noexcept {
    // A resource may round a larger size up past zero, and then grant it.
    if (!neap_is_power_of_two(align) || size > size_t{PTRDIFF_MAX})
        return nullptr;
#if NEAP_HAS_EXCEPTIONS_
    try {
        return source->allocate(size, align);
    } catch (...) {
        return nullptr;
    }
#else
    return source->allocate(size, align);
#endif
}

inline void release_to_resource(void *self, void *block, size_t size, size_t align) noexcept {
    if (block)
        static_cast<std::pmr::memory_resource *>(self)->deallocate(block, size, align);
}

inline void *resize_in_resource(void *self, void *block, size_t old_size, size_t new_size,
                                size_t align) noexcept {
    void *resized = alloc_or_null(static_cast<std::pmr::memory_resource *>(self), new_size, align);
    if (resized && block) {
        std::memcpy(resized, block, old_size < new_size ? old_size : new_size);
        release_to_resource(self, block, old_size, align);
    }
    return resized;
}

} // namespace detail

/// Construct each from the same argument as arena_allocator, pool_allocator or heap_allocator. They throw
/// std::bad_alloc when a request is refused.
using arena_resource = detail::resource<detail::arena_source>;
using pool_resource = detail::resource<detail::pool_source>;
using heap_resource = detail::resource<detail::heap_source>;

/// `source` as a parent, whose exceptions become refusals. A resize must keep the block's alignment.
inline neap_allocator as_parent(std::pmr::memory_resource &source) {
    return {&detail::resize_in_resource, &detail::release_to_resource, &source};
}

} // namespace neap
#endif

#include <neap/detail/end.hpp>
#endif
