// Plays a game with the frame meter in it.
#pragma once

#include "games/games.hpp"

namespace bench {

/// Plays the game's frames through `launcher`, in the current Stage, and leaves what frame_meter.c says
/// there. Each library in `preload` ends with a colon.
void play(const Game &game, const Command &launcher, const std::string &preload = "");

/// Plays it under `neap record`, and writes its heap calls to `path` as a text trace.
void record_as_text(const Game &game, const std::string &path);

} // namespace bench
