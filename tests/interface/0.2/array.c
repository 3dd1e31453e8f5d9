#include "../frozen.h"

#include <neap/arena.h>
#include <neap/array.h>

NEAP_TYPED_ARRAY(ints, int);

PIN_TYPE(ints_item, int);
PIN_FIRST_FIELD(ints, items, int *);
PIN_NEXT_FIELD(ints, items, count, size_t);
PIN_NEXT_FIELD(ints, count, capacity, size_t);
PIN_FUNCTION(ints_init, void(ints *, neap_allocator));
PIN_FUNCTION(ints_destroy, void(ints *));
PIN_FUNCTION(ints_reset, void(ints *));
PIN_FUNCTION(ints_push, bool(ints *, int));
PIN_FUNCTION(ints_append, bool(ints *, const int *, size_t));
PIN_FUNCTION(ints_insert, bool(ints *, size_t, int));
PIN_FUNCTION(ints_resize, bool(ints *, size_t));
PIN_FUNCTION(ints_reserve, bool(ints *, size_t));
PIN_FUNCTION(ints_trim, bool(ints *));
PIN_FUNCTION(ints_pop, bool(ints *, int *));
PIN_FUNCTION(ints_remove, bool(ints *, size_t));
PIN_FUNCTION(ints_remove_unordered, bool(ints *, size_t));

int main(void) {
    neap_arena arena;
    EXPECT(neap_arena_init(&arena, &(neap_desc){.size = 4096}) == NEAP_OK);
    ints all;
    ints_init(&all, neap_arena_allocator(&arena));
    EXPECT(ints_reserve(&all, 3) && all.capacity == 3);
    EXPECT(ints_push(&all, 1) && ints_append(&all, (int[]){2, 3, 4}, 3) && ints_insert(&all, 1, 5));
    EXPECT(ints_remove(&all, 0) && ints_remove_unordered(&all, 1) && ints_resize(&all, 4));
    int last = 9;
    EXPECT(ints_pop(&all, &last) && last == 0 && ints_trim(&all) && all.count == 3 && all.capacity == 3);
    EXPECT(all.items[0] == 5 && all.items[1] == 4 && all.items[2] == 3);
    ints_reset(&all);
    EXPECT(all.count == 0);
    ints_destroy(&all);
    neap_arena_destroy(&arena);
}
