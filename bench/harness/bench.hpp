// The benchmark harness. A suite defines rows; a row is one piece of work, done by several contenders.
//
// Each contender runs in processes of its own, pinned to a core and taking turns with the others'. A process
// repeats the work and keeps its fastest pass. The table shows the least and the median over the processes.
//
// A contender whose name starts with "neap" is neap's, and any other is a peer unless it is marked as a
// baseline. bench/publish compares each of neap's with each peer, so no loss can be left out.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace bench {

using Clock = std::chrono::steady_clock;

/// The entry points of a malloc. `free` is the sized form where there is one.
struct Malloc {
    void *(*alloc)(size_t size);
    void *(*resize)(void *block, size_t size);
    void (*free)(void *block, size_t size);
    void *(*alloc_aligned)(size_t align, size_t size);
    void (*free_aligned)(void *block);
};

/// What a contender has in one process.
class Run {
public:
    Run(Clock::duration budget, Malloc process_malloc) : malloc(process_malloc), budget_(budget) {}

    /// Whether to make another pass: true at least three times, and until the process's time is used up.
    bool again();

    /// Times one pass of `operations` operations. The work is compiled as a function of its own.
    template <class Work>
    void time(size_t operations, Work &&work) {
        Clock::time_point start = Clock::now();
        call(work);
        record(std::chrono::duration<double, std::nano>(Clock::now() - start).count() / double(operations));
    }

    /// A figure in the row's unit, of which less is better. The least one counts.
    void record(double figure);

    /// For a worst case: the time of each call in a fixed sequence. Each call's least time over all passes
    /// and processes is kept, which removes the noise, and the row shows the highest of those.
    void record_calls(const std::vector<double> &ns);

    /// The contender's own if it is a malloc, and otherwise glibc's.
    const Malloc malloc;

    /// If set, it must be the same for all of the row's contenders that set it.
    std::optional<uint64_t> checksum;
    std::optional<double> least;
    std::vector<double> calls;

private:
    template <class Work>
    [[gnu::noinline]] static void call(Work &work) {
        work();
    }

    Clock::duration budget_;
    Clock::time_point deadline_;
    unsigned passes_ = 0;
};

using Body = std::function<void(Run &)>;

struct Contender {
    std::string name;
    Body body;           ///< empty if it is missing
    std::string package; ///< that a missing one comes from
    bool is_baseline = false;
};

struct Row {
    std::string name, work, unit;
    unsigned threads = 1;    ///< with more than one, the process is not pinned, and each calls pin_thread
    unsigned processes = 12; ///< for each contender, unless --processes is given; fewer for slow work
    bool is_exact = false;
    bool tunes_mallocs = true; ///< so that they use huge pages and never give memory back, as neap here does
    bool fixes_addresses = false; ///< so that a page boundary falls on the same call in every process
    std::vector<Contender> contenders;
    std::string terms;

    Row &add(const std::string &contender, const Body &body);
    /// Runs `body` on each of glibc, jemalloc, mimalloc 2 and 3, and tcmalloc, through Run::malloc.
    Row &add_mallocs(const Body &body);
    Row &add_missing(const std::string &contender, const std::string &package);

    /// Marks a contender that does not do the whole job, and is there only to give a scale.
    Row &baseline(const std::string &contender);
    /// Says in whole sentences where the contenders' terms differ. It is printed beside the figures.
    Row &unequal(const std::string &how);
    /// For a figure that is counted and not timed: one process for each contender is enough.
    Row &exact();
};

struct Suite {
    std::deque<Row> rows;

    Row &row(const std::string &name, const std::string &work, const std::string &unit = "ns") {
        Row &added = rows.emplace_back();
        added.name = name, added.work = work, added.unit = unit;
        return added;
    }
};

/// Each suite defines this. Every process calls it, so costly set-up belongs in the bodies.
void define(Suite &suite);

/// The cores that the benchmark may use, and a way to put the calling thread on the `index`-th of them.
unsigned core_count();
void pin_thread(unsigned index);

/// Ends the benchmark with a message.
[[noreturn]] void fail(const std::string &why);

} // namespace bench
