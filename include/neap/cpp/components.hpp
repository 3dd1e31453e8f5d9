// A table of objects whose rows are keyed by another container's handles. Most of its calls are in rows.hpp.
#ifndef NEAP_CPP_COMPONENTS_HPP
#define NEAP_CPP_COMPONENTS_HPP

#include <neap/detail/begin.hpp>

#include <neap/components.h>
#include <neap/cpp/handle.hpp>
#include <neap/cpp/rows.hpp>

namespace neap {

/// `Key` is the entities' handle type. A row is destroyed when its entity goes, so the columns' destructors
/// and move constructors must not use the entities or any of their components.
template <class Key, class... Columns>
class components : public detail::table_rows<Key, Columns...> {
    using base = detail::table_rows<Key, Columns...>;

public:
    static size_t bytes(uint32_t capacity, uint32_t key_capacity) {
        return neap_table_bytes_keyed(base::LAYOUTS_, base::WIDTH_, capacity, key_capacity);
    }

    /// `keys` come from the entities: their keys(), or neap_slots_keys or neap_table_keys.
    components(uint32_t capacity, neap_keys keys, const neap_desc &from = {})
        : base(neap_table_init_keyed, capacity, keys, &from) {
        if constexpr (!base::MOVES_AS_BYTES_) {
            this->native()->keyed.front = static_cast<base *>(this);
            this->native()->keyed.remove = [](void *self, neap_handle key) noexcept {
                static_cast<base *>(self)->remove({key});
            };
        }
    }

    /// Moves the items into the key's row, in place of any that it had. False if the key is null or stale, or
    /// there is no room. Any copy is made before the call, so a throw changes nothing.
    bool add(Key key, Columns... items) {
        bool had_row = this->row_of(key) != NEAP_NO_ROW;
        uint32_t row = neap_table_add_keyed(this->native(), key.untyped);
        if (NEAP_UNLIKELY_(row == NEAP_NO_ROW))
            return false;
        if (had_row)
            this->destroy_row(row);
        this->construct_row(row, items...);
        return true;
    }
    bool add(Key key) { return add(key, Columns()...); }
};

} // namespace neap

#include <neap/detail/end.hpp>
#endif
