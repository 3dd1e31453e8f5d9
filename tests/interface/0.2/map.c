#include "../frozen.h"

#include <neap/arena.h>
#include <neap/hash.h>
#include <neap/map.h>

PIN_FUNCTION(neap_hash_combine, uint64_t(uint64_t, uint64_t));
PIN_FUNCTION(neap_hash_bytes, uint64_t(const void *, size_t));
PIN_FUNCTION(neap_hash_text, uint64_t(const char *));

typedef struct {
    int x, y;
} cell;

static uint64_t hash_cell(cell key) {
    return neap_hash_combine((uint64_t)key.x, (uint64_t)key.y);
}
static bool same_cell(cell a, cell b) {
    return a.x == b.x && a.y == b.y;
}

NEAP_TYPED_MAP(scores, int, long);
NEAP_TYPED_MAP_BY_TEXT(ages, int);
NEAP_TYPED_MAP_BY_BYTES(walls, cell, int);
NEAP_TYPED_MAP_WITH_HASH(doors, cell, int, hash_cell, same_cell);

PIN_TYPE(scores_key, int);
PIN_TYPE(scores_value, long);
PIN_TYPE(ages_key, const char *);
PIN_FIRST_FIELD(scores_entry, key, int);
PIN_NEXT_FIELD(scores_entry, key, value, long);
PIN_FUNCTION(scores_init, void(scores *, neap_allocator));
PIN_FUNCTION(scores_destroy, void(scores *));
PIN_FUNCTION(scores_reset, void(scores *));
PIN_FUNCTION(scores_get, long *(const scores *, int));
PIN_FUNCTION(scores_remove, bool(scores *, int));
PIN_FUNCTION(scores_next, scores_entry *(const scores *, const scores_entry *));
PIN_FUNCTION(scores_validate, bool(const scores *));
PIN_FUNCTION(scores_put, long *(scores *, int, long));
PIN_FUNCTION(scores_get_or_add, long *(scores *, int));
PIN_FUNCTION(scores_reserve, bool(scores *, size_t));

int main(void) {
    neap_arena arena;
    EXPECT(neap_arena_init(&arena, &(neap_desc){.size = 1 << 16}) == NEAP_OK);
    scores all;
    scores_init(&all, neap_arena_allocator(&arena));
    EXPECT(scores_reserve(&all, 100) && all.capacity >= 100);
    EXPECT(*scores_put(&all, 1, 10) == 10 && *scores_get_or_add(&all, 2) == 0 && all.count == 2);
    EXPECT(scores_remove(&all, 2) && !scores_get(&all, 2) && scores_validate(&all));
    const scores_entry *first = scores_next(&all, NULL);
    EXPECT(first->key == 1 && first->value == 10 && !scores_next(&all, first));
    scores_reset(&all);
    EXPECT(!scores_next(&all, NULL));
    scores_destroy(&all);

    ages by_name;
    walls by_bytes;
    doors by_hash;
    ages_init(&by_name, neap_arena_allocator(&arena));
    walls_init(&by_bytes, neap_arena_allocator(&arena));
    doors_init(&by_hash, neap_arena_allocator(&arena));
    EXPECT(ages_put(&by_name, "ada", 36) && *ages_get(&by_name, (char[]){"ada"}) == 36);
    EXPECT(walls_put(&by_bytes, (cell){1, 2}, 3) && *walls_get(&by_bytes, (cell){1, 2}) == 3);
    EXPECT(doors_put(&by_hash, (cell){1, 2}, 3) && !doors_get(&by_hash, (cell){2, 1}));
    EXPECT(neap_hash_text("ada") == neap_hash_bytes("adam", 3));
    neap_arena_destroy(&arena);
}
