// Calls its own allocator as a compiler may that sees its code: with an unaligned stack, and with values left
// in the registers that it does not use.
#include "subject.h"

#include <stdint.h>

uint64_t sum_of_kept_registers(void);

#ifdef __aarch64__
#define KEPT "x1, x7, x8, x9, x15, x18"

__asm__(".pushsection .text\n"
        ".type mi_malloc, %function\n"
        "mi_malloc: adr x0, mi_malloc\nret\n"
        ".size mi_malloc, . - mi_malloc\n"
        "sum_of_kept_registers: str x30, [sp, -16]!\n"
        ".irp kept, " KEPT "\n mov \\kept, 1\n.endr\n"
        ".irp kept, d0, d1, d16, d31\n fmov \\kept, x1\n.endr\n"
        "mov x0, 4242\nbl mi_malloc\nadr x2, mi_malloc - 4242\nsub x0, x0, x2\n"
        ".irp kept, " KEPT "\n add x0, x0, \\kept\n.endr\n"
        ".irp kept, d0, d1, d16, d31\n fmov x1, \\kept\nadd x0, x0, x1\n.endr\n"
        "ldr x30, [sp], 16\nret\n.popsection");
#else
#define KEPT "rcx, rsi, r8, r9, r10, r11"

__asm__(".pushsection .text\n"
        ".type mi_malloc, @function\n"
        "mi_malloc: lea mi_malloc(%rip), %rax\nret\n"
        ".size mi_malloc, . - mi_malloc\n"
        "sum_of_kept_registers:\n"
        ".irp kept, " KEPT ", rdx\n mov $1, %\\kept\n.endr\n"
        ".irp kept, xmm0, xmm1, xmm15\n movq %rcx, %\\kept\n.endr\n"
        "mov $4242, %edi\ncall mi_malloc\nmov %rdi, %rax\n"
        ".irp kept, " KEPT ", rdx\n add %\\kept, %rax\n.endr\n"
        ".irp kept, xmm0, xmm1, xmm15\n movq %\\kept, %rcx\nadd %rcx, %rax\n.endr\n"
        "ret\n.popsection");
#endif

int main(void) {
    CHECK(sum_of_kept_registers() == 4242 + 10);
}
