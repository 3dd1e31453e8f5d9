// What `neap report` costs as a recording grows, and beside heaptrack_print. NEAP_BENCH_HOUR=1 adds an hour
// of play.
#include "games/games.hpp"
#include "harness/bench.hpp"

#include <fcntl.h>
#include <glib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

extern "C" {
#include "recording.h"
}

namespace bench {
namespace {

template <class Work>
rusage cost_in_child(const std::string &what, Work work) {
    pid_t child = fork();
    if (child == 0) {
        work();
        _exit(0);
    }
    int status = 0;
    rusage usage{};
    if (child < 0 || wait4(child, &status, 0, &usage) != child || status != 0)
        fail(what + " failed");
    return usage;
}

class Recording {
public:
    // Another process writes it, since a child's peak memory starts from its parent's.
    explicit Recording(uint64_t allocs) {
        if (close(g_file_open_tmp("neap-bench-XXXXXX", &path_, nullptr)) != 0)
            fail("cannot make a scratch file");
        cost_in_child("writing the recording", [&] { recording_write(path_, allocs); });
    }
    Recording(const Recording &) = delete;
    Recording &operator=(const Recording &) = delete;
    ~Recording() {
        unlink(path_);
        g_free(path_);
    }

    uint64_t events() const { return recording_count_events(path_); }

    rusage cost_of_report() const {
        return cost_in_child("neap report", [&] {
            dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
            execl(NEAP_COMMAND, "neap", "report", path_, nullptr);
            _exit(1);
        });
    }

private:
    char *path_ = nullptr;
};

double to_ns(timeval time) {
    return double(time.tv_sec) * 1e9 + double(time.tv_usec) * 1e3;
}

double ns_an_event(const Recording &recording) {
    rusage usage = recording.cost_of_report();
    return (to_ns(usage.ru_utime) + to_ns(usage.ru_stime)) / double(recording.events());
}

double peak_mib(const Recording &recording) {
    return double(recording.cost_of_report().ru_maxrss) / 1024;
}

double cpu_seconds(const Command &command) {
    rusage usage = cost_in_child(command[0], [&] {
        std::vector<char *> argv;
        for (const std::string &word : command)
            argv.push_back(const_cast<char *>(word.c_str()));
        argv.push_back(nullptr);
        dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
        execvp(argv[0], argv.data());
        _exit(1);
    });
    return (to_ns(usage.ru_utime) + to_ns(usage.ru_stime)) / 1e9;
}

// Each tool records the game itself, and then reads its own recording.
void compare_with_heaptrack(Suite &suite, const Game &game, const Command &record_options) {
    Row &row =
        suite.row("report " + game.name, "The CPU time to report on a recording of " + game.title + ".", "s");
    row.threads = 2; // so that the recording is not pinned
    row.processes = 1;
    row.unequal(
        "Each prints its default report. heaptrack has named its stacks while it recorded, and neap does so "
        "here. heaptrack_print knows no frames, and gives no advice.");
    auto add = [&](const std::string &name, const std::string &package, const Command &record,
                   const Command &print) {
        if (!is_installed(record[0]) || !missing_for(game).empty())
            row.add_missing(name, is_installed(record[0]) ? missing_for(game) : package);
        else
            row.add(name, [game, record, print](Run &run) {
                Stage stage(game.video_driver);
                Stage::time(record + game.command);
                for (int pass = 0; pass < 3; pass++)
                    run.record(cpu_seconds(print));
            });
    };
    add("neap report", "neap",
        Command{NEAP_COMMAND, "record", "-o", "game.neap"} + record_options + Command{"--"},
        {NEAP_COMMAND, "report", "game.neap"});
    add("heaptrack_print", "heaptrack", {"heaptrack", "-o", "heap"},
        {"sh", "-c", "exec heaptrack_print heap.*"});
}

} // namespace

void define(Suite &suite) {
    const std::string work = "of `neap report` on OpenTTD's heap calls, repeated over 4,096 stacks.";
    Row &time = suite.row("report time", "The CPU time " + work, "ns an event");
    Row &memory = suite.row("report memory", "The peak resident memory " + work, "MiB");
    time.processes = 2;
    memory.processes = 1;

    std::vector<uint64_t> lengths = {2, 20};
    if (g_getenv("NEAP_BENCH_HOUR"))
        lengths.push_back(200);
    for (uint64_t millions : lengths) {
        const std::string name = std::to_string(millions) + "M allocations";
        const uint64_t allocs = millions * 1000000;
        time.add(name, [allocs](Run &run) { run.record(ns_an_event(Recording(allocs))); });
        memory.add(name, [allocs](Run &run) { run.record(peak_mib(Recording(allocs))); });
    }

    compare_with_heaptrack(suite,
                           {"replay",
                            "2M of OpenTTD's allocations, replayed over 4,096 stacks",
                            "dummy",
                            {REPLAY, "2000000"},
                            0,
                            0},
                           {"--frame-function", "sched_yield"});
    compare_with_heaptrack(suite, LOVE, {});
}

} // namespace bench
