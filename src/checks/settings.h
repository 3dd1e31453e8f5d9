// Reads NEAP_CHECKS: groups of `[NAME, NAME:] WORD, WORD`, with semicolons between them.
#ifndef NEAP_SRC_CHECKS_SETTINGS_H
#define NEAP_SRC_CHECKS_SETTINGS_H

#include <neap/checks.h>

typedef struct {
    unsigned checks;
    uint64_t fail_at;
} check_settings;

/// What the environment asks of the allocator with this name. The first call complains of unknown words,
/// and has the program's exit complain of names that no call has asked for.
check_settings neap_check_settings_for(const char *name);

#endif
