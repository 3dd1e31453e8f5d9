// The entry points, which C cannot write: they keep every register, and may end in a jump.
#include "routes.h"

_Static_assert(sizeof(route) == 40 && offsetof(route, target) == 8, "as the assembly has it");
_Static_assert(offsetof(hooked_call, route) == 136 && sizeof(hooked_call) == 176, "likewise");

#define TEXT_(value) #value
#define TEXT(value) TEXT_(value)

// clang-format off
#define SYMBOL(name) ".globl " name "\n.hidden " name "\n" name ":\n"

__asm__(
    ".pushsection .text\n"

    // Moves x0 to x15 of the hooked_call at `base`.
    ".macro registers move, base\n"
    "    \\move x0, x1, [\\base]\n"
    "    \\move x2, x3, [\\base, 16]\n"
    "    \\move x4, x5, [\\base, 32]\n"
    "    \\move x6, x7, [\\base, 48]\n"
    "    \\move x8, x9, [\\base, 64]\n"
    "    \\move x10, x11, [\\base, 80]\n"
    "    \\move x12, x13, [\\base, 96]\n"
    "    \\move x14, x15, [\\base, 112]\n"
    ".endm\n"

    ".balign " TEXT(ENTRY_SIZE) "\n"
    SYMBOL("entry_points")
    ".cfi_startproc\n"
    ".set .Lroute, 0\n"
    ".rept " TEXT(ROUTE_COUNT) "\n"
    "    hint 34\n" // bti c
    "    adrp x16, routes + .Lroute\n"
    "    add x16, x16, :lo12:routes + .Lroute\n"
    "    b enter_hook\n"
    "    .set .Lroute, .Lroute + 40\n"
    ".endr\n"

    "enter_hook:\n"
    "    sub sp, sp, 176\n"
    "    .cfi_def_cfa_offset 176\n"
    "    stp x29, x30, [sp, 160]\n"
    "    .cfi_offset x29, -16\n"
    "    .cfi_offset x30, -8\n"
    "    add x29, sp, 160\n"
    "    registers stp, sp\n"
    "    stp x18, x16, [sp, 128]\n"
    "    mov x0, sp\n"
    "    ldr x16, [x16]\n"
    "    blr x16\n"
    "    tst w0, 0xff\n"
    "    registers ldp, sp\n"
    "    ldp x18, x16, [sp, 128]\n"
    "    b.eq 1f\n"
    "    ldp x0, x1, [sp, 144]\n"
    "1:  ldp x29, x30, [sp, 160]\n"
    "    add sp, sp, 176\n"
    "    .cfi_def_cfa_offset 0\n"
    "    .cfi_restore x29\n"
    "    .cfi_restore x30\n"
    "    b.eq 2f\n"
    "    ret\n"
    "2:  ldr x16, [x16, 8]\n"
    "    br x16\n"
    ".cfi_endproc\n"

    ".balign 16\n"
    SYMBOL("forward")
    ".cfi_startproc\n"
    "    stp x29, x30, [sp, -32]!\n"
    "    .cfi_def_cfa_offset 32\n"
    "    .cfi_offset x29, -32\n"
    "    .cfi_offset x30, -24\n"
    "    mov x29, sp\n"
    "    adr x16, forward_return\n"
    "    stp x19, x16, [sp, 16]\n"
    "    .cfi_offset x19, -16\n"
    "    str x29, [x1]\n"
    "    mov x19, x0\n"
    "    registers ldp, x19\n"
    "    ldp x18, x16, [x19, 128]\n"
    "    ldr x16, [x16, 8]\n"
    "    blr x16\n"
    SYMBOL("forward_return")
    "    stp x0, x1, [x19, 144]\n"
    "    ldr x19, [sp, 16]\n"
    "    ldp x29, x30, [sp], 32\n"
    "    .cfi_def_cfa_offset 0\n"
    "    .cfi_restore x19\n"
    "    .cfi_restore x29\n"
    "    .cfi_restore x30\n"
    "    ret\n"
    ".cfi_endproc\n"

    ".popsection\n");
// clang-format on
