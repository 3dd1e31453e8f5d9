#include "conformance/subject.h"

#include <neap/components.h>
#include <neap/slots.h>

// There is always an entity to spare, so that it is the table that refuses.
enum { ENTITIES = SUBJECT_ITEMS + 1 };

typedef struct {
    neap_table table;
    neap_slots entities;
    unsigned char memory[48 * ENTITIES];
} keyed_rows;

static const neap_layout columns[] = {{1, 1}, {ITEM_SIZE, ITEM_ALIGN}};

static size_t bytes(void) {
    return neap_table_bytes_keyed(columns, 2, SUBJECT_ITEMS, ENTITIES);
}

static neap_result init(void *self, const neap_desc *desc) {
    keyed_rows *it = self;
    neap_desc own = {.name = desc ? desc->name : NULL,
                     .seed = desc ? desc->seed : 0,
                     .buffer = it->memory,
                     .size = sizeof it->memory};
    neap_slots_init(&it->entities, neap_layout_of(1, 1), ENTITIES, &own);
    neap_result result =
        neap_table_init_keyed(&it->table, columns, 2, SUBJECT_ITEMS, neap_slots_keys(&it->entities), desc);
    if (result != NEAP_OK)
        neap_slots_destroy(&it->entities);
    return result;
}

static void destroy(void *self) {
    keyed_rows *it = self;
    neap_table_destroy(&it->table);
    neap_slots_reset(&it->entities);
    neap_slots_destroy(&it->entities);
}

static void reset(void *self) {
    keyed_rows *it = self;
    neap_table_reset(&it->table);
    neap_slots_reset(&it->entities);
}

static neap_probe probe(const void *self) {
    return neap_table_probe(self);
}

static bool validate(const void *self) {
    return neap_table_validate(self);
}

static bool get(const void *self, grant *row) {
    row->address = neap_table_get(self, row->handle, 1);
    return row->address != NULL;
}

static bool add(void *self, size_t size, size_t align, grant *granted) {
    (void)size, (void)align;
    keyed_rows *it = self;
    granted->handle = neap_slots_add(&it->entities);
    if (neap_table_add_keyed(&it->table, granted->handle) == NEAP_NO_ROW) {
        neap_slots_remove(&it->entities, granted->handle);
        granted->handle = neap_handle_null();
    }
    return get(self, granted);
}

static void remove_entity(void *self, grant row) {
    neap_slots_remove(&((keyed_rows *)self)->entities, row.handle);
}

const conformance_subject subject = {
    .state = NEAP_LAYOUT_INIT(keyed_rows),
    .traits = HOLDS_ITEMS | MOVES_BLOCKS,
    .bytes = bytes,
    .init = init,
    .destroy = destroy,
    .reset = reset,
    .probe = probe,
    .validate = validate,
    .alloc = add,
    .free = remove_entity,
    .get = get,
};
