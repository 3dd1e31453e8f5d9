// Real games that play by themselves.
#pragma once

#include "stage.hpp"

namespace bench {

struct Game {
    std::string name, title, video_driver;
    Command command; ///< the program has the name of its package
    unsigned loading_frames, frames;
    Command variables = {}; ///< as NAME=VALUE
};

extern const Game WESNOTH, WARZONE, OPENTTD, LOVE, GODOT;

/// The package that the game needs if it cannot run here; otherwise empty.
std::string missing_for(const Game &game);

} // namespace bench
