// What <neap/trace.h> costs a program, beside `neap record` and Tracy.
#include "games/stage.hpp"
#include "harness/bench.hpp"

#include <fstream>
#include <neap/trace.h>

namespace bench {
namespace {

const Command RECORD = {NEAP_COMMAND, "record", "-o", "blocks.neap", "--"};

// Nothing but Tracy's own calls: no sampling, and no symbols to look up.
const Command QUIET_TRACY = {"env",
                             "TRACY_NO_SYS_TRACE=1",
                             "TRACY_NO_INVARIANT_CHECK=1",
                             "TRACY_ONLY_LOCALHOST=1",
                             "DEBUGINFOD_URLS=",
                             BLOCKS_WITH_TRACY};

void compare(Suite &suite, const std::string &name, const std::string &depth, const std::string &threads) {
    Row &row = suite.row(
        name, "The time by the clock that reporting adds to a block: its allocation with a stack of about " +
                  depth + " calls, and its free without one. Eight call sites take turns, flat out.");
    row.threads = 2; // the writer needs a core
    row.processes = 3;
    row.unequal(
        "neap writes every event to a file. Tracy has no viewer to send to, and throws its events away. "
        "`neap record` also times each malloc and free.");
    auto add = [&](const std::string &contender, const Command &traced, const std::string &plain_way) {
        row.add(contender, [=](Run &run) {
            Stage stage("dummy");
            run.record(Stage::ns_a_call(traced + Command{depth, threads}) -
                       Stage::ns_a_call({BLOCKS, plain_way, depth, threads}));
        });
    };
    add("neap_trace_alloc", {BLOCKS, "own"}, "none");
    add("neap_trace_alloc under neap record", RECORD + Command{BLOCKS, "report"}, "none");
    add("malloc under neap record", RECORD + Command{BLOCKS, "malloc"}, "malloc");
    if (*BLOCKS_WITH_TRACY)
        add("TracyAllocS", QUIET_TRACY + Command{"tracy"}, "none");
    else
        row.add_missing("TracyAllocS", "tracy-profiler-client");
}

double resident_mib() {
    std::ifstream status("/proc/self/status");
    double kib = 0;
    for (std::string word; status >> word;)
        if (word == "VmRSS:")
            status >> kib;
    return kib / 1024;
}

void add_memory(Suite &suite) {
    Row &row = suite.row("memory in the game",
                         "What a trace adds to the resident size, with 2 million blocks live.", "MiB");
    row.exact().add("neap_trace_alloc", [](Run &run) {
        double before = resident_mib();
        if (neap_trace_start("/dev/null") != NEAP_OK)
            fail(neap_trace_error());
        for (uint64_t block = 0; block < 2000000; block++)
            neap_trace_alloc_offset("blocks", 16 * block, 16);
        run.record(resident_mib() - before);
        neap_trace_stop();
    });
}

} // namespace

void define(Suite &suite) {
    compare(suite, "a traced block, 16 calls deep", "16", "1");
    compare(suite, "a traced block, 48 calls deep", "48", "1");
    compare(suite, "traced blocks from 2 threads", "16", "2");
    add_memory(suite);
}

} // namespace bench
