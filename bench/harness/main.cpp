// A suite's main: reads the options, and has each row's contenders take turns.
#include "harness/process.hpp"
#include "harness/results.hpp"

#include <algorithm>
#include <argp.h>
#include <cstdlib>

using namespace bench;

namespace {

struct Options {
    std::string only, json;
    std::optional<unsigned> processes;
    unsigned milliseconds = 10, seconds = 3;
    bool is_child = false;
    std::vector<unsigned> child_arguments;
};

const argp_option OPTIONS[] = {
    {"only", 'o', "TEXT", 0, "Run the rows whose names contain TEXT", 0},
    {"processes", 'p', "N", 0, "Processes for each contender (mostly 12, and more while the row has time)",
     0},
    {"seconds", 's', "N", 0, "The time that a row has for further processes (3; 0 after --processes)", 0},
    {"ms", 'm', "N", 0, "Milliseconds of passes in each process (10)", 0},
    {"json", 'j', "FILE", 0, "Also write the results to FILE", 0},
    {"child", 'c', nullptr, 0,
     "Run one contender here, say under callgrind: --child ROW CONTENDER MS, from 0", 0},
    {},
};

unsigned parse_count(const char *text, unsigned least, argp_state *state) {
    char *end = nullptr;
    unsigned long count = std::strtoul(text, &end, 10);
    if (end == text || *end != '\0' || count < least || count > 1000000)
        argp_error(state, "\"%s\" is no number from %u to 1000000", text, least);
    return unsigned(count);
}

error_t parse_option(int key, char *argument, argp_state *state) {
    Options &options = *static_cast<Options *>(state->input);
    switch (key) {
    case 'o':
        options.only = argument;
        return 0;
    case 'p':
        options.processes = parse_count(argument, 1, state);
        options.seconds = 0;
        return 0;
    case 's':
        options.seconds = parse_count(argument, 0, state);
        return 0;
    case 'm':
        options.milliseconds = parse_count(argument, 0, state);
        return 0;
    case 'j':
        options.json = argument;
        return 0;
    case 'c':
        options.is_child = true;
        return 0;
    case ARGP_KEY_ARG:
        options.child_arguments.push_back(parse_count(argument, 0, state));
        return 0;
    case ARGP_KEY_END:
        if (options.child_arguments.size() != (options.is_child ? 3 : 0))
            argp_error(state, "only --child takes arguments, and it takes three");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

void summarise(Figure &figure, std::vector<Sample> samples) {
    std::sort(samples.begin(), samples.end(),
              [](const Sample &a, const Sample &b) { return a.least < b.least; });
    figure.median = samples[samples.size() / 2].least;
    Run all({}, {});
    for (const Sample &sample : samples) {
        if (sample.calls.empty())
            all.record(sample.least);
        else
            all.record_calls(sample.calls);
    }
    figure.least = *all.least;
}

Result measure(const Suite &suite, size_t row, const Options &options) {
    Result result{&suite.rows[row], {}};
    for (const Contender &contender : result.row->contenders)
        result.figures.push_back({&contender, missing_package(*result.row, contender)});

    std::vector<std::vector<Sample>> samples(result.figures.size());
    std::optional<uint64_t> checksum;
    bool is_exact = result.row->is_exact;
    Clock::time_point deadline = Clock::now() + std::chrono::seconds(is_exact ? 0 : options.seconds);
    unsigned processes = is_exact ? 1 : options.processes.value_or(result.row->processes);
    for (unsigned turn = 0; turn < processes || Clock::now() < deadline; turn++) {
        for (size_t i = 0; i < samples.size(); i++) {
            if (!result.figures[i].missing.empty())
                continue;
            const Sample &sample =
                samples[i].emplace_back(sample_in_child(suite, row, i, options.milliseconds));
            if (sample.checksum && checksum && sample.checksum != checksum)
                fail(result.figures[i].contender->name + " got a different result in " + result.row->name);
            checksum = checksum ? checksum : sample.checksum;
        }
    }
    for (size_t i = 0; i < samples.size(); i++)
        if (!samples[i].empty())
            summarise(result.figures[i], std::move(samples[i]));
    return result;
}

} // namespace

int main(int argc, char **argv) {
    Options options;
    const argp parser{OPTIONS, parse_option, nullptr, "Measures neap beside its peers.",
                      nullptr, nullptr,      nullptr};
    argp_parse(&parser, argc, argv, 0, nullptr, &options);
    Suite suite;
    define(suite);
    if (options.is_child) {
        run_as_child(suite, options.child_arguments[0], options.child_arguments[1],
                     options.child_arguments[2]);
        return 0;
    }

    std::printf("## %s: %s\n\n", program_invocation_short_name, describe_setup().c_str());
    std::vector<Result> results;
    for (size_t row = 0; row < suite.rows.size(); row++)
        if (suite.rows[row].name.find(options.only) != std::string::npos)
            print_result(results.emplace_back(measure(suite, row, options)));
    if (results.empty() && !options.only.empty())
        fail("no row's name contains \"" + options.only + "\"");
    if (!options.json.empty())
        write_json(results, options.json);
}
