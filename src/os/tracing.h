// What src/trace asks of an operating system: a file, a thread, stacks and modules. Only the functions of the
// file change errno, or Windows' last error.
#ifndef NEAP_SRC_OS_TRACING_H
#define NEAP_SRC_OS_TRACING_H

#include "os.h"

#if defined(NEAP_OS_NONE)
#define NEAP_SYSTEM_NAME "none"
#elif defined(NEAP_OS_WINDOWS)
#define NEAP_SYSTEM_NAME "windows"
#elif defined(__APPLE__)
#define NEAP_SYSTEM_NAME "macos"
#elif defined(__linux__)
#define NEAP_SYSTEM_NAME "linux"
#else
#define NEAP_SYSTEM_NAME "unix"
#endif

#if defined(__x86_64__) || defined(_M_X64)
#define NEAP_PROCESSOR_NAME "x86_64"
#elif defined(__aarch64__) || defined(_M_ARM64)
#define NEAP_PROCESSOR_NAME "aarch64"
#elif defined(__i386__) || defined(_M_IX86)
#define NEAP_PROCESSOR_NAME "x86"
#else
#define NEAP_PROCESSOR_NAME ""
#endif

// ---- The file --------------------------------------------------------------------------------------------

bool neap_os_create_file(const char *path, intptr_t *file);
bool neap_os_write_file(intptr_t file, const void *bytes, size_t size);
bool neap_os_close_file(intptr_t file);

/// Why the calling thread's last call of those three returned false.
void neap_os_describe_failure(char *text, size_t size);

// ---- The writer's thread ---------------------------------------------------------------------------------

/// One at a time. No signal is delivered to it. False where there are no threads.
bool neap_os_start_writer(void (*run)(void));
void neap_os_join_writer(void);

void neap_os_sleep_ms(unsigned ms);

/// As neap_os_thread_id, but it never takes memory.
uintptr_t neap_os_plain_thread_id(void);

/// Has these called as the process exits, and in a forked child. Call it once.
void neap_os_watch_process(void (*at_exit)(void), void (*in_child)(void));

// ---- Stacks and modules ----------------------------------------------------------------------------------

/// The system's own unwinder: return addresses, the innermost first. Its first call may allocate.
unsigned neap_os_backtrace(void **addresses, unsigned most);

/// docs/trace-format.md says what each system has for a build id and for offsets.
typedef struct {
    uintptr_t start, end;
    uintptr_t bias; ///< an address less this is an offset
    size_t build_id_size;
    unsigned char build_id[32];
    char path[1024];
} os_module;

/// The module that holds `address`, or the executable for 0. It may wait for the loader's lock.
bool neap_os_find_module(uintptr_t address, os_module *found);

/// Between a call with true and one with false, the count changes whenever a module is unloaded.
void neap_os_count_unloads(bool is_on);
uint64_t neap_os_unloads(void);

#endif
