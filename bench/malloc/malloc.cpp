// neap as the program's malloc. Every contender is a shared library that is preloaded into its process.
#include "contenders.hpp"
#include "heap/counting_pages.hpp"

namespace bench {
namespace {

void define_churn_rows(Suite &suite) {
    add_every_malloc(suite.row("malloc/mixed",
                               "Free a random one of 10,000 blocks and allocate one. Sizes are "
                               "from 16 B to 64 KiB, as many in each doubling."),
                     churn_mean<PlainMalloc>);
    add_every_malloc(suite.row("malloc/footprint",
                               "The 4 KiB pages that ever held a block in 1,000,000 such calls, over the "
                               "peak of live bytes.",
                               "ratio"),
                     churn_pages<PlainMalloc>)
        .unequal("Bookkeeping that lies apart from the blocks is not counted, for any contender.")
        .exact();

    Row &worst = suite.row("malloc/worst", "The slowest of 200,000 such calls, with one reading of the "
                                           "clock. Every contender's memory is resident.");
    worst.fixes_addresses = true;
    worst.processes = 8;
    add_every_malloc(worst, [](Run &run) { run.record_calls(time_each_call<PlainMalloc>(run, true).ns); });
    add_every_malloc(
        suite.row("malloc/faults", "The page faults in those calls, which show whether it was.", "faults"),
        [](Run &run) { run.record(double(time_each_call<PlainMalloc>(run, true).page_faults)); })
        .exact();
}

} // namespace

void define(Suite &suite) {
    define_replay_rows(suite);
    define_churn_rows(suite);
    define_thread_rows(suite);
    define_whole_game_rows(suite);
}

} // namespace bench
