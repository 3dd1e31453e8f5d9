// A table whose columns have names and types. List the fields once:
//
//     #define ENEMY_FIELDS(X) X(vec3, position) X(float, health)
//     NEAP_TYPED_TABLE(enemy_table, ENEMY_FIELDS);
//
//     enemy_table enemies;
//     enemy_table_init(&enemies, 1000, NULL);
//     enemy_table_handle boss = enemy_table_add(&enemies, (enemy_table_row){.health = 500});
//     for (uint32_t i = 0; i < enemy_table_count(&enemies); i++)
//         enemies.health[i] -= 10;
#ifndef NEAP_TYPED_TABLE_H
#define NEAP_TYPED_TABLE_H

#include <neap/detail/fields.h>
#include <neap/detail/rows.h>
#include <neap/detail/typed_calls.h>

/// `FIELDS(X)` calls X(type, field) for each column. Items are copied as bytes, so a type must not be const
/// or own anything. An array needs a typedef, and no field may be called `table`. This defines the types
///
///     name          a pointer for each column, and `table`, which any neap_table function takes
///     name_row      a struct of the fields
///     name_handle   that no other container takes, and a field may have; `untyped` is its neap_handle
///
/// and a name_X for each neap_table_X but neap_table_column, which takes `name` and `name_handle` in place of
/// neap_table and neap_handle. These three have the columns built in:
///
///     size_t      name_bytes(uint32_t capacity)
///     neap_result name_init(name *, uint32_t capacity, const neap_desc *)
///     name_handle name_add(name *, name_row)
///
/// These copy a whole row. By handle, they do nothing and return false if it is null or stale; by number, the
/// row must exist.
///
///     bool        name_get(const name *, name_handle, name_row *)
///     bool        name_set(name *, name_handle, name_row)
///     name_row    name_get_row(const name *, uint32_t row)
///     void        name_set_row(name *, uint32_t row, name_row)
#define NEAP_TYPED_TABLE(name, FIELDS)                                                                       \
    NEAP_TYPED_HANDLE(name##_handle);                                                                        \
    NEAP_TYPED_TABLE_WITH_HANDLE(name, FIELDS, name##_handle)

/// The same with a handle type from NEAP_TYPED_HANDLE, which a field's own struct or another table can hold.
#define NEAP_TYPED_TABLE_WITH_HANDLE(name, FIELDS, Handle)                                                   \
    NEAP_TABLE_BASICS_(name, FIELDS, Handle)                                                                 \
    NEAP_TYPED_CALLS_OF_GIVERS_(name, neap_table, table)                                                     \
    NEAP_TABLE_INIT_AND_ADD_(name)                                                                           \
    NEAP_ASSERT_SIZE(name##_handle, sizeof(neap_handle))

// ---- What it expands to ----------------------------------------------------------------------------------

#define NEAP_TABLE_IN_(self) NEAP_WRAPPED_(neap_table, self, table)
#define NEAP_CONST_TABLE_IN_(self) NEAP_WRAPPED_(const neap_table, self, table)

// What components have too.
#define NEAP_TABLE_BASICS_(name, FIELDS, Handle)                                                             \
    typedef Handle name##_handle;                                                                            \
    NEAP_TABLE_TYPES_(name, FIELDS)                                                                          \
    NEAP_TYPED_CALLS_(name, neap_table, table)                                                               \
    NEAP_TABLE_COLUMNS_(name, FIELDS)                                                                        \
    NEAP_TABLE_LOOK_UPS_(name)                                                                               \
    NEAP_TABLE_WHOLE_ROWS_(name, FIELDS)                                                                     \
    NEAP_TABLE_REMOVE_(name, FIELDS)                                                                         \
    NEAP_TABLE_ORDER_(name)

#define NEAP_TABLE_TYPES_(name, FIELDS)                                                                      \
    typedef struct {                                                                                         \
        FIELDS(NEAP_FIELD_ITEM_)                                                                             \
    } name##_row;                                                                                            \
    typedef struct name name;                                                                                \
    struct name {                                                                                            \
        FIELDS(NEAP_FIELD_COLUMN_)                                                                           \
        neap_table table;                                                                                    \
    };

#define NEAP_TABLE_COLUMNS_(name, FIELDS)                                                                    \
    NEAP_TYPED_FUNCTION_ unsigned name##_layouts_(neap_layout *columns_) {                                   \
        unsigned column_ = 0;                                                                                \
        FIELDS(NEAP_FIELD_CHECK_)                                                                            \
        FIELDS(NEAP_FIELD_LAYOUT_)                                                                           \
        return column_;                                                                                      \
    }                                                                                                        \
    NEAP_TYPED_FUNCTION_ void name##_bind_(struct name *self_) {                                             \
        unsigned column_ = 0;                                                                                \
        FIELDS(NEAP_FIELD_BIND_)                                                                             \
    }                                                                                                        \
    NEAP_TYPED_FUNCTION_ void name##_destroy(struct name *self_) {                                           \
        neap_table_destroy(NEAP_TABLE_IN_(self_));                                                           \
        name##_bind_(self_);                                                                                 \
    }

#define NEAP_TABLE_LOOK_UPS_(name)                                                                           \
    NEAP_TYPED_FUNCTION_ uint32_t name##_row_of(const struct name *self_, name##_handle handle_) {           \
        return neap_table_row_of(NEAP_CONST_TABLE_IN_(self_), handle_.untyped);                              \
    }                                                                                                        \
    NEAP_TYPED_FUNCTION_ name##_handle name##_handle_of(const struct name *self_, uint32_t row_) {           \
        name##_handle handle_ = {neap_table_handle_of(NEAP_CONST_TABLE_IN_(self_), row_)};                   \
        return handle_;                                                                                      \
    }                                                                                                        \
    NEAP_TYPED_FUNCTION_ uint32_t name##_padded_count(const struct name *self_) {                            \
        return neap_table_padded_count(NEAP_CONST_TABLE_IN_(self_));                                         \
    }                                                                                                        \
    NEAP_TYPED_FUNCTION_ neap_rows name##_split(const struct name *self_, unsigned worker_,                  \
                                                unsigned workers_) {                                         \
        return neap_table_split(NEAP_CONST_TABLE_IN_(self_), worker_, workers_);                             \
    }

#define NEAP_TABLE_WHOLE_ROWS_(name, FIELDS)                                                                 \
    NEAP_TYPED_FUNCTION_ void name##_load_(const struct name *self_, uint32_t row_, name##_row *value_) {    \
        FIELDS(NEAP_FIELD_GET_)                                                                              \
    }                                                                                                        \
    NEAP_TYPED_FUNCTION_ name##_row name##_get_row(const struct name *self_, uint32_t row_) {                \
        name##_row value_;                                                                                   \
        name##_load_(self_, row_, &value_);                                                                  \
        return value_;                                                                                       \
    }                                                                                                        \
    NEAP_TYPED_FUNCTION_ void name##_set_row(struct name *self_, uint32_t row_, name##_row value_) {         \
        FIELDS(NEAP_FIELD_SET_)                                                                              \
    }                                                                                                        \
    NEAP_TYPED_FUNCTION_ bool name##_get(const struct name *self_, name##_handle handle_,                    \
                                         name##_row *value_) {                                               \
        uint32_t row_ = name##_row_of(self_, handle_);                                                       \
        if (row_ != NEAP_NO_ROW)                                                                             \
            name##_load_(self_, row_, value_);                                                               \
        return row_ != NEAP_NO_ROW;                                                                          \
    }                                                                                                        \
    NEAP_TYPED_FUNCTION_ bool name##_set(struct name *self_, name##_handle handle_, name##_row value_) {     \
        uint32_t row_ = name##_row_of(self_, handle_);                                                       \
        if (row_ != NEAP_NO_ROW)                                                                             \
            name##_set_row(self_, row_, NEAP_MOVE_(name##_row, value_));                                     \
        return row_ != NEAP_NO_ROW;                                                                          \
    }

#define NEAP_TABLE_REMOVE_(name, FIELDS)                                                                     \
    NEAP_TYPED_FUNCTION_ bool name##_remove(struct name *self_, name##_handle handle_) {                     \
        uint32_t row_ = name##_row_of(self_, handle_), last_ = name##_count(self_) - 1;                      \
        if (NEAP_UNLIKELY_(row_ == NEAP_NO_ROW))                                                             \
            return false;                                                                                    \
        if (row_ != last_) {                                                                                 \
            FIELDS(NEAP_FIELD_MOVE_)                                                                         \
        }                                                                                                    \
        neap_table_unlink_(NEAP_TABLE_IN_(self_), handle_.untyped);                                          \
        return true;                                                                                         \
    }                                                                                                        \
    NEAP_TYPED_FUNCTION_ bool name##_remove_row(struct name *self_, uint32_t row_) {                         \
        return name##_remove(self_, name##_handle_of(self_, row_));                                          \
    }                                                                                                        \
    NEAP_TYPED_FUNCTION_ uint32_t name##_remove_if(struct name *self_, neap_row_test *test_, void *user_) {  \
        return neap_table_remove_if(NEAP_TABLE_IN_(self_), test_, user_);                                    \
    }

#define NEAP_TABLE_ORDER_(name)                                                                              \
    NEAP_TYPED_FUNCTION_ bool name##_swap(struct name *self_, uint32_t a_, uint32_t b_) {                    \
        return neap_table_swap(NEAP_TABLE_IN_(self_), a_, b_);                                               \
    }                                                                                                        \
    NEAP_TYPED_FUNCTION_ void name##_sort(struct name *self_, neap_row_compare *compare_, void *user_) {     \
        neap_table_sort(NEAP_TABLE_IN_(self_), compare_, user_);                                             \
    }                                                                                                        \
    NEAP_TYPED_FUNCTION_ neap_result name##_reorder(struct name *self_, const uint32_t *order_,              \
                                                    size_t count_) {                                         \
        return neap_table_reorder(NEAP_TABLE_IN_(self_), order_, count_);                                    \
    }

#define NEAP_TABLE_INIT_AND_ADD_(name)                                                                       \
    NEAP_TYPED_FUNCTION_ size_t name##_bytes(uint32_t capacity_) {                                           \
        neap_layout columns_[sizeof(struct name) / sizeof(void *)];                                          \
        return neap_table_bytes(columns_, name##_layouts_(columns_), capacity_);                             \
    }                                                                                                        \
    NEAP_TYPED_FUNCTION_ neap_result name##_init(struct name *self_, uint32_t capacity_,                     \
                                                 const neap_desc *desc_) {                                   \
        neap_layout columns_[sizeof(struct name) / sizeof(void *)];                                          \
        neap_result result_ =                                                                                \
            neap_table_init(NEAP_TABLE_IN_(self_), columns_, name##_layouts_(columns_), capacity_, desc_);   \
        name##_bind_(self_);                                                                                 \
        return result_;                                                                                      \
    }                                                                                                        \
    NEAP_TYPED_FUNCTION_ name##_handle name##_add(struct name *self_, name##_row value_) {                   \
        name##_handle handle_ = {neap_table_append_(NEAP_TABLE_IN_(self_))};                                 \
        if (NEAP_LIKELY_(neap_generation_is_live_(handle_.untyped.generation)))                              \
            name##_set_row(self_, name##_count(self_) - 1, NEAP_MOVE_(name##_row, value_));                  \
        return handle_;                                                                                      \
    }                                                                                                        \
    NEAP_TYPED_FUNCTION_ bool name##_add_many(struct name *self_, name##_handle *handles_, size_t count_) {  \
        return neap_table_add_many(NEAP_TABLE_IN_(self_),                                                    \
                                   NEAP_CAST_(neap_handle *, NEAP_UNTYPED_(handles_)), count_);              \
    }

#endif
