// Preloaded in front of a recorder, it times each of a game's heap calls, with all that the recorder does in
// it. Once METER_CALLS calls were made, it prints their mean CPU time and ends the game.
//
// The CPU time of a whole run would not do: these games do not repeat their work exactly, and differ from run
// to run by more than a recorder adds.
#include <dlfcn.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { CHECK_EVERY_NS = 200000, LONG_CALL_NS = 20000 };

static _Atomic int64_t total_ns, total_calls;

static _Thread_local __attribute__((tls_model("initial-exec"))) struct {
    int depth;
    int64_t ns, calls;                    // not yet in the totals
    int64_t checked_at, cpu_when_checked; // the thread's CPU clock is too slow to read at each call
} thread;

static int64_t read_clock(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

static void add_to_totals(void) {
    static int64_t limit;
    const char *setting = limit ? NULL : getenv("METER_CALLS");
    limit = setting ? strtoll(setting, NULL, 10) : limit;
    int64_t ns = atomic_fetch_add(&total_ns, thread.ns) + thread.ns;
    int64_t calls = atomic_fetch_add(&total_calls, thread.calls) + thread.calls;
    thread.ns = thread.calls = 0;
    if (limit && calls >= limit) {
        dprintf(STDOUT_FILENO, "\nns a call: %f\n", (double)ns / (double)calls);
        _exit(0);
    }
}

static int64_t begin(void) {
    if (thread.depth++)
        return 0;
    int64_t now = read_clock(CLOCK_MONOTONIC);
    if (now - thread.checked_at < CHECK_EVERY_NS)
        return now;
    add_to_totals();
    thread.cpu_when_checked = read_clock(CLOCK_THREAD_CPUTIME_ID);
    return thread.checked_at = read_clock(CLOCK_MONOTONIC);
}

// A long call may have slept or lost its core, and that time is taken off.
static void end(int64_t start) {
    if (--thread.depth)
        return;
    int64_t now = read_clock(CLOCK_MONOTONIC), ns = now - start;
    if (ns > LONG_CALL_NS) {
        int64_t cpu = read_clock(CLOCK_THREAD_CPUTIME_ID) - thread.cpu_when_checked;
        int64_t idle = now - thread.checked_at - cpu;
        ns -= idle < 0 ? 0 : idle;
        thread.checked_at = 0;
    }
    thread.ns += ns < 0 ? 0 : ns;
    thread.calls++;
}

typedef void *heap_function(uintptr_t first, uintptr_t second, uintptr_t third);

// dlsym frees the message of an earlier error, so free is looked up first of all.
static heap_function *next_free;

static void find_next(heap_function **next, const char *name) {
    if (!next_free)
        next_free = __extension__(heap_function *) dlsym(RTLD_NEXT, "free");
    *next = __extension__(heap_function *) dlsym(RTLD_NEXT, name);
}

// The symbol has no type. If it were a function's, neap would wrap it, and so stand in front of the meter.
#define METERED(name, is_free)                                                                               \
    __asm__(".pushsection .text\n.globl " #name "\n" #name ": jmp metered_" #name "\n.popsection");          \
    static heap_function *next_##name;                                                                       \
    __attribute__((used)) static void *metered_##name(uintptr_t first, uintptr_t second, uintptr_t third) {  \
        if (!next_##name)                                                                                    \
            find_next(&next_##name, #name);                                                                  \
        if (is_free && !first)                                                                               \
            return NULL;                                                                                     \
        int64_t start = begin();                                                                             \
        void *result = next_##name(first, second, third);                                                    \
        end(start);                                                                                          \
        return result;                                                                                       \
    }

METERED(malloc, 0)
METERED(calloc, 0)
METERED(realloc, 0)
METERED(posix_memalign, 0)
METERED(aligned_alloc, 0)
METERED(_Znwm, 0)
METERED(_Znam, 0)
METERED(_ZnwmRKSt9nothrow_t, 0)
METERED(_ZnwmSt11align_val_t, 0)
METERED(free, 1)
METERED(_ZdlPv, 1)
METERED(_ZdaPv, 1)
METERED(_ZdlPvm, 1)
METERED(_ZdaPvm, 1)
METERED(_ZdlPvSt11align_val_t, 1)
