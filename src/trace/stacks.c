// The system is asked about modules only without the output's lock, since a thread that holds the loader's
// lock may be reporting a block.
#include "stacks.h"

#include "../core/atomic.h"
#include "../core/inlining.h"
#include "../os/observers.h"
#include "output.h"

enum { KNOWN_MODULES = 256 };

typedef struct {
    uintptr_t start, end, bias;
    uint32_t number;
} known_module;

// Under the output's lock.
static struct {
    number_table numbers; // of stacks and modules
    uint32_t stack_count, module_count;
    known_module *known; // the executable, and then the others, of which the oldest makes way
    size_t known_count, next_known;
    // Read without the lock: the system's count, and one of all the times when addresses may have changed.
    alignas(8) uint64_t unloads, forgettings;
} own_stacks;

static uint32_t number_module(const os_module *module) {
    size_t length = neap_text_length_(module->path);
    uint64_t key = neap_hash_combine(neap_hash_bytes(module->path, length),
                                     neap_hash_bytes(module->build_id, module->build_id_size));
    uint32_t number = recall_number(own_stacks.numbers, key);
    if (number != 0)
        return number;
    unsigned char *at = encode_text(begin_output_record(RECORD_MODULE, PART_DETAILS), module->path, length);
    at = encode_number(at, 2 * module->build_id_size);
    for (size_t i = 0; i < 2 * module->build_id_size; i++)
        *at++ = (unsigned char)"0123456789abcdef"[module->build_id[i / 2] >> (i % 2 ? 0 : 4) & 15];
    end_output_record(PART_DETAILS, encode_text(at, "", 0));
    return remember_number(own_stacks.numbers, key, ++own_stacks.module_count);
}

static void add_known_module(const os_module *module) {
    if (own_stacks.next_known == KNOWN_MODULES)
        own_stacks.next_known = 1;
    own_stacks.known[own_stacks.next_known++] =
        (known_module){module->start, module->end, module->bias, number_module(module)};
    own_stacks.known_count = max_size(own_stacks.known_count, own_stacks.next_known);
}

static const known_module *known_module_at(uintptr_t return_address) {
    for (const known_module *each = own_stacks.known; each < own_stacks.known + own_stacks.known_count;
         each++)
        if (return_address > each->start && return_address <= each->end)
            return each;
    return NULL;
}

void neap_stacks_start(void *memory, size_t size, const os_module *executable) {
    size_t sets = 1;
    while (KNOWN_MODULES * sizeof(known_module) + 2 * sets * sizeof(number_set) <= size)
        sets *= 2;
    own_stacks.numbers = (number_table){memory, sets};
    own_stacks.known = (void *)(own_stacks.numbers.sets + sets);
    neap_forget_unwinding();
    fetch_add_u64(&own_stacks.forgettings, 1);
    own_stacks.stack_count = own_stacks.module_count = 0;
    own_stacks.known_count = own_stacks.next_known = 0;
    if (executable)
        add_known_module(executable);
}

void neap_stacks_heed_unloads(void) {
    uint64_t unloads = neap_os_unloads();
    if (unloads == load_relaxed_u64(&own_stacks.unloads) || !enter_output())
        return;
    own_stacks.known_count = own_stacks.next_known = min_size(own_stacks.known_count, 1);
    neap_forget_unwinding();
    fetch_add_u64(&own_stacks.forgettings, 1);
    store_relaxed_u64(&own_stacks.unloads, unloads);
    leave_output();
}

// Returns with the lock, or with false.
static bool meet_modules(const uintptr_t *addresses, unsigned depth) {
    if (!enter_output())
        return false;
    for (unsigned i = 0; i < depth; i++) {
        if (known_module_at(addresses[i]))
            continue;
        leave_output();
        os_module module;
        bool is_found = neap_os_find_module(addresses[i] - 1, &module);
        if (!enter_output())
            return false;
        if (is_found && !known_module_at(addresses[i]))
            add_known_module(&module);
    }
    return true;
}

// Under `neap record`, its library stands between malloc and the caller.
static unsigned drop_recorders_calls(uintptr_t *addresses, unsigned depth, const void *recorder) {
    const known_module *module = recorder ? known_module_at((uintptr_t)recorder) : NULL;
    unsigned kept = 0;
    for (unsigned i = 0; i < depth; i++)
        if (!module || known_module_at(addresses[i]) != module)
            addresses[kept++] = addresses[i];
    return kept;
}

static uint32_t write_stack(const uintptr_t *addresses, unsigned depth) {
    unsigned char *at = encode_number(begin_output_record(RECORD_STACK, PART_DETAILS), depth);
    for (unsigned i = 0; i < depth; i++) {
        const known_module *module = known_module_at(addresses[i]);
        at = encode_number(at, module ? module->number : 0);
        at = encode_number(at, addresses[i] - (module ? module->bias : 0));
    }
    end_output_record(PART_DETAILS, at);
    return ++own_stacks.stack_count;
}

static uint64_t key_of_stack(const neap_report *report) {
    uint64_t forgettings = load_relaxed_u64(&own_stacks.forgettings);
    return neap_hash_stack(report, forgettings) + forgettings;
}

static NEVER_INLINE bool enter_with_new_stack(const neap_report *report, uint32_t *number) {
    uintptr_t addresses[MAX_STACK_DEPTH];
    neap_stacks_heed_unloads();
    uint64_t key = key_of_stack(report);
    unsigned depth = neap_take_stack(report, addresses, MAX_STACK_DEPTH);
    const void *recorder = neap_recorder_of_reports();
    if (!meet_modules(addresses, depth))
        return false;
    depth = drop_recorders_calls(addresses, depth, recorder);
    *number = recall_number(own_stacks.numbers, key);
    if (*number == 0)
        *number = remember_number(own_stacks.numbers, key, write_stack(addresses, depth));
    return true;
}

bool neap_stacks_enter(const neap_report *report, uint32_t *number) {
    uint64_t key = key_of_stack(report);
    if (!enter_output())
        return false;
    *number = recall_number(own_stacks.numbers, key);
    if (NEAP_LIKELY_(*number != 0))
        return true;
    leave_output();
    return enter_with_new_stack(report, number);
}
