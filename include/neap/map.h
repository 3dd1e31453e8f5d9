// Map: values found by key, in one block that grows on any allocator. One thread at a time.
//
//     NEAP_TYPED_MAP(score_map, uint32_t, int);
//
//     score_map scores;
//     score_map_init(&scores, neap_arena_allocator(frame));
//     score_map_put(&scores, player, 100);
//     int *score = score_map_get(&scores, player);
//     for (size_t i = 0; i < scores.count; i++)
//         show(scores.entries[i].key, scores.entries[i].value);
//
// The entries lie side by side in the order of their adding, and a removal moves the last one into the gap.
// So the same calls give the same order on every platform, even if the keys are addresses.
#ifndef NEAP_MAP_H
#define NEAP_MAP_H

#include <neap/detail/map_index.h>
#include <neap/detail/map_keys.h>

/// A map whose keys are integers, enums or pointers. Keys and values are copied as bytes, so neither type may
/// be const or own anything; put an array type in a struct. This defines the types
///
///     name_key, name_value    `K` and `V`
///     name_entry              a struct of `key` and `value`
///     name                    whose `entries`, `count` and `capacity` you may read, and whose values you may
///                             write to; it may be moved by assignment
///
/// and these functions. Finding, adding and removing take constant time on average.
///
///     void name_init(name *, neap_allocator)    allocates nothing
///     void name_destroy(name *)                 releases the block; not needed on an arena
///     void name_reset(name *)                   removes all, and keeps the block; O(capacity)
///     V   *name_get(const name *, K)            NULL if the key is absent
///     bool name_remove(name *, K)               false if it is absent
///     bool name_validate(const name *)          false if a key has changed, or the index is damaged; O(n)
///
/// These return NULL or false, and change nothing, if the allocator refuses. Each asks it at most once, and
/// only for more than `capacity` keys. That may move the entries, and is O(n).
///
///     V   *name_put(name *, K, V)               adds the key, or replaces its value
///     V   *name_get_or_add(name *, K)           a new key's value is zeroed
///     bool name_reserve(name *, size_t count)   room for that many keys in all
#define NEAP_TYPED_MAP(name, K, V)                                                                           \
    NEAP_TYPED_MAP_BY_BYTES(name, K, V);                                                                     \
    NEAP_ASSERT_SCALAR_KEY_(name##_key)

/// The same, with `const char *` keys that are equal if their texts are. The map keeps the pointer that a key
/// was first added with, so that text must outlive its entry. No key may be NULL.
#define NEAP_TYPED_MAP_BY_TEXT(name, V)                                                                      \
    NEAP_TYPED_MAP_WITH_HASH(name, const char *, V, neap_hash_text, neap_is_same_text_)

/// The same, for a struct that has no padding and no floats, such as a handle or a grid's cell. Only a C++
/// compiler can check that.
#define NEAP_TYPED_MAP_BY_BYTES(name, K, V)                                                                  \
    NEAP_TYPED_MAP_WITH_HASH(name, K, V, NEAP_HASH_KEY_BYTES_, NEAP_SAME_KEY_BYTES_);                        \
    NEAP_ASSERT_BYTES_KEY_(name##_key)

/// The same, for any key, with your `uint64_t hash(K)` and `bool equal(K, K)`. Equal keys must have equal
/// hashes, and others should seldom. The map mixes the bits, so a hash need not look random. See hash.h.
#define NEAP_TYPED_MAP_WITH_HASH(name, K, V, hash, equal)                                                    \
    typedef K name##_key;                                                                                    \
    typedef V name##_value;                                                                                  \
    typedef struct name##_entry {                                                                            \
        name##_key key;                                                                                      \
        name##_value value;                                                                                  \
    } name##_entry;                                                                                          \
    typedef struct name name;                                                                                \
    struct name {                                                                                            \
        name##_entry *entries;                                                                               \
        size_t count, capacity;                                                                              \
        neap_map_index_ index_;                                                                              \
        neap_allocator allocator;                                                                            \
    };                                                                                                       \
    NEAP_DEFINED_ uint64_t name##_hash_(name##_key key_) {                                                   \
        return hash(key_);                                                                                   \
    }                                                                                                        \
    NEAP_DEFINED_ bool name##_equal_(name##_key a_, name##_key b_) {                                         \
        return equal(a_, b_);                                                                                \
    }                                                                                                        \
    NEAP_MAP_STORAGE_(name)                                                                                  \
    NEAP_MAP_FINDING_(name)                                                                                  \
    NEAP_MAP_CHANGING_(name)                                                                                 \
    NEAP_ASSERT_PLAIN_(name##_entry)

// ---- What they expand to ---------------------------------------------------------------------------------

#define NEAP_MAP_STORAGE_(name)                                                                              \
    NEAP_DEFINED_ void name##_init(struct name *self, neap_allocator allocator) {                            \
        neap_zero_(self, sizeof *self);                                                                      \
        self->allocator = allocator;                                                                         \
    }                                                                                                        \
    NEAP_DEFINED_ void name##_destroy(struct name *self) {                                                   \
        neap_map_release_(neap_storage_of_(self->entries, self->capacity), NEAP_LAYOUT(name##_entry),        \
                          self->allocator);                                                                  \
        neap_zero_(self, sizeof *self);                                                                      \
    }                                                                                                        \
    NEAP_DEFINED_ void name##_reset(struct name *self) {                                                     \
        if (self->count != 0)                                                                                \
            neap_map_clear_(&self->index_);                                                                  \
        self->count = 0;                                                                                     \
    }                                                                                                        \
    NEAP_MAYBE_UNUSED_ NEAP_NEVER_INLINE_ static bool name##_grow_(struct name *self, size_t wanted) {       \
        const neap_map_storage_ grown = neap_map_grow_(neap_storage_of_(self->entries, self->capacity),      \
                                                       wanted, NEAP_LAYOUT(name##_entry), self->allocator);  \
        if (!grown.entries)                                                                                  \
            return false;                                                                                    \
        name##_entry *entries = self->entries = NEAP_CAST_(name##_entry *, grown.entries);                   \
        self->capacity = grown.capacity;                                                                     \
        const neap_map_index_ index = self->index_ = grown.index;                                            \
        for (size_t i = 0, count = self->count; i < count; i++)                                              \
            neap_map_link_(&index, neap_map_start_(&index, name##_hash_(entries[i].key)), i);                \
        return true;                                                                                         \
    }                                                                                                        \
    NEAP_DEFINED_ bool name##_reserve(struct name *self, size_t count) {                                     \
        return count <= self->capacity || name##_grow_(self, count);                                         \
    }

#define NEAP_MAP_FINDING_(name)                                                                              \
    NEAP_DEFINED_ name##_entry *name##_find_(const struct name *self, name##_key key, uint64_t hash) {       \
        if (NEAP_UNLIKELY_(self->count == 0))                                                                \
            return NEAP_NULL_;                                                                               \
        neap_map_probe_ probe = neap_map_start_(&self->index_, hash);                                        \
        do {                                                                                                 \
            unsigned places = neap_map_match_(&self->index_.tags[probe.group], probe.tag);                   \
            for (; places != 0; places &= places - 1) {                                                      \
                const uint32_t *positions = self->index_.links[probe.group].positions;                       \
                name##_entry *entry = &self->entries[positions[neap_map_first_place_(places)]];              \
                NEAP_ASSUME_(entry != NEAP_NULL_);                                                           \
                if (NEAP_LIKELY_(name##_equal_(entry->key, key)))                                            \
                    return entry;                                                                            \
            }                                                                                                \
        } while (neap_map_go_on_(&self->index_, &probe));                                                    \
        return NEAP_NULL_;                                                                                   \
    }                                                                                                        \
    NEAP_DEFINED_ name##_value *name##_get(const struct name *self, name##_key key) {                        \
        name##_entry *entry = name##_find_(self, key, name##_hash_(key));                                    \
        return entry ? &entry->value : NEAP_NULL_;                                                           \
    }                                                                                                        \
    NEAP_DEFINED_ bool name##_validate(const struct name *self) {                                            \
        bool is_whole = self->count <= self->capacity;                                                       \
        for (size_t i = 0; is_whole && i < self->count; i++)                                                 \
            is_whole = name##_get(self, self->entries[i].key) == &self->entries[i].value;                    \
        return is_whole;                                                                                     \
    }

#define NEAP_MAP_CHANGING_(name)                                                                             \
    NEAP_DEFINED_ name##_entry *name##_add_(struct name *self, name##_key key, uint64_t hash) {              \
        size_t position = self->count;                                                                       \
        if (NEAP_UNLIKELY_(position == self->capacity) && !name##_grow_(self, 0))                            \
            return NEAP_NULL_;                                                                               \
        name##_entry *entry = &self->entries[position];                                                      \
        NEAP_ASSUME_(entry != NEAP_NULL_);                                                                   \
        neap_map_link_(&self->index_, neap_map_start_(&self->index_, hash), position);                       \
        entry->key = key;                                                                                    \
        self->count = position + 1;                                                                          \
        return entry;                                                                                        \
    }                                                                                                        \
    NEAP_DEFINED_ name##_value *name##_put(struct name *self, name##_key key, name##_value value) {          \
        uint64_t hash = name##_hash_(key);                                                                   \
        name##_entry *entry = name##_find_(self, key, hash);                                                 \
        if (!entry && (entry = name##_add_(self, key, hash)) == NEAP_NULL_)                                  \
            return NEAP_NULL_;                                                                               \
        entry->value = value;                                                                                \
        return &entry->value;                                                                                \
    }                                                                                                        \
    NEAP_DEFINED_ name##_value *name##_get_or_add(struct name *self, name##_key key) {                       \
        uint64_t hash = name##_hash_(key);                                                                   \
        name##_entry *entry = name##_find_(self, key, hash);                                                 \
        if (!entry && (entry = name##_add_(self, key, hash)) != NEAP_NULL_)                                  \
            neap_zero_(&entry->value, sizeof(name##_value));                                                 \
        return entry ? &entry->value : NEAP_NULL_;                                                           \
    }                                                                                                        \
    NEAP_DEFINED_ bool name##_remove(struct name *self, name##_key key) {                                    \
        uint64_t hash = name##_hash_(key);                                                                   \
        name##_entry *entry = name##_find_(self, key, hash);                                                 \
        if (!entry)                                                                                          \
            return false;                                                                                    \
        size_t gap = NEAP_CAST_(size_t, entry - self->entries), last = --self->count;                        \
        neap_map_unlink_(&self->index_, hash, gap);                                                          \
        if (gap != last) {                                                                                   \
            *entry = self->entries[last];                                                                    \
            neap_map_relink_(&self->index_, name##_hash_(entry->key), last, gap);                            \
        }                                                                                                    \
        return true;                                                                                         \
    }

#endif
