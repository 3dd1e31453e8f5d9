// Components: a table whose rows are keyed by the handles of some slots or of another table, the entities.
//
//     #define BODY_FIELDS(X) X(vec3, position) X(float, mass)
//     NEAP_TYPED_COMPONENTS(body_table, BODY_FIELDS, entity_slots_handle);
//
//     body_table_init(&bodies, 1000, entity_slots_keys(&entities), NULL);
//     body_table_add(&bodies, player, (body_table_row){.mass = 80});
//     entity_slots_remove(&entities, player); // removes its row too
//
// A keyed table is a neap_table in which a row's handle is its entity's. Every call of <neap/table.h> works
// on it, except that neap_table_add and neap_table_add_many refuse.
//
// A row goes when its entity does: by a remove, an eviction, a reset, a copy, an unpack or a destroy. Those
// calls therefore change the components too, as far as loops and threads are concerned.
#ifndef NEAP_COMPONENTS_H
#define NEAP_COMPONENTS_H

#include <neap/typed_table.h>

NEAP_BEGIN_C_

/// The bytes that a buffer at any address needs, for entities with a capacity of `key_capacity`; 0 if init
/// would refuse these arguments. A row takes 4 bytes beside its columns, and each possible key 8.
NEAP_API_ size_t neap_table_bytes_keyed(const neap_layout *columns, unsigned column_count, uint32_t capacity,
                                        uint32_t key_capacity);

/// `keys` come from neap_slots_keys, or from neap_table_keys of a table that is not keyed. The two containers
/// point to each other until either is destroyed, so destroy one before its memory goes, unless both go.
NEAP_API_ neap_result neap_table_init_keyed(neap_table *table, const neap_layout *columns,
                                            unsigned column_count, uint32_t capacity, neap_keys keys,
                                            const neap_desc *desc);

/// Returns the key's row, and first adds one of zeros after the last if it has none. NEAP_NO_ROW if the key
/// is null or stale, or if the table is full, which alone counts as a refusal. Constant time.
NEAP_API_ uint32_t neap_table_add_keyed(neap_table *table, neap_handle key);

/// Defines what NEAP_TYPED_TABLE does, with the entities' `Handle` as `name_handle`, and without
/// name_add_many, name_oldest and name_keys. These differ; name_add overwrites the row if the key has one
/// already:
///
///     size_t      name_bytes(uint32_t capacity, uint32_t key_capacity)
///     neap_result name_init(name *, uint32_t capacity, neap_keys, const neap_desc *)
///     bool        name_add(name *, Handle key, name_row)
#define NEAP_TYPED_COMPONENTS(name, FIELDS, Handle)                                                          \
    NEAP_TABLE_BASICS_(name, FIELDS, Handle)                                                                 \
    NEAP_TYPED_FUNCTION_ size_t name##_bytes(uint32_t capacity_, uint32_t key_capacity_) {                   \
        neap_layout columns_[sizeof(struct name) / sizeof(void *)];                                          \
        return neap_table_bytes_keyed(columns_, name##_layouts_(columns_), capacity_, key_capacity_);        \
    }                                                                                                        \
    NEAP_TYPED_FUNCTION_ neap_result name##_init(struct name *self_, uint32_t capacity_, neap_keys keys_,    \
                                                 const neap_desc *desc_) {                                   \
        neap_layout columns_[sizeof(struct name) / sizeof(void *)];                                          \
        neap_result result_ = neap_table_init_keyed(NEAP_TABLE_IN_(self_), columns_,                         \
                                                    name##_layouts_(columns_), capacity_, keys_, desc_);     \
        name##_bind_(self_);                                                                                 \
        return result_;                                                                                      \
    }                                                                                                        \
    NEAP_TYPED_FUNCTION_ bool name##_add(struct name *self_, name##_handle key_, name##_row value_) {        \
        uint32_t row_ = neap_table_add_keyed(NEAP_TABLE_IN_(self_), key_.untyped);                           \
        if (NEAP_LIKELY_(row_ != NEAP_NO_ROW))                                                               \
            name##_set_row(self_, row_, NEAP_MOVE_(name##_row, value_));                                     \
        return row_ != NEAP_NO_ROW;                                                                          \
    }                                                                                                        \
    NEAP_ASSERT_SIZE(name##_handle, sizeof(neap_handle))

NEAP_END_C_
#endif
