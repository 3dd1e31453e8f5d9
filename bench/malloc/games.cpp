#include "games.hpp"

#include "harness/bench.hpp"

#include <algorithm>
#include <fstream>

extern "C" {
#include "trace/reader.h"
}

namespace bench {

// clang-format off
const Game WESNOTH = {"wesnoth", "Wesnoth, two computer players, with frames counted from the end of its loading", "dummy",
    {"wesnoth", "--nosound", "--nomusic", "--windowed", "-r", "1024x768", "--rng-seed", "1", "--multiplayer",
     "--scenario", "multiplayer_The_Freelands", "--controller", "1:ai", "--controller", "2:ai"}, 100, 500,
    {"LOADS_ON_A_THREAD=1"}};
const Game WARZONE = {"warzone", "Warzone 2100, a skirmish of computer players with Mesa drawing nothing", "x11",
    {"warzone2100", "--window", "--resolution=800x600", "--nosound", "--skirmish=highground.json",
     "--autogame"}, 200, 400, {"GALLIUM_NOOP=1"}};
const Game OPENTTD = {"openttd", "OpenTTD's title game", "dummy",
    {"openttd", "-v", "sdl", "-s", "null", "-m", "null", "-r", "640x480", "-x"}, 30, 300};
const Game LOVE = {"love", "LÖVE, with 50 physics bodies", "offscreen", {"love", GAMES "/love"}, 30, 590};
// clang-format on

std::string missing_for(const Game &game) {
    if (!is_installed(game.command[0]))
        return game.command[0];
    return game.video_driver == "x11" && !is_installed("Xvfb") ? "xvfb" : "";
}

// Warzone would look for updates.
void play(const Game &game, const Command &launcher, const std::string &preload) {
    Command metered = {"env", "LD_PRELOAD=" + preload + FRAME_METER,
                       "FRAMES_TO_METER=" + std::to_string(game.frames)};
    Stage::play(Command{"unshare", "--map-root-user", "--net"} + metered + game.variables + launcher +
                game.command);
}

void record_as_text(const Game &game, const std::string &path) {
    Stage stage(game.video_driver);
    play(game, {NEAP_COMMAND, "record", "-o", "game.neap", "--"});

    g_autoptr(trace_reader) reader = trace_open("game.neap", nullptr);
    std::ofstream text(path);
    std::vector<uint32_t> numbers; // a recording reuses its blocks' numbers, and a text trace does not
    uint32_t allocs = 0, frames = 0;
    for (trace_event event; reader && trace_next(reader, &event, nullptr);) {
        if (event.kind == TRACE_ALLOC) {
            numbers.resize(std::max(numbers.size(), size_t(event.block) + 1));
            numbers[event.block] = allocs++;
            text << "a " << event.size << ' ' << std::max(event.align, 16U) << '\n';
        } else if (event.kind == TRACE_RESIZE) {
            text << "r " << numbers[event.block] << ' ' << event.size << '\n';
        } else if (event.kind == TRACE_FREE) {
            text << "f " << numbers[event.block] << '\n';
        } else {
            text << "e\n";
            frames++;
        }
    }
    if (frames + 1 < game.frames) // the meter ends the game inside the last
        fail("the recording of " + game.name + " is not whole");
    if (!text.flush())
        fail("cannot write " + path);
}

} // namespace bench
