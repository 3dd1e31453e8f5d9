// The slowest call. A page fault takes longer than any heap's own work, so each row says whose pages are
// resident.
#include "churn.hpp"
#include "heaps.hpp"

#include <cstring>

namespace bench {
namespace {

struct SlowestCall {
    template <class Heap>
    static Body body(bool is_resident) {
        return [=](Run &run) { run.record_calls(time_each_call<Heap>(run, is_resident).ns); };
    }
};

struct Faults {
    template <class Heap>
    static Body body(bool is_resident) {
        return [=](Run &run) { run.record(double(time_each_call<Heap>(run, is_resident).page_faults)); };
    }
};

struct Load {
    template <class Heap>
    static Body body() {
        return [](Run &run) {
            std::vector<uint32_t> sizes = mixed_sizes(10000, 0);
            Clock::time_point start = Clock::now();
            Heap heap(run, room_for_mixed(sizes.size()));
            for (uint32_t size : sizes)
                opaque(std::memset(heap.alloc(size), 1, size));
            run.record(std::chrono::duration<double, std::milli>(Clock::now() - start).count());
        };
    }
};

Row &add_row(Suite &suite, const std::string &name, const std::string &work, const std::string &unit = "ns") {
    Row &row = suite.row(name, work, unit);
    row.fixes_addresses = true;
    return row;
}

} // namespace

void define_worst_rows(Suite &suite) {
    add_heaps<SlowestCall, NEAP_HUGE_PAGES>(
        add_row(
            suite, "heap/worst/resident",
            "The slowest of 200,000 calls of heap/mixed, with one reading of the clock. Every contender's "
            "memory is resident."),
        true);
    add_heaps<Faults, NEAP_HUGE_PAGES>(suite.row("heap/faults/resident",
                                                 "The page faults in those calls, which show whether it was.",
                                                 "faults"),
                                       true)
        .exact()
        .terms.clear();
    add_heaps<SlowestCall, NEAP_HUGE_PAGES | NEAP_LAZY_PAGES>(
        add_row(
            suite, "heap/worst/cold",
            "The same calls with every contender on huge pages that nothing has touched. The slowest call "
            "is one that takes a page fault."),
        false);
    add_heaps<SlowestCall, 0>(
        add_row(suite, "heap/worst/defaults", "The same calls with every contender's default settings."),
        false)
        .unequal("neap makes its pages resident at init and the mallocs do not, so this row shows what that "
                 "default is worth, and not whose code is faster. heap/load/defaults has its price.")
        .tunes_mallocs = false;
    add_heaps<Load, 0>(
        suite.row("heap/load/defaults",
                  "Init, then allocate and fill the first 10,000 blocks, with default settings.", "ms"))
        .unequal(
            "neap's init makes its whole budget resident, which is half as much again as the blocks take.")
        .tunes_mallocs = false;
}

} // namespace bench
