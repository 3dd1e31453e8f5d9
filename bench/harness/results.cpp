#include "harness/results.hpp"

#include <cstdio>
#include <fstream>
#include <jansson.h>

namespace bench {
namespace {

#ifdef __clang__
const std::string COMPILER = "clang " + std::to_string(__clang_major__);
#else
const std::string COMPILER = "gcc " + std::to_string(__GNUC__);
#endif

std::string processor() {
    std::ifstream info("/proc/cpuinfo");
    for (std::string line; std::getline(info, line);)
        if (line.rfind("model name", 0) == 0)
            return line.substr(line.find(':') + 2);
    return "unknown processor";
}

json_t *to_json(const Figure &figure) {
    const Contender &who = *figure.contender;
    if (!figure.missing.empty())
        return json_pack("{ss ss}", "name", who.name.c_str(), "missing", figure.missing.c_str());
    return json_pack("{ss sb sf sf}", "name", who.name.c_str(), "is_baseline", who.is_baseline, "least",
                     figure.least, "median", figure.median);
}

json_t *to_json(const Result &result);

template <class T>
json_t *to_json(const std::vector<T> &items) {
    json_t *array = json_array();
    for (const T &item : items)
        json_array_append_new(array, to_json(item));
    return array;
}

json_t *to_json(const Result &result) {
    const Row &row = *result.row;
    return json_pack("{ss ss ss ss so}", "name", row.name.c_str(), "work", row.work.c_str(), "terms",
                     row.terms.c_str(), "unit", row.unit.c_str(), "contenders", to_json(result.figures));
}

} // namespace

std::string describe_setup() {
    return processor() + ", " + std::to_string(core_count()) + " cores, " + COMPILER;
}

void print_result(const Result &result) {
    const Row &row = *result.row;
    std::printf("### %s\n\n%s\n\n", row.name.c_str(), row.work.c_str());
    std::printf("| %-28s | %10s | %10s | %10s |\n|%s|-----------:|-----------:|-----------:|\n",
                row.unit.c_str(), "least", "median", "over first", std::string(30, '-').c_str());
    for (const Figure &figure : result.figures) {
        std::printf("| %-28s | ", figure.contender->name.c_str());
        double first = result.figures[0].least;
        if (!figure.missing.empty())
            std::printf("not found | needs %s | |\n", figure.missing.c_str());
        else if (first > 0)
            std::printf("%10.3f | %10.3f | %9.2fx |\n", figure.least, figure.median, figure.least / first);
        else
            std::printf("%10.3f | %10.3f | %10s |\n", figure.least, figure.median, "");
    }
    if (!row.terms.empty())
        std::printf("\nUnequal terms: %s\n", row.terms.c_str());
    std::puts("");
    std::fflush(stdout);
}

void write_json(const std::vector<Result> &results, const std::string &path) {
    json_t *root = json_pack("{ss si ss so}", "processor", processor().c_str(), "cores", int(core_count()),
                             "compiler", COMPILER.c_str(), "rows", to_json(results));
    if (json_dump_file(root, path.c_str(), JSON_INDENT(1) | JSON_REAL_PRECISION(5)) != 0)
        fail("cannot write " + path);
    json_decref(root);
}

} // namespace bench
