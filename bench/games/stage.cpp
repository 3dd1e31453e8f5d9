#include "stage.hpp"

#include "harness/bench.hpp"

#include <csignal>
#include <filesystem>
#include <fstream>
#include <glib.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

namespace bench {
namespace {

void add_games_to_path() {
    static const bool added = [] {
        const char *path = std::getenv("PATH");
        return setenv("PATH", (std::string(path ? path : "/usr/bin") + ":/usr/games").c_str(), 1) == 0;
    }();
    if (!added)
        fail("cannot set PATH");
}

std::vector<char *> to_argv(const Command &command) {
    std::vector<char *> words;
    for (const std::string &word : command)
        words.push_back(const_cast<char *>(word.c_str()));
    words.push_back(nullptr);
    return words;
}

void end_with_parent(void *) {
    prctl(PR_SET_PDEATHSIG, SIGTERM);
}

// The server picks a free display, and prints its number once it is ready.
pid_t start_x_server() {
    const Command command = {"Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset"};
    const auto flags = GSpawnFlags(G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD);
    pid_t server = 0;
    int out = -1;
    char number[16] = "";
    FILE *printed =
        g_spawn_async_with_pipes(nullptr, to_argv(command).data(), nullptr, flags, end_with_parent, nullptr,
                                 &server, nullptr, &out, nullptr, nullptr)
            ? fdopen(out, "r")
            : nullptr;
    if (!printed || !std::fgets(number, sizeof number, printed))
        fail("Xvfb did not start");
    std::fclose(printed);
    setenv("DISPLAY", (std::string(":") + g_strchomp(number)).c_str(), 1);
    return server;
}

// Returns the command's standard output.
std::string play(const Command &command) {
    g_autofree char *out = nullptr;
    g_autofree char *err = nullptr;
    int status = 0;
    if (!g_spawn_sync(nullptr, to_argv(command).data(), nullptr, G_SPAWN_SEARCH_PATH, nullptr, nullptr, &out,
                      &err, &status, nullptr))
        fail("cannot start " + command[0]);
    if (status != 0)
        fail(command[0] + " failed:\n" + out + err);
    return out;
}

std::optional<double> number_after(const std::string &words, const std::string &text) {
    size_t at = text.find(words);
    if (at == std::string::npos)
        return std::nullopt;
    return std::strtod(text.c_str() + at + words.size(), nullptr);
}

// Games look for updates and lobbies. The X server is reached through a file.
void leave_network() {
    uid_t user = getuid();
    gid_t group = getgid();
    if (unshare(CLONE_NEWNET) == 0)
        return;
    if (unshare(CLONE_NEWUSER | CLONE_NEWNET) != 0) {
        std::perror("The games stay on the network");
        return;
    }
    std::ofstream("/proc/self/setgroups") << "deny";
    std::ofstream("/proc/self/uid_map") << user << " " << user << " 1";
    std::ofstream("/proc/self/gid_map") << group << " " << group << " 1";
}

} // namespace

bool is_installed(const std::string &program) {
    add_games_to_path();
    g_autofree char *path = g_find_program_in_path(program.c_str());
    return path != nullptr;
}

Stage::Stage(const std::string &video_driver) {
    add_games_to_path();
    g_autofree char *folder = g_dir_make_tmp("neap-bench-XXXXXX", nullptr);
    if (!folder || chdir(folder) != 0)
        fail("cannot make a scratch folder");
    folder_ = folder;
    for (const char *variable : {"HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"})
        setenv(variable, folder, 1);
    setenv("XDG_CACHE_HOME", SHADER_CACHE, 1); // only the very first run compiles shaders, as for a user
    setenv("SDL_AUDIODRIVER", "dummy", 1);
    setenv("SDL_VIDEODRIVER", video_driver.c_str(), 1);
    if (video_driver == "x11")
        x_server_ = start_x_server();
    leave_network();
}

Stage::~Stage() {
    if (x_server_ && kill(x_server_, SIGTERM) == 0)
        waitpid(x_server_, nullptr, 0);
    std::error_code ignored;
    std::filesystem::remove_all(folder_, ignored);
}

double Stage::time(const Command &command) {
    int64_t start_us = g_get_real_time();
    std::optional<double> told_ms = number_after("played until ", play(command));
    return ((told_ms ? *told_ms * 1000 : double(g_get_real_time())) - double(start_us)) / 1e6;
}

double Stage::ns_a_call(const Command &command) {
    std::optional<double> ns = number_after("ns a call: ", play(command));
    if (!ns)
        fail("a program ended before its calls were timed");
    return *ns;
}

} // namespace bench
