#include "harness/process.hpp"

#include <cstdio>
#include <cstdlib>
#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

namespace bench {
namespace {

// Each with the entry points and the setting that its manual gives as its fastest. glibc keeps its defaults.
struct MallocPeer {
    const char *name, *library, *package;
    const char *alloc, *resize, *free;
    const char *variable, *value;
};

const MallocPeer MALLOC_PEERS[] = {
    {"glibc", nullptr, nullptr, "malloc", "realloc", "free", nullptr, nullptr},
    {"jemalloc", "libjemalloc.so.2", "libjemalloc2", "malloc", "realloc", "_ZdlPvm", "MALLOC_CONF",
     "thp:always"},
    {"mimalloc", "libmimalloc.so.2", "libmimalloc-dev", "mi_malloc", "mi_realloc", "mi_free",
     "MIMALLOC_LARGE_OS_PAGES", "1"},
    {"tcmalloc", "libtcmalloc_minimal.so.4", "libtcmalloc-minimal4", "tc_malloc", "tc_realloc",
     "tc_free_sized", "TCMALLOC_LARGE_ALLOC_REPORT_THRESHOLD", "1099511627776"},
};

const MallocPeer &malloc_of(const Contender &contender) {
    for (const MallocPeer &peer : MALLOC_PEERS)
        if (contender.name == peer.name)
            return peer;
    return MALLOC_PEERS[0];
}

template <class Function>
void find_entry(Function *&entry, const char *name) {
    entry = reinterpret_cast<Function *>(dlsym(RTLD_DEFAULT, name));
    if (!entry)
        fail(std::string("no function ") + name);
}

// The child sends this and then its calls, in the machine's own layout.
struct Message {
    double least;
    std::optional<uint64_t> checksum;
    size_t call_count;
};

constexpr int RESULT_FD = 100;

[[noreturn]] void become_child(const MallocPeer &peer, size_t row, size_t contender, unsigned milliseconds) {
    if (peer.library) {
        setenv("LD_PRELOAD", peer.library, 1);
        setenv(peer.variable, peer.value, 1);
    }
    execl("/proc/self/exe", "bench", "--child", std::to_string(row).c_str(),
          std::to_string(contender).c_str(), std::to_string(milliseconds).c_str(), nullptr);
    fail("cannot start a process");
}

std::optional<Sample> receive(FILE *in) {
    Message message;
    if (std::fread(&message, sizeof message, 1, in) != 1)
        return std::nullopt;
    Sample sample{message.least, message.checksum, std::vector<double>(message.call_count)};
    if (message.call_count &&
        std::fread(sample.calls.data(), sizeof(double), message.call_count, in) != message.call_count)
        return std::nullopt;
    return sample;
}

} // namespace

Row &Row::add_mallocs(const Body &body) {
    for (const MallocPeer &peer : MALLOC_PEERS)
        add(peer.name, body);
    return *this;
}

std::string missing_package(const Contender &contender) {
    const MallocPeer &peer = malloc_of(contender);
    if (!peer.library)
        return contender.package;
    // The loader only warns of a library that it cannot preload, and dlopen here would disturb this process.
    std::string test = std::string("test -z \"$(LD_PRELOAD=") + peer.library + " env true 2>&1)\"";
    return std::system(test.c_str()) == 0 ? "" : peer.package;
}

Sample sample_in_child(const Suite &suite, size_t row, size_t contender, unsigned milliseconds) {
    const Contender &who = suite.rows[row].contenders[contender];
    int ends[2];
    pid_t child = pipe(ends) == 0 ? fork() : -1;
    if (child < 0)
        fail("cannot start a process");
    if (child == 0) {
        dup2(ends[1], RESULT_FD);
        become_child(malloc_of(who), row, contender, milliseconds);
    }
    close(ends[1]);
    FILE *in = fdopen(ends[0], "rb");
    std::optional<Sample> sample = receive(in);
    std::fclose(in);
    int status = 0;
    if (waitpid(child, &status, 0) != child || status != 0 || !sample)
        fail(who.name + " failed in " + suite.rows[row].name);
    return *sample;
}

void run_as_child(const Suite &suite, size_t row, size_t contender, unsigned milliseconds) {
    const Contender &who = suite.rows.at(row).contenders.at(contender);
    const MallocPeer &peer = malloc_of(who);
    Malloc malloc{};
    find_entry(malloc.alloc, peer.alloc);
    find_entry(malloc.resize, peer.resize);
    find_entry(malloc.free, peer.free); // one that takes no size ignores the register that holds it
    if (core_count() > 1 && suite.rows[row].threads == 1)
        pin_thread(0);

    Run run(std::chrono::milliseconds(milliseconds), malloc);
    who.body(run);
    if (!run.least)
        fail(who.name + " measured nothing");
    // Started by hand, say under callgrind, it has nobody to send to.
    if (FILE *out = fdopen(RESULT_FD, "wb")) {
        Message message{*run.least, run.checksum, run.calls.size()};
        std::fwrite(&message, sizeof message, 1, out);
        if (!run.calls.empty())
            std::fwrite(run.calls.data(), sizeof(double), run.calls.size(), out);
        std::fclose(out);
    } else {
        std::printf("%s, %s: %g\n", suite.rows[row].name.c_str(), who.name.c_str(), *run.least);
    }
}

} // namespace bench
