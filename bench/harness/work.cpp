#include "harness/work.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <sys/mman.h>
#include <sys/resource.h>

namespace bench {

constexpr size_t HUGE_PAGE = 2 << 20;

void refused() {
    fail("a contender refused a request");
}

Pages::Pages(size_t bytes) : size(bytes) {
    mapping_ =
        mmap(nullptr, size + 2 * HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping_ == MAP_FAILED)
        fail("cannot map " + std::to_string(size) + " bytes");
    data = reinterpret_cast<unsigned char *>(neap_align_up(reinterpret_cast<uintptr_t>(mapping_), HUGE_PAGE));
    madvise(data, neap_align_up(size, HUGE_PAGE), MADV_HUGEPAGE);
    std::memset(data, 0, size);
}

Pages::~Pages() {
    munmap(mapping_, size + 2 * HUGE_PAGE);
}

neap_desc Pages::desc() const {
    neap_desc desc{};
    desc.buffer = data;
    desc.size = size;
    return desc;
}

// In blocks small enough to come from the malloc's common store, which one giant block would not. Some
// mallocs keep small and large blocks apart.
void make_resident(const Malloc &malloc, size_t bytes) {
    for (size_t size : {size_t(512) << 10, size_t(32) << 10}) {
        std::vector<void *> blocks(bytes / size);
        for (void *&block : blocks)
            block = opaque(std::memset(use(malloc.alloc(size)), 1, size));
        for (void *block : blocks)
            malloc.free(block, size);
    }
}

uint64_t page_faults() {
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    return uint64_t(usage.ru_minflt + usage.ru_majflt);
}

std::vector<uint32_t> random_numbers(size_t count, uint32_t least, uint32_t most, unsigned seed) {
    std::mt19937 engine(seed);
    std::uniform_int_distribution<uint32_t> next(least, most);
    std::vector<uint32_t> numbers(count);
    std::generate(numbers.begin(), numbers.end(), [&] { return next(engine); });
    return numbers;
}

std::vector<uint32_t> shuffled(size_t count, unsigned seed) {
    std::vector<uint32_t> numbers(count);
    std::iota(numbers.begin(), numbers.end(), 0);
    std::shuffle(numbers.begin(), numbers.end(), std::mt19937(seed));
    return numbers;
}

std::vector<trace_event> read_trace(const std::string &name) {
    return read_trace_at(NEAP_TRACES "/" + name + ".trace.gz");
}

std::vector<trace_event> read_trace_at(const std::string &path) {
    text_trace trace;
    if (!text_trace_read(&trace, path.c_str()))
        fail(path + ": " + trace.error);
    std::vector<trace_event> events(trace.events, trace.events + trace.event_count);
    text_trace_free(&trace);
    return events;
}

} // namespace bench
