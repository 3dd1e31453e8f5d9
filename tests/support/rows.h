// A tree of budgets as a list of its rows.
#ifndef NEAP_TESTS_ROWS_H
#define NEAP_TESTS_ROWS_H

#include "support/test.h"

#include <neap/budgets.h>
#include <string.h>

typedef struct {
    size_t count;
    neap_budget rows[16];
    char outline[256]; ///< such as "level .bullets", with a dot for each level of depth
} budget_rows;

static inline bool keep_row(const neap_budget *row, void *user) {
    budget_rows *list = user;
    require(list->count < COUNT_OF(list->rows));
    size_t length = strlen(list->outline);
    snprintf(list->outline + length, sizeof list->outline - length, "%s%.*s%s", length ? " " : "",
             (int)row->depth, ".....", row->name);
    list->rows[list->count++] = *row;
    return true;
}

static inline budget_rows rows_of(const neap_budgets *budgets) {
    budget_rows list = {0};
    assert_true(neap_budgets_walk(budgets, keep_row, &list));
    return list;
}

#define assert_outline(budgets, expected)                                                                    \
    do {                                                                                                     \
        budget_rows listed = rows_of(budgets);                                                               \
        assert_string_equal(listed.outline, expected);                                                       \
    } while (0)

#endif
