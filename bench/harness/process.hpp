// Runs a contender in a process of its own: this same program again, on that contender's malloc.
#pragma once

#include "harness/bench.hpp"

namespace bench {

/// What one process measured.
struct Sample {
    double least;
    std::optional<uint64_t> checksum;
    std::vector<double> calls;
};

/// What the contender needs if it cannot run here, mostly a package; otherwise empty.
std::string missing_package(const Row &row, const Contender &contender);

/// Starts the program with `--child ROW CONTENDER MILLISECONDS`, and waits for its sample.
Sample sample_in_child(const Suite &suite, size_t row, size_t contender, unsigned milliseconds);

/// The child's side.
void run_as_child(const Suite &suite, size_t row, size_t contender, unsigned milliseconds);

} // namespace bench
