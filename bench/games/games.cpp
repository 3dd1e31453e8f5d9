#include "games.hpp"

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
const Game GODOT = {"godot", "Godot 3, with 100 short-lived bodies", "x11",
    {"godot3-runner", "--path", std::string(GAMES) + "/godot", "--audio-driver", "Dummy", "--video-driver", "GLES2",
     "--fixed-fps", "60"}, 30, 600};
// clang-format on

std::string missing_for(const Game &game) {
    if (!is_installed(game.command[0]))
        return game.command[0];
    return game.video_driver == "x11" && !is_installed("Xvfb") ? "xvfb" : "";
}

} // namespace bench
