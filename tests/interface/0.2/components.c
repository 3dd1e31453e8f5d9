#include "../frozen.h"

#include <neap/components.h>
#include <neap/handle.h>
#include <neap/slots.h>
#include <neap/table.h>

PIN_FUNCTION(neap_slots_keys, neap_keys(neap_slots *));
PIN_FUNCTION(neap_table_keys, neap_keys(neap_table *));
PIN_FUNCTION(neap_table_bytes_keyed, size_t(const neap_layout *, unsigned, uint32_t, uint32_t));
PIN_FUNCTION(neap_table_init_keyed, neap_result(neap_table *, const neap_layout *, unsigned, uint32_t,
                                                neap_keys, const neap_desc *));
PIN_FUNCTION(neap_table_add_keyed, uint32_t(neap_table *, neap_handle));

NEAP_TYPED_SLOTS(entities, char);
#define BODY_FIELDS(X) X(int, mass)
NEAP_TYPED_COMPONENTS(bodies, BODY_FIELDS, entities_handle);
NEAP_TYPED_TABLE(planets, BODY_FIELDS);

PIN_FUNCTION(entities_keys, neap_keys(entities *));
PIN_FUNCTION(planets_keys, neap_keys(planets *));
PIN_FUNCTION(bodies_bytes, size_t(uint32_t, uint32_t));
PIN_FUNCTION(bodies_init, neap_result(bodies *, uint32_t, neap_keys, const neap_desc *));
PIN_FUNCTION(bodies_add, bool(bodies *, entities_handle, bodies_row));
PIN_FUNCTION(bodies_handle_of, entities_handle(const bodies *, uint32_t));

int main(void) {
    entities all;
    bodies solid;
    EXPECT(entities_init(&all, 4, NULL) == NEAP_OK);
    EXPECT(bodies_init(&solid, 2, neap_slots_keys(&all.slots), NULL) == NEAP_OK);
    const entities_handle rock = entities_add(&all);
    EXPECT(bodies_add(&solid, rock, (bodies_row){5}) && solid.mass[bodies_row_of(&solid, rock)] == 5);
    EXPECT(entities_remove(&all, rock) && bodies_count(&solid) == 0);
    bodies_destroy(&solid);
    entities_destroy(&all);

    const neap_layout column = NEAP_LAYOUT(int);
    neap_table owners, rows;
    EXPECT(neap_table_bytes_keyed(&column, 1, 2, 4) == bodies_bytes(2, 4));
    EXPECT(neap_table_init(&owners, &column, 1, 4, NULL) == NEAP_OK);
    const neap_keys keys = neap_table_keys(&owners);
    EXPECT(neap_table_init_keyed(&rows, &column, 1, 2, keys, NULL) == NEAP_OK);
    EXPECT(neap_table_add_keyed(&rows, neap_table_add(&owners)) == 0);
    neap_table_destroy(&owners);
    EXPECT(neap_table_count(&rows) == 0);
    neap_table_destroy(&rows);
}
