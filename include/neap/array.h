// Array: items of one type, side by side in a block that grows on any allocator. One thread at a time.
//
//     NEAP_TYPED_ARRAY(hit_list, hit);
//
//     hit_list hits;
//     hit_list_init(&hits, neap_arena_allocator(frame));
//     hit_list_push(&hits, (hit){.damage = 10});
//     for (size_t i = 0; i < hits.count; i++)
//         apply(&hits.items[i]);
#ifndef NEAP_ARRAY_H
#define NEAP_ARRAY_H

#include <neap/detail/storage.h>

/// Items are copied as bytes, so `T` must not be const or own anything; put an array type in a struct. This
/// defines `name_item` as `T`, and the struct `name`, whose `items`, `count` and `capacity` you may read. You
/// may also write to the items and lower `count`. The struct may be moved by assignment.
///
///     void name_init(name *, neap_allocator)    allocates nothing
///     void name_destroy(name *)                 releases the block; not needed on an arena
///     void name_reset(name *)                   removes all, and keeps the block
///
/// These return false, and change nothing, if the allocator refuses or the size overflows. Each asks it at
/// most once, which may move the items. What is added may come from the array itself.
///
///     bool name_push(name *, T)                 a full array doubles, so a push is constant time on average
///     bool name_append(name *, const T *, size_t count)
///     bool name_insert(name *, size_t index, T) moves the later items up; also false if `index > count`
///     bool name_resize(name *, size_t count)    new items are zeroed
///     bool name_reserve(name *, size_t count)   room for that many in all, and no more than is asked for
///     bool name_trim(name *)                    gives back the room past the last item
///
/// These return false if there is no such item.
///
///     bool name_pop(name *, T *last)            `last` may be NULL
///     bool name_remove(name *, size_t index)    moves the later items down
///     bool name_remove_unordered(name *, size_t index)    moves the last item into the gap
#define NEAP_TYPED_ARRAY(name, T)                                                                            \
    typedef T name##_item;                                                                                   \
    typedef struct name name;                                                                                \
    struct name {                                                                                            \
        name##_item *items;                                                                                  \
        size_t count, capacity;                                                                              \
        neap_allocator allocator;                                                                            \
    };                                                                                                       \
    NEAP_ARRAY_STORAGE_(name)                                                                                \
    NEAP_ARRAY_ADDING_(name)                                                                                 \
    NEAP_ARRAY_REMOVING_(name)                                                                               \
    NEAP_ASSERT_PLAIN_(name##_item)

// ---- What it expands to ----------------------------------------------------------------------------------

#define NEAP_ARRAY_STORAGE_(name)                                                                            \
    NEAP_DEFINED_ void name##_init(struct name *self, neap_allocator allocator) {                            \
        self->items = NEAP_NULL_;                                                                            \
        self->count = self->capacity = 0;                                                                    \
        self->allocator = allocator;                                                                         \
    }                                                                                                        \
    NEAP_DEFINED_ void name##_release_(struct name *self) {                                                  \
        neap_storage_release_(self->allocator, self->items, self->capacity, NEAP_LAYOUT(name##_item));       \
        name##_init(self, self->allocator);                                                                  \
    }                                                                                                        \
    NEAP_DEFINED_ void name##_destroy(struct name *self) {                                                   \
        name##_release_(self);                                                                               \
        self->allocator = neap_no_allocator_();                                                              \
    }                                                                                                        \
    NEAP_DEFINED_ void name##_reset(struct name *self) {                                                     \
        self->count = 0;                                                                                     \
    }                                                                                                        \
    NEAP_DEFINED_ bool name##_set_capacity_(struct name *self, size_t capacity) {                            \
        void *items = neap_storage_resize_(self->allocator, self->items, self->capacity, capacity,           \
                                           NEAP_LAYOUT(name##_item));                                        \
        if (!items)                                                                                          \
            return false;                                                                                    \
        self->items = NEAP_CAST_(name##_item *, items);                                                      \
        self->capacity = capacity;                                                                           \
        return true;                                                                                         \
    }                                                                                                        \
    NEAP_DEFINED_ bool name##_grow_(struct name *self, size_t needed) {                                      \
        return name##_set_capacity_(                                                                         \
            self, neap_storage_next_capacity_(self->capacity, needed, sizeof(name##_item)));                 \
    }                                                                                                        \
    NEAP_DEFINED_ bool name##_reserve(struct name *self, size_t count) {                                     \
        return count <= self->capacity || name##_set_capacity_(self, count);                                 \
    }                                                                                                        \
    NEAP_DEFINED_ bool name##_trim(struct name *self) {                                                      \
        if (self->count == 0)                                                                                \
            name##_release_(self);                                                                           \
        return self->count == self->capacity || name##_set_capacity_(self, self->count);                     \
    }

#define NEAP_ARRAY_ADDING_(name)                                                                             \
    NEAP_DEFINED_ bool name##_push(struct name *self, name##_item item) {                                    \
        size_t count = self->count;                                                                          \
        if (NEAP_UNLIKELY_(count == self->capacity) && !name##_grow_(self, 1))                               \
            return false;                                                                                    \
        self->items[count] = item;                                                                           \
        self->count = count + 1;                                                                             \
        return true;                                                                                         \
    }                                                                                                        \
    NEAP_DEFINED_ bool name##_append(struct name *self, const name##_item *items, size_t count) {            \
        const void *from = items;                                                                            \
        if (count > self->capacity - self->count) {                                                          \
            uintptr_t before = neap_address_(self->items);                                                   \
            if (!name##_grow_(self, neap_size_sum_(self->count, count)))                                     \
                return false;                                                                                \
            from = neap_after_move_(from, before, self->count * sizeof(name##_item), self->items);           \
        }                                                                                                    \
        if (count != 0)                                                                                      \
            memmove(self->items + self->count, from, count * sizeof(name##_item));                           \
        self->count += count;                                                                                \
        return true;                                                                                         \
    }                                                                                                        \
    NEAP_DEFINED_ bool name##_insert(struct name *self, size_t index, name##_item item) {                    \
        if (index > self->count || !name##_push(self, item))                                                 \
            return false;                                                                                    \
        memmove(self->items + index + 1, self->items + index,                                                \
                (self->count - 1 - index) * sizeof(name##_item));                                            \
        self->items[index] = item;                                                                           \
        return true;                                                                                         \
    }                                                                                                        \
    NEAP_DEFINED_ bool name##_resize(struct name *self, size_t count) {                                      \
        if (count > self->capacity && !name##_grow_(self, count))                                            \
            return false;                                                                                    \
        if (count > self->count)                                                                             \
            neap_zero_(self->items + self->count, (count - self->count) * sizeof(name##_item));              \
        self->count = count;                                                                                 \
        return true;                                                                                         \
    }

#define NEAP_ARRAY_REMOVING_(name)                                                                           \
    NEAP_DEFINED_ bool name##_pop(struct name *self, name##_item *last) {                                    \
        if (self->count == 0)                                                                                \
            return false;                                                                                    \
        self->count--;                                                                                       \
        if (last)                                                                                            \
            *last = self->items[self->count];                                                                \
        return true;                                                                                         \
    }                                                                                                        \
    NEAP_DEFINED_ bool name##_remove(struct name *self, size_t index) {                                      \
        if (index >= self->count)                                                                            \
            return false;                                                                                    \
        self->count--;                                                                                       \
        memmove(self->items + index, self->items + index + 1, (self->count - index) * sizeof(name##_item));  \
        return true;                                                                                         \
    }                                                                                                        \
    NEAP_DEFINED_ bool name##_remove_unordered(struct name *self, size_t index) {                            \
        return index < self->count && name##_pop(self, &self->items[index]);                                 \
    }

#endif
