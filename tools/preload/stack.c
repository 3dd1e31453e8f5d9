#include "stack.h"

// A key may be in either of two neighbouring slots.
static bool was_sent(uint64_t key) {
    return process->sent[key % SENT_KEYS] == key || process->sent[(key ^ 1) % SENT_KEYS] == key;
}

static void note_sent(uint64_t key) {
    atomic_store_explicit(&process->sent[(key ^ 1) % SENT_KEYS], process->sent[key % SENT_KEYS],
                          memory_order_release);
    atomic_store_explicit(&process->sent[key % SENT_KEYS], key, memory_order_release);
}

// ---- Modules ---------------------------------------------------------------------------------------------

// A module that gets the handle of one before it is announced, and so takes over the key.
static uint64_t key_of_handle(const void *handle) {
    return key_add(KEY_SEED, (uintptr_t)handle);
}

static atomic_bool *seen_flag(const void *handle) {
    return &process->seen_modules[key_of_handle(handle) % MODULE_FLAGS];
}

static __attribute__((noinline)) void send_description(message_kind kind, const void *handle) {
    module_message sent = {.key = key_of_handle(handle)};
    describe_module(handle, &sent);
    send_message(kind, &sent, offsetof(module_message, path) + strlen(sent.path) + 1);
}

static void send_module(uint64_t key, const void *handle) {
    send_description(MESSAGE_MODULE, handle);
    note_sent(key);
}

void send_mapping(const void *handle) {
    send_description(MESSAGE_MAPPING, handle);
}

void announce_module(const void *handle) {
    if (is_recording())
        send_module(key_of_handle(handle), handle);
}

static uint64_t module_key(const void *handle) {
    uint64_t key = key_of_handle(handle);
    atomic_store_explicit(seen_flag(handle), true, memory_order_relaxed);
    if (!was_sent(key))
        send_module(key, handle);
    return key;
}

// Only a module that was in a stack has left the key of a stack behind.
void forget_module(const void *handle, uintptr_t start, uintptr_t end) {
    neap_forget_rules(&process->unwinder, start, end);
    if (*seen_flag(handle))
        process->unloads++;
}

// ---- Stacks ----------------------------------------------------------------------------------------------

static __attribute__((noinline)) void send_stack(uint64_t key, const void *frame) {
    uintptr_t addresses[MAX_STACK_DEPTH];
    unsigned depth = unwind(frame, addresses);
    stack_message sent;
    sent.key = key;
    unsigned kept = 0;
    module_place module = {0};
    uint64_t key_of_module = 0;
    for (unsigned i = 0; i < depth; i++) {
        uintptr_t place = addresses[i] - 1;
        if (is_own(place))
            continue;
        if (place < module.start || place >= module.end) {
            module = find_module(place);
            key_of_module = module.handle ? module_key(module.handle) : 0;
        }
        sent.places[kept].module = key_of_module;
        sent.places[kept++].offset = addresses[i] - module.bias;
    }
    send_message(MESSAGE_STACK, &sent, offsetof(stack_message, places) + kept * sizeof *sent.places);
    note_sent(key);
}

void introduce_stack(uint64_t key, const void *frame) {
    if (!was_sent(key))
        send_stack(key, frame);
    atomic_store_explicit(&process->recent_stacks[key % RECENT_STACKS], key, memory_order_release);
    wait_for_loads(); // or the table's cache miss would count as the allocator's time
}
