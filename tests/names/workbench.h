// Builds the programs in programs/ in a scratch folder, records them, and judges the names of their sites.
#ifndef NEAP_TESTS_NAMES_WORKBENCH_H
#define NEAP_TESTS_NAMES_WORKBENCH_H

#include "../report/support/harness.h"

/// A test's set-up and tear-down: a scratch folder with a copy of the programs.
int enter_workbench(void **state);
#define NAMES_TEST(name) cmocka_unit_test_setup_teardown(name, enter_workbench, leave_scratch)

/// Runs a shell command, which must succeed.
void must(const char *format, ...) G_GNUC_PRINTF(1, 2);

/// Records ./game with these arguments into game.neap.
void record_game(const char *arguments);

/// Empties the name cache.
void forget_names(void);

/// The report must have a site in `function`, at the line of `file` that is marked "at: FUNCTION" without the
/// function's scopes.
void assert_site(json_t *report, const char *function, const char *file);

/// The report's notes, as one text that lasts until the next call.
const char *notes_of(json_t *report);

#endif
