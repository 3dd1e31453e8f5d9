// A row's figures, as a table and as JSON.
#pragma once

#include "harness/bench.hpp"

namespace bench {

struct Figure {
    const Contender *contender;
    std::string missing; ///< the package to install; then there are no numbers
    double least = 0, median = 0;
};

struct Result {
    const Row *row;
    std::vector<Figure> figures;
};

/// The processor and the compiler.
std::string describe_setup();

/// As a Markdown table, with each least figure over the first contender's.
void print_result(const Result &result);

void write_json(const std::vector<Result> &results, const std::string &path);

} // namespace bench
