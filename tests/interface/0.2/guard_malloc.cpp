#include "../frozen.h"

#include <neap/cpp/malloc.hpp>

template <class Target>
static void use_new_in(Target &&target) {
    neap::malloc_scope guard(target);
    int *volatile number = new int;
    delete number;
}

int main() {
    neap_desc desc{};
    desc.size = 65536;
    neap::heap heap(desc);
    neap::arena arena(desc);
    use_new_in(heap);
    use_new_in(heap.native());
    use_new_in(arena.native());
    use_new_in(neap::scope(arena));
    {
        neap::malloc_scope guard(arena);
        use_new_in(nullptr);
    }
    EXPECT(heap.stats().allocs == 2 && arena.stats().allocs == 2);
}
