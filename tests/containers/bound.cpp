// neap::bound and neap::this_frame.
#include <list>
#include <neap/neap.hpp>
#include <optional>
#include <stdexcept>
#include <thread>

#include "support/test.h"

namespace {

constexpr size_t BYTES = 4 << 20;
const char LONG_KEY[] = "a key that is too long to lie inside its string";

template <class Memory>
void use_containers() {
    using string = typename Memory::string;
    using numbers = typename Memory::template vector<int>;
    static_assert(sizeof(numbers) == sizeof(std::vector<int>) && std::is_nothrow_move_assignable_v<numbers>);

    typename Memory::template map<string, numbers> ordered;
    typename Memory::template unordered_map<string, numbers> hashed;
    for (int i = 0; i < 100; i++) {
        ordered[LONG_KEY + string(size_t(i % 10), '!')].push_back(i);
        hashed[LONG_KEY + string(size_t(i % 10), '!')].push_back(i);
    }
    auto copy = ordered;
    ordered.clear();
    std::list<int, typename Memory::template allocator<int>> list = {1, 2, 3};
    require(copy.size() == 10 && copy[LONG_KEY] == hashed[LONG_KEY] && hashed[LONG_KEY].back() == 90);
    require(*Memory::template make_unique<const int>(list.back()) == 3);
}

template <class Work>
bool throws_bad_alloc(Work work, std::string_view reason) {
    try {
        work();
    } catch (const std::bad_alloc &error) {
        return std::string_view(error.what()).find(reason) != std::string_view::npos;
    }
    return false;
}

neap::heap heap(neap::desc("heap", BYTES));
neap::block_pool nodes(neap_layout_of(48, 16), 256, {}, heap.as_parent());
neap::arena level(neap::desc("level", BYTES));
using on_heap = neap::bound<heap>;
using on_pool = neap::bound<nodes>;

TEST(containers_of_containers_need_no_argument_and_give_all_back) {
    use_containers<on_heap>();
    assert_true(heap.stats().allocs > 80 && heap.stats().used == 0);
    use_containers<on_pool>();
    assert_true(nodes.stats().allocs > 50 && nodes.stats().used == 0 && heap.stats().used == 0);
    use_containers<neap::bound<level>>();
    assert_true(level.stats().allocs > 80);
}

neap_heap c_heap;
neap_pool c_pool;
neap_heap *c_pointer;
neap::heap *pointer;
std::optional<neap::heap> later;
std::optional<neap::block_pool> failed;

TEST(a_target_that_is_not_set_up_says_so) {
    failed.emplace(neap_layout_of(8, 3), 1);
    assert_true(throws_bad_alloc(use_containers<neap::bound<failed>>, "not set up"));
    assert_true(throws_bad_alloc([] { neap::bound<c_heap>::vector<int>(1); }, "not set up"));
    assert_true(throws_bad_alloc([] { neap::bound<pointer>::vector<int>(1); }, "not set up"));
    assert_true(throws_bad_alloc([] { neap::bound<later>::vector<int>(1); }, "not set up"));

    pointer = &later.emplace(neap::desc("later", BYTES));
    c_pointer = pointer->native();
    neap::bound<later>::vector<int> a(1);
    neap::bound<pointer>::vector<int> b(1);
    neap::bound<c_pointer>::vector<int> c(1);
    assert_int_equal(later->stats().allocs, 3);
}

TEST(a_refusal_throws_and_is_counted) {
    require(neap_pool_init(&c_pool, neap_layout_of(64, 8), 2, nullptr) == NEAP_OK);
    {
        neap::bound<c_pool>::map<int, int> map = {{1, 1}, {2, 4}};
        assert_true(throws_bad_alloc([&] { map[3] = 9; }, "") && map.size() == 2);
        map.erase(1);
        assert_true(throws_bad_alloc([] { neap::bound<c_pool>::vector<char>(65); }, ""));
        assert_true(throws_bad_alloc([] { (void)on_heap::allocator<int>().allocate(SIZE_MAX / 2); }, ""));
    }
    assert_true(neap_pool_stats(&c_pool).failures == 2 && neap_pool_stats(&c_pool).used == 0);
    neap_pool_destroy(&c_pool);
}

struct first {
    virtual ~first() = default;
    int unused = 0;
};
struct second {
    virtual ~second() = default;
};
struct alignas(128) both : first, second {
    explicit both(int *total) : ends(total ? total : throw std::invalid_argument("null")) {}
    ~both() override { ++*ends; }
    int *ends;
};
struct node {
    on_heap::unique_ptr<node> next;
    on_heap::vector<node> children;
};

static_assert(sizeof(on_heap::unique_ptr<int>) == sizeof(int *));
static_assert(std::is_convertible_v<on_pool::unique_ptr<int>, on_pool::unique_ptr<const int>>);
static_assert(!std::is_convertible_v<on_pool::unique_ptr<both>, on_pool::unique_ptr<second>>);
static_assert(!std::is_convertible_v<on_heap::unique_ptr<int>, on_pool::unique_ptr<int>>);

TEST(a_unique_ptr_destroys_and_frees_also_through_a_base) {
    int ends = 0;
    {
        auto whole = on_heap::make_unique<both>(&ends);
        assert_true(neap_is_aligned(whole.get(), 128));
        on_heap::unique_ptr<second> base = std::move(whole);
        on_heap::unique_ptr<both> adopted(heap.new_object<both>(&ends));
        auto pooled = on_pool::make_unique<both>(&ends);
        auto list = on_heap::make_unique<node>(on_heap::make_unique<node>(), on_heap::vector<node>(2));
        try {
            (void)on_heap::make_unique<both>(nullptr);
        } catch (const std::invalid_argument &) {
            ends += 10;
        }
    }
    assert_true(ends == 13 && heap.stats().used == 0);
}

neap::heap &lazy_heap() {
    static neap::heap the_heap(neap::desc("lazy", BYTES).flags(NEAP_SHARED));
    return the_heap;
}
// Its destructor walks its nodes, after main. That would crash if the heap had ended first.
neap::bound<lazy_heap>::map<int, int> global_map;

TEST(a_heap_from_a_function_outlives_a_global_container) {
    global_map[1] = 2;
    assert_true(lazy_heap().stats().used > 0);
}

TEST(each_thread_has_its_own_current_frame) {
    neap::frames frames(4, 1, BYTES / 4);
    neap::current_frame current(frames.arena(0, 0));
    bool began_with_none[4] = {};
    std::vector<std::thread> workers;
    for (unsigned worker = 1; worker < 4; worker++)
        workers.emplace_back([&, worker] {
            began_with_none[worker] = !neap::this_frame::arena();
            neap::current_frame own(frames.arena(0, worker));
            for (unsigned round = 0; round <= worker; round++) {
                use_containers<neap::this_frame>();
                use_containers<neap::bound<lazy_heap>>();
            }
        });
    use_containers<neap::this_frame>();
    for (unsigned worker = 1; worker < 4; worker++) {
        workers[worker - 1].join();
        assert_true(began_with_none[worker]);
        assert_int_equal(frames.arena(0, worker).stats().allocs,
                         (worker + 1) * frames.arena(0).stats().allocs);
    }
    assert_true(frames.arena(0).stats().allocs > 80);
}

TEST(current_frames_nest_and_without_one_a_request_says_so) {
    neap::arena outer(neap::desc("outer", 4096)), inner(neap::desc("inner", 4096));
    neap::this_frame::vector<int> numbers;
    auto grow = [&] { numbers.reserve(numbers.capacity() + 1); };
    assert_true(throws_bad_alloc(grow, "no current frame arena"));
    {
        neap::current_frame first_one(outer);
        {
            neap::current_frame second_one(inner);
            grow();
            neap::current_frame none(nullptr);
            assert_true(throws_bad_alloc(grow, "no current frame arena"));
        }
        grow(), grow();
    }
    assert_true(inner.stats().allocs == 1 && outer.stats().allocs == 2 && !neap::this_frame::arena());
}

} // namespace

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(containers_of_containers_need_no_argument_and_give_all_back),
        cmocka_unit_test(a_target_that_is_not_set_up_says_so),
        cmocka_unit_test(a_refusal_throws_and_is_counted),
        cmocka_unit_test(a_unique_ptr_destroys_and_frees_also_through_a_base),
        cmocka_unit_test(a_heap_from_a_function_outlives_a_global_container),
        cmocka_unit_test(each_thread_has_its_own_current_frame),
        cmocka_unit_test(current_frames_nest_and_without_one_a_request_says_so),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
