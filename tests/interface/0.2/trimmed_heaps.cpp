#include "../frozen.h"

#include <neap/cpp/desc.hpp>
#include <neap/cpp/heap.hpp>

int main() {
    neap::heap level(neap::desc("level", 1 << 20));
    EXPECT(level.trim(1 << 19) == 1 << 19);
}
