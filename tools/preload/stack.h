// Names call stacks by keys, and tells the recorder of each new stack and module.
#ifndef NEAP_TOOLS_PRELOAD_STACK_H
#define NEAP_TOOLS_PRELOAD_STACK_H

#include "send.h"
#include "unwind.h"

/// Sends the frame's stack, unless the large table of keys has it.
void introduce_stack(uint64_t key, const void *frame);

/// The key of the stack from the frame's caller outwards, which the recorder then knows.
static inline uint64_t stack_key(const void *frame) {
    uint64_t unloads = process->unloads;
    uint64_t key = key_add(key_add(KEY_SEED, unloads),
                           neap_hash_walk(this_walker(), frame, this_thread.number, unloads));
    if (!LIKELY(process->recent_stacks[key % RECENT_STACKS] == key))
        introduce_stack(key, frame);
    return key;
}

/// Sends a module before any stack needs it. The executable must be the first.
void announce_module(const void *handle);

/// Says where a module lies, for the page faults in its code. The trace only gets it if it has any.
void send_mapping(const void *handle);

/// Call it once a module is unloaded: another may get its handle and its addresses.
void forget_module(const void *handle, uintptr_t start, uintptr_t end);

#endif
