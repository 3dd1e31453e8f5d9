// What the contenders' bodies share, so that all do the same work on the same memory.
#pragma once

#include "harness/bench.hpp"

#include <neap/common.h>
#include <random>
#include <text_trace.h>

namespace bench {

/// Has the compiler compute `value`, without making it forget anything else.
template <class T>
inline void keep(T value) {
    asm volatile("" : : "r"(value));
}

/// Hides where a pointer came from, so that what it points to lives in memory as a long-lived object does.
template <class T>
inline T *opaque(T *pointer) {
    asm volatile("" : "+r"(pointer) : : "memory");
    return pointer;
}

[[noreturn, gnu::cold]] void refused();

/// What a caller does with a new block: tests it for NULL and writes a byte.
inline void *use(void *block) {
    if (__builtin_expect(block == nullptr, 0))
        refused();
    *static_cast<volatile unsigned char *>(block) = 1;
    return block;
}

/// Hides a function behind a pointer, so that it is called as a malloc in a library is.
template <class Function>
inline Function *as_library(Function *function) {
    asm volatile("" : "+r"(function));
    return function;
}

inline void require(neap_result result) {
    if (result != NEAP_OK)
        fail(std::string("init failed: ") + neap_result_text(result));
}

/// Resident memory, in huge pages where the system has them, for every contender that takes a buffer.
class Pages {
public:
    explicit Pages(size_t bytes);
    ~Pages();
    Pages(const Pages &) = delete;
    Pages &operator=(const Pages &) = delete;

    neap_desc desc() const;

    unsigned char *data;
    size_t size;

private:
    void *mapping_;
};

/// Gives a tuned malloc `bytes` of resident memory for later requests: takes them, writes them and frees
/// them.
void make_resident(const Malloc &malloc, size_t bytes);

/// The page faults of this process so far.
uint64_t page_faults();

/// `count` numbers from `least` to `most`, the same in every process.
std::vector<uint32_t> random_numbers(size_t count, uint32_t least, uint32_t most, unsigned seed = 1);

/// The numbers below `count` in a random order, the same in every process.
std::vector<uint32_t> shuffled(size_t count, unsigned seed = 1);

/// The events of a text trace, and of traces/NAME.trace.gz.
std::vector<trace_event> read_trace_at(const std::string &path);
std::vector<trace_event> read_trace(const std::string &name);

} // namespace bench
