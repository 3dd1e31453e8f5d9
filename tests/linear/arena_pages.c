// Arenas on OS pages: growth, trimming, lazy pages and huge pages.
#include "support/fixtures.h"

#include <unistd.h>

// A block of no bytes, to learn where an empty arena starts.
static unsigned char *init_on_pages(neap_arena *arena, neap_desc desc) {
    require_ok(neap_arena_init(arena, &desc));
    return filled_block(arena, 0, 1, 0);
}

TEST(growth_is_in_place_and_ends_at_max_size_to_the_byte) {
    neap_arena arena;
    unsigned char *base = init_on_pages(&arena, (neap_desc){.size = 100, .max_size = 1000001});
    for (size_t i = 0; i < 100; i++)
        assert_ptr_equal(filled_block(&arena, 10000, 1, (int)i), base + i * 10000);
    assert_null(neap_arena_alloc(&arena, 2, 1));
    assert_ptr_equal(filled_block(&arena, 1, 1, 0), base + 1000000);
    for (size_t i = 0; i < 100; i++)
        assert_true(is_filled_with(base + i * 10000, 10000, (int)i));
    assert_int_equal(neap_arena_stats(&arena).capacity, 1000001);
    neap_arena_destroy(&arena);
}

TEST(only_size_is_resident_at_init_and_growth_is_resident_when_granted) {
    neap_arena arena;
    unsigned char *base = init_on_pages(&arena, (neap_desc){.size = 256 * KIB, .max_size = 4 * MIB});
    assert_int_equal(resident_bytes(base, 4 * MIB), 256 * KIB);
    assert_ptr_equal(neap_arena_alloc(&arena, MIB, 1), base);
    assert_int_equal(resident_bytes(base, 4 * MIB), MIB);
    neap_arena_destroy(&arena);
}

TEST(the_last_block_grows_in_place_past_the_first_size) {
    neap_arena arena;
    unsigned char *base = init_on_pages(&arena, (neap_desc){.max_size = MIB});
    assert_ptr_equal(filled_block(&arena, 100, 1, 7), base);
    assert_ptr_equal(neap_arena_resize(&arena, base, 100, MIB, 1), base);
    base[MIB - 1] = 1;
    assert_true(is_filled_with(base, 100, 7));
    neap_arena_destroy(&arena);
}

TEST(an_arena_without_max_size_never_grows) {
    neap_arena arena;
    init_on_pages(&arena, (neap_desc){.size = 100});
    assert_null(neap_arena_alloc(&arena, 101, 1));
    neap_arena_destroy(&arena);
}

TEST(growth_needs_os_pages_and_a_max_size_above_size) {
    static char buffer[64];
    neap_arena arena;
    assert_int_equal(neap_arena_init(&arena, &(neap_desc){.buffer = buffer, .size = 64, .max_size = 128}),
                     NEAP_BAD_ARGUMENT);
    assert_int_equal(neap_arena_init(&arena, &(neap_desc){.size = 128, .max_size = 64}), NEAP_BAD_ARGUMENT);
    assert_int_equal(neap_arena_init(&arena, NULL), NEAP_BAD_ARGUMENT);
}

TEST(trim_gives_back_a_spike_and_spares_live_blocks) {
    neap_arena arena;
    unsigned char *base = init_on_pages(&arena, (neap_desc){.max_size = 4 * MIB});
    filled_block(&arena, 100, 1, 7);
    neap_mark mark = neap_arena_mark(&arena);
    filled_block(&arena, MIB - 100, 1, 8);
    assert_int_equal(neap_arena_trim(&arena, 0), 0);
    neap_arena_rewind(&arena, mark);

    assert_int_equal(neap_arena_trim(&arena, SIZE_MAX), 0);
    assert_int_equal(neap_arena_trim(&arena, 256 * KIB), 768 * KIB);
    assert_int_equal(resident_bytes(base, 4 * MIB), 256 * KIB);
    assert_int_equal(neap_arena_trim(&arena, 0), 256 * KIB - page_size());
    assert_int_equal(resident_bytes(base, 4 * MIB), page_size());
    assert_true(is_filled_with(base, 100, 7));
    assert_int_equal(neap_arena_stats(&arena).peak, MIB);
    neap_arena_destroy(&arena);
}

TEST(a_trimmed_arena_still_grants_its_whole_size) {
    neap_arena arena;
    unsigned char *base = init_on_pages(&arena, (neap_desc){.size = MIB + 1});
    assert_int_equal(neap_arena_trim(&arena, 0), MIB + page_size());
    assert_ptr_equal(filled_block(&arena, MIB + 1, 1, 1), base);
    assert_null(neap_arena_alloc(&arena, 1, 1));
    neap_arena_destroy(&arena);
}

TEST(trim_leaves_a_parents_memory_alone) {
    neap_arena parent, child;
    unsigned char *base = init_on_pages(&parent, (neap_desc){.size = MIB});
    require_ok(neap_arena_init(&child, &(neap_desc){.size = MIB, .parent = neap_arena_allocator(&parent)}));
    assert_int_equal(neap_arena_trim(&child, 0), 0);
    assert_int_equal(resident_bytes(base, MIB), MIB);
    neap_arena_destroy(&parent);
}

TEST(lazy_pages_become_resident_at_first_touch) {
    neap_arena arena;
    unsigned char *base = init_on_pages(&arena, (neap_desc){.size = MIB, .flags = NEAP_LAZY_PAGES});
    assert_ptr_equal(neap_arena_alloc(&arena, MIB, 1), base);
    assert_int_equal(resident_bytes(base, MIB), 0);
    base[MIB / 2] = 1;
    assert_int_equal(resident_bytes(base + MIB / 2, 1), page_size());
    neap_arena_destroy(&arena);
}

// Whether the kernel lists the mapping that starts at `start` as having asked for huge pages.
static bool asks_for_huge_pages(const void *start) {
    char heading[32], line[512];
    snprintf(heading, sizeof heading, "%zx-", (size_t)(uintptr_t)start);
    FILE *mappings = fopen("/proc/self/smaps", "r");
    require(mappings);
    bool is_inside = false, asks = false;
    while (fgets(line, sizeof line, mappings)) {
        is_inside |= strncmp(line, heading, strlen(heading)) == 0;
        if (is_inside && strncmp(line, "VmFlags:", 8) == 0) {
            asks = strstr(line, " hg") != NULL;
            break;
        }
    }
    fclose(mappings);
    return asks;
}

TEST(huge_pages_are_aligned_and_trimmed_whole) {
    neap_arena arena;
    unsigned char *base = init_on_pages(&arena, (neap_desc){.size = 5 * MIB, .flags = NEAP_HUGE_PAGES});
    assert_true(neap_is_aligned(base, 2 * MIB));
    assert_int_equal(neap_arena_stats(&arena).capacity, 5 * MIB);
    assert_int_equal(neap_arena_trim(&arena, 1), 4 * MIB);
    assert_ptr_equal(filled_block(&arena, 5 * MIB, 1, 1), base);
    neap_arena_destroy(&arena);
}

TEST(huge_pages_are_asked_of_the_kernel_again_after_a_trim) {
    only_if(!NEAP_EMULATED);
    if (access("/sys/kernel/mm/transparent_hugepage", F_OK) != 0) {
        print_message("This kernel has no transparent huge pages.\n");
        skip();
    }
    neap_arena arena;
    unsigned char *base = init_on_pages(&arena, (neap_desc){.size = 2 * MIB, .flags = NEAP_HUGE_PAGES});
    assert_true(asks_for_huge_pages(base));
    assert_int_equal(neap_arena_trim(&arena, 0), 2 * MIB);
    filled_block(&arena, 1, 1, 1);
    assert_true(asks_for_huge_pages(base));
    neap_arena_destroy(&arena);
}

TEST(destroy_gives_back_the_whole_reservation) {
    neap_arena arena;
    unsigned char *base = init_on_pages(&arena, (neap_desc){.size = 64 * KIB, .max_size = MIB});
    assert_true(is_mapped(base + MIB - page_size()));
    neap_arena_destroy(&arena);
    assert_false(is_mapped(base));
    assert_false(is_mapped(base + MIB - page_size()));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(growth_is_in_place_and_ends_at_max_size_to_the_byte),
        cmocka_unit_test(only_size_is_resident_at_init_and_growth_is_resident_when_granted),
        cmocka_unit_test(the_last_block_grows_in_place_past_the_first_size),
        cmocka_unit_test(an_arena_without_max_size_never_grows),
        cmocka_unit_test(growth_needs_os_pages_and_a_max_size_above_size),
        cmocka_unit_test(trim_gives_back_a_spike_and_spares_live_blocks),
        cmocka_unit_test(a_trimmed_arena_still_grants_its_whole_size),
        cmocka_unit_test(trim_leaves_a_parents_memory_alone),
        cmocka_unit_test(lazy_pages_become_resident_at_first_touch),
        cmocka_unit_test(huge_pages_are_aligned_and_trimmed_whole),
        cmocka_unit_test(huge_pages_are_asked_of_the_kernel_again_after_a_trim),
        cmocka_unit_test(destroy_gives_back_the_whole_reservation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
