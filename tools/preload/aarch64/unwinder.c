// Nearly every function keeps a frame record: x29 points to its caller's x29 and its return address.
// Following those takes two loads a frame, but would pass over the caller of a function that keeps none. So a
// record is trusted only at a return address where the compiler's general unwinder, which reads .eh_frame,
// has once found the same caller. Any other stack is left to that unwinder, of which the library has a copy
// of its own.
#include "linux_abi.h"
#include "unwind.h"

// unwind.h above hides the compiler's header of that name.
typedef struct _Unwind_Context general_frame;
int _Unwind_Backtrace(int (*visit)(general_frame *frame, void *user), void *user);
uintptr_t _Unwind_GetIPInfo(general_frame *frame, int *was_interrupted);
uintptr_t _Unwind_GetCFA(general_frame *frame);
uintptr_t _Unwind_GetGR(general_frame *frame, int number);
enum { GO_ON = 0, STOP = 4 };

// That unwinder calls it, and the program may have replaced libc's.
char *strchr(const char *s, int c) {
    while (*s && *s != (char)c)
        s++;
    return *s == (char)c ? (char *)s : NULL;
}

enum { MAX_NESTING_BYTES = 1 << 20 };

// ---- What is known of a return address -------------------------------------------------------------------

typedef enum {
    NEEDS_TABLES,
    HAS_RECORD,
    LAST_FRAME, // a thread's or a fiber's first function
    DEAD_END    // code without tables, or the return from a signal's handler
} frame_rule;

enum { RULE_MASK = 3 };

static _Atomic uint64_t *set_of(unwinder_state *state, uintptr_t address) {
    return state->rules[(address >> 2 ^ address >> 17) % RULE_SETS];
}

static inline frame_rule rule_for(unwinder_state *state, uintptr_t address) {
    for (int way = 0; way < 2; way++) {
        uint64_t difference =
            atomic_load_explicit(&set_of(state, address)[way], memory_order_relaxed) ^ address;
        if (difference <= RULE_MASK)
            return (frame_rule)difference;
    }
    return NEEDS_TABLES;
}

static void learn(unwinder_state *state, uintptr_t address, frame_rule rule) {
    _Atomic uint64_t *set = set_of(state, address);
    if (rule_for(state, address) == rule || address & RULE_MASK)
        return;
    atomic_store_explicit(&set[1], atomic_load_explicit(&set[0], memory_order_relaxed), memory_order_relaxed);
    atomic_store_explicit(&set[0], address | rule, memory_order_relaxed);
}

void neap_forget_rules(unwinder_state *state, uintptr_t start, uintptr_t end) {
    for (size_t set = 0; set < RULE_SETS; set++)
        for (int way = 0; way < 2; way++) {
            uint64_t entry = atomic_load_explicit(&state->rules[set][way], memory_order_relaxed);
            if (entry > start && entry <= end + RULE_MASK)
                atomic_store_explicit(&state->rules[set][way], 0, memory_order_relaxed);
        }
}

// ---- Walking ---------------------------------------------------------------------------------------------

// A function's x29, and the address at which it will go on. That is also the layout of its callee's record.
typedef struct {
    uintptr_t x29, address;
} stack_frame;

// False ends the walk.
typedef bool frame_visitor(stack_frame frame, void *user);

// A saved address may be signed. xpaclri takes the signature off, and does nothing on older processors.
static inline stack_frame read_record(uintptr_t record) {
    stack_frame frame = *(const stack_frame *)record;
    __asm__("mov x30, %0\nhint 7\nmov %0, x30" : "+r"(frame.address) : : "x30");
    return frame;
}

typedef struct {
    unwinder_state *state;
    uintptr_t start;  // the frames up to this address are the library's own
    unsigned visited; // by the quick walk
    frame_visitor *visit;
    void *user;
    stack_frame last; // its address is 0 until the walk is past `start`
    uintptr_t last_sp;
    frame_rule ending;
} general_walk;

static frame_rule judge_last(const general_walk *walk, stack_frame caller, uintptr_t callers_sp) {
    uintptr_t record = walk->last.x29;
    if (record >= walk->last_sp && record < callers_sp && callers_sp - record >= sizeof(stack_frame)) {
        stack_frame saved = read_record(record);
        if (saved.x29 == caller.x29 && saved.address == caller.address)
            return HAS_RECORD;
    }
    return !caller.address && !record ? LAST_FRAME : NEEDS_TABLES;
}

static int take_general_frame(general_frame *found, void *user) {
    general_walk *walk = user;
    int was_interrupted;
    stack_frame frame = {_Unwind_GetGR(found, 29), _Unwind_GetIPInfo(found, &was_interrupted)};
    uintptr_t sp = _Unwind_GetCFA(found);
    if (was_interrupted)
        return STOP;
    if (walk->last.address)
        learn(walk->state, walk->last.address, judge_last(walk, frame, sp));
    else if (sp <= walk->start)
        return GO_ON;
    walk->last = frame;
    walk->last_sp = sp;
    if (frame.address && (walk->visited ? walk->visited-- : walk->visit(frame, walk->user)))
        return GO_ON;
    walk->ending = LAST_FRAME;
    return STOP;
}

static __attribute__((noinline)) frame_rule walk_by_tables(general_walk walk) {
    vector_registers saved;
    save_vector_registers(&saved);
    _Unwind_Backtrace(take_general_frame, &walk);
    restore_vector_registers(&saved);
    if (walk.ending == DEAD_END && walk.last.address)
        learn(walk.state, walk.last.address, DEAD_END);
    return walk.ending;
}

// Visits each frame once. Returns DEAD_END if there may be more that the visitor wanted, and else LAST_FRAME.
static inline __attribute__((always_inline)) frame_rule walk_frames(unwinder_state *state, const void *record,
                                                                    frame_visitor *visit, void *user) {
    stack_frame frame = read_record((uintptr_t)record);
    for (unsigned visited = 1; frame.address && visit(frame, user); visited++) {
        frame_rule rule = rule_for(state, frame.address);
        if (rule == NEEDS_TABLES)
            return walk_by_tables(
                (general_walk){state, (uintptr_t)record, visited, visit, user, .ending = DEAD_END});
        if (rule != HAS_RECORD)
            return rule;
        frame = read_record(frame.x29);
    }
    return LAST_FRAME;
}

// ---- The three uses --------------------------------------------------------------------------------------

typedef struct {
    uintptr_t *next, *end;
} address_list;

static bool list_frame(stack_frame frame, void *user) {
    address_list *list = user;
    *list->next++ = frame.address;
    return list->next < list->end;
}

unsigned neap_walk_stack(stack_walker walker, const void *record, uintptr_t *addresses, unsigned most) {
    address_list list = {addresses, addresses + most};
    walk_frames(walker.state, record, list_frame, &list);
    return (unsigned)(list.next - addresses);
}

typedef struct {
    uint64_t key;
    unsigned depth;
} stack_hash;

static bool hash_frame(stack_frame frame, void *user) {
    stack_hash *hash = user;
    hash->key = key_add(hash->key, frame.address);
    return ++hash->depth < MAX_STACK_DEPTH;
}

uint64_t neap_hash_walk(stack_walker walker, const void *record, uint32_t thread, uint64_t unloads) {
    (void)thread, (void)unloads;
    stack_hash hash = {KEY_SEED, 0};
    walk_frames(walker.state, record, hash_frame, &hash);
    return hash.key;
}

// Clears the address that is sought once it is found.
static bool seek_forward(stack_frame frame, void *sought) {
    uintptr_t *outer = sought;
    if (frame.address == (uintptr_t)forward_return && frame.x29 == *outer)
        *outer = 0;
    return *outer != 0;
}

// Where the walk cannot get as far as `outer`, a mark that is still in its place has to do.
bool is_inside(const hooked_call *call, uintptr_t outer) {
    if (outer - (uintptr_t)(call + 1) > MAX_NESTING_BYTES)
        return false;
    uintptr_t sought = outer;
    frame_rule ending = walk_frames(&process->unwinder, frame_of(call), seek_forward, &sought);
    const char *const *mark = &((const forward_frame *)outer)->mark;
    return !sought || (ending == DEAD_END && neap_os_is_readable((uintptr_t)mark) && *mark == forward_return);
}
