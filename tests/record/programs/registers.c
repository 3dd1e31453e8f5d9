// Calls its own allocator as a compiler may that sees its code: with an unaligned stack, and with values left
// in the registers that it does not use.
#include "subject.h"

#include <stdint.h>

uint64_t sum_of_kept_registers(void);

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

int main(void) {
    CHECK(sum_of_kept_registers() == 4242 + 10);
}
