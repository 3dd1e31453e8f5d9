// Whatever unpack accepts is a container that works, and whatever it refuses changes nothing. Each input is
// also tried with the right checksum, which a fuzzer would never find.
#include "world.h"

enum { CAPACITY = 80 };

static void expect(bool holds) {
    if (!holds)
        abort();
}

static void use(world *it) {
    neap_handle added[CAPACITY + 1];
    for (size_t i = 0; i <= CAPACITY; i++)
        added[i] = world_add(it, 1);
    for (size_t i = 0; i <= CAPACITY; i += 2)
        world_remove(it, added[i]);
    expect(world_is_valid(it));
}

static void load_into(world *it, save input) {
    save before = save_of(it);
    if (world_unpack(it, input.bytes, input.size) == NEAP_OK) {
        expect(world_is_valid(it));
        save after = save_of(it);
        expect(after.size == input.size && world_unpack(it, after.bytes, after.size) == NEAP_OK);
        expect(world_packs_as(it, after) && world_unpack(it, input.bytes, input.size - 1) == NEAP_BAD_DATA);
        free(after.bytes);
        use(it);
    } else {
        expect(world_is_valid(it) && world_packs_as(it, before));
    }
    free(before.bytes);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static unsigned char memory[2][16384];
    const neap_layout columns[] = {{4, 4}, {1, 1}};
    unsigned kind = size > 3 ? data[3] : 0;
    neap_desc desc = {
        .buffer = memory[0], .size = sizeof memory[0], .flags = kind & 2 ? NEAP_RECYCLE_OLDEST : 0};
    world it;
    world_init(&it, kind % 2 && kind < 4 ? TABLE : SLOTS, columns[0], CAPACITY, desc);
    if (kind >= 4) { // on a buffer too, since pages would take most of the time
        it.kind = KEYED;
        desc = (neap_desc){.buffer = memory[1], .size = sizeof memory[1]};
        expect(neap_table_init_keyed(&it.table, columns, 2, 8, neap_slots_keys(&it.slots), &desc) == NEAP_OK);
    }
    neap_handle first = world_add(&it, 'x');
    world_add(&it, 'y');
    world_add(&it, 'z');
    world_remove(&it, first);

    save input = save_from(data, size);
    load_into(&it, input);
    if (size >= 16) {
        seal(input);
        load_into(&it, input);
    }
    free(input.bytes);
    world_destroy(&it);
    return 0;
}
