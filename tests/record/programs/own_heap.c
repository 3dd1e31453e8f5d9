// A game with a heap of its own, under the names in MALLOC and FREE. Frame 1 allocates once. With INLINED the
// game's call is inlined, and with UNPATCHABLE the heap starts with a loop.
#include "graphics.h"

#include <stddef.h>

void *MALLOC(size_t size);
void FREE(void *block);

__attribute__((used)) static const char error_start[] = "<jemalloc>: an error";
static _Alignas(16) char heap[1 << 20];
static size_t top;
static void *volatile sink;

__attribute__((unused)) static inline void *take(size_t size) {
    top += (size + 15) / 16 * 16;
    return heap + top - (size + 15) / 16 * 16;
}

#if defined(UNPATCHABLE) && defined(__aarch64__)
__asm__(
    ".pushsection .text\n.globl je_malloc\n.type je_malloc, %function\n"
    "je_malloc: subs w0, w0, 1\nb.gt je_malloc\nmov x0, 0\nret\n.size je_malloc, . - je_malloc\n.popsection");
#elif defined(UNPATCHABLE)
__attribute__((naked)) void *MALLOC(__attribute__((unused)) size_t size) {
    __asm__("nop\n1: dec %edi\njg 1b\nxor %eax, %eax\nret");
}
#else
__attribute__((noinline)) void *MALLOC(size_t size) {
    return take(size);
}
#endif

__attribute__((noinline)) void FREE(void *block) {
    sink = block;
}

static __attribute__((constructor)) void play(void) {
    end_frame();
#ifdef INLINED
    sink = take(40);
#else
    FREE(MALLOC(40));
#endif
    end_frame();
}

int main(void) {
    return 0;
}
