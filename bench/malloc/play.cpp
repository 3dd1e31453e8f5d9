#include "play.hpp"

#include "harness/bench.hpp"

#include <algorithm>
#include <fstream>

extern "C" {
#include "trace/reader.h"
}

namespace bench {

void play(const Game &game, const Command &launcher, const std::string &preload) {
    Command metered = {"env", "LD_PRELOAD=" + preload + FRAME_METER,
                       "FRAMES_TO_METER=" + std::to_string(game.frames)};
    Stage::time(metered + game.variables + launcher + game.command);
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
