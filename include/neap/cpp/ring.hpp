// Rings: blocks, or offsets, that are freed oldest first.
#ifndef NEAP_CPP_RING_HPP
#define NEAP_CPP_RING_HPP

#include <neap/detail/begin.hpp>

#include <neap/cpp/objects.hpp>
#include <neap/cpp/owner.hpp>
#include <neap/ring.h>

namespace neap {

class ring : public NEAP_OWNER_(ring), public detail::maker<ring> {
public:
    explicit ring(const neap_desc &from) : owner(neap_ring_init, &from) {}

    [[nodiscard]] void *alloc(size_t size, size_t align) { return neap_ring_alloc(native(), size, align); }
    bool owns(const void *address) const { return neap_ring_owns(native(), address); }
    uint64_t ticket() const { return neap_ring_ticket(native()); }
    void release(uint64_t up_to) { neap_ring_release(native(), up_to); }
};

class offset_ring : public NEAP_OWNER_(ring) {
public:
    explicit offset_ring(uint64_t size, const neap_desc &from = {})
        : owner(neap_ring_init_offsets, size, &from) {}

    /// NEAP_NO_OFFSET is a refusal.
    [[nodiscard]] uint64_t alloc(uint64_t size, uint64_t align) {
        return neap_ring_alloc_offset(native(), size, align);
    }
    uint64_t ticket() const { return neap_ring_ticket(native()); }
    void release(uint64_t up_to) { neap_ring_release(native(), up_to); }
};

} // namespace neap

#include <neap/detail/end.hpp>
#endif
