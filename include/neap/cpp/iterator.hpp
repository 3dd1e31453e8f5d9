// The iterator of the typed containers.
#ifndef NEAP_CPP_ITERATOR_HPP
#define NEAP_CPP_ITERATOR_HPP

#include <neap/detail/begin.hpp>

#include <cstddef>
#include <iterator>
#include <memory>
#include <type_traits>

namespace neap::detail {

// Gives the standard's interface to a `Position` that has get(), advance() and key(). One whose get() returns
// a value, and no reference, makes an input iterator.
template <class Position>
class iterator : public Position {
public:
    using reference = decltype(std::declval<const Position &>().get());
    using value_type = std::remove_cv_t<std::remove_reference_t<reference>>;
    using pointer = std::add_pointer_t<reference>;
    using difference_type = std::ptrdiff_t;
    using iterator_category = std::conditional_t<std::is_reference_v<reference>, std::forward_iterator_tag,
                                                 std::input_iterator_tag>;

    iterator() = default;
    iterator(const Position &start) : Position(start) {}

    reference operator*() const { return this->get(); }
    pointer operator->() const { return std::addressof(this->get()); }
    iterator &operator++() {
        this->advance();
        return *this;
    }
    iterator operator++(int) {
        iterator before = *this;
        this->advance();
        return before;
    }

    friend bool operator==(const iterator &a, const iterator &b) { return a.key() == b.key(); }
    friend bool operator!=(const iterator &a, const iterator &b) { return a.key() != b.key(); }
};

} // namespace neap::detail

#include <neap/detail/end.hpp>
#endif
