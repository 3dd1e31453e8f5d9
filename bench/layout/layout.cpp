// `neap layout` beside pahole, on the largest files of Debian's debug packages. Both list every type, into
// /dev/null, and pahole does so in its cheapest form: names and sizes only.
#include "harness/bench.hpp"

#include <fcntl.h>
#include <glob.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace bench;

namespace {

using Command = std::vector<std::string>;

void run_silently(Command command) {
    std::vector<char *> words;
    for (std::string &word : command)
        words.push_back(word.data());
    words.push_back(nullptr);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    pid_t child = 0;
    int status = -1;
    if (posix_spawn(&child, words[0], &actions, nullptr, words.data(), environ) == 0)
        waitpid(child, &status, 0);
    posix_spawn_file_actions_destroy(&actions);
    if (status != 0)
        fail(command.front() + " failed on " + command.back());
}

// Empty if nothing matches.
std::string find_file(const char *pattern) {
    glob_t found{};
    std::string path = glob(pattern, 0, nullptr, &found) == 0 ? found.gl_pathv[0] : "";
    globfree(&found);
    return path;
}

// A run takes long enough that a process makes only one.
void add_command(Row &row, const std::string &name, const Command &command) {
    row.add(name, [command](Run &run) {
        Clock::time_point start = Clock::now();
        run_silently(command);
        run.record(std::chrono::duration<double, std::milli>(Clock::now() - start).count());
    });
}

void add_row(Suite &suite, const std::string &name, const char *pattern, const std::string &package) {
    const std::string file = find_file(pattern), pahole = "/usr/bin/pahole";
    Row &row = suite.row("layout/" + name, "List every type in the file, from " + package + ".", "ms");
    row.unequal("pahole lists only names and sizes. With --jobs it uses every core, and neap uses one.");
    row.threads = core_count();
    row.processes = 6;
    if (file.empty()) {
        row.add_missing("neap", package);
        return;
    }
    add_command(row, "neap", {NEAP_COMMAND, "layout", "--all", file});
    if (access(pahole.c_str(), X_OK) != 0) {
        row.add_missing("pahole", "pahole");
        return;
    }
    add_command(row, "pahole", {pahole, "--sizes", file});
    add_command(row, "pahole --jobs", {pahole, "--sizes", "--jobs=" + std::to_string(core_count()), file});
}

} // namespace

void bench::define(Suite &suite) {
    add_row(suite, "libstdc++.a", "/usr/lib/*/debug/libstdc++.a", "libstdc++6-12-dbg");
    add_row(suite, "python3.11d", "/usr/bin/python3.11d", "python3.11-dbg");
}
