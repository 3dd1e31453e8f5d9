#include "../frozen.h"

#include <neap/cpp/arena.hpp>
#include <neap/cpp/atomic_arena.hpp>
#include <neap/cpp/block_pool.hpp>
#include <neap/cpp/desc.hpp>
#include <neap/cpp/double_stack.hpp>
#include <neap/cpp/frames.hpp>
#include <neap/cpp/heap.hpp>
#include <neap/cpp/pool.hpp>
#include <neap/cpp/records.hpp>
#include <neap/cpp/ring.hpp>
#include <neap/cpp/scratch.hpp>

int main() {
    static int heard;
    neap::pool<int> pool(1, neap::desc()
                                .fallback(neap_libc_allocator())
                                .make_room([](const neap_refusal *, void *) { return ++heard < 2; })
                                .soft_limit(1, [](const neap_refusal *, void *) { heard += 10; }));
    EXPECT(pool.add(1) && heard == 0);
    const int *second = pool.add(2);
    EXPECT(pool.owns(second) && heard == 12);

    const neap::desc from("other", 1 << 20);
    EXPECT(!neap::arena(from).owns(second) && !neap::atomic_arena(from).owns(second));
    EXPECT(!neap::block_pool(NEAP_LAYOUT(int), 1).owns(second) && !neap::double_stack(from).owns(second));
    EXPECT(!neap::frames(1, 1, 64).owns(second) && !neap::heap(from).owns(second));
    EXPECT(!neap::records(from).owns(second) && !neap::ring(from).owns(second));
    EXPECT(!neap::scratch(from).owns(second));
}
