// Where a game runs without a screen, a sound card, a network or the user's files.
#pragma once

#include <string>
#include <sys/types.h>
#include <vector>

namespace bench {

using Command = std::vector<std::string>;

inline Command operator+(Command front, const Command &back) {
    front.insert(front.end(), back.begin(), back.end());
    return front;
}

/// Looks in Debian's folder for games too.
bool is_installed(const std::string &program);

/// Changes this process's folder and environment, so a process has one stage.
class Stage {
public:
    /// `video_driver` is SDL's name for it. For "x11" the stage has an X server of its own.
    explicit Stage(const std::string &video_driver);
    ~Stage();
    Stage(const Stage &) = delete;
    Stage &operator=(const Stage &) = delete;

    /// Returns the seconds until the command's exit, or until the Unix time that it printed as
    /// "played until MILLISECONDS". If it fails, shows its output and ends the benchmark.
    static double time(const Command &command);

    /// Returns the figure that the command printed as "ns a call: FIGURE". Fails as `time` does.
    static double ns_a_call(const Command &command);

private:
    std::string folder_;
    pid_t x_server_ = 0;
};

} // namespace bench
