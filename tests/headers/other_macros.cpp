// Uses the C++ headers where the macros of other_macros.h are in force. HEADER names one of them.
#include "other_macros.h"

#include HEADER

#if !defined(new) || !defined(delete) || !defined(malloc) || !defined(free) || !defined(slots) ||            \
    !defined(min)
#error "a macro is gone"
#endif

#ifdef NEAP_NEAP_HPP
NEAP_TYPED_SLOTS(numbers, int);
NEAP_TYPED_ARRAY(number_list, int);
NEAP_TYPED_MAP(number_map, int, int);

struct owner {
    ~owner() {}
};

int use_them(neap::heap &heap, neap::arena &arena, neap::slot_map<int> &map, neap::table<int> &table,
             numbers &all) {
    neap::heap_allocator<int> allocator(heap);
    allocator.deallocate(allocator.allocate(1), 1);
    heap.delete_object(heap.new_object<owner>());
    arena.make_owned<owner>();
#ifdef RENAMED_FREE
    heap.free(nullptr);
#else
    (heap.free)(nullptr);
#endif
    neap_slots_reset(&all.untyped);
    return *map.get(map.add(1)) + *table.get(table.add(2)) + *numbers_get(&all, numbers_add(&all));
}
#endif
