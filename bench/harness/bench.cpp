#include "harness/bench.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <sched.h>

namespace bench {

bool Run::again() {
    if (passes_++ == 0)
        deadline_ = Clock::now() + budget_;
    return passes_ <= 3 || Clock::now() < deadline_;
}

void Run::record(double figure) {
    least = std::min(figure, least.value_or(figure));
}

void Run::record_calls(const std::vector<double> &ns) {
    if (calls.empty())
        calls = ns;
    if (ns.empty() || calls.size() != ns.size())
        fail("the passes of a worst-case row must make the same calls");
    std::transform(ns.begin(), ns.end(), calls.begin(), calls.begin(),
                   [](double a, double b) { return std::min(a, b); });
    least = *std::max_element(calls.begin(), calls.end());
}

Row &Row::add(const std::string &contender, const Body &body) {
    contenders.push_back({contender, body, ""});
    return *this;
}

Row &Row::add_missing(const std::string &contender, const std::string &package) {
    contenders.push_back({contender, nullptr, package});
    return *this;
}

Row &Row::baseline(const std::string &contender) {
    auto found = std::find_if(contenders.begin(), contenders.end(),
                              [&](const Contender &each) { return each.name == contender; });
    if (found == contenders.end())
        fail(name + " has no contender " + contender);
    found->is_baseline = true;
    return *this;
}

Row &Row::unequal(const std::string &how) {
    terms += terms.empty() ? how : " " + how;
    return *this;
}

Row &Row::exact() {
    is_exact = true;
    return *this;
}

// As they were before this process pinned anything.
static const std::vector<size_t> &cores() {
    static const std::vector<size_t> allowed = [] {
        cpu_set_t set;
        if (sched_getaffinity(0, sizeof set, &set) != 0)
            fail("cannot read which cores this process may use");
        std::vector<size_t> found;
        for (size_t core = CPU_SETSIZE; core-- > 0;) // from the last: the first takes most interrupts
            if (CPU_ISSET(core, &set))
                found.push_back(core);
        return found;
    }();
    return allowed;
}

unsigned core_count() {
    return unsigned(cores().size());
}

void pin_thread(unsigned index) {
    cpu_set_t set;
    CPU_ZERO(&set);
    CPU_SET(cores()[index % core_count()], &set);
    if (sched_setaffinity(0, sizeof set, &set) != 0)
        fail("cannot pin a thread to a core");
}

void fail(const std::string &why) {
    std::fprintf(stderr, "bench: %s\n", why.c_str());
    std::_Exit(1);
}

} // namespace bench
