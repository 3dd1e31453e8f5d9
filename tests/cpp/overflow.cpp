// Objects and standard containers in a fallback.
#include <list>
#include <neap/cpp/pmr.hpp>
#include <neap/cpp/pool.hpp>
#include <vector>

#include "support/counted.h"

namespace {

counted_source source;
std::vector<int> ended;

template <size_t Size>
struct noisy {
    explicit noisy(int given) : number(given) {}
    noisy(const noisy &) = delete;
    ~noisy() { ended.push_back(number); }
    int number;
    char bytes[Size];
};

neap::desc with_fallback(size_t size) {
    ended.clear();
    return neap::desc("subject", size).fallback(counted(&source));
}

TEST(owned_objects_end_in_reverse_wherever_they_lie) {
    {
        neap::arena arena(with_fallback(1000));
        arena.make_owned<noisy<2000>>(1);
        arena.make_owned<noisy<8>>(2);
        {
            neap::scope scope(arena);
            scope.make_owned<noisy<2000>>(3);
            scope.make_owned<noisy<8>>(4);
            scope.make_owned<noisy<2000>>(5);
        }
        assert_true((ended == std::vector<int>{5, 4, 3}) && source.blocks == 1);
        {
            neap::scope scope(arena);
            scope.make_owned<noisy<2000>>(6);
        }
        assert_int_equal(ended.size(), 4);
    }
    assert_true((ended == std::vector<int>{5, 4, 3, 6, 2, 1}) && source.blocks == 0);
}

TEST(a_pool_visits_removes_and_destroys_the_objects_in_its_fallback) {
    for (unsigned flags : {0U, unsigned{NEAP_SHARED}}) {
        neap::pool<noisy<8>> pool(3, with_fallback(0).flags(flags));
        for (int i = 0; i < 10; i++)
            assert_true(pool.owns(pool.add(i)));
        assert_true(pool.count() == 10 && pool.is_full() && source.blocks == 7);
        for (noisy<8> &item : pool)
            if (item.number % 2 == 0)
                pool.remove(&item);
        int sum = 0;
        for (const noisy<8> &item : pool)
            sum += item.number;
        assert_true(sum == 25 && ended.size() == 5 && pool.count() == 5);
        pool.reset();
        assert_true(ended.size() == 10 && source.blocks == 0);
    }
}

template <class Container>
void fill_past_the_budget(Container numbers) {
    for (int i = 0; i < 20000; i++)
        numbers.push_back(i);
    assert_true(source.blocks > 0 && numbers.front() == 0 && numbers.back() == 19999);
}

TEST(standard_containers_outgrow_their_budgets) {
    neap::heap heap(with_fallback(32 << 10));
    fill_past_the_budget(std::vector<int, neap::heap_allocator<int>>(heap));
    neap::block_pool blocks(neap_layout_of(32, 8), 100, with_fallback(0));
    fill_past_the_budget(std::list<int, neap::pool_allocator<int>>(blocks));
    fill_past_the_budget(std::vector<int, neap::pool_allocator<int>>(blocks));
#ifdef __cpp_lib_memory_resource
    neap::heap_resource resource(heap);
    fill_past_the_budget(std::pmr::list<int>(&resource));
#endif
    assert_int_equal(source.blocks, 0);

    neap::arena arena(with_fallback(1000));
    fill_past_the_budget(std::vector<int, neap::arena_allocator<int>>(arena));
    arena.reset();
    assert_int_equal(source.blocks, 0);
}

} // namespace

int main() {
    const CMUnitTest tests[] = {
        cmocka_unit_test(owned_objects_end_in_reverse_wherever_they_lie),
        cmocka_unit_test(a_pool_visits_removes_and_destroys_the_objects_in_its_fallback),
        cmocka_unit_test(standard_containers_outgrow_their_budgets),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
