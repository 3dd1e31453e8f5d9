// Names call stacks by keys, and tells the recorder of each new stack and module.
#ifndef NEAP_TOOLS_PRELOAD_STACK_H
#define NEAP_TOOLS_PRELOAD_STACK_H

#include "send.h"
#include "unwind.h"

/// Sends the call's stack, unless the large table of keys has it.
void introduce_stack(uint64_t key, const hooked_call *call);

/// The key of the stack from the call's caller outwards, which the recorder then knows.
static inline uint64_t stack_key(const hooked_call *call) {
    uint64_t key = key_add(key_add(KEY_SEED, process->unloads), hash_stack(call));
    if (!LIKELY(process->recent_stacks[key % RECENT_STACKS] == key))
        introduce_stack(key, call);
    return key;
}

/// Sends a module before any stack needs it. The executable must be the first.
void announce_module(const void *handle);

/// Says where a module lies, for the page faults in its code. The trace only gets it if it has any.
void send_mapping(const void *handle);

/// Call it once a module is unloaded: another may get its handle and its addresses.
void forget_module(const void *handle, uintptr_t start, uintptr_t end);

#endif
