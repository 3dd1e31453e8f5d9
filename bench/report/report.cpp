// What `neap report` costs as a recording grows. NEAP_BENCH_HOUR=1 adds an hour of play.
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

} // namespace

void define(Suite &suite) {
    const std::string work = "of `neap report` on OpenTTD's heap calls, repeated over 4,096 stacks.";
    Row &time = suite.row("report time", "The CPU time " + work, "ns an event");
    Row &memory = suite.row("report memory", "The peak resident memory " + work, "MiB");
    time.processes = 3;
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
}

} // namespace bench
