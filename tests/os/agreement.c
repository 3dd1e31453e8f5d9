// The same calls give the same handles and the same packed bytes everywhere. Each platform's digest of a
// seeded run is held to one number, so all agree with each other.
#include "support/fixtures.h"

#include <neap/records.h>
#include <neap/slots.h>
#include <neap/table.h>

enum { CAPACITY = 100, STEPS = 5000 };

static uint64_t digest_with(uint64_t digest, uint32_t value) {
    return (digest ^ value) * 1099511628211ULL + 1;
}

static uint64_t digest_with_handle(uint64_t digest, neap_handle handle) {
    return digest_with(digest_with(digest, handle.index), handle.generation);
}

// A byte above 127 in the name would show a hash that depends on the sign of char.
static const neap_desc RECYCLING = {.name = "\xC3\xA9tincelles", .flags = NEAP_RECYCLE_OLDEST};

TEST(slots_and_tables_give_the_same_handles_on_every_platform) {
    neap_slots slots;
    neap_table table;
    neap_layout item = NEAP_LAYOUT(void *);
    require_ok(neap_slots_init(&slots, item, CAPACITY, &RECYCLING));
    require_ok(neap_table_init(&table, &item, 1, CAPACITY, &RECYCLING));
    static neap_handle items[STEPS], rows[STEPS];
    uint64_t seed = 1, digest = 0;
    for (uint32_t step = 0; step < STEPS; step++) {
        items[step] = neap_slots_add(&slots);
        rows[step] = neap_table_add(&table);
        digest = digest_with_handle(digest_with_handle(digest, items[step]), rows[step]);
        uint32_t earlier = step - random_below(&seed, step < 300 ? step + 1 : 300);
        digest = digest_with(digest, neap_slots_remove(&slots, items[earlier]));
        digest = digest_with(digest, neap_table_remove(&table, rows[earlier]));
        if (step == STEPS / 2) {
            neap_slots_reset(&slots);
            neap_table_reset(&table);
        }
    }
    assert_true(neap_slots_stats(&slots).evictions > 0);
    assert_int_equal(digest, 3627888189936694040ULL);
    neap_table_destroy(&table);
    neap_slots_destroy(&slots);
}

// Fills `size` bytes with records, removes some, and packs and opens the rest.
static uint64_t digest_of_packed(size_t size) {
    neap_records records;
    unsigned char *buffer = aligned_block(size, 64), *packed = aligned_block(size, 64);
    require_ok(neap_records_init(&records, &(neap_desc){.buffer = buffer, .size = size}));
    uint64_t seed = 2, digest = 0;
    for (;;) {
        uint32_t length = random_below(&seed, 50), index;
        void *record = neap_records_add(&records, length, (size_t)1 << random_below(&seed, 5), &index);
        if (!record)
            break;
        memset(record, (int)(index % 251), length);
        if (random_below(&seed, 4) == 0)
            neap_records_remove(&records, random_below(&seed, index + 1));
    }
    size_t written;
    neap_records_view view;
    require_ok(neap_records_pack(&records, packed, size, &written));
    require_ok(neap_records_open(&view, packed, written));
    assert_int_equal(neap_records_view_count(&view), neap_records_count(&records));
    for (size_t i = 0; i < written; i++)
        digest = digest_with(digest, packed[i]);
    neap_records_destroy(&records);
    free_aligned_block(packed);
    free_aligned_block(buffer);
    return digest;
}

TEST(records_pack_to_the_same_bytes_on_every_platform) {
    assert_int_equal(digest_of_packed(1200), 8795595238208168969ULL);
    assert_int_equal(digest_of_packed(200000), 12760621974430091727ULL);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(slots_and_tables_give_the_same_handles_on_every_platform),
        cmocka_unit_test(records_pack_to_the_same_bytes_on_every_platform),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
