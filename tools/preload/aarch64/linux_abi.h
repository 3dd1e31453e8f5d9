// What the files of linux/ need to know of this processor.
#ifndef NEAP_TOOLS_PRELOAD_AARCH64_LINUX_ABI_H
#define NEAP_TOOLS_PRELOAD_AARCH64_LINUX_ABI_H

#include <elf.h>
#include <stdbool.h>
#include <sys/syscall.h>

/// getauxval, by a name that no program replaces.
unsigned long __getauxval(unsigned long type);

/// 4, 16 or 64 KiB.
#define PAGE_BYTES __getauxval(AT_PAGESZ)

/// Returns the result, or minus an errno.
static inline long system_call(long number, const long arguments[6]) {
    register long x8 __asm__("x8") = number;
    register long x0 __asm__("x0") = arguments[0];
    register long x1 __asm__("x1") = arguments[1];
    register long x2 __asm__("x2") = arguments[2];
    register long x3 __asm__("x3") = arguments[3];
    register long x4 __asm__("x4") = arguments[4];
    register long x5 __asm__("x5") = arguments[5];
    __asm__ volatile("svc 0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5) : "memory");
    return x0;
}

/// The arguments are longs. Those left out are 0.
#define SYSTEM_CALL(name, ...) system_call(SYS_##name, (const long[6]){__VA_ARGS__})

/// Whether the relocation stores a symbol's address.
static inline bool is_address_relocation(uint64_t type) {
    return type == R_AARCH64_JUMP_SLOT || type == R_AARCH64_GLOB_DAT || type == R_AARCH64_ABS64;
}

static inline bool is_copy_relocation(uint64_t type) {
    return type == R_AARCH64_COPY;
}

/// Calls the function that picks an indirect one, with the arguments of glibc's <sys/ifunc.h>.
static inline void call_resolver(uintptr_t resolver) {
    const uint64_t features[3] = {sizeof features, __getauxval(AT_HWCAP), __getauxval(AT_HWCAP2)};
    ((uintptr_t(*)(uint64_t, const uint64_t *))resolver)(features[1] | UINT64_C(1) << 62, features);
}

/// Whether a signal's handler returns to this address. glibc leaves that to the kernel, whose code is
/// `mov x8, SYS_rt_sigreturn; svc 0`.
static inline bool is_signal_return(uintptr_t address, uintptr_t restorer) {
    const uint32_t *code = (const uint32_t *)address;
    return address == restorer || (code[0] == (0xd2800008 | SYS_rt_sigreturn << 5) && code[1] == 0xd4000001);
}

/// For around a call of libc, which may use the vector registers that the library's own code keeps.
typedef struct {
    _Alignas(16) char bytes[32][16];
} vector_registers;

#define EACH_VECTOR_REGISTER(instruction)                                                                    \
    ".arch_extension fp\n.irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, " \
    "21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31\n" instruction "\n.endr"

static inline void save_vector_registers(vector_registers *saved) {
    __asm__ volatile(EACH_VECTOR_REGISTER("str q\\n, [%0, 16 * \\n]") : : "r"(saved) : "memory");
}

static inline void restore_vector_registers(const vector_registers *saved) {
    __asm__ volatile(EACH_VECTOR_REGISTER("ldr q\\n, [%0, 16 * \\n]") : : "r"(saved) : "memory");
}

#endif
