// Allocates only through the standard library.
#include <functional>
#include <map>
#include <sched.h>
#include <sstream>
#include <stdexcept>

namespace core {
static volatile size_t sink;

__attribute__((noinline)) static void label() {
    sink = std::string(100 + sink % 2, 'x').append(300, 'y').size(); // at: label
}

__attribute__((noinline)) static void print() {
    sink = static_cast<size_t>(
        (std::ostringstream() << "a text too long for a short string" << 1.5).tellp()); // at: print
}

__attribute__((noinline)) static void index() {
    sink = std::map<size_t, int>{{+sink, 1}, {2, 3}}.size(); // at: index
}

__attribute__((noinline)) static void fail() {
    throw std::runtime_error("no such level"); // at: fail
}
} // namespace core

int main() {
    for (int frame = 0; frame < 10; frame++) {
        core::label();
        core::print();
        core::index();
        try {
            core::fail();
        } catch (const std::exception &) {
            sched_yield();
        }
    }
}
