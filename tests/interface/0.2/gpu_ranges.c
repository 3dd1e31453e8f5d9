#include "../frozen.h"

#include <neap/ranges.h>

PIN_FUNCTION(neap_ranges_bytes_gpu, size_t(uint32_t));
PIN_FUNCTION(neap_ranges_init_gpu, neap_result(neap_ranges *, uint64_t, uint32_t, const neap_desc *));
PIN_FUNCTION(neap_ranges_free_after, bool(neap_ranges *, neap_handle, uint64_t));
PIN_FUNCTION(neap_ranges_release, void(neap_ranges *, uint64_t));
PIN_FUNCTION(neap_ranges_held, uint64_t(const neap_ranges *));
PIN_FUNCTION(neap_ranges_set_user, bool(neap_ranges *, neap_handle, uint64_t));
PIN_FUNCTION(neap_ranges_user, uint64_t(const neap_ranges *, neap_handle));
PIN_FUNCTION(neap_ranges_pin, bool(neap_ranges *, neap_handle, bool));
PIN_FUNCTION(neap_ranges_defrag_plan, uint32_t(neap_ranges *, uint64_t, neap_ranges_move *, uint32_t));
PIN_FUNCTION(neap_ranges_defrag_commit, bool(neap_ranges *, const neap_ranges_move *, uint32_t, uint64_t));
PIN_FUNCTION(neap_ranges_defrag_cancel, bool(neap_ranges *, const neap_ranges_move *, uint32_t));
PIN_FUNCTION(neap_ranges_defrag_is_done, bool(const neap_ranges *));

PIN_FIRST_FIELD(neap_ranges_move, from, uint64_t);
PIN_NEXT_FIELD(neap_ranges_move, from, to, uint64_t);
PIN_NEXT_FIELD(neap_ranges_move, to, size, uint64_t);
PIN_NEXT_FIELD(neap_ranges_move, size, handle, neap_handle);
PIN_NEXT_FIELD(neap_ranges_move, handle, user, uint64_t);

int main(void) {
    neap_ranges ranges;
    EXPECT(neap_ranges_init_gpu(&ranges, 100, 2, &(neap_desc){.size = neap_ranges_bytes_gpu(2)}) == NEAP_OK);
    const neap_handle first = neap_ranges_alloc(&ranges, 40, 1).handle;
    const neap_handle second = neap_ranges_alloc(&ranges, 30, 1).handle;
    EXPECT(neap_ranges_set_user(&ranges, second, 7) && neap_ranges_user(&ranges, second) == 7);
    EXPECT(neap_ranges_pin(&ranges, second, false));
    EXPECT(neap_ranges_free_after(&ranges, first, 1) && neap_ranges_held(&ranges) == 40);
    neap_ranges_release(&ranges, 1);

    neap_ranges_move move;
    EXPECT(neap_ranges_defrag_plan(&ranges, 30, &move, 1) == 1 &&
           neap_ranges_defrag_cancel(&ranges, &move, 1));
    EXPECT(neap_ranges_defrag_plan(&ranges, 30, &move, 1) == 1);
    EXPECT(move.from == 40 && move.to == 0 && move.size == 30 && move.user == 7);
    EXPECT(neap_ranges_defrag_commit(&ranges, &move, 1, 2) &&
           neap_ranges_get(&ranges, move.handle, NULL) == 0);
    neap_ranges_release(&ranges, 2);
    EXPECT(neap_ranges_defrag_is_done(&ranges));
    neap_ranges_destroy(&ranges);
}
