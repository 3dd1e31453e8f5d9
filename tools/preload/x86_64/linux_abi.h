// What the files of linux/ need to know of this processor.
#ifndef NEAP_TOOLS_PRELOAD_X86_64_LINUX_ABI_H
#define NEAP_TOOLS_PRELOAD_X86_64_LINUX_ABI_H

#include <elf.h>
#include <stdbool.h>
#include <sys/syscall.h>

enum { PAGE_BYTES = 4096 };

/// Returns the result, or minus an errno.
static inline long system_call(long number, const long arguments[6]) {
    register long r10 __asm__("r10") = arguments[3];
    register long r8 __asm__("r8") = arguments[4];
    register long r9 __asm__("r9") = arguments[5];
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(arguments[0]), "S"(arguments[1]), "d"(arguments[2]), "r"(r10), "r"(r8), "r"(r9)
                     : "rcx", "r11", "memory");
    return number;
}

/// The arguments are longs. Those left out are 0.
#define SYSTEM_CALL(name, ...) system_call(SYS_##name, (const long[6]){__VA_ARGS__})

/// Whether the relocation stores a symbol's address.
static inline bool is_address_relocation(uint64_t type) {
    return type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT || type == R_X86_64_64;
}

static inline bool is_copy_relocation(uint64_t type) {
    return type == R_X86_64_COPY;
}

/// Calls the function that picks an indirect one.
static inline void call_resolver(uintptr_t resolver) {
    ((uintptr_t(*)(void))resolver)();
}

/// Whether a signal's handler returns to this address.
static inline bool is_signal_return(uintptr_t address, uintptr_t restorer) {
    return address == restorer;
}

/// For around a call of libc, which may use the vector registers that the library's own code keeps.
typedef struct {
    _Alignas(16) char bytes[16][16];
} vector_registers;

#define EACH_VECTOR_REGISTER(instruction)                                                                    \
    ".irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15\n" instruction "\n.endr"

static inline void save_vector_registers(vector_registers *saved) {
    __asm__ volatile(EACH_VECTOR_REGISTER("movaps %%xmm\\n, 16 * \\n(%0)") : : "r"(saved) : "memory");
}

static inline void restore_vector_registers(const vector_registers *saved) {
    __asm__ volatile(EACH_VECTOR_REGISTER("movaps 16 * \\n(%0), %%xmm\\n") : : "r"(saved) : "memory");
}

#endif
