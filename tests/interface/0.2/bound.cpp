#include "../frozen.h"

#include <neap/cpp/bound.hpp>
#include <neap/cpp/this_frame.hpp>

static neap::heap heap(neap::desc("game", 1 << 20));
using game = neap::bound<heap>;

PIN_TYPE(game::vector<int>, std::vector<int, game::allocator<int>>);
PIN_TYPE(game::string, std::basic_string<char, std::char_traits<char>, game::allocator<char>>);
PIN_TYPE(game::unique_ptr<int>, std::unique_ptr<int, game::deleter<int>>);

int main() { // NOLINT(bugprone-exception-escape): a refusal fails the test
    game::map<game::string, game::vector<int>> ordered;
    game::unordered_map<game::string, game::unique_ptr<int>> hashed;
    ordered["ada"].push_back(3);
    hashed["ada"] = game::make_unique<int>(3);
    EXPECT(ordered["ada"][0] == *hashed["ada"] && heap.stats().allocs >= 4);
    EXPECT(std::hash<game::string>()("ada") == std::hash<std::string_view>()("ada"));

    neap::arena arena(neap::desc("frame", 4096));
    EXPECT(!neap::this_frame::arena());
    const neap::current_frame current(arena);
    const neap::this_frame::vector<int> numbers(10);
    EXPECT(neap::this_frame::arena().native() == arena.native() && arena.stats().allocs == 1);
}
