// The typed pool, slots and table: each item is constructed once, moved only by its constructor, and
// destroyed once.
#include <neap/cpp/pool.hpp>
#include <neap/cpp/slots.hpp>
#include <neap/cpp/table.hpp>

#include "tracked.hpp"

#include <neap/checks.h>
#include <vector>

namespace {

const neap::desc RECYCLING = neap::desc().flags(NEAP_RECYCLE_OLDEST);

using table = neap::table<tracked, int>;

static_assert(!std::is_convertible_v<neap::slots<int>::handle, neap::slots<float>::handle>);
static_assert(!std::is_convertible_v<neap::slots<int>::handle, neap::table<int>::handle>);
static_assert(std::is_same_v<decltype(*std::declval<const neap::pool<int> &>().begin()), const int &>);
static_assert(std::is_same_v<decltype(std::declval<const table &>().get<1>({})), const int *>);

// The ids as the digits of one number, in the order of a range-for.
template <class Range>
int ids_of(const Range &range) {
    int digits = 0;
    for (const tracked &item : range)
        digits = digits * 10 + item.checked().id;
    return digits;
}

// ---- Pool ------------------------------------------------------------------------------------------------

TEST(a_pool_builds_in_place_and_ends_every_item) {
    {
        neap::pool<tracked> pool(3);
        pool.add(1);
        tracked *second = pool.add(2);
        pool.add(3);
        assert_true(pool.is_full() && !pool.add(4));
        pool.remove(second);
        pool.remove(nullptr);
        assert_ended({2});
        assert_true(ids_of(pool) == 13 && pool.count() == 2);
        pool.reset();
        assert_ended({1, 3});
        assert_true(pool.begin() == pool.end() && pool.validate());
        pool.add(5);
    }
    assert_ended({5});
    assert_true(lives.built == 4 && lives.moved + lives.copied == 0);
}

TEST(a_pool_fits_the_bytes_it_asks_for_at_any_address) {
    alignas(256) static unsigned char buffer[2048];
    size_t size = neap::pool<over_aligned>::bytes(5);
    assert_int_equal(size, 5 * (256 + 2) + 255);
    memset(buffer, 0xFF, sizeof buffer);
    neap::pool<over_aligned> pool(5, neap::desc().buffer(buffer + 1, size));
    for (int i = 0; i < 5; i++)
        assert_true(neap_is_aligned(pool.add(i), 256));
    assert_true(pool.is_full() && std::distance(pool.begin(), pool.end()) == 5 && buffer[size + 1] == 0xFF);
    assert_int_equal(neap::pool<int>::bytes(0), 0);
}

TEST(a_pool_lists_items_smaller_than_a_pointer) {
    neap::pool<char> pool(26);
    for (char letter = 'a'; letter <= 'z'; letter++)
        pool.add(letter);
    for (char &letter : pool)
        if (letter != 'k')
            pool.remove(&letter);
    assert_true(pool.count() == 1 && *pool.begin() == 'k');
}

template <size_t Size>
void assert_flags_are_apart() {
    struct bytes {
        char all[Size];
    };
    neap::pool<bytes> pool(100);
    bytes *items[100];
    for (bytes *&item : items)
        item = pool.add();
    for (int i = 0; i < 100; i++) {
        assert_true(&*pool.begin() == items[i] && std::distance(pool.begin(), pool.end()) == 100 - i);
        pool.remove(items[i]);
    }
}

TEST(a_pool_tells_items_apart_on_either_side_of_a_power_of_two) {
    assert_flags_are_apart<31>();
    assert_flags_are_apart<33>();
}

TEST(a_pool_item_may_own_others) {
    struct node {
        ~node() { home->remove(child); }
        neap::pool<node> *home;
        node *child;
        tracked inner;
    };
    neap::pool<node> pool(3);
    node *before = pool.add(&pool, nullptr, tracked(1));
    require(before);
    pool.add(&pool, before, tracked(2));
    before->child = pool.add(&pool, nullptr, tracked(3));
    pool.reset();
    assert_ended({3, 1, 2});
    assert_true(pool.validate());
}

TEST(pool_items_may_remove_each_other) {
    struct twin {
        ~twin() { home->remove(other); }
        neap::pool<twin> *home;
        twin *other;
        tracked inner;
    };
    for (bool by_reset : {false, true}) {
        neap::pool<twin> pool(2, neap::desc().checks(NEAP_CHECK_FREES | NEAP_CHECK_FILL));
        twin *first = pool.add(&pool, nullptr, tracked(1));
        require(first);
        first->other = pool.add(&pool, first, tracked(2));
        if (by_reset)
            pool.reset();
        else
            pool.remove(first);
        assert_ended({2, 1});
        assert_true(pool.count() == 0 && pool.validate());
    }
}

TEST(a_second_remove_from_a_pool_destroys_nothing_and_checks_name_it) {
    int misuses = 0;
    auto count = [](const neap_misuse *, void *user) { ++*static_cast<int *>(user); };
    for (unsigned checks : {0U, unsigned{NEAP_CHECK_FREES}}) {
        neap::pool<tracked> pool(2, neap::desc().checks(checks).on_misuse(count).user(&misuses));
        tracked *item = pool.add(1);
        pool.remove(item);
        misuses = 0;
        pool.remove(item);
        assert_ended({1});
        assert_true(pool.validate());
    }
    assert_int_equal(misuses, 1);
}

TEST(a_checked_or_shared_pool_counts_lists_and_ends_its_items) {
    for (const neap::desc &desc : {neap::desc().checks(NEAP_CHECK_ALL), neap::desc().flags(NEAP_SHARED)}) {
        {
            neap::pool<tracked> pool(64, desc);
            pool.add(1);
            pool.remove(pool.add(2));
            assert_ended({2});
            pool.add(3);
            assert_true(ids_of(pool) == 13 && pool.count() == 2);
        }
        assert_ended({1, 3});
    }
}

// ---- Slots -----------------------------------------------------------------------------------------------

TEST(slots_build_in_place_and_end_every_item) {
    {
        neap::slots<tracked> slots(3);
        auto first = slots.add(1);
        auto second = slots.add(2);
        slots.add(3);
        assert_true(first && first != second && (first < second) && !slots.add(4));
        assert_true(slots.handle_of(*slots.get(second)) == second);
        assert_true(slots.remove(second) && !slots.remove(second) && !slots.get(second));
        assert_ended({2});
        assert_int_equal(ids_of(slots), 13);
        slots.reset();
        assert_ended({1, 3});
        assert_null(slots.get(first));
        assert_true(std::hash<neap::handle<tracked>>()(slots.add(5)) !=
                    std::hash<neap::handle<tracked>>()(first));
    }
    assert_ended({5});
    assert_true(lives.built == 4 && lives.moved + lives.copied == 0);
}

TEST(slots_may_lose_items_during_a_range_for) {
    neap::slots<tracked> slots(9);
    for (int id = 1; id <= 6; id++)
        slots.add(id);
    for (tracked &item : slots)
        if (item.id % 2 == 0)
            slots.remove(slots.handle_of(item));
    assert_int_equal(ids_of(slots), 135);
    assert_true(!slots.handle_of(tracked(7)));
}

TEST(a_slots_item_may_own_others) {
    struct node {
        ~node() { home->remove(child); }
        neap::slots<node> *home;
        neap::handle<node> child;
        tracked inner;
    };
    neap::slots<node> slots(3);
    auto before = slots.add(&slots, neap::handle<node>(), tracked(1));
    slots.add(&slots, before, tracked(2));
    auto after = slots.add(&slots, neap::handle<node>(), tracked(3));
    require(slots.get(before));
    slots.get(before)->child = after;
    slots.reset();
    assert_ended({3, 1, 2});
}

TEST(recycling_slots_destroy_the_evicted_item) {
    neap::slots<tracked> slots(2, RECYCLING);
    auto first = slots.add(1);
    slots.add(2);
    assert_true(throws<failure>([&] { slots.add(tracked::THROWS); }));
    assert_ended({});
    slots.add(3);
    assert_ended({1});
    assert_null(slots.get(first));
    slots.add(*slots.get(slots.oldest()));
    assert_ended({2});
    assert_true(ids_of(slots) == 32 && slots.stats().evictions == 2 && slots.validate());
}

TEST(recycling_slots_take_a_type_that_cannot_move) {
    struct pinned : tracked {
        explicit pinned(int number) : tracked(number) {}
        std::vector<std::unique_ptr<int>> claims_to_be_copyable;
        ~pinned() = default; // so that it has no move constructor
    };
    neap::slots<pinned> slots(1, RECYCLING);
    slots.add(1);
    slots.add(2);
    assert_ended({1});
    assert_int_equal(ids_of(slots), 2);
}

TEST(recycling_slots_never_copy_a_type_unasked) {
    struct closer {
        explicit closer(int *counter) : closes(counter) {}
        ~closer() { ++*closes; }
        int *closes;
    };
    int closes = 0;
    neap::slots<closer> slots(1, RECYCLING);
    slots.add(&closes);
    slots.add(&closes);
    assert_int_equal(closes, 1);
}

static_assert(neap::detail::moves_safely<int>() && neap::detail::moves_safely<std::shared_ptr<int>>() &&
              neap::detail::moves_safely<std::unique_ptr<int>>());

// ---- Table -----------------------------------------------------------------------------------------------

// Every row has its id in both columns, under the handle that it was given.
void assert_rows(const table &rows, const table::handle *handles, int digits) {
    assert_int_equal(ids_of(rows.column<0>()), digits);
    for (auto [item, id] : rows)
        assert_true(item.id == id && rows.get<tracked>(handles[id]) == &item &&
                    rows.get<1>(handles[id]) == &id);
    assert_true(rows.validate() && lives.live() == int(rows.count()));
}

TEST(a_table_moves_the_last_row_into_a_gap) {
    table rows(3);
    table::handle handles[4];
    for (int id = 1; id <= 3; id++)
        handles[id] = rows.add(tracked(id), id);
    assert_true(lives.moved == 3 && !rows.add());
    assert_ended({0});
    assert_true(rows.remove(handles[1]) && !rows.remove(handles[1]) && !rows.get(handles[1]));
    assert_true(lives.moved == 4 && lives.copied == 0);
    assert_ended({1});
    assert_rows(rows, handles, 32);
    assert_true(rows.remove_row(1) && !rows.remove_row(1) && lives.moved == 4);
    rows.reset();
    assert_ended({2, 3});
    assert_true(rows.add() && rows.column<int>()[0] == 0);
}

TEST(a_table_reorders_objects_with_their_handles) {
    table rows(8);
    table::handle handles[8];
    for (int id : {4, 2, 6, 1, 5, 3})
        handles[id] = rows.add(tracked(id), id);
    rows.sort([](auto a, auto b) { return std::get<1>(a) / 2 < std::get<1>(b) / 2; });
    assert_rows(rows, handles, 123456);
    assert_true(rows.swap(0, 5) && !rows.swap(0, 6));
    assert_rows(rows, handles, 623451);
    const uint32_t order[] = {1, 2, 0, 5, 4, 3};
    assert_int_equal(rows.reorder(order, 6), NEAP_OK);
    assert_rows(rows, handles, 236154);
    assert_ended({});
    assert_int_equal(rows.remove_if([](table::reference row) { return std::get<1>(row) % 2 == 0; }), 3);
    assert_rows(rows, handles, 315);
}

TEST(a_recycling_table_destroys_the_evicted_row) {
    table rows(2, RECYCLING);
    table::handle handles[4];
    for (int id = 1; id <= 3; id++)
        handles[id] = rows.add(tracked(id), id);
    assert_ended({1});
    assert_rows(rows, handles, 23);
    handles[2] = rows.add(*rows.get(rows.oldest()), 2);
    assert_ended({2});
    assert_rows(rows, handles, 32);
    assert_int_equal(rows.stats().evictions, 2);
}

TEST(a_table_of_one_plain_column_gives_plain_references) {
    neap::table<over_aligned> rows(4, RECYCLING);
    for (int value = 0; value < 5; value++)
        rows.add({value});
    for (over_aligned &row : rows)
        row.value *= 10;
    assert_int_equal(rows.remove_if([](const over_aligned &row) { return row.value == 20; }), 1);
    rows.sort([](const over_aligned &a, const over_aligned &b) { return a.value > b.value; });
    assert_true(rows.count() == 3 && rows[0].value == 40 && rows[1].value == 30 && rows[2].value == 10);
    assert_true(neap_is_aligned(rows.column<0>().data(), 256));
}

// ---- All three -------------------------------------------------------------------------------------------

TEST(a_throwing_constructor_adds_nothing) {
    neap::pool<tracked> pool(1);
    neap::slots<tracked> slots(1);
    table rows(1);
    assert_true(throws<failure>([&] { pool.add(tracked::THROWS); }));
    assert_true(throws<failure>([&] { slots.add(tracked::THROWS); }));
    assert_true(throws<failure>([&] { rows.add(tracked(tracked::THROWS), 0); }));
    assert_true(ids_of(pool) == 0 && ids_of(slots) == 0 && lives.destroyed == 0);
    assert_true(pool.add(1) && slots.add(1) && rows.add());
}

TEST(an_injected_refusal_evicts_nothing) {
    neap::slots<tracked> slots(1, neap::desc(RECYCLING).fail_at(2));
    table rows(1, neap::desc(RECYCLING).fail_at(2));
    slots.add(1);
    rows.add(tracked(2), 2);
    tracked spare(3);
    assert_false(bool(slots.add(std::move(spare))));
    assert_false(bool(rows.add(tracked(4), 4)));
    assert_ended({4});
    // NOLINTNEXTLINE(bugprone-use-after-move): a refusal leaves its arguments untouched
    assert_true(spare.id == 3 && ids_of(slots) == 1 && ids_of(rows.column<0>()) == 2);
    for (neap_stats stats : {slots.stats(), rows.stats()})
        assert_true(stats.failures == 1 && stats.evictions == 0);
    assert_true(slots.add(5) && rows.add(tracked(6), 6));
    assert_ended({1, 2});
}

TEST(a_container_whose_init_failed_is_empty_and_refuses) {
    neap::pool<tracked> pool(0);
    neap::slots<tracked> slots(0);
    table rows(0);
    assert_false(pool || slots || rows);
    assert_false(pool.add(1) || slots.add(1) || rows.add());
    assert_true(pool.begin() == pool.end() && slots.begin() == slots.end() && rows.begin() == rows.end());
    pool.remove(nullptr);
    assert_true(!slots.handle_of(tracked()));
}

TEST(snapshots_of_plain_items_bring_handles_back) {
    neap::slots<int> slots(2), saved_slots(2);
    neap::table<int> rows(2), saved_rows(2);
    auto item = slots.add(1);
    auto row = rows.add(2);
    assert_true(saved_slots.copy_from(slots) == NEAP_OK && saved_rows.copy_from(rows) == NEAP_OK);
    assert_true(slots.remove(item) && rows.remove(row));
    assert_true(slots.copy_from(saved_slots) == NEAP_OK && rows.copy_from(saved_rows) == NEAP_OK);
    require(slots.get(item) && rows.get(row));
    assert_true(*slots.get(item) == 1 && *rows.get(row) == 2);
}

TEST(random_adds_and_removes_agree_with_a_model) {
    enum { CAPACITY = 40 };
    neap::pool<tracked> pool(CAPACITY);
    neap::slots<tracked> slots(CAPACITY);
    table rows(CAPACITY);
    struct {
        tracked *pooled;
        neap::handle<tracked> item;
        table::handle row;
    } model[CAPACITY] = {};
    uint64_t seed = 1;
    int sum = 0;
    for (int step = 0; step < 5000; step++) {
        int id = int(random_below(&seed, CAPACITY));
        auto &entry = model[id];
        sum += entry.pooled ? -id : id;
        if (entry.pooled) {
            require(entry.pooled->id == id && slots.get(entry.item)->id == id &&
                    rows.get(entry.row)->id == id);
            pool.remove(std::exchange(entry.pooled, nullptr));
            require(slots.remove(entry.item) && rows.remove(entry.row));
        } else {
            entry = {pool.add(id), slots.add(id), rows.add(tracked(id), id)};
        }
        auto sum_of = [](const auto &range) {
            int total = 0;
            for (const tracked &item : range)
                total += item.checked().id;
            return total;
        };
        require(sum_of(pool) == sum && sum_of(slots) == sum && sum_of(rows.column<tracked>()) == sum);
        require(lives.live() == 3 * int(pool.count()));
    }
    assert_true(pool.validate() && slots.validate() && rows.validate());
}

} // namespace

int main() {
    const CMUnitTest tests[] = {
        TRACKED_TEST(a_pool_builds_in_place_and_ends_every_item),
        TRACKED_TEST(a_pool_fits_the_bytes_it_asks_for_at_any_address),
        TRACKED_TEST(a_pool_lists_items_smaller_than_a_pointer),
        TRACKED_TEST(a_pool_tells_items_apart_on_either_side_of_a_power_of_two),
        TRACKED_TEST(a_pool_item_may_own_others),
        TRACKED_TEST(pool_items_may_remove_each_other),
        TRACKED_TEST(a_second_remove_from_a_pool_destroys_nothing_and_checks_name_it),
        TRACKED_TEST(a_checked_or_shared_pool_counts_lists_and_ends_its_items),
        TRACKED_TEST(slots_build_in_place_and_end_every_item),
        TRACKED_TEST(slots_may_lose_items_during_a_range_for),
        TRACKED_TEST(a_slots_item_may_own_others),
        TRACKED_TEST(recycling_slots_destroy_the_evicted_item),
        TRACKED_TEST(recycling_slots_take_a_type_that_cannot_move),
        TRACKED_TEST(recycling_slots_never_copy_a_type_unasked),
        TRACKED_TEST(a_table_moves_the_last_row_into_a_gap),
        TRACKED_TEST(a_table_reorders_objects_with_their_handles),
        TRACKED_TEST(a_recycling_table_destroys_the_evicted_row),
        TRACKED_TEST(a_table_of_one_plain_column_gives_plain_references),
        TRACKED_TEST(a_throwing_constructor_adds_nothing),
        TRACKED_TEST(an_injected_refusal_evicts_nothing),
        TRACKED_TEST(a_container_whose_init_failed_is_empty_and_refuses),
        TRACKED_TEST(snapshots_of_plain_items_bring_handles_back),
        TRACKED_TEST(random_adds_and_removes_agree_with_a_model),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
