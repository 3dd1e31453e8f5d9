// What `neap record` costs on real games, in time and in bytes. To compare with another build, name its
// command in the variable NEAP_OTHER.
#include "games/games.hpp"
#include "harness/bench.hpp"

#include <cstdlib>
#include <filesystem>

extern "C" {
#include "trace/reader.h"
}

namespace bench {
namespace {

const Game THREADED = {"threads", "", "dummy", {THREADS}, 0, 0};

const std::string TRACE = "game.neap";

// Fails unless the trace has that many frames, and a stack for each allocation.
uint64_t count_allocs(const Game &game, unsigned least_frames) {
    g_autoptr(trace_reader) reader = trace_open(TRACE.c_str(), nullptr);
    uint64_t allocs = 0, frames = 0;
    for (trace_event event; reader && trace_next(reader, &event, nullptr);) {
        frames += event.kind == TRACE_FRAME;
        if (event.kind != TRACE_ALLOC && event.kind != TRACE_RESIZE)
            continue;
        if (event.stack == 0)
            fail("an allocation of " + game.name + " has no stack");
        allocs++;
    }
    if (frames < least_frames || trace_was_cut(trace_get_info(reader)->ending))
        fail("the recording of " + game.name + " is not whole");
    return allocs;
}

// `tool` is the program that the contender needs besides the game; its package has the same name.
void add(Row &row, const Game &game, const std::string &contender, const std::function<double()> &measure,
         const std::string &tool = "") {
    if (!missing_for(game).empty())
        row.add_missing(contender, missing_for(game));
    else if (!tool.empty() && !is_installed(tool))
        row.add_missing(contender, tool);
    else
        row.add(contender, [&game, measure](Run &run) {
            Stage stage(game.video_driver);
            run.record(measure());
        });
}

// A game has threads of its own, so its processes are not pinned.
Row &add_row(Suite &suite, const std::string &name, const std::string &work, const std::string &unit) {
    Row &row = suite.row(name, work, unit);
    row.threads = 2;
    row.processes = 1;
    return row;
}

using Measure = std::function<double(const Command &recorder)>;

// --raw leaves symbols for later, as neap does. Without DRI_PRIME Godot forks to look for GPUs, and heaptrack
// 1.4 can deadlock in the child; so it alone is spared that work.
void add_recorders(Row &row, const Game &game, const Measure &measure) {
    const Command record = {"record", "-o", TRACE, "--", "env"};
    const Command heaptrack = {"env", "DRI_PRIME=0", "heaptrack", "--raw", "-o", "heap"};
    add(row, game, "neap record", [=] { return measure(Command{NEAP_COMMAND} + record); });
    add(
        row, game, "heaptrack", [=] { return measure(heaptrack); }, "heaptrack");
    if (const char *other = std::getenv("NEAP_OTHER"))
        add(row, game, "other neap", [=] { return measure(Command{other} + record); });
}

void add_plain(Row &row, const Game &game, const Measure &measure) {
    add(row, game, "plain", [=] { return measure({}); });
    row.baseline("plain");
}

void compare_times(Suite &suite, const std::string &name, const std::string &work, const Game &game) {
    Row &row =
        add_row(suite, name, work + " Flat out, with software rendering and a warm shader cache.", "s");
    row.processes = 2;
    auto measure = [&game](const Command &recorder) {
        double seconds = Stage::time(recorder + game.command);
        if (!recorder.empty() && recorder[0] == NEAP_COMMAND)
            count_allocs(game, game.frames);
        return seconds;
    };
    add_plain(row, game, measure);
    add_recorders(row, game, measure);
}

// Mesa draws nothing, so that the game's own calls dominate.
const Command WITHOUT_DRAWING = {"env", "GALLIUM_NOOP=1"};

void compare_calls(Suite &suite, const std::string &title, const Game &game, unsigned thousands) {
    std::string calls = std::to_string(thousands) + "000";
    Row &row =
        add_row(suite, "a heap call in " + title,
                "The CPU time that recording adds to the game's threads, for each of its first " + calls +
                    " heap calls. A preloaded meter times each call, in a plain run and in a recorded one.",
                "ns");
    row.unequal("What a recorder's use of the caches costs the rest of the game is not counted, for either.");
    add_recorders(row, game, [&game, calls](const Command &recorder) {
        Command settings = WITHOUT_DRAWING + Command{"METER_CALLS=" + calls},
                metered = Command{METERED} + game.command;
        return Stage::ns_a_call(settings + recorder + metered) - Stage::ns_a_call(settings + metered);
    });
}

void compare_threads(Suite &suite, const std::string &threads, const std::string &name) {
    Row &row =
        add_row(suite, name,
                "The time by the clock for each of 4 million calls of malloc and free, made flat out.", "ns");
    row.processes = 3;
    auto measure = [threads](const Command &recorder) {
        return Stage::ns_a_call(recorder + THREADED.command + Command{threads, "4000000"});
    };
    add_plain(row, THREADED, measure);
    add_recorders(row, THREADED, measure);
}

void add_size(Suite &suite, const std::string &title, const Game &game) {
    Row &row =
        add_row(suite, "trace of " + title,
                "From its start to frame 300, with every free, stack and duration.", "bytes an allocation");
    add(row, game, "neap record", [&game] {
        Stage::time(WITHOUT_DRAWING + Command{NEAP_COMMAND, "record", "-o", TRACE, "--frames", "300", "--"} +
                    game.command);
        return double(std::filesystem::file_size(TRACE)) / double(count_allocs(game, 300));
    });
}

} // namespace

void define(Suite &suite) {
    compare_times(suite, "recording love",
                  "LÖVE, from start to exit: 600 frames of 50 physics bodies and 7 new labels.", LOVE);
    compare_times(suite, "recording godot",
                  "Godot 3, from its start to frame 600: 100 short-lived bodies with labels.", GODOT);

    // Each is about 300 frames.
    compare_calls(suite, "OpenTTD", OPENTTD, 1400);
    compare_calls(suite, "Wesnoth", WESNOTH, 4000);
    compare_calls(suite, "Warzone 2100", WARZONE, 8000);

    compare_threads(suite, "1", "calls from 1 thread");
    compare_threads(suite, "256", "calls from 256 threads");

    add_size(suite, "OpenTTD", OPENTTD);
    add_size(suite, "Wesnoth", WESNOTH);
    add_size(suite, "Warzone 2100", WARZONE);
}

} // namespace bench
