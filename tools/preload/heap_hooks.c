// Logs heap calls. Only a thread's outermost one counts, so the malloc inside operator new does not.
#include "routes.h"
#include "send.h"
#include "stack.h"
#include "text.h"
#include "unwind.h"

// Where the thread's last logged call went on to the real function; 0 once that has returned.
static THREAD_LOCAL uintptr_t outer_call;
static THREAD_LOCAL const route *outer_route;

static __attribute__((noinline)) void note_forwarding(void) {
    static atomic_bool is_noted;
    if (!is_noted && !atomic_exchange(&is_noted, true))
        SEND_BLIND_SPOT(NOT_BLIND_IF_INLINED, "");
}

static inline bool is_logged(const hooked_call *call) {
    if (!is_recording())
        return false;
    if (!outer_call || !is_inside(call, outer_call))
        return true;
    if (is_patched(outer_route) && !is_patched(call->route))
        note_forwarding();
    return false;
}

static inline uint32_t ns_between(uint64_t start, uint64_t end) {
    return ticks_to_ns(&process->ticks, end - start, NS_PENDING - 1);
}

static inline void run(hooked_call *call) {
    outer_route = call->route;
    forward(call, &outer_call);
    outer_call = 0;
}

// Fills in the stack, the duration and the result, and returns the ticks at the call's end.
static inline __attribute__((always_inline)) uint64_t run_with_stack(hooked_call *call, call_message *sent) {
    sent->stack = stack_key(frame_of(call));
    uint64_t start = ticks_about_now();
    run(call);
    uint64_t end = ticks_now();
    sent->ns = ns_between(start, end);
    sent->address = call->result;
    return end;
}

// False if the product overflows.
static inline bool read_size(const hooked_call *call, uint64_t *size) {
    const hook *shape = call->route->hook;
    *size = call->arguments[shape->size - 1];
    return !shape->count || !__builtin_mul_overflow(*size, call->arguments[shape->count - 1], size);
}

// memalign rounds up an alignment that is no power of two.
static uint32_t read_align_shift(const hooked_call *call) {
    uint8_t place = call->route->hook->align;
    uint64_t align = place == ALIGN_TO_PAGE ? page_bytes() : call->arguments[place - 1];
    return (uint32_t)(align > 1 ? 65 - (uint64_t)__builtin_clzll(align - 1) : align);
}

static bool log_alloc(hooked_call *call) {
    call_message sent = {0};
    if (!is_logged(call) || !read_size(call, &sent.size))
        return false;
    const hook *shape = call->route->hook;
    sent.align_shift = shape->align ? read_align_shift(call) : 0;
    uint64_t end = run_with_stack(call, &sent);
    if (shape->result)
        sent.address = (int)call->result == 0 ? *(const uintptr_t *)call->arguments[shape->result - 1] : 0;
    if (sent.address)
        send_call(MESSAGE_ALLOC, sent, end);
    return true;
}

static bool log_resize(hooked_call *call) {
    uintptr_t block = call->arguments[0];
    if (!block)
        return log_alloc(call);
    call_message sent = {0};
    if (!is_logged(call) || !read_size(call, &sent.size))
        return false;
    send_call(MESSAGE_RESIZE_BEGIN, (call_message){.address = block}, ticks_now());
    uint64_t end = run_with_stack(call, &sent);
    if (sent.address || sent.size == 0)
        send_call(MESSAGE_RESIZE_DONE, sent, end);
    else
        send_call(MESSAGE_RESIZE_FAILED, (call_message){.address = block}, end);
    return true;
}

// A free goes without a stack, which would double the cost of recording: its block has that of its alloc.
static bool log_free(hooked_call *call) {
    uintptr_t block = call->arguments[0];
    lane *held = block && is_logged(call) ? take_lane(1) : NULL;
    if (!held)
        return false;
    const ring *shared = process->ring;
    uint32_t pending = lane_pending_ns(held);
    cell *sent = lane_put_call(held, MESSAGE_FREE,
                               (call_message){.address = block, .ns = pending, .thread = this_thread.number});
    uint64_t start = ticks_now();
    lane_publish(held, &this_thread.writer, 1, start);
    run(call);
    uint32_t ns = ns_between(start, ticks_about_now());
    if (process->ring == shared) // a crash handler may have forked inside the call
        cell_settle(sent, pending, ns);
    return true;
}

// Only the result tells the size.
static bool log_copy(hooked_call *call) {
    if (!is_logged(call))
        return false;
    call_message sent = {0};
    uint64_t end = run_with_stack(call, &sent);
    if (sent.address) {
        sent.size = strlen((const char *)sent.address) + 1;
        send_call(MESSAGE_ALLOC, sent, end);
    }
    return true;
}

bool is_heap_hook(const hook *watched) {
    return watched->handle == log_alloc || watched->handle == log_copy || watched->handle == log_resize ||
           watched->handle == log_free;
}

// ---- Names -----------------------------------------------------------------------------------------------

#define ALLOC(text, ...)                                                                                     \
    { .name = text, .handle = log_alloc, __VA_ARGS__ }
#define RESIZE(text, ...)                                                                                    \
    { .name = text, .handle = log_resize, __VA_ARGS__ }
#define FREE(text)                                                                                           \
    { .name = text, .handle = log_free }

static const hook malloc_family[] = {
    ALLOC("malloc", .size = 1),
    ALLOC("calloc", .count = 1, .size = 2),
    ALLOC("aligned_alloc", .align = 1, .size = 2),
    ALLOC("memalign", .align = 1, .size = 2),
    ALLOC("posix_memalign", .result = 1, .align = 2, .size = 3),
    ALLOC("valloc", .size = 1, .align = ALIGN_TO_PAGE),
    ALLOC("pvalloc", .size = 1, .align = ALIGN_TO_PAGE),
    RESIZE("realloc", .size = 2),
    RESIZE("reallocarray", .count = 2, .size = 3),
    FREE("free"),
    FREE("free_sized"),
    FREE("free_aligned_sized"),
    {0},
};

// What follows "new" and "delete" in the names of the Itanium ABI.
static const hook new_forms[] = {
    ALLOC("", .size = 1),
    ALLOC("RKSt9nothrow_t", .size = 1),
    ALLOC("St11align_val_t", .size = 1, .align = 2),
    ALLOC("St11align_val_tRKSt9nothrow_t", .size = 1, .align = 2),
    {0},
};

static const hook delete_forms[] = {
    FREE(""),
    FREE("m"),
    FREE("RKSt9nothrow_t"),
    FREE("St11align_val_t"),
    FREE("mSt11align_val_t"),
    FREE("St11align_val_tRKSt9nothrow_t"),
    {0},
};

static const hook jemalloc_extras[] = {
    ALLOC("mallocx", .size = 1), RESIZE("rallocx", .size = 2), FREE("dallocx"), FREE("sdallocx"), {0},
};

static const hook mimalloc_extras[] = {
    ALLOC("zalloc", .size = 1),
    ALLOC("malloc_small", .size = 1),
    ALLOC("zalloc_small", .size = 1),
    ALLOC("mallocn", .count = 1, .size = 2),
    ALLOC("malloc_aligned", .size = 1, .align = 2),
    ALLOC("zalloc_aligned", .size = 1, .align = 2),
    ALLOC("calloc_aligned", .count = 1, .size = 2, .align = 3),
    ALLOC("new", .size = 1),
    ALLOC("new_nothrow", .size = 1),
    ALLOC("new_n", .count = 1, .size = 2),
    ALLOC("new_aligned", .size = 1, .align = 2),
    ALLOC("new_aligned_nothrow", .size = 1, .align = 2),
    ALLOC("heap_malloc", .size = 2),
    ALLOC("heap_zalloc", .size = 2),
    ALLOC("heap_calloc", .count = 2, .size = 3),
    ALLOC("heap_malloc_aligned", .size = 2, .align = 3),
    RESIZE("rezalloc", .size = 2),
    RESIZE("reallocn", .count = 2, .size = 3),
    RESIZE("realloc_aligned", .size = 2),
    FREE("free_size"),
    FREE("free_aligned"),
    FREE("free_size_aligned"),
    {0},
};

// A sanitizer's own versions of these take their blocks from its heap without a call of malloc.
static const hook string_copies[] = {
    {.name = "strdup", .handle = log_copy},
    {.name = "strndup", .handle = log_copy},
    {.name = "__strdup", .handle = log_copy},
    {.name = "__strndup", .handle = log_copy},
    {0},
};

void add_heap_hooks(void) {
    // glibc, jemalloc as C and as Rust name it, mimalloc, tcmalloc, rpmalloc and oneTBB.
    static const char *const prefixes[] = {"", "__libc_", "je_", "_rjem_", "mi_", "tc_", "rp", "scalable_"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        add_hooks(prefixes[i], malloc_family);
    add_hooks("", jemalloc_extras);
    add_hooks("je_", jemalloc_extras);
    add_hooks("_rjem_", jemalloc_extras);
    add_hooks("mi_", mimalloc_extras);
    add_hooks(SANITIZER_PREFIX, string_copies);
    add_hooks("_Znwm", new_forms);
    add_hooks("_Znam", new_forms);
    add_hooks("_ZdlPv", delete_forms);
    add_hooks("_ZdaPv", delete_forms);
}
