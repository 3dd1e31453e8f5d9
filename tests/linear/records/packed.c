// The packed format, against the fixtures that docs/records-format.md spells out.
#include "helpers.h"

#include <stdlib.h>

typedef struct {
    unsigned char bytes[100];
    size_t size;
} fixture;

static const char *const FIXTURES[] = {TEST_FOLDER "/version1.bin", TEST_FOLDER "/version1-wide.bin"};
static const unsigned char NUMBERS[] = {1, 2, 3, 4, 5, 6, 7, 8};

static fixture read_fixture(const char *path) {
    fixture it;
    FILE *file = fopen(path, "rb");
    require(file);
    it.size = fread(it.bytes, 1, sizeof it.bytes, file);
    fclose(file);
    return it;
}

// On a copy of exactly that size, so that ASan sees a read past it.
static void assert_bad(const unsigned char *bytes, size_t size) {
    unsigned char *copy = malloc(size + 1);
    require(copy);
    neap_records_view view = {.count = 1};
    assert_int_equal(neap_records_open(&view, memcpy(copy + 1, bytes, size), size), NEAP_BAD_DATA);
    assert_int_equal(neap_records_view_count(&view), 0);
    assert_null(neap_records_view_get(&view, 0, NULL));
    free(copy);
}

static void assert_record(const neap_records_view *view, uint32_t index, const void *bytes, size_t size) {
    size_t found;
    const void *record = neap_records_view_get(view, index, &found);
    require(record);
    assert_int_equal(found, size);
    assert_memory_equal(record, bytes, size);
}

TEST(the_writer_gives_the_fixture_from_any_buffer_compacted_or_not) {
    fixture expected = read_fixture(FIXTURES[0]);
    for (size_t capacity = 100; capacity < MIB; capacity *= 30) {
        neap_records records;
        init_records(&records, capacity);
        add_filled(&records, 80, 1, 0xEE); // leaves dirt where the padding will be
        neap_records_reset(&records);
        memcpy(add_filled(&records, 4, 1, 0), "jump", 4);
        add_filled(&records, 9, 1, 's');
        add_filled(&records, 1, 1, 'a');
        add_filled(&records, 0, 1, 0);
        memcpy(add_filled(&records, 8, 8, 0), NUMBERS, 8);
        neap_records_remove(&records, 1);
        for (int round = 0; round < 2; round++) {
            fixture out;
            memset(out.bytes, 0xEE, sizeof out.bytes);
            require_ok(neap_records_pack(&records, out.bytes + 1, 44, &out.size));
            assert_int_equal(out.size, expected.size);
            assert_memory_equal(out.bytes + 1, expected.bytes, expected.size);
            neap_records_compact(&records);
        }
        neap_records_destroy(&records);
    }
}

TEST(the_fixtures_open_in_place_at_any_address) {
    for (size_t i = 0; i < 16; i++) {
        fixture it = read_fixture(FIXTURES[i % 2]);
        unsigned char *bytes = memmove(it.bytes + i / 2, it.bytes, it.size);
        neap_records_view view;
        require_ok(neap_records_open(&view, bytes, it.size));
        assert_int_equal(neap_records_view_count(&view), 5);
        assert_ptr_equal(neap_records_view_get(&view, 0, NULL), bytes + (i % 2 ? 12 : 8));
        assert_record(&view, 0, "jump", 4);
        assert_null(neap_records_view_get(&view, 1, NULL));
        assert_record(&view, 2, "a", 1);
        assert_record(&view, 3, "", 0);
        assert_record(&view, 4, NUMBERS, 8);
        uint32_t index = 1;
        assert_ptr_equal(neap_records_view_next(&view, &index, NULL), neap_records_view_get(&view, 2, NULL));
        assert_int_equal(index, 2);
        assert_null(neap_records_view_next(&view, &(uint32_t){5}, NULL));
    }
}

TEST(a_copying_read_copies_all_or_nothing) {
    fixture it = read_fixture(FIXTURES[0]);
    neap_records_view view;
    require_ok(neap_records_open(&view, it.bytes, it.size));
    uint64_t out = 0;
    size_t size;
    assert_int_equal(neap_records_view_read(&view, 1, &out, 8, &size), NEAP_BAD_ARGUMENT);
    assert_int_equal(neap_records_view_read(&view, 4, &out, 7, &size), NEAP_NO_MEMORY);
    assert_int_equal(size, 8);
    assert_int_equal(out, 0);
    require_ok(neap_records_view_read(&view, 4, &out, 8, NULL));
    assert_memory_equal(&out, NUMBERS, 8);
    require_ok(neap_records_view_read(&view, 3, NULL, 0, &size));
    assert_int_equal(size, 0);
}

TEST(any_other_size_or_header_is_bad_data) {
    assert_int_equal(neap_records_open(&(neap_records_view){0}, NULL, 8), NEAP_BAD_DATA);
    for (size_t i = 0; i < COUNT_OF(FIXTURES); i++) {
        const fixture good = read_fixture(FIXTURES[i]);
        for (size_t size = 0; size <= good.size + 1; size++)
            if (size != good.size)
                assert_bad(good.bytes, size);
        for (size_t at = 0; at < 8 + 4 * i; at++) {
            for (unsigned change = 1; change < 256; change++) {
                fixture it = good;
                it.bytes[at] ^= (unsigned char)change;
                assert_bad(it.bytes, it.size);
            }
        }
    }
}

TEST(an_entry_out_of_range_or_out_of_order_is_bad_data) {
    const struct {
        size_t fixture, at, size;
        const char *entry;
    } cases[] = {
        {0, 24, 4, "\x07\0\x04\0"},               // starts in the header
        {0, 24, 4, "\x08\0\x05\0"},               // overlaps the next
        {0, 24, 4, "\x0D\0\0\0"},                 // comes after the next
        {0, 28, 4, "\0\0\x01\0"},                 // removed, with a length
        {0, 40, 4, "\x10\0\x09\0"},               // ends in the table
        {0, 40, 4, "\x10\0\x07\0"},               // ends short of the table
        {0, 40, 4, "\xFF\xFF\x19\0"},             // ends at the table, modulo 2^16
        {1, 64, 8, "\xFF\xFF\xFF\xFF\x21\0\0\0"}, // ends at the table, modulo 2^32
        {1, 32, 8, "\x0C\0\0\0\xF8\xFF\xFF\xFF"}, // ends before the next, modulo 2^32
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        fixture it = read_fixture(FIXTURES[cases[i].fixture]);
        memcpy(it.bytes + cases[i].at, cases[i].entry, cases[i].size);
        assert_bad(it.bytes, it.size);
    }
}

TEST(a_full_packet_costs_8_bytes_and_4_a_record) {
    neap_records records;
    init_records(&records, 1200);
    assert_int_equal(neap_records_packed_size(&records), 8);
    while (neap_records_add(&records, 145, 1, NULL)) {
    }
    assert_int_equal(neap_records_count(&records), 8);
    assert_int_equal(neap_records_packed_size(&records), 1200);
    neap_records_destroy(&records);
}

TEST(fields_widen_past_65535_bytes) {
    static unsigned char out[70000];
    for (size_t extra = 0; extra < 2; extra++) {
        neap_records records;
        neap_records_view view;
        size_t written, size = 65535 - 12 + extra;
        init_records(&records, sizeof out);
        unsigned char *record = add_filled(&records, size, 1, 3);
        require_ok(neap_records_pack(&records, out, sizeof out, &written));
        assert_int_equal(written, extra ? 65544 : 65535);
        assert_memory_equal(out, extra ? "nr\1\4\1\0\0\0\x08\0\1\0" : "nr\1\2\1\0\xFF\xFF\3\3\3\3", 12);
        require_ok(neap_records_open(&view, out, written));
        assert_record(&view, 0, record, size);
        neap_records_destroy(&records);
    }
}

TEST(pack_writes_nothing_to_a_short_or_overlapping_buffer) {
    unsigned char buffer[100];
    memset(buffer, 0xEE, sizeof buffer);
    neap_records records;
    require_ok(neap_records_init(&records, &(neap_desc){.buffer = buffer + 30, .size = 40}));
    add_filled(&records, 18, 1, 1);
    size_t written = 1;
    assert_int_equal(neap_records_pack(&records, buffer, 29, &written), NEAP_NO_MEMORY);
    assert_int_equal(written, 0);
    assert_int_equal(neap_records_pack(&records, buffer + 1, 30, NULL), NEAP_BAD_ARGUMENT);
    assert_int_equal(neap_records_pack(&records, buffer + 69, 30, NULL), NEAP_BAD_ARGUMENT);
    assert_int_equal(neap_records_pack(&records, NULL, 30, NULL), NEAP_BAD_ARGUMENT);
    assert_true(is_filled_with(buffer, 30, 0xEE) && is_filled_with(buffer + 70, 30, 0xEE));
    require_ok(neap_records_pack(&records, buffer, 100, NULL));
    require_ok(neap_records_pack(&records, buffer + 70, 30, NULL));
    neap_records_destroy(&records);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_writer_gives_the_fixture_from_any_buffer_compacted_or_not),
        cmocka_unit_test(the_fixtures_open_in_place_at_any_address),
        cmocka_unit_test(a_copying_read_copies_all_or_nothing),
        cmocka_unit_test(any_other_size_or_header_is_bad_data),
        cmocka_unit_test(an_entry_out_of_range_or_out_of_order_is_bad_data),
        cmocka_unit_test(a_full_packet_costs_8_bytes_and_4_a_record),
        cmocka_unit_test(fields_widen_past_65535_bytes),
        cmocka_unit_test(pack_writes_nothing_to_a_short_or_overlapping_buffer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
