// Heap: blocks and objects of any size, freed in any order.
#ifndef NEAP_CPP_HEAP_HPP
#define NEAP_CPP_HEAP_HPP

#include <neap/detail/begin.hpp>

#include <neap/cpp/objects.hpp>
#include <neap/cpp/owner.hpp>
#include <neap/heap.h>

namespace neap {

class heap : public NEAP_OWNER_(heap) {
public:
    explicit heap(const neap_desc &from) : owner(neap_heap_init, &from) {}

    [[nodiscard]] void *alloc(size_t size, size_t align) { return neap_heap_alloc(native(), size, align); }
    void(free)(void *block) { neap_heap_free(native(), block); }
    [[nodiscard]] void *resize(void *block, size_t new_size, size_t align) {
        return neap_heap_resize(native(), block, new_size, align);
    }

    /// As `new (std::nothrow)`. Only delete_object runs the destructor: reset and the heap's end do not.
    template <class T, class... Args>
    [[nodiscard]] T *new_object(Args &&...args) {
        void *block = alloc(sizeof(T), alignof(T));
        if (!block)
            return nullptr;
        auto undo = [this, block] { neap_heap_free(native(), block); };
        return detail::construct_or_undo<T>(block, undo, std::forward<Args>(args)...);
    }

    /// As `delete`: it takes null, and any base with a virtual destructor.
    template <class T>
    void delete_object(T *object) {
        if (!object)
            return;
        const void *block = object;
        if constexpr (std::has_virtual_destructor_v<T>)
            block = dynamic_cast<const void *>(object);
        object->~T();
        neap_heap_free(native(), const_cast<void *>(block));
    }

    size_t trim(size_t keep) { return neap_heap_trim(native(), keep); }

    bool owns(const void *address) const { return neap_heap_owns(native(), address); }
    size_t usable_size(const void *block) const { return neap_heap_usable_size(native(), block); }
    size_t largest_request() { return neap_heap_largest_request(native()); }
    double fragmentation() { return neap_heap_fragmentation(native()); }

    /// `visit(const neap_heap_block &)` returns false to end the walk, and must not throw.
    template <class Visit>
    bool walk(Visit visit) const {
        return neap_heap_walk(native(), &detail::call_visitor<Visit, neap_heap_block>, &visit);
    }

    neap_allocator as_parent() { return neap_heap_allocator(native()); }
};

} // namespace neap

#include <neap/detail/end.hpp>
#endif
