#include "../frozen.h"

#include <neap/cpp/ranges.hpp>

int main() {
    neap::gpu_ranges vertices(100, 2, neap::desc("vertices", neap::gpu_ranges::bytes(2)));
    const neap_handle first = vertices.alloc(40, 1).handle, second = vertices.alloc(30, 1).handle;
    EXPECT(vertices.set_user(second, 7) && vertices.user(second) == 7);
    EXPECT(vertices.free_after(first, 1) && vertices.held() == 40);
    vertices.release(1);

    neap_ranges_move move;
    EXPECT(vertices.pin(second) && vertices.defrag_plan(30, &move, 1) == 0 && vertices.pin(second, false));
    EXPECT(vertices.defrag_plan(30, &move, 1) == 1 && vertices.defrag_cancel(&move, 1));
    EXPECT(vertices.defrag_plan(30, &move, 1) == 1 && vertices.defrag_commit(&move, 1, 2));
    vertices.release(2);
    const neap::ranges &any = vertices;
    EXPECT(vertices.defrag_is_done() && any.get(second) == 0);
}
