// A table of objects, with a type for each column. Most of its calls are in rows.hpp.
#ifndef NEAP_CPP_TABLE_HPP
#define NEAP_CPP_TABLE_HPP

#include <neap/detail/begin.hpp>

#include <neap/cpp/handle.hpp>
#include <neap/cpp/rows.hpp>

namespace neap {

template <class... Columns>
class table : public detail::table_rows<neap::handle<table<Columns...>>, Columns...> {
    using base = detail::table_rows<neap::handle<table>, Columns...>;

public:
    /// The columns may still be incomplete here, so a column can hold handles to other rows.
    using handle = neap::handle<table>;

    static size_t bytes(uint32_t capacity) {
        return neap_table_bytes(base::LAYOUTS_, base::WIDTH_, capacity);
    }

    explicit table(uint32_t capacity, const neap_desc &from = {}) : base(neap_table_init, capacity, &from) {}

    /// Moves the items into a new last row. When full it returns null, or with NEAP_RECYCLE_OLDEST destroys
    /// the oldest row first. Any copy is made before the call, so a throw changes nothing.
    handle add(Columns... items) {
        if (!base::MOVES_AS_BYTES_ && NEAP_UNLIKELY_(this->is_full()))
            while (this->remove({neap_table_next_eviction_(this->native())})) {
            }
        neap_handle added = neap_table_append_(this->native());
        if (NEAP_LIKELY_(neap_generation_is_live_(added.generation)))
            this->construct_row(this->count() - 1, items...);
        return {added};
    }
    handle add() { return add(Columns()...); }

    handle oldest() const { return {neap_table_oldest(this->native())}; }
    neap_keys keys() { return neap_table_keys(this->native()); }
};

} // namespace neap

#include <neap/detail/end.hpp>
#endif
