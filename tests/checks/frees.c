// The check of frees, against a model that remembers every byte: whatever is split, merged, moved or reused,
// a write to freed bytes is found, and nothing else is.
#include "support/test.h"

#include <neap/neap.h>
#include <string.h>

enum { HEAP_SIZE = 1 << 18, MOST_BLOCKS = 150 };

static void count_misuse(const neap_misuse *misuse, void *count) {
    assert_int_equal(misuse->check, NEAP_CHECK_FREES);
    ++*(unsigned *)count;
}

TEST(a_write_to_any_freed_byte_is_found_once) {
    only_if(!NEAP_SANITIZED); // ASan would stop the write
    static alignas(64) unsigned char buffer[HEAP_SIZE];
    static bool is_freed[HEAP_SIZE];
    unsigned char *blocks[MOST_BLOCKS] = {0};
    size_t sizes[MOST_BLOCKS] = {0};
    unsigned reports = 0, writes = 0;
    neap_heap heap;
    neap_desc desc = {.buffer = buffer,
                      .size = HEAP_SIZE,
                      .checks = NEAP_CHECK_FREES,
                      .on_misuse = count_misuse,
                      .user = &reports};
    assert_int_equal(neap_heap_init(&heap, &desc), NEAP_OK);
    uint64_t seed = 1;
    for (int step = 0; step < 4000; step++) {
        size_t i = random_below(&seed, MOST_BLOCKS), size = 1 + random_below(&seed, 1500);
        if (blocks[i])
            memset(is_freed + (blocks[i] - buffer), true, sizes[i]);
        if (random_below(&seed, 2)) {
            neap_heap_free(&heap, blocks[i]);
            blocks[i] = NULL;
            continue;
        }
        blocks[i] = neap_heap_resize(&heap, blocks[i], sizes[i] = size, 16);
        require(blocks[i]);
        memset(blocks[i], 1, size);
        // What a block takes beyond its size is not known here, so the bytes near its end are left alone.
        size_t offset = (size_t)(blocks[i] - buffer), reach = size + 1100;
        memset(is_freed + offset, false, offset + reach < HEAP_SIZE ? reach : HEAP_SIZE - offset);

        size_t target = random_below(&seed, HEAP_SIZE / 2);
        if (is_freed[target]) {
            buffer[target] = 1;
            writes++;
        }
        assert_int_equal(neap_heap_validate(&heap), !is_freed[target]);
        assert_int_equal(reports, writes);
    }
    assert_true(writes > 100);
    neap_heap_destroy(&heap);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_write_to_any_freed_byte_is_found_once)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
