// Names call stacks by keys, and tells the recorder of each new stack and module.
#ifndef NEAP_TOOLS_PRELOAD_STACK_H
#define NEAP_TOOLS_PRELOAD_STACK_H

#include "call.h"

/// The key of the stack from the call's caller outwards.
uint64_t stack_key(const hooked_call *call);

/// Sends a module before any stack needs it. The executable must be the first.
void announce_module(const void *handle);

/// Call it once a module is unloaded: another may get its handle and its addresses.
void forget_module(const void *handle, uintptr_t start, uintptr_t end);

#endif
