// What `neap record` costs on real games, in time and in bytes.
#include "harness/bench.hpp"
#include "stage.hpp"

#include <filesystem>

extern "C" {
#include "trace/reader.h"
}

namespace bench {
namespace {

struct Game {
    std::string package, video_driver;
    Command command;
    unsigned frames;
};

const Game LOVE = {"love", "offscreen", {"love", GAMES "/love"}, 600};
const Game GODOT = {"godot3-runner",
                    "x11",
                    {"godot3-runner", "--path", std::string(GAMES) + "/godot", "--audio-driver", "Dummy",
                     "--video-driver", "GLES2", "--fixed-fps", "60"},
                    600};
const Game OPENTTD = {
    "openttd", "dummy", {"openttd", "-v", "sdl", "-s", "null", "-m", "null", "-r", "640x480", "-x"}, 300};

const std::string TRACE = "game.neap";

// Fails unless the trace has all the game's frames, and a stack for each allocation.
uint64_t count_allocs(const Game &game) {
    g_autoptr(trace_reader) reader = trace_open(TRACE.c_str(), nullptr);
    uint64_t allocs = 0, frames = 0;
    for (trace_event event; reader && trace_next(reader, &event, nullptr);) {
        frames += event.kind == TRACE_FRAME;
        if (event.kind != TRACE_ALLOC && event.kind != TRACE_RESIZE)
            continue;
        if (event.stack == 0)
            fail("an allocation of " + game.package + " has no stack");
        allocs++;
    }
    if (frames < game.frames || trace_was_cut(trace_get_info(reader)->ending))
        fail("the recording of " + game.package + " is not whole");
    return allocs;
}

// `tool` is the program that the contender needs besides the game; its package has the same name.
void add(Row &row, const Game &game, const std::string &contender, const std::function<double()> &measure,
         const std::string &tool = "") {
    if (!is_installed(game.command[0]))
        row.add_missing(contender, game.package);
    else if (game.video_driver == "x11" && !is_installed("Xvfb"))
        row.add_missing(contender, "xvfb");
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

void compare_times(Suite &suite, const std::string &name, const std::string &work, const Game &game) {
    Row &row =
        add_row(suite, name, work + " Flat out, with software rendering and a warm shader cache.", "s");
    row.processes = 3;
    add(row, game, "plain", [&game] { return Stage::play(game.command); });
    add(row, game, "neap record", [&game] {
        double seconds = Stage::play(Command{NEAP_COMMAND, "record", "-o", TRACE, "--"} + game.command);
        count_allocs(game);
        return seconds;
    });
    // --raw leaves symbols for later, as neap does. Without DRI_PRIME Godot forks to look for GPUs, and
    // heaptrack 1.4 can deadlock in the child; so it alone is spared that work.
    auto heaptrack = [&game] {
        return Stage::play(Command{"env", "DRI_PRIME=0", "heaptrack", "--raw", "-o", "heap"} + game.command);
    };
    add(row, game, "heaptrack", heaptrack, "heaptrack");
    row.baseline("plain");
}

double bytes_an_alloc() {
    Stage::play(
        Command{NEAP_COMMAND, "record", "-o", TRACE, "--frames", std::to_string(OPENTTD.frames), "--"} +
        OPENTTD.command);
    return double(std::filesystem::file_size(TRACE)) / double(count_allocs(OPENTTD));
}

} // namespace

void define(Suite &suite) {
    compare_times(suite, "recording love",
                  "LÖVE, from start to exit: 600 frames of 50 physics bodies and 7 new labels.", LOVE);
    compare_times(suite, "recording godot",
                  "Godot 3, from its start to frame 600: 100 short-lived bodies with labels.", GODOT);

    Row &size = add_row(suite, "trace size", "OpenTTD's title game, from its start to frame 300.",
                        "bytes an allocation");
    add(size, OPENTTD, "neap record", bytes_an_alloc);
}

} // namespace bench
