// Map: values found by key, in one block that grows on any allocator. One thread at a time.
//
//     NEAP_TYPED_MAP(score_map, uint32_t, int);
//
//     score_map scores;
//     score_map_init(&scores, neap_arena_allocator(frame));
//     score_map_put(&scores, player, 100);
//     int *score = score_map_get(&scores, player);
//     for (score_map_entry *entry = NULL; (entry = score_map_next(&scores, entry));)
//         show(entry->key, entry->value);
//
// Entries come in no useful order, but the same calls with the same keys give the same order on every
// little-endian platform. In a debugger, view `entries` as an array of `places`. The empty ones are zeroed.
#ifndef NEAP_MAP_H
#define NEAP_MAP_H

#include <neap/detail/map_index.h>
#include <neap/detail/map_keys.h>

/// A map whose keys are integers, enums or pointers. Keys and values are copied as bytes, so neither type may
/// be const or own anything; put an array type in a struct. This defines the types
///
///     name_key, name_value    `K` and `V`
///     name_entry              a struct of `key` and `value`
///     name                    whose `count` and `capacity` you may read; it may be moved by assignment
///
/// and these functions. Finding, adding and removing take constant time on average.
///
///     void name_init(name *, neap_allocator)    allocates nothing
///     void name_destroy(name *)                 releases the block; not needed on an arena
///     void name_reset(name *)                   removes all, and keeps the block; O(capacity)
///     V   *name_get(const name *, K)            NULL if the key is absent
///     bool name_remove(name *, K)               false if it is absent
///     name_entry *name_next(const name *, const name_entry *after)
///                                               the first for NULL, and NULL at the end. A loop may change
///                                               values and remove any key, but must not make the map grow
///     bool name_validate(const name *)          false if a key has changed, or the index is damaged
///
/// These return NULL or false, and change nothing, if the allocator refuses. Each asks it at most once, and
/// only for more than `capacity` keys. That is O(n), and nothing else moves an entry.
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
        size_t count, capacity, places;                                                                      \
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
    NEAP_MAP_GROWING_(name)                                                                                  \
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
        neap_map_release_(&self->index_, self->entries, NEAP_LAYOUT(name##_entry), &self->allocator);        \
        neap_zero_(self, sizeof *self);                                                                      \
    }                                                                                                        \
    NEAP_DEFINED_ void name##_reset(struct name *self) {                                                     \
        if (self->count != 0)                                                                                \
            neap_map_clear_(&self->index_, self->entries, NEAP_LAYOUT(name##_entry));                        \
        self->count = 0;                                                                                     \
    }

#define NEAP_MAP_GROWING_(name)                                                                              \
    NEAP_DEFINED_ uint64_t name##_hash_at_(const void *entries, size_t place) {                              \
        return name##_hash_(NEAP_CAST_(const name##_entry *, entries)[place].key);                           \
    }                                                                                                        \
    NEAP_DEFINED_ void name##_move_entry_(void *entries, size_t from, size_t to) {                           \
        name##_entry *all = NEAP_CAST_(name##_entry *, entries), moved = all[from];                          \
        neap_zero_(&all[from], sizeof(name##_entry));                                                        \
        all[to] = moved;                                                                                     \
    }                                                                                                        \
    NEAP_DEFINED_COLD_ bool name##_grow_(struct name *self, size_t wanted) {                                 \
        size_t old_groups = self->index_.last_group + 1;                                                     \
        void *entries = neap_map_resize_(&self->index_, &self->capacity, self->entries, wanted,              \
                                         NEAP_LAYOUT(name##_entry), &self->allocator);                       \
        if (!entries)                                                                                        \
            return false;                                                                                    \
        self->entries = NEAP_CAST_(name##_entry *, entries);                                                 \
        self->places = (self->index_.last_group + 1) * NEAP_MAP_PLACES_;                                     \
        if (self->count != 0)                                                                                \
            neap_map_rehash_(self->index_, old_groups, entries, name##_hash_at_, name##_move_entry_);        \
        return true;                                                                                         \
    }                                                                                                        \
    NEAP_DEFINED_ bool name##_reserve(struct name *self, size_t count) {                                     \
        return count <= self->capacity || name##_grow_(self, count);                                         \
    }

#define NEAP_MAP_FINDING_(name)                                                                              \
    NEAP_DEFINED_HOT_ name##_entry *name##_find_in_group_(                                                   \
        name##_entry *entries, const neap_map_index_ *index, neap_map_probe_ probe, name##_key key) {        \
        unsigned places = neap_map_match_(&index->groups[probe.group], probe.tag);                           \
        if (places == 0)                                                                                     \
            return NEAP_NULL_;                                                                               \
        entries += probe.group * NEAP_MAP_PLACES_;                                                           \
        NEAP_MAP_PREFETCH_(entries);                                                                         \
        do {                                                                                                 \
            name##_entry *entry = &entries[neap_map_first_place_(places)];                                   \
            NEAP_ASSUME_(entry != NEAP_NULL_);                                                               \
            if (NEAP_LIKELY_(name##_equal_(entry->key, key)))                                                \
                return entry;                                                                                \
        } while ((places &= places - 1) != 0);                                                               \
        return NEAP_NULL_;                                                                                   \
    }                                                                                                        \
    NEAP_DEFINED_COLD_ name##_entry *name##_find_further_(const struct name *self, name##_key key,           \
                                                          size_t home, uint32_t tag) {                       \
        neap_map_probe_ probe = {home, 0, tag};                                                              \
        name##_entry *entry = NEAP_NULL_;                                                                    \
        while (!entry && neap_map_go_on_(&self->index_, &probe))                                             \
            entry = name##_find_in_group_(self->entries, &self->index_, probe, key);                         \
        return entry;                                                                                        \
    }                                                                                                        \
    NEAP_DEFINED_HOT_ name##_entry *name##_find_(const struct name *self, name##_key key, uint64_t hash) {   \
        const neap_map_index_ index = self->index_;                                                          \
        if (NEAP_UNLIKELY_(!self->entries))                                                                  \
            return NEAP_NULL_;                                                                               \
        const neap_map_probe_ home = neap_map_start_(&index, hash);                                          \
        name##_entry *entry = name##_find_in_group_(self->entries, &index, home, key);                       \
        if (entry || NEAP_LIKELY_(!neap_map_may_be_further_(&index, home)))                                  \
            return entry;                                                                                    \
        return name##_find_further_(self, key, home.group, home.tag);                                        \
    }                                                                                                        \
    NEAP_DEFINED_HOT_ name##_value *name##_get(const struct name *self, name##_key key) {                    \
        name##_entry *entry = name##_find_(self, key, name##_hash_(key));                                    \
        return entry ? &entry->value : NEAP_NULL_;                                                           \
    }                                                                                                        \
    NEAP_DEFINED_ name##_entry *name##_next(const struct name *self, const name##_entry *after) {            \
        size_t place = after ? NEAP_CAST_(size_t, after - self->entries) + 1 : 0;                            \
        place = self->count != 0 ? neap_map_next_(&self->index_, place) : SIZE_MAX;                          \
        return place != SIZE_MAX ? &self->entries[place] : NEAP_NULL_;                                       \
    }                                                                                                        \
    NEAP_DEFINED_ bool name##_validate(const struct name *self) {                                            \
        size_t found = 0;                                                                                    \
        const name##_entry *entry = NEAP_NULL_;                                                              \
        while ((entry = name##_next(self, entry)) != NEAP_NULL_ &&                                           \
               name##_get(self, entry->key) == &entry->value)                                                \
            found++;                                                                                         \
        return !entry && found == self->count;                                                               \
    }

#define NEAP_MAP_CHANGING_(name)                                                                             \
    NEAP_DEFINED_ name##_value *name##_get_or_add(struct name *self, name##_key key) {                       \
        uint64_t hash = name##_hash_(key);                                                                   \
        name##_entry *entry = name##_find_(self, key, hash);                                                 \
        if (!entry) {                                                                                        \
            if (NEAP_UNLIKELY_(self->count == self->capacity) && !name##_grow_(self, 0))                     \
                return NEAP_NULL_;                                                                           \
            self->count++;                                                                                   \
            entry = self->entries;                                                                           \
            entry += neap_map_occupy_(&self->index_, neap_map_start_(&self->index_, hash));                  \
            NEAP_ASSUME_(entry != NEAP_NULL_);                                                               \
            entry->key = key;                                                                                \
        }                                                                                                    \
        return &entry->value;                                                                                \
    }                                                                                                        \
    NEAP_DEFINED_ name##_value *name##_put(struct name *self, name##_key key, name##_value value) {          \
        name##_value *place = name##_get_or_add(self, key);                                                  \
        if (place)                                                                                           \
            *place = value;                                                                                  \
        return place;                                                                                        \
    }                                                                                                        \
    NEAP_DEFINED_ bool name##_remove(struct name *self, name##_key key) {                                    \
        uint64_t hash = name##_hash_(key);                                                                   \
        name##_entry *entry = name##_find_(self, key, hash);                                                 \
        if (!entry)                                                                                          \
            return false;                                                                                    \
        neap_map_vacate_(&self->index_, hash, NEAP_CAST_(size_t, entry - self->entries));                    \
        neap_zero_(entry, sizeof(name##_entry));                                                             \
        self->count--;                                                                                       \
        return true;                                                                                         \
    }

#endif
