// A save is one record for the tick, and one for each container.
#pragma once

#include "world.hpp"

#include <vector>

using bytes = std::vector<unsigned char>;

template <class Container>
bool pack(const Container &from, neap::records &file) {
    size_t size = from.packed_size();
    return from.pack(file.add(size, 1), size) == NEAP_OK;
}

template <class Container>
bool unpack(Container &into, const neap::records_view &file, uint32_t index) {
    size_t size = 0;
    const void *record = file.get(index, &size);
    return into.unpack(record, size) == NEAP_OK;
}

/// Empty if it fails.
inline bytes save(const world &from, neap_allocator memory) {
    neap::records file(neap::desc("save", 64 * KIB).parent(memory));
    bool is_whole = file.add_copy(from.tick) && pack(from.entities, file) && pack(from.bodies, file) &&
                    pack(from.chasers, file);
    bytes saved(file.packed_size());
    return is_whole && file.pack(saved.data(), saved.size()) == NEAP_OK ? saved : bytes();
}

/// It unpacks into a spare world first, so a save that is damaged in any part changes nothing.
inline bool load(world &into, const bytes &saved, neap_allocator memory) {
    neap::records_view file(saved.data(), saved.size());
    world spare("loading", memory);
    return file.read(0, spare.tick) && unpack(spare.entities, file, 1) && unpack(spare.bodies, file, 2) &&
           unpack(spare.chasers, file, 3) && into.copy_from(spare);
}
