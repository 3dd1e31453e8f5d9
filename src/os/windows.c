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

void neap_os_release(void *pages, size_t size) {
    (void)size;
    (void)VirtualFree(pages, 0, MEM_RELEASE);
}

// ---- Threads ---------------------------------------------------------------------------------------------
// The loader tells of a thread's exit. Fiber-local storage would tell of every deleted fiber too, and MinGW
// has freed its _Thread_local variables by then, so the state hangs on a slot of neap's own.

typedef struct {
    neap_scratch scratch;
    void (*cleanup)(void);
} thread_state;

static INIT_ONCE thread_slot_once = INIT_ONCE_STATIC_INIT;
static volatile DWORD thread_slot = TLS_OUT_OF_INDEXES;

static BOOL CALLBACK create_thread_slot(INIT_ONCE *once, void *parameter, void **context) {
    (void)once, (void)parameter, (void)context;
    thread_slot = TlsAlloc();
    return thread_slot != TLS_OUT_OF_INDEXES;
}

// TlsGetValue would clear the error that the caller may be about to format.
static thread_state *existing_thread_state(void) {
    DWORD error = GetLastError();
    thread_state *state = thread_slot == TLS_OUT_OF_INDEXES ? NULL : TlsGetValue(thread_slot);
    SetLastError(error);
    return state;
}

static thread_state *own_thread_state(void) {
    thread_state *state = existing_thread_state();
    if (state || !InitOnceExecuteOnce(&thread_slot_once, create_thread_slot, NULL, NULL))
        return state;
    state = VirtualAlloc(NULL, sizeof *state, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
    if (state && !TlsSetValue(thread_slot, state)) {
        neap_os_release(state, sizeof *state);
        return NULL;
    }
    return state;
}

neap_scratch *neap_os_thread_scratch(void) {
    thread_state *state = own_thread_state();
    return state ? &state->scratch : NULL;
}

bool neap_os_at_thread_exit(void (*cleanup)(void)) {
    thread_state *state = own_thread_state();
    if (state)
        state->cleanup = cleanup;
    return state != NULL;
}

static void NTAPI hear_from_loader(void *module, DWORD reason, void *reserved) {
    (void)module, (void)reserved;
    thread_state *state = reason == DLL_THREAD_DETACH ? existing_thread_state() : NULL;
    if (!state)
        return;
    if (state->cleanup)
        state->cleanup();
    (void)TlsSetValue(thread_slot, NULL);
    neap_os_release(state, sizeof *state);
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
