// Links neap::malloc, and steers code that has no allocator hooks: a sort's buffer goes on the frame arena,
// and a chat log lives under a budget.
#include <algorithm>
#include <cstdio>
#include <deque>
#include <neap/neap.hpp>
#include <string>
#include <vector>

static neap_desc budget(const char *name, size_t size) {
    neap_desc desc{};
    desc.name = name;
    desc.size = size;
    return desc;
}

// When the budget is spent, the oldest lines make room.
static void add_line(std::deque<std::string> &log, neap::heap &memory) {
    neap::malloc_scope scope(memory);
    for (;;) {
        try {
            log.emplace_back(200, '.');
            return;
        } catch (const std::bad_alloc &) {
            log.pop_front();
        }
    }
}

int main() {
    neap::arena frame(budget("frame", 1 << 20));
    neap::heap chat(budget("chat", 32 << 10));
    std::vector<unsigned> depths(10000);
    std::deque<std::string> log;

    uint64_t allocs_before = neap_malloc_stats().allocs;
    for (unsigned number = 0; number < 200; number++) {
        frame.reset();
        for (unsigned &depth : depths)
            depth = (depth + number) * 2654435761U + 1 + static_cast<unsigned>(&depth - depths.data());
        {
            neap::malloc_scope scope(frame);
            std::stable_sort(depths.begin(), depths.end());
        }
        add_line(log, chat);
    }
    uint64_t others = neap_malloc_stats().allocs - allocs_before;

    std::printf("The sort took %llu bytes of the frame arena, and the chat keeps %zu of 200 lines.\n"
                "The program's own heap gave %llu blocks.\n",
                static_cast<unsigned long long>(frame.stats().peak), log.size(),
                static_cast<unsigned long long>(others));
    return frame.stats().peak > 0 && log.size() < 200 && others < 10 ? 0 : 1;
}
