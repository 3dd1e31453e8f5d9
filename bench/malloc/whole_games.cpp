// Unchanged games on three mallocs with their default settings. A game takes seconds, so one play gives the
// figures of all its rows.
#include "contenders.hpp"
#include "play.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <unistd.h>

namespace bench {
namespace {

struct Frame {
    double ns, faults, peak_kib;
};

using Frames = std::vector<Frame>;

void play_on(const std::string &contender, const Game &game) {
    const char *own = std::getenv("LD_PRELOAD"); // the harness has put this process on mimalloc
    if (contender == "neap run")
        play(game, {NEAP_COMMAND, "run", "--"});
    else
        play(game, {}, contender == "mimalloc 3" && own ? AS_MIMALLOC ":" + std::string(own) + ":" : "");
}

// The frames after the loading. The file starts with the number of the suite's process, and is stale for any
// other.
Frames frames_of(const std::string &contender, const Game &game) {
    std::string path = GAME_CACHE "/" + game.name + " on " + contender + ".frames";
    pid_t suite = 0;
    if (!(std::ifstream(path) >> suite) || suite != getppid()) {
        Stage stage(game.video_driver);
        play_on(contender, game);
        std::filesystem::create_directories(GAME_CACHE);
        std::ofstream(path) << getppid() << '\n' << std::ifstream("frames.txt").rdbuf();
    }
    std::ifstream file(path);
    Frames frames;
    file >> suite;
    for (Frame frame; file >> frame.ns >> frame.faults >> frame.peak_kib;)
        frames.push_back(frame);
    if (frames.size() != game.frames)
        fail(game.name + " ended early on " + contender);
    return {frames.begin() + game.loading_frames, frames.end()};
}

double mean_ms(const Frames &frames) {
    double ns = 0;
    for (const Frame &frame : frames)
        ns += frame.ns;
    return ns / 1e6 / double(frames.size());
}

double worst_ms(const Frames &frames) {
    double ns = 0;
    for (const Frame &frame : frames)
        ns = std::max(ns, frame.ns);
    return ns / 1e6;
}

double frames_that_fault(const Frames &frames) {
    return double(std::count_if(frames.begin(), frames.end(), [](Frame frame) { return frame.faults > 0; }));
}

double peak_mib(const Frames &frames) {
    return frames.back().peak_kib / 1024;
}

void add_figure(Row &row, const Game &game, double (*figure)(const Frames &)) {
    row.threads = 2; // a game has threads of its own, so it is not pinned
    row.tunes_mallocs = false;
    row.exact();
    std::string missing = missing_for(game);
    for (const std::string contender : {"neap run", "glibc", "mimalloc 3"}) {
        if (!missing.empty())
            row.add_missing(contender, missing);
        else
            row.add(contender, [=, &game](Run &run) { run.record(figure(frames_of(contender, game))); });
    }
}

} // namespace

// Warzone's computer players fill each frame with as much of the match as fits, so its frames tell nothing.
void define_whole_game_rows(Suite &suite) {
    for (const Game *game : {&LOVE, &OPENTTD, &WESNOTH}) {
        std::string name = "malloc/game/" + game->name;
        add_figure(suite
                       .row(name + "/mean",
                            game->title + ": the main thread's CPU time in the mean of frames " +
                                std::to_string(game->loading_frames) + " to " + std::to_string(game->frames) +
                                ", without the present call.",
                            "ms")
                       .unequal("Each contender plays once, and no two plays are quite alike. mimalloc 3 is "
                                "reached through one more jump."),
                   *game, mean_ms);
        add_figure(suite.row(name + "/worst", "The worst of those frames.", "ms"), *game, worst_ms);
        add_figure(suite.row(name + "/faults", "Those in which that thread took a page fault.", "frames"),
                   *game, frames_that_fault);
        add_figure(suite.row(name + "/resident", "The process's peak of resident memory.", "MiB"), *game,
                   peak_mib);
    }
}

} // namespace bench
