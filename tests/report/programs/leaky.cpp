// Makes the same heap calls in every run, of every kind, and leaks some blocks.
#include <cstdlib>
#include <map>
#include <string>
#include <vector>

namespace {

void *blocks[500];

void *make(unsigned kind, size_t size, void *old) {
    if (kind == 0)
        return std::realloc(old, size);
    std::free(old);
    if (kind == 1)
        return std::calloc(size, 3);
    return kind == 2 ? std::aligned_alloc(64, size * 64) : std::malloc(size);
}

} // namespace

int main() {
    std::map<unsigned, std::vector<std::string>> names;
    unsigned random = 1;
    for (unsigned i = 0; i < 5000; i++) {
        random = random * 1664525 + 1013904223;
        void *&slot = blocks[(random >> 8) % 500];
        slot = make(random >> 30, 1 + (random >> 18) % 2000, slot);
        names[i % 37].emplace_back(random % 300, 'x');
        if (i % 11 == 0)
            names.erase(i % 31);
    }
}
