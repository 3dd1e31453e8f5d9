#include "../frozen.h"

#include <neap/slots.h>
#include <neap/table.h>
#include <neap/typed_table.h>

PIN_FUNCTION(neap_slots_packed_size, size_t(const neap_slots *));
PIN_FUNCTION(neap_slots_pack, neap_result(const neap_slots *, void *, size_t, size_t *));
PIN_FUNCTION(neap_slots_unpack, neap_result(neap_slots *, const void *, size_t));
PIN_FUNCTION(neap_table_packed_size, size_t(const neap_table *));
PIN_FUNCTION(neap_table_pack, neap_result(const neap_table *, void *, size_t, size_t *));
PIN_FUNCTION(neap_table_unpack, neap_result(neap_table *, const void *, size_t));

NEAP_TYPED_SLOTS(scores, int32_t);
#define UNIT_FIELDS(X) X(int32_t, health)
NEAP_TYPED_TABLE(units, UNIT_FIELDS);

static unsigned char bytes[256];

static void save_slots(void) {
    scores world, other;
    size_t size;
    EXPECT(scores_init(&world, 1, NULL) == NEAP_OK && scores_init(&other, 1, NULL) == NEAP_OK);
    const scores_handle best = scores_add(&world);
    *scores_get(&world, best) = 7;
    EXPECT(scores_is_full(&world) && scores_packed_size(&world) == 68);
    EXPECT(scores_pack(&world, bytes, sizeof bytes, &size) == NEAP_OK && size == 68);
    EXPECT(scores_unpack(&other, bytes, size) == NEAP_OK && *scores_get(&other, best) == 7);
    scores_reset(&world);
    EXPECT(!scores_get(&world, best) && scores_copy(&world, &other) == NEAP_OK && scores_validate(&world));
    EXPECT(scores_stats(&world).used == 1 && scores_probe(&world).unit == NEAP_ITEMS);

    EXPECT(neap_slots_pack(&world.slots, bytes, neap_slots_packed_size(&world.slots), NULL) == NEAP_OK);
    EXPECT(neap_slots_unpack(&other.slots, bytes, size - 1) == NEAP_BAD_DATA);
    scores_destroy(&world);
    scores_destroy(&other);
}

static int by_health(uint32_t a, uint32_t b, void *all) {
    return ((units *)all)->health[a] - ((units *)all)->health[b];
}

static bool is_dead(uint32_t row, void *all) {
    return ((units *)all)->health[row] == 0;
}

static void save_a_table(void) {
    units world, other;
    units_handle added[2];
    size_t size;
    EXPECT(units_init(&world, 2, NULL) == NEAP_OK && units_init(&other, 2, NULL) == NEAP_OK);
    EXPECT(units_add_many(&world, added, 2) && units_is_full(&world));
    EXPECT(units_padded_count(&world) == 16 && units_split(&world, 0, 1).end == 2);
    world.health[0] = 9;
    units_sort(&world, by_health, &world);
    EXPECT(units_row_of(&world, added[0]) == 1 && units_swap(&world, 0, 1) && world.health[0] == 9);
    EXPECT(units_reorder(&world, (const uint32_t[]){1, 0}, 2) == NEAP_OK && world.health[1] == 9);
    EXPECT(units_remove_if(&world, is_dead, &world) == 1 && units_packed_size(&world) == 84);
    EXPECT(units_pack(&world, bytes, sizeof bytes, &size) == NEAP_OK);
    EXPECT(units_unpack(&other, bytes, size) == NEAP_OK && other.health[units_row_of(&other, added[0])] == 9);
    units_reset(&world);
    EXPECT(units_count(&world) == 0 && units_copy(&world, &other) == NEAP_OK && units_validate(&world));
    EXPECT(units_stats(&world).used == 1 && units_probe(&world).unit == NEAP_ITEMS);

    EXPECT(neap_table_pack(&world.table, bytes, neap_table_packed_size(&world.table), NULL) == NEAP_OK);
    EXPECT(neap_table_unpack(&other.table, bytes, size - 1) == NEAP_BAD_DATA);
    units_destroy(&world);
    units_destroy(&other);
}

int main(void) {
    save_slots();
    save_a_table();
}
