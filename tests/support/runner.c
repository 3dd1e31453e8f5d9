#include "support/test.h"

#include <stdlib.h>
#include <string.h>

// Of all the groups so far.
static size_t started, failed, skipped, inapplicable;

void end_case_early(bool is_skipped) {
    ++*(is_skipped ? &skipped : &inapplicable);
    _skip(__FILE__, __LINE__);
    abort();
}

static int (*group_teardown)(void **);

// cmocka prints a group's failed teardown, but does not count it.
static int count_teardown(void **state) {
    failed++; // stays if an assertion leaves the teardown
    int result = group_teardown(state);
    failed -= result == 0;
    return result;
}

int run_cases(const char *group, const struct CMUnitTest *cases, size_t count, int (*setup)(void **),
              int (*teardown)(void **)) {
    const char *words = getenv("NEAP_TEST_CASE");
    struct CMUnitTest *chosen = calloc(count + 1, sizeof *chosen);
    if (!chosen)
        return EXIT_FAILURE;
    size_t chosen_count = 0;
    for (size_t i = 0; i < count; i++)
        if (!words || strstr(cases[i].name, words))
            chosen[chosen_count++] = cases[i];
    started += chosen_count;
    group_teardown = teardown;
    if (chosen_count != 0 &&
        _cmocka_run_group_tests(group, chosen, chosen_count, setup, teardown ? count_teardown : NULL) != 0)
        failed++;
    free(chosen);
    if (failed != 0)
        return EXIT_FAILURE;
    return skipped != 0 || inapplicable == started ? EXIT_SKIPPED : EXIT_SUCCESS;
}
