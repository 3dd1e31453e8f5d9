// nlohmann-json, which makes its own allocators wherever it needs one.
#include <neap/cpp/this_frame.hpp>
#include <nlohmann/json.hpp>

#include "support/test.h"

namespace {

neap::heap heap(neap::desc("json", 1 << 20));
using game = neap::bound<heap>;

template <class Json>
void use_json() {
    Json level =
        Json::parse(R"({"name": "The Docks, on a night of heavy rain", "spawns": [[1, 2], [3, 4.5]]})");
    level["boss"]["health"] = 500;
    level["spawns"].push_back({5, 6});
    Json copy = level;
    level.erase("name");
    assert_true(copy.at("name").template get<typename Json::string_t>().size() == 35 && copy != level);
    assert_string_equal(level.dump().c_str(), R"({"boss":{"health":500},"spawns":[[1,2],[3,4.5],[5,6]]})");
    size_t letters = 0;
    for (const auto &item : copy.items())
        letters += item.key().size();
    assert_int_equal(letters, 14);
    assert_true(Json::parse("[1, 2", nullptr, false).is_discarded());
}

TEST(a_document_lives_on_a_heap) {
    use_json<nlohmann::basic_json<std::map, std::vector, game::string, bool, int64_t, uint64_t, double,
                                  game::allocator>>();
    assert_true(heap.stats().allocs > 30 && heap.stats().used == 0);
}

TEST(a_document_lives_on_the_current_frame) {
    using frame = neap::this_frame;
    neap::arena arena(neap::desc("frame", 1 << 20));
    neap::current_frame current(arena);
    use_json<nlohmann::basic_json<std::map, std::vector, frame::string, bool, int64_t, uint64_t, double,
                                  frame::allocator>>();
    assert_true(arena.stats().allocs > 30);
}

} // namespace

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_document_lives_on_a_heap),
        cmocka_unit_test(a_document_lives_on_the_current_frame),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
