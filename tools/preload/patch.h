// Sends every call of a function to an entry point, by writing a jump over its first instructions. Each
// processor's folder has a patch.c.
#ifndef NEAP_TOOLS_PRELOAD_PATCH_H
#define NEAP_TOOLS_PRELOAD_PATCH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/// A stub is the code that goes with a patch. It lies at most STUB_REACH from the function's module.
enum { STUB_SIZE = 64, STUB_REACH = 1 << 29 };

typedef struct {
    uint8_t jump[8]; ///< to write over the function's start
    size_t jump_size;
    uintptr_t original; ///< in the stub: does what the function did
} patch;

/// Fills the stub, and leaves the function as it is. False if its first instructions cannot be moved safely.
bool plan_patch(const uint8_t *function, size_t size, uintptr_t entry, uint8_t stub[STUB_SIZE], patch *plan);

/// Whether the function returns at once.
bool is_empty_function(const uint8_t *function);

#endif
