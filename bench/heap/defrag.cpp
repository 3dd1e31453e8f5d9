// Defragmenting GPU ranges, from several kinds of fragmentation. VMA's virtual blocks cannot defragment, so
// the scale is neap's own alloc.
#include "churn.hpp"

#include <neap/ranges.h>

namespace bench {
namespace {

struct Request {
    uint64_t size, align;
};

/// A heap that is filled with requests, of which a share is then freed at random.
struct Scene {
    const char *name;
    Request (*request)(uint32_t mixed_size, uint32_t random);
    unsigned freed_percent;
};

Request equal(uint32_t, uint32_t) {
    return {4096, 256};
}

Request mixed(uint32_t size, uint32_t) {
    return {size / 16 * 16, 16};
}

Request large(uint32_t, uint32_t random) {
    return {32768 + random % 2048 * 16, 16};
}

// One in eight is a texture at 64 KiB, whose padding the buffers can fill.
Request aligned(uint32_t size, uint32_t random) {
    return random % 8 == 0 ? Request{4096 * (1 + random / 8 % 64), 65536}
                           : Request{256 + size / 256 * 256, 256};
}

const Scene SCENES[] = {
    {"equal sizes", equal, 50},       {"mixed sizes", mixed, 50},       {"large alignments", aligned, 50},
    {"nearly full, mixed", mixed, 2}, {"nearly full, large", large, 2}, {"nearly full, aligned", aligned, 2},
};

double ns_since(Clock::time_point start) {
    return std::chrono::duration<double, std::nano>(Clock::now() - start).count();
}

struct Outcome {
    double alloc_ns, plan_ns, whole_ns; // each for one range
    double scattered_percent, moved_share;
};

class Trial {
public:
    Trial(const Scene &scene, size_t live) : scene_(scene) {
        size_t count = live * 100 / (100 - scene.freed_percent);
        std::vector<uint32_t> sizes = mixed_sizes(count, 0), randoms = random_numbers(count, 0, 1 << 30, 1);
        for (size_t i = 0; i < count; i++)
            requests_.push_back(scene.request(sizes[i], randoms[i]));
        neap_desc desc{};
        desc.flags = NEAP_HUGE_PAGES;
        require(neap_ranges_init_gpu(&ranges_, 0, uint32_t(count), &desc));
    }
    ~Trial() { neap_ranges_destroy(&ranges_); }
    Trial(const Trial &) = delete;
    Trial &operator=(const Trial &) = delete;

    Outcome run() {
        Outcome outcome{};
        fragment(outcome);
        defragment(outcome);
        return outcome;
    }

private:
    // The heap is as small as will hold the requests. They are timed once it has that size.
    void fragment(Outcome &outcome) {
        uint64_t size = 0;
        for (Request request : requests_)
            while (neap_ranges_alloc(&ranges_, request.size, request.align).offset == NEAP_NO_OFFSET)
                require(neap_ranges_grow(&ranges_, size += request.size));
        neap_ranges_reset(&ranges_);
        std::vector<neap_handle> handles(requests_.size());
        Clock::time_point start = Clock::now();
        for (size_t i = 0; i < handles.size(); i++)
            handles[i] = neap_ranges_alloc(&ranges_, requests_[i].size, requests_[i].align).handle;
        outcome.alloc_ns = ns_since(start) / double(handles.size());
        std::vector<uint32_t> draws = random_numbers(handles.size(), 0, 99, 2);
        for (size_t i = 0; i < handles.size(); i++)
            if (draws[i] < scene_.freed_percent)
                neap_ranges_free(&ranges_, handles[i]);
    }

    // Each frame may move 2% of the live bytes, and the GPU is two frames behind.
    void defragment(Outcome &outcome) {
        neap_stats stats = neap_ranges_stats(&ranges_);
        std::vector<neap_ranges_move> moves(requests_.size());
        uint64_t move_count = 0, moved = 0;
        for (uint64_t frame = 2; !neap_ranges_defrag_is_done(&ranges_); frame++) {
            Clock::time_point start = Clock::now();
            uint32_t count =
                neap_ranges_defrag_plan(&ranges_, stats.used / 50, moves.data(), uint32_t(moves.size()));
            outcome.plan_ns += ns_since(start);
            neap_ranges_defrag_commit(&ranges_, moves.data(), count, frame);
            neap_ranges_release(&ranges_, frame - 2);
            outcome.whole_ns += ns_since(start);
            move_count += count;
            for (uint32_t i = 0; i < count; i++)
                moved += moves[i].size;
        }
        outcome.plan_ns /= double(move_count);
        outcome.whole_ns /= double(move_count);
        outcome.scattered_percent = 100 * neap_ranges_fragmentation(&ranges_);
        outcome.moved_share = double(moved) / double(stats.used);
    }

    const Scene &scene_;
    std::vector<Request> requests_;
    neap_ranges ranges_;
};

using Figure = double (*)(const Outcome &);

Row &add_scenes(Row &row, size_t live, Figure figure) {
    row.processes = 3;
    for (const Scene &scene : SCENES)
        row.add(scene.name, [&scene, live, figure](Run &run) {
            while (run.again())
                run.record(figure(Trial(scene, live).run()));
        });
    return row;
}

// The least of each over several trials, so that a slow alloc cannot flatter the ratio.
Row &add_plans_in_allocs(Row &row, size_t live) {
    row.processes = 3;
    for (const Scene &scene : SCENES)
        row.add(scene.name, [&scene, live](Run &run) {
            Outcome least = Trial(scene, live).run();
            while (run.again()) {
                Outcome next = Trial(scene, live).run();
                least.plan_ns = std::min(least.plan_ns, next.plan_ns);
                least.alloc_ns = std::min(least.alloc_ns, next.alloc_ns);
            }
            run.record(least.plan_ns / least.alloc_ns);
        });
    return row;
}

} // namespace

void define_defrag_rows(Suite &suite) {
    add_plans_in_allocs(
        suite.row("ranges/defrag/plan",
                  "Defragment 10,000 ranges, with half of the heap free, or 2% where it is nearly full. The "
                  "time of all plans for each move, over the time of an alloc that filled the heap.",
                  "ratio"),
        10000);
    add_plans_in_allocs(suite.row("ranges/defrag/ten-times", "The same with 100,000 ranges.", "ratio"),
                        100000);
    add_scenes(suite.row("ranges/defrag/move", "The plan, commit and release of one move, of 10,000 ranges."),
               10000, [](const Outcome &outcome) { return outcome.whole_ns; });
    add_scenes(suite.row("ranges/defrag/scattered",
                         "The free bytes that end outside the largest hole, alignment's padding included.",
                         "%"),
               10000, [](const Outcome &outcome) { return outcome.scattered_percent; })
        .exact();
    add_scenes(suite.row("ranges/defrag/moved", "The bytes moved, over the live bytes.", "ratio"), 10000,
               [](const Outcome &outcome) { return outcome.moved_share; })
        .exact();
}

} // namespace bench
