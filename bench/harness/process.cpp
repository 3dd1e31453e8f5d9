#include "harness/process.hpp"

#include "harness/mallocs.hpp"

#include <cstdio>
#include <cstdlib>
#include <sys/personality.h>
#include <sys/wait.h>
#include <unistd.h>

namespace bench {
namespace {

// The child sends this and then its calls, in the machine's own layout.
struct Message {
    double least;
    std::optional<uint64_t> checksum;
    size_t call_count;
};

constexpr int RESULT_FD = 100;

[[noreturn]] void become_child(const Suite &suite, size_t row, size_t contender, unsigned milliseconds) {
    const Row &work = suite.rows[row];
    prepare_malloc(malloc_of(work.contenders[contender]), work.tunes_mallocs);
    if (work.fixes_addresses)
        personality(ADDR_NO_RANDOMIZE);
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

std::string missing_package(const Row &row, const Contender &contender) {
    if (row.fixes_addresses && std::system("setarch -R true 2>/dev/null") != 0)
        return "a system that allows `setarch -R`";
    return contender.body ? missing_package(malloc_of(contender)) : contender.package;
}

Sample sample_in_child(const Suite &suite, size_t row, size_t contender, unsigned milliseconds) {
    const Contender &who = suite.rows[row].contenders[contender];
    int ends[2];
    pid_t child = pipe(ends) == 0 ? fork() : -1;
    if (child < 0)
        fail("cannot start a process");
    if (child == 0) {
        dup2(ends[1], RESULT_FD);
        become_child(suite, row, contender, milliseconds);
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
    Malloc malloc = start_malloc(malloc_of(who), suite.rows[row].tunes_mallocs);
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
