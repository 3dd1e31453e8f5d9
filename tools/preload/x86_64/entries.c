// The entry points, which C cannot write: they keep every register, and may end in a jump.
#include "routes.h"

_Static_assert(sizeof(route) == 40 && offsetof(route, target) == 8, "as the assembly has it");
_Static_assert(offsetof(hooked_call, route) == 64 && offsetof(hooked_call, rbp) == 80, "likewise");

#define TEXT_(value) #value
#define TEXT(value) TEXT_(value)

#pragma GCC diagnostic ignored "-Woverlength-strings"

// clang-format off
#define SYMBOL(name) ".globl " name "\n.hidden " name "\n" name ":\n"

__asm__(
    ".pushsection .text\n"

    // Moves the registers of a hooked_call, which is at `start` from `base`.
    ".macro registers move, start, base\n"
    "    .set .Lat, \\start\n"
    "    .irp register, rdi, rsi, rdx, rcx, r8, r9, rax, r10\n"
    "        \\move \\register, \\base\n"
    "        .set .Lat, .Lat + 8\n"
    "    .endr\n"
    ".endm\n"
    ".macro save register, base\n"
    "    mov %\\register, .Lat(%\\base)\n"
    ".endm\n"
    ".macro load register, base\n"
    "    mov .Lat(%\\base), %\\register\n"
    ".endm\n"

    // Signals leave the 128 bytes below rsp alone.
    ".balign " TEXT(ENTRY_SIZE) "\n"
    SYMBOL("entry_points")
    ".cfi_startproc\n"
    ".set .Lroute, 0\n"
    ".rept " TEXT(ROUTE_COUNT) "\n"
    "    endbr64\n"
    "    mov %r11, -16(%rsp)\n"
    "    lea routes + .Lroute(%rip), %r11\n"
    "    jmp enter_hook\n"
    "    .balign " TEXT(ENTRY_SIZE) "\n"
    "    .set .Lroute, .Lroute + 40\n"
    ".endr\n"

    "enter_hook:\n"
    "    push %rbp\n"
    "    .cfi_def_cfa_offset 16\n"
    "    .cfi_offset %rbp, -16\n"
    "    mov %rsp, %rbp\n"
    "    .cfi_def_cfa_register %rbp\n"
    "    sub $80, %rsp\n"
    "    registers save, -80, rbp\n"
    "    mov %r11, -16(%rbp)\n"
    "    mov %rsp, %rdi\n"
    "    and $-16, %rsp\n"
    "    call *(%r11)\n"
    "    test %al, %al\n"
    "    mov -16(%rbp), %r11\n"
    "    mov 8(%r11), %r11\n"
    "    mov %r11, -16(%rbp)\n" // the target takes the route's place
    "    registers load, -80, rbp\n"
    "    mov -8(%rbp), %r11\n"
    "    leave\n"
    "    .cfi_def_cfa %rsp, 8\n"
    "    .cfi_restore %rbp\n"
    "    jz 1f\n"
    "    ret\n"
    "1:  jmp *-24(%rsp)\n"
    ".cfi_endproc\n"

    ".balign 16\n"
    SYMBOL("forward")
    ".cfi_startproc\n"
    "    push %rbx\n"
    "    .cfi_def_cfa_offset 16\n"
    "    .cfi_offset %rbx, -16\n"
    "    mov %rsp, (%rsi)\n"
    "    mov %rdi, %rbx\n"
    "    mov 64(%rbx), %r11\n"
    "    registers load, 0, rbx\n"
    "    call *8(%r11)\n"
    SYMBOL("forward_return")
    "    mov %rax, 48(%rbx)\n"
    "    mov %rdx, 16(%rbx)\n" // the other half of a result
    "    pop %rbx\n"
    "    .cfi_def_cfa_offset 8\n"
    "    ret\n"
    ".cfi_endproc\n"

    ".popsection\n");
// clang-format on
