// Rows of objects, with a type for each column: what neap::table and neap::components share.
#ifndef NEAP_CPP_ROWS_HPP
#define NEAP_CPP_ROWS_HPP

#include <neap/detail/begin.hpp>

#include <neap/cpp/iterator.hpp>
#include <neap/cpp/objects.hpp>
#include <neap/cpp/owner.hpp>
#include <neap/detail/rows.h>
#include <tuple>

namespace neap {

/// One column's items, as many as there were rows when it was taken.
template <class T>
class column_view {
public:
    column_view(T *items, uint32_t count) : items_(items), count_(count) {}

    T *data() const { return items_; }
    uint32_t size() const { return count_; }
    T &operator[](size_t row) const { return items_[row]; }
    T *begin() const { return items_; }
    T *end() const { return items_ + count_; }

private:
    T *items_;
    uint32_t count_;
};

namespace detail {

template <class... Columns>
struct row_reference {
    using type = std::tuple<Columns &...>;
};
template <class Column>
struct row_reference<Column> {
    using type = Column &;
};

/// A row moves by its items' move constructors. Neither those nor the destructors may use the table. A column
/// is named by its number, or by its type if no other has it.
template <class Handle, class... Columns>
class table_rows : public NEAP_OWNER_(table) {
    static_assert(sizeof...(Columns) > 0, "a table needs a column");

    template <class Reference>
    struct position;

public:
    using handle = Handle;
    /// A tuple of references to a row's items, or with one column a plain reference.
    using reference = typename row_reference<Columns...>::type;
    using const_reference = typename row_reference<const Columns...>::type;
    using iterator = detail::iterator<position<reference>>;
    using const_iterator = detail::iterator<position<const_reference>>;

    /// The row's item in one column; null if the handle is null or stale.
    template <size_t Column = 0>
    auto *get(handle of) {
        return item_of(of, std::get<Column>(columns_));
    }
    template <size_t Column = 0>
    const auto *get(handle of) const {
        return item_of(of, std::get<Column>(columns_));
    }
    template <class Column>
    Column *get(handle of) {
        return item_of(of, std::get<Column *>(columns_));
    }
    template <class Column>
    const Column *get(handle of) const {
        return item_of(of, std::get<Column *>(columns_));
    }

    template <size_t Column>
    auto column() {
        return column_view(std::get<Column>(columns_), count());
    }
    template <size_t Column>
    auto column() const {
        const auto *items = std::get<Column>(columns_);
        return column_view(items, count());
    }
    template <class Column>
    column_view<Column> column() {
        return {std::get<Column *>(columns_), count()};
    }
    template <class Column>
    column_view<const Column> column() const {
        return {std::get<Column *>(columns_), count()};
    }

    /// The row must exist.
    reference operator[](uint32_t row) { return position<reference>{columns_, row}.get(); }
    const_reference operator[](uint32_t row) const { return position<const_reference>{columns_, row}.get(); }

    /// Destroys the row, and moves the last into its place. False if there is no such row.
    bool remove(handle of) {
        uint32_t row = row_of(of);
        if (NEAP_UNLIKELY_(row == NEAP_NO_ROW))
            return false;
        uint32_t last = count() - 1;
        destroy_row(row);
        if (row != last)
            each_column([row, last](auto *items) { relocate(items + row, items + last); });
        neap_table_unlink_(native(), of.untyped);
        return true;
    }
    bool remove_row(uint32_t row) { return remove(handle_of(row)); }

    /// Removes the rows for which `test(reference)` is true, keeps the others in order, and returns how many
    /// went. Here and in sort, the function must not throw or change the table's rows.
    template <class Test>
    uint32_t remove_if(Test test) {
        auto goes = [this, &test](uint32_t row) noexcept -> bool { return test((*this)[row]); };
        if constexpr (MOVES_AS_BYTES_) {
            auto from_c = [](uint32_t row, void *user) {
                return (*static_cast<decltype(goes) *>(user))(row);
            };
            return neap_table_remove_if(native(), from_c, &goes);
        } else {
            uint32_t before = count(), kept = 0;
            for (uint32_t row = 0; row < before; row++)
                if (!goes(row))
                    swap(kept++, row);
            while (count() > kept)
                remove_row(count() - 1);
            return before - kept;
        }
    }

    /// Destroys and removes every row.
    void reset() {
        each_column([rows = count()](auto *items) { std::destroy_n(items, rows); });
        owner::reset();
    }

    /// A stable sort by `less(const_reference, const_reference)`. Here and below, handles follow their rows.
    template <class Less>
    void sort(Less less) {
        auto compare = [&rows = std::as_const(*this), &less](uint32_t a, uint32_t b) noexcept {
            return less(rows[a], rows[b]) ? -1 : static_cast<int>(less(rows[b], rows[a]));
        };
        auto from_c = [](uint32_t a, uint32_t b, void *user) {
            return (*static_cast<decltype(compare) *>(user))(a, b);
        };
        neap_table_sort_with_(native(), from_c, &compare, &swap_items, this);
    }
    bool swap(uint32_t a, uint32_t b) { return neap_table_swap_with_(native(), a, b, &swap_items, this); }
    [[nodiscard]] neap_result reorder(const uint32_t *order, size_t rows) {
        return neap_table_reorder_with_(native(), order, rows, &swap_items, this);
    }

    uint32_t count() const { return neap_table_count(native()); }
    uint32_t padded_count() const { return neap_table_padded_count(native()); }
    bool is_full() const { return neap_table_is_full(native()); }
    uint32_t row_of(handle of) const { return neap_table_row_of(native(), of.untyped); }
    handle handle_of(uint32_t row) const { return {neap_table_handle_of(native(), row)}; }
    neap_rows split(unsigned worker, unsigned workers) const {
        return neap_table_split(native(), worker, workers);
    }

    [[nodiscard]] neap_result copy_from(const table_rows &from) {
        static_assert(MOVES_AS_BYTES_, "a snapshot copies its items as bytes");
        return neap_table_copy(native(), from.native());
    }

    size_t packed_size() const { return neap_table_packed_size(native()); }
    [[nodiscard]] neap_result pack(void *out, size_t out_size, size_t *written = nullptr) const {
        static_assert(MOVES_AS_BYTES_, "a save copies its items as bytes");
        return neap_table_pack(native(), out, out_size, written);
    }
    [[nodiscard]] neap_result unpack(const void *packed, size_t size) {
        static_assert(MOVES_AS_BYTES_, "a save copies its items as bytes");
        return neap_table_unpack(native(), packed, size);
    }

    /// The rows in order. Remove none meanwhile: use remove_if, or count down.
    iterator begin() { return {{columns_, 0}}; }
    iterator end() { return {{columns_, count()}}; }
    const_iterator begin() const { return {{columns_, 0}}; }
    const_iterator end() const { return {{columns_, count()}}; }

protected:
    static constexpr unsigned WIDTH_ = sizeof...(Columns);
    static constexpr neap_layout LAYOUTS_[WIDTH_] = {{sizeof(Columns), alignof(Columns)}...};
    static constexpr bool MOVES_AS_BYTES_ = (std::is_trivially_copyable_v<Columns> && ...);

    template <class Init, class... Args>
    explicit table_rows(Init *init, Args... args)
        : owner(init, LAYOUTS_, WIDTH_, args...),
          columns_(find_columns(std::index_sequence_for<Columns...>())) {
        static_assert((std::is_nothrow_move_constructible_v<Columns> && ...),
                      "a table moves its rows, so each column needs a noexcept move constructor");
    }
    ~table_rows() { reset(); }

    void construct_row(uint32_t row, Columns &...items) {
        std::apply([&](Columns *...all) { (move_in(all + row, items), ...); }, columns_);
    }
    void destroy_row(uint32_t row) {
        each_column([row](auto *items) { std::destroy_at(items + row); });
    }

private:
    using pointers = std::tuple<Columns *...>;

    template <class Reference>
    struct position {
        pointers columns;
        size_t row = 0;

        Reference get() const {
            if constexpr (WIDTH_ == 1)
                return std::get<0>(columns)[row];
            else
                return std::apply([at = row](Columns *...all) { return Reference(all[at]...); }, columns);
        }
        size_t key() const { return row; }
        void advance() { row++; }
    };

    template <size_t... Numbers>
    pointers find_columns(std::index_sequence<Numbers...>) const {
        return pointers(static_cast<Columns *>(neap_table_column(native(), Numbers))...);
    }

    template <class Work>
    void each_column(Work work) {
        std::apply([&work](Columns *...all) { (work(all), ...); }, columns_);
    }

    template <class T>
    T *item_of(handle of, T *items) const {
        uint32_t row = row_of(of);
        if (NEAP_UNLIKELY_(row == NEAP_NO_ROW))
            return nullptr;
        NEAP_ASSUME_(items + row != nullptr);
        return items + row;
    }

    template <class T>
    static void move_in(T *to, T &from) {
        ::new (static_cast<void *>(to)) T(std::move(from));
    }
    template <class T>
    static void relocate(T *to, T *from) {
        move_in(to, *from);
        std::destroy_at(from);
    }

    // By construction alone, so that a column needs no assignment.
    static void swap_items(uint32_t a, uint32_t b, void *self) noexcept {
        static_cast<table_rows *>(self)->each_column([a, b](auto *items) {
            auto held(std::move(items[a]));
            std::destroy_at(items + a);
            relocate(items + a, items + b);
            move_in(items + b, held);
        });
    }

    pointers columns_;
};

} // namespace detail
} // namespace neap

#include <neap/detail/end.hpp>
#endif
