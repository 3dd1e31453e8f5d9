// os.h on Windows 7 and later. It needs kernel32 alone.
#include "os.h"

#ifdef NEAP_OS_WINDOWS
#include <windows.h>

#include <psapi.h>

// Large pages cannot be reserved first and committed later, so NEAP_HUGE_PAGES gets small ones.
size_t neap_os_page_size(unsigned flags) {
    SYSTEM_INFO system;
    GetSystemInfo(&system);
    return flags & NEAP_HUGE_PAGES ? HUGE_PAGE_SIZE : system.dwPageSize;
}

void *neap_os_reserve(size_t size, unsigned flags) {
    (void)flags;
    return VirtualAlloc(NULL, size, MEM_RESERVE, PAGE_NOACCESS);
}

bool neap_os_commit(void *pages, size_t size, unsigned flags) {
    if (!VirtualAlloc(pages, size, MEM_COMMIT, PAGE_READWRITE))
        return false;
    if (!(flags & NEAP_LAZY_PAGES))
        touch_pages(pages, size);
    return true;
}

bool neap_os_decommit(void *pages, size_t size, unsigned flags) {
    (void)flags;
    return VirtualFree(pages, size, MEM_DECOMMIT) != 0;
}

// Unlocking pages that are not locked "fails", and takes them out of the working set.
bool neap_os_discard(void *pages, size_t size) {
    DWORD error = GetLastError();
    bool is_reset = VirtualAlloc(pages, size, MEM_RESET, PAGE_READWRITE) != NULL;
    (void)VirtualUnlock(pages, size);
    SetLastError(error);
    return is_reset;
}

size_t neap_os_resident_bytes(const void *bytes, size_t size) {
    (void)bytes;
    return size;
}

void neap_os_release(void *pages, size_t size) {
    (void)size;
    (void)VirtualFree(pages, 0, MEM_RELEASE);
}

// ---- Threads ---------------------------------------------------------------------------------------------
// The loader tells of a thread's exit. Fiber-local storage would tell of every deleted fiber too.

static volatile LONG thread_slot = (LONG)TLS_OUT_OF_INDEXES;

static bool has_thread_slot(void) {
    return (DWORD)thread_slot != TLS_OUT_OF_INDEXES;
}

// TlsGetValue would clear the error that the caller may be about to format.
static os_thread *existing_thread(void) {
    DWORD error = GetLastError();
    os_thread *thread = has_thread_slot() ? TlsGetValue((DWORD)thread_slot) : NULL;
    SetLastError(error);
    return thread;
}

os_thread *neap_os_thread(void) {
    os_thread *thread = existing_thread();
    if (thread)
        return thread;
    if (!has_thread_slot()) {
        const LONG none = (LONG)TLS_OUT_OF_INDEXES, slot = (LONG)TlsAlloc();
        if (InterlockedCompareExchange(&thread_slot, slot, none) != none)
            (void)TlsFree((DWORD)slot);
    }
    thread = VirtualAlloc(NULL, sizeof *thread, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
    if (thread && !TlsSetValue((DWORD)thread_slot, thread)) {
        neap_os_release(thread, sizeof *thread);
        return NULL;
    }
    return thread;
}

static void NTAPI hear_from_loader(void *module, DWORD reason, void *reserved) {
    (void)module, (void)reserved;
    if (reason == DLL_PROCESS_DETACH &&
        has_thread_slot()) // a process has only 1,088, and may load this again
        (void)TlsFree((DWORD)InterlockedExchange(&thread_slot, (LONG)TLS_OUT_OF_INDEXES));
    os_thread *thread = reason == DLL_THREAD_DETACH ? existing_thread() : NULL;
    if (!thread)
        return;
    if (thread->at_exit)
        thread->at_exit(&thread->scratch);
    if (thread->give_up_caches)
        thread->give_up_caches(thread);
    (void)TlsSetValue((DWORD)thread_slot, NULL);
    neap_os_release(thread, sizeof *thread);
}

// The linker sorts the sections .CRT$XLA to .CRT$XLZ into the list of callbacks. This one comes late, after
// the destructors that may still use scratch.
#ifdef _MSC_VER
#ifdef _M_IX86
#pragma comment(linker, "/INCLUDE:__tls_used")
#pragma comment(linker, "/INCLUDE:_neap_os_loader_callback")
#else
#pragma comment(linker, "/INCLUDE:_tls_used")
#pragma comment(linker, "/INCLUDE:neap_os_loader_callback")
#endif
#pragma section(".CRT$XLY", long, read)
#define IN_LOADER_LIST __declspec(allocate(".CRT$XLY"))
#else
#define IN_LOADER_LIST __attribute__((section(".CRT$XLY"), used))
#endif
IN_LOADER_LIST const PIMAGE_TLS_CALLBACK neap_os_loader_callback = hear_from_loader;

// For years Wine's FlushProcessWriteBuffers did nothing.
bool neap_os_prepare_fence(void) {
    return !GetProcAddress(GetModuleHandleA("ntdll.dll"), "wine_get_version");
}

bool neap_os_fence_threads(void) {
    FlushProcessWriteBuffers();
    return true;
}

void neap_os_let_others_run(void) {
    (void)SwitchToThread();
}

// All words share one queue. WaitOnAddress would need a further library on every user's link line.
static SRWLOCK waiters_lock = SRWLOCK_INIT;
static CONDITION_VARIABLE waiters = CONDITION_VARIABLE_INIT;

void neap_os_wait(const uint32_t *word, uint32_t seen) {
    AcquireSRWLockExclusive(&waiters_lock);
    if (*(const volatile uint32_t *)word == seen)
        (void)SleepConditionVariableSRW(&waiters, &waiters_lock, INFINITE, 0);
    ReleaseSRWLockExclusive(&waiters_lock);
}

void neap_os_wake(const uint32_t *word) {
    (void)word;
    AcquireSRWLockExclusive(&waiters_lock);
    WakeAllConditionVariable(&waiters);
    ReleaseSRWLockExclusive(&waiters_lock);
}

// ---- Telemetry -------------------------------------------------------------------------------------------

uint64_t neap_os_now_ns(void) {
    LARGE_INTEGER count, frequency;
    (void)QueryPerformanceCounter(&count);
    (void)QueryPerformanceFrequency(&frequency);
    uint64_t ticks = (uint64_t)count.QuadPart, per_second = (uint64_t)frequency.QuadPart;
    return ticks / per_second * 1000000000 + ticks % per_second * 1000000000 / per_second;
}

uint64_t neap_os_page_faults(void) {
    PROCESS_MEMORY_COUNTERS counters = {0};
    (void)K32GetProcessMemoryInfo(GetCurrentProcess(), &counters, sizeof counters);
    return counters.PageFaultCount;
}
#endif
