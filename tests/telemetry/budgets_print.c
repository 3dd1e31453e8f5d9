#include "support/fixtures.h"

#include <jansson.h>
#include <neap/neap.h>
#include <stdlib.h>

// The caller frees the text.
static char *print_tree(bool (*print)(const neap_budgets *, FILE *), const char *name) {
    neap_budgets tree;
    neap_arena level, inner, other, unlisted;
    neap_pool pool;
    require_ok(neap_budgets_init(&tree, 4, NULL));
    require_ok(neap_arena_init(&level, &(neap_desc){.name = "level", .size = MIB, .budgets = &tree}));
    require_ok(neap_arena_init(
        &inner, &(neap_desc){.name = name, .size = 4096, .parent = neap_arena_allocator(&level)}));
    neap_desc desc = {
        .name = "sparks", .parent = neap_arena_allocator(&inner), .fallback = neap_libc_allocator()};
    require_ok(neap_pool_init(&pool, neap_layout_of(512, 8), 2, &desc));
    require_ok(neap_arena_init(&other, &(neap_desc){.name = "other", .size = 2 * MIB, .budgets = &tree}));
    require_ok(neap_arena_init(&unlisted, &(neap_desc){.size = MIB, .budgets = &tree}));
    require(neap_pool_alloc_many(&pool, (void *[4]){0}, 4) && !neap_arena_alloc(&other, 3 * MIB, 1));

    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size), *full = fopen("/dev/full", "w");
    require(out && full);
    assert_true(print(&tree, out));
    assert_false(print(&tree, full));
    fclose(out);
    fclose(full);
    neap_budgets_destroy(&tree);
    neap_pool_destroy(&pool);
    neap_arena *arenas[] = {&inner, &level, &other, &unlisted};
    for (size_t i = 0; i < COUNT_OF(arenas); i++) // NOLINT(bugprone-sizeof-expression): of pointers
        neap_arena_destroy(arenas[i]);
    return text;
}

TEST(people_get_a_table_in_readable_units) {
    char *text = print_tree(neap_budgets_print, "in\x1b[2Jner");
    assert_string_equal(
        text, "   budget  resident      used      peak  overflow    advice\n"
              " 1.00 MiB  1.00 MiB  4.00 KiB  4.00 KiB         -  8.00 KiB  level (arena)\n"
              " 4.00 KiB  4.00 KiB  1.00 KiB  1.00 KiB         -  3.00 KiB    in?[2Jner (arena)\n"
              " 1.00 KiB  1.00 KiB  1.00 KiB  1.00 KiB  1.00 KiB  3.00 KiB      sparks (pool), 2 overflowed\n"
              " 2.00 MiB  2.00 MiB         -         -         -  6.00 MiB  other (arena), 1 refused\n"
              " 3.00 MiB  3.00 MiB  4.00 KiB  4.00 KiB  1.00 KiB  6.01 MiB  total, 2 overflowed, 1 refused\n"
              "1 more found the tree full. Give neap_budgets_init a capacity above 4.\n");
    free(text);
}

TEST(json_nests_the_children_and_keeps_a_name_as_text) {
    char *text = print_tree(neap_budgets_print_json, "\"]}\\\n");
    json_t *parsed = json_loads(text, JSON_REJECT_DUPLICATES, NULL), *sparks;
    const char *inner, *other;
    int total, left_out;
    require(json_unpack(parsed, "{s{si} si s[{s[{ss s[o!]}!]} {ss s[!]}!]}", "total", "budget", &total,
                        "left_out", &left_out, "budgets", "children", "name", &inner, "children", &sparks,
                        "name", &other, "children") == 0);
    assert_true(total == 3 * MIB && left_out == 1 && strcmp(inner, "\"]}\\\n") == 0 &&
                strcmp(other, "other") == 0);
    json_t *expected =
        json_pack("{ss ss si sb si si si si si si si si si si s[]}", "name", "sparks", "kind", "pool",
                  "depth", 2, "is_offsets", false, "item_size", 512, "budget", 1024, "resident", 1024, "used",
                  1024, "peak", 1024, "overflow_used", 1024, "overflow_peak", 1024, "overflows", 2,
                  "failures", 0, "advice", 3072, "children");
    if (!json_equal(sparks, expected))
        fail_msg("%s", text);
    json_decref(parsed);
    json_decref(expected);
    free(text);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(people_get_a_table_in_readable_units),
        cmocka_unit_test(json_nests_the_children_and_keeps_a_name_as_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
