#include "tools.h"

#include "../core/atomic.h"
#include "../os/os.h"

#include <string.h>

// ---- The sanitizers: weak references, which stay NULL in a program built without them --------------------

typedef void sanitizer_call(const volatile void *bytes, size_t size);

#ifdef __ELF__
#define SANITIZER_CALL(name, symbol)                                                                         \
    extern sanitizer_call name __asm__(symbol) __attribute__((__weak__, __visibility__("default")))
#else
#define SANITIZER_CALL(name, symbol) static sanitizer_call *const name = NULL
#endif

SANITIZER_CALL(neap_asan_poison, "__asan_poison_memory_region");
SANITIZER_CALL(neap_asan_unpoison, "__asan_unpoison_memory_region");
SANITIZER_CALL(neap_lsan_add_roots, "__lsan_register_root_region");
SANITIZER_CALL(neap_lsan_remove_roots, "__lsan_unregister_root_region");

// ---- Memcheck: client requests ---------------------------------------------------------------------------

// Valgrind watches for rotations that add up to nothing, then answers the request that a register points to.
// Memcheck numbers its first three as byte_state does. Other tools, and the processor, leave the answer 0.
enum { MEMCHECK_FIRST_REQUEST = 'M' << 24 | 'C' << 16 };

static bool tell_memcheck(const void *bytes, size_t size, byte_state state) {
    uintptr_t request[6] = {(uintptr_t)MEMCHECK_FIRST_REQUEST + state, (uintptr_t)bytes, size};
#if defined(__GNUC__) && defined(__x86_64__) && defined(__LP64__)
    uintptr_t answer = 0;
    __asm__ volatile("rolq $3, %%rdi; rolq $13, %%rdi; rolq $61, %%rdi; rolq $51, %%rdi; xchgq %%rbx, %%rbx"
                     : "+d"(answer)
                     : "a"(request)
                     : "cc", "memory");
#elif defined(__GNUC__) && defined(__aarch64__) && defined(__linux__)
    register uintptr_t answer __asm__("x3") = 0;
    register uintptr_t *asked __asm__("x4") = request;
    __asm__ volatile(
        "ror x12, x12, 3; ror x12, x12, 13; ror x12, x12, 51; ror x12, x12, 61; orr x10, x10, x10"
        : "+r"(answer)
        : "r"(asked)
        : "memory");
#else
    uintptr_t answer = 0;
    (void)request;
#endif
    return answer != 0;
}

// DHAT warns of each request that is not its own, so it must get none. Valgrind names its tool in LD_PRELOAD.
static bool is_memcheck_running(void) {
    enum { UNKNOWN, ABSENT, RUNNING };
    static uint32_t known;
    if (load_relaxed_u32(&known) == UNKNOWN) {
        const char *preloaded = neap_os_trusted_variable("LD_PRELOAD");
        bool is_dhat = preloaded && strstr(preloaded, "vgpreload_dhat");
        char byte = 0;
        store_relaxed_u32(&known, !is_dhat && tell_memcheck(&byte, 1, BYTES_INITIALISED) ? RUNNING : ABSENT);
    }
    return load_relaxed_u32(&known) == RUNNING;
}

bool neap_tools_are_running(void) {
    return neap_asan_poison || neap_lsan_add_roots || is_memcheck_running();
}

void neap_tools_mark(const void *bytes, size_t size, byte_state state) {
    if (neap_asan_poison)
        (state == BYTES_HIDDEN ? neap_asan_poison : neap_asan_unpoison)(bytes, size);
    else if (is_memcheck_running())
        tell_memcheck(bytes, size, state);
}

void neap_tools_add_roots(const void *pages, size_t size) {
    if (neap_lsan_add_roots)
        neap_lsan_add_roots(pages, size);
}

void neap_tools_remove_roots(const void *pages, size_t size) {
    if (neap_lsan_remove_roots)
        neap_lsan_remove_roots(pages, size);
}
