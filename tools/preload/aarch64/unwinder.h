// Walks a stack on AArch64 Linux, with the functions that src/trace/x86_64/unwinder.h describes.
#ifndef NEAP_TOOLS_PRELOAD_AARCH64_UNWINDER_H
#define NEAP_TOOLS_PRELOAD_AARCH64_UNWINDER_H

#include <stdatomic.h>
#include <stdint.h>

enum { RULE_SETS = 1 << 15 };

/// For all threads. All zeros at first.
typedef struct {
    _Atomic uint64_t rules[RULE_SETS][2]; ///< return addresses, with what is known of each in its low bits
} unwinder_state;

/// This unwinder keeps nothing for a thread.
typedef char stack_extent;

typedef struct {
    unwinder_state *state;
    stack_extent *readable;
} stack_walker;

// A walk begins at `record`, where a function has saved x29 and its return address.

unsigned neap_walk_stack(stack_walker walker, const void *record, uintptr_t *addresses, unsigned most);
uint64_t neap_hash_walk(stack_walker walker, const void *record, uint32_t thread, uint64_t unloads);
void neap_forget_rules(unwinder_state *state, uintptr_t start, uintptr_t end);

#endif
