// Slots, a table or a keyed table behind the same calls, for the tests of saves and for their fuzzer.
#ifndef NEAP_TESTS_SAVES_WORLD_H
#define NEAP_TESTS_SAVES_WORLD_H

#include <neap/components.h>
#include <neap/slots.h>
#include <stdlib.h>
#include <string.h>

typedef enum { SLOTS, TABLE, KEYED, KINDS } world_kind;

/// A table has the item and then a byte in each row. A keyed table's entities are the slots, which have the
/// flags.
typedef struct {
    world_kind kind;
    size_t item_size;
    neap_slots slots;
    neap_table table;
} world;

static inline void world_init(world *it, world_kind kind, neap_layout item, uint32_t capacity,
                              neap_desc desc) {
    *it = (world){.kind = kind, .item_size = item.size};
    const neap_layout columns[] = {item, {1, 1}};
    neap_result result = kind == TABLE ? neap_table_init(&it->table, columns, 2, capacity, &desc)
                                       : neap_slots_init(&it->slots, item, capacity, &desc);
    if (kind == KEYED && result == NEAP_OK)
        result = neap_table_init_keyed(&it->table, columns, 2, capacity, neap_slots_keys(&it->slots),
                                       &(neap_desc){.checks = desc.checks});
    if (result != NEAP_OK)
        abort();
}

static inline void world_destroy(world *it) {
    neap_table_destroy(&it->table);
    neap_slots_destroy(&it->slots);
}

static inline void *world_get(const world *it, neap_handle handle) {
    return it->kind == SLOTS ? neap_slots_get(&it->slots, handle) : neap_table_get(&it->table, handle, 0);
}

/// Sets every byte of the new item or row to `fill`.
static inline neap_handle world_add(world *it, int fill) {
    neap_handle added = it->kind == TABLE ? neap_table_add(&it->table) : neap_slots_add(&it->slots);
    if (it->kind == KEYED)
        neap_table_add_keyed(&it->table, added);
    void *items[] = {neap_slots_get(&it->slots, added), neap_table_get(&it->table, added, 0),
                     neap_table_get(&it->table, added, 1)};
    for (size_t i = 0; i < 3; i++)
        if (items[i])
            memset(items[i], fill, i < 2 ? it->item_size : 1);
    return added;
}

static inline bool world_remove(world *it, neap_handle handle) {
    return it->kind == TABLE ? neap_table_remove(&it->table, handle) : neap_slots_remove(&it->slots, handle);
}

/// Stands in for 2^31 - 1 reuses of a live handle's slot, after which a remove retires it.
static inline neap_handle world_wear_out(world *it, neap_handle live) {
    neap_handles_ *handles = it->kind == TABLE ? &it->table.handles : &it->slots.handles;
    handles->entries[live.index].generation = live.generation = handles->first_generation - 2;
    if (it->kind == KEYED)
        it->table.handles.entries[live.index].generation = live.generation;
    return live;
}

static inline bool world_is_valid(const world *it) {
    return it->kind == SLOTS ? neap_slots_validate(&it->slots) : neap_table_validate(&it->table);
}

static inline neap_stats world_stats(const world *it) {
    return it->kind == SLOTS ? neap_slots_stats(&it->slots) : neap_table_stats(&it->table);
}

static inline neap_result world_pack(const world *it, void *out, size_t out_size, size_t *written) {
    return it->kind == SLOTS ? neap_slots_pack(&it->slots, out, out_size, written)
                             : neap_table_pack(&it->table, out, out_size, written);
}

static inline neap_result world_unpack(world *it, const void *bytes, size_t size) {
    return it->kind == SLOTS ? neap_slots_unpack(&it->slots, bytes, size)
                             : neap_table_unpack(&it->table, bytes, size);
}

// ---- Packed bytes, in a block of exactly their size, so that ASan sees any access past them ---------------

typedef struct {
    unsigned char *bytes;
    size_t size;
} save;

static inline save save_from(const void *bytes, size_t size) {
    save copy = {malloc(size + (size == 0)), size};
    if (!copy.bytes)
        abort();
    if (bytes)
        memcpy(copy.bytes, bytes, size);
    return copy;
}

static inline save save_of(const world *it) {
    size_t written,
        size = it->kind == SLOTS ? neap_slots_packed_size(&it->slots) : neap_table_packed_size(&it->table);
    save packed = save_from(NULL, size);
    if (world_pack(it, packed.bytes, size, &written) != NEAP_OK || written != size)
        abort();
    return packed;
}

static inline bool world_packs_as(const world *it, save expected) {
    save now = save_of(it);
    bool is_same = now.size == expected.size && memcmp(now.bytes, expected.bytes, now.size) == 0;
    free(now.bytes);
    return is_same;
}

static inline uint64_t swapped(uint64_t word) {
    return word << 32 | word >> 32;
}

static inline uint64_t hashed(uint64_t hash, uint64_t word) {
    return swapped((hash + word) * 0x9E3779B97F4A7C15U);
}

/// Makes the last 16 bytes the checksum of the others, a byte at a time and by the words of
/// docs/saves-format.md.
static inline void seal(save it) {
    size_t size = it.size - 16;
    uint64_t of_lines = size, of_lanes = size, lanes[26] = {0};
    for (size_t line = 0; line < size; line += 208) {
        uint64_t even_and_odd[2] = {0};
        for (size_t i = 0; i < 208 && line + i < size; i++) {
            uint64_t part = (uint64_t)it.bytes[line + i] << i % 8 * 8;
            lanes[i / 8] += part;
            even_and_odd[i / 8 % 2] += part;
        }
        of_lines = hashed(of_lines, even_and_odd[0] + swapped(even_and_odd[1]));
    }
    for (size_t i = 0; i < 26; i++)
        of_lanes = hashed(of_lanes, lanes[i]);
    for (size_t i = 0; i < 16; i++)
        it.bytes[size + i] = (unsigned char)((i < 8 ? of_lines : of_lanes) >> i % 8 * 8);
}

#endif
