// Which block an address belongs to, as blocks come, move and go.
#include "record/block_index.h"
#include "support/test.h"

static block_index blocks;

static void send(message_kind kind, uint64_t address, uint64_t size, uint64_t stack) {
    block_index_add_call(&blocks, kind,
                         &(call_message){.address = address, .size = size, .stack = stack, .thread = 1});
}

static void assert_block(uint64_t address, uint64_t size, uint64_t stack) {
    assert_int_equal(block_index_find(&blocks, address - 1), 0);
    assert_int_equal(block_index_find(&blocks, address), stack);
    assert_int_equal(block_index_find(&blocks, address + size - 1), stack);
    assert_int_equal(block_index_find(&blocks, address + size), 0);
}

TEST(a_block_is_found_from_its_first_byte_to_its_last_until_it_is_freed) {
    block_index_init(&blocks);
    for (uint64_t size = 4095; size <= 4096; size++) {
        send(MESSAGE_ALLOC, 0x10000, size, 7);
        assert_block(0x10000, size, 7);
        send(MESSAGE_FREE, 0x10000, 0, 0);
        assert_block(0x10000, size, 0);
    }
    block_index_destroy(&blocks);
}

TEST(large_blocks_outlast_any_number_of_other_calls) {
    block_index_init(&blocks);
    for (uint64_t i = 1; i <= 1000; i++) {
        send(MESSAGE_ALLOC, i << 20, 5000, i);
        send(MESSAGE_ALLOC, (i << 20) + 8000, 16, 9999);
    }
    for (uint64_t i = 1; i <= 1000; i++)
        assert_block(i << 20, 5000, i);
    block_index_destroy(&blocks);
}

TEST(a_resize_moves_the_block_unless_it_fails) {
    block_index_init(&blocks);
    send(MESSAGE_ALLOC, 0x10000, 5000, 7);
    send(MESSAGE_RESIZE_BEGIN, 0x10000, 0, 0);
    send(MESSAGE_RESIZE_FAILED, 0x10000, 0, 0);
    assert_block(0x10000, 5000, 7);
    send(MESSAGE_RESIZE_BEGIN, 0x10000, 0, 0);
    send(MESSAGE_RESIZE_DONE, 0x20000, 9000, 8);
    assert_block(0x10000, 5000, 0);
    assert_block(0x20000, 9000, 8);
    block_index_destroy(&blocks);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_block_is_found_from_its_first_byte_to_its_last_until_it_is_freed),
        cmocka_unit_test(large_blocks_outlast_any_number_of_other_calls),
        cmocka_unit_test(a_resize_moves_the_block_unless_it_fails),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
