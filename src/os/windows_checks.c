// The part of os.h that only checks need, on Windows.
#include "os.h"

#if defined(NEAP_OS_WINDOWS) && NEAP_HAS_CHECKS
#include <stdlib.h>
#include <string.h>
#include <windows.h>

void *neap_os_alloc_zeroed(size_t size) {
    return VirtualAlloc(NULL, size, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
}

void neap_os_free_zeroed(void *bytes, size_t size) {
    neap_os_release(bytes, size);
}

const char *neap_os_trusted_variable(const char *name) {
    return getenv(name);
}

// A game seldom has a console, so the debugger hears it too.
static void print_to_console_and_debugger(const char *text) {
    DWORD written;
    (void)WriteFile(GetStdHandle(STD_ERROR_HANDLE), text, (DWORD)strlen(text), &written, NULL);
    OutputDebugStringA(text);
}

void neap_os_print_error(const char *line) {
    print_to_console_and_debugger(line);
    print_to_console_and_debugger("\n");
}

bool neap_os_move(void *from, void *to, size_t size, unsigned flags) {
    if (!neap_os_commit(to, size, flags))
        return false;
    (void)neap_os_decommit(from, size, flags);
    return true;
}

static os_fault_judge *fault_judge;
static void *fault_handler;

static LONG CALLBACK on_exception(EXCEPTION_POINTERS *exception) {
    const EXCEPTION_RECORD *record = exception->ExceptionRecord;
    if (record->ExceptionCode == EXCEPTION_ACCESS_VIOLATION && record->NumberParameters >= 2) {
        ULONG_PTR kind = record->ExceptionInformation[0];
        os_access access = kind == EXCEPTION_READ_FAULT ? OS_READ : OS_ACCESS;
        fault_judge((const void *)record->ExceptionInformation[1],
                    kind == EXCEPTION_WRITE_FAULT ? OS_WRITE : access);
    }
    return EXCEPTION_CONTINUE_SEARCH;
}

// A vectored handler comes before every __except block and the filter of unhandled exceptions.
void neap_os_catch_faults(os_fault_judge *judge) {
    if (!fault_judge)
        (void)atexit(neap_os_release_faults); // in a DLL, that runs as it is unloaded
    fault_judge = judge;
    if (!fault_handler)
        fault_handler = AddVectoredExceptionHandler(1, on_exception);
}

void neap_os_release_faults(void) {
    if (fault_handler)
        (void)RemoveVectoredExceptionHandler(fault_handler);
    fault_handler = NULL;
}
#endif
