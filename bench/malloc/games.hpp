// Real games that play by themselves.
#pragma once

#include "record/stage.hpp"

namespace bench {

struct Game {
    std::string name, title, video_driver;
    Command command; ///< the program has the name of its package
    unsigned loading_frames, frames;
    Command variables = {};
};

extern const Game WESNOTH, WARZONE, OPENTTD, LOVE;

/// What the game needs if it cannot run here; otherwise empty.
std::string missing_for(const Game &game);

/// Plays the game's frames through `launcher`, in the current Stage and with no network, and leaves what
/// frame_meter.c says there. Each library in `preload` ends with a colon.
void play(const Game &game, const Command &launcher, const std::string &preload = "");

/// Plays it under `neap record`, and writes its heap calls to `path` as a text trace.
void record_as_text(const Game &game, const std::string &path);

} // namespace bench
