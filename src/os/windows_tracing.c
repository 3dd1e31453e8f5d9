// tracing.h on Windows.
#include "tracing.h"

#ifdef NEAP_OS_WINDOWS
#include <stdlib.h>
#include <string.h>
#include <windows.h>

// ---- The file --------------------------------------------------------------------------------------------

// A path that is not UTF-8 has come from main or getenv, in the system's code page.
bool neap_os_create_file(const char *path, intptr_t *file) {
    WCHAR wide[4096];
    const int room = (int)(sizeof wide / sizeof *wide);
    if (!MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, path, -1, wide, room) &&
        !MultiByteToWideChar(CP_ACP, 0, path, -1, wide, room))
        return false;
    HANDLE handle =
        CreateFileW(wide, GENERIC_WRITE, FILE_SHARE_READ, NULL, CREATE_ALWAYS, FILE_ATTRIBUTE_NORMAL, NULL);
    *file = (intptr_t)handle;
    return handle != INVALID_HANDLE_VALUE;
}

bool neap_os_write_file(intptr_t file, const void *bytes, size_t size) {
    DWORD written = 0;
    for (size_t done = 0; done < size; done += written)
        if (!WriteFile((HANDLE)file, (const char *)bytes + done, (DWORD)(size - done), &written, NULL))
            return false;
    return true;
}

bool neap_os_close_file(intptr_t file) {
    return CloseHandle((HANDLE)file) != 0;
}

static void to_utf8(const WCHAR *wide, char *text, size_t size) {
    if (!WideCharToMultiByte(CP_UTF8, 0, wide, -1, text, (int)size, NULL, NULL))
        text[0] = '\0';
}

void neap_os_describe_failure(char *text, size_t size) {
    WCHAR wide[256];
    DWORD length = FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS, NULL,
                                  GetLastError(), 0, wide, sizeof wide / sizeof *wide, NULL);
    while (length > 0 && (wide[length - 1] <= L' ' || wide[length - 1] == L'.'))
        length--;
    wide[length] = L'\0';
    to_utf8(wide, text, size);
}

// ---- The writer's thread ---------------------------------------------------------------------------------
// A thread cannot end while a DLL is being unloaded, so nothing could wait for it then. It keeps neap's
// module loaded instead, until it is joined.

static HANDLE writer_handle;
static HMODULE writer_module;
static void (*writer_task)(void);

static DWORD WINAPI run_writer_task(void *argument) {
    (void)argument;
    writer_task();
    FreeLibraryAndExitThread(writer_module, 0);
}

bool neap_os_start_writer(void (*run)(void)) {
    writer_task = run;
    if (!GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, (LPCWSTR)(void *)&writer_handle,
                            &writer_module))
        return false;
    writer_handle = CreateThread(NULL, 0, run_writer_task, NULL, 0, NULL);
    if (!writer_handle)
        (void)FreeLibrary(writer_module);
    return writer_handle != NULL;
}

void neap_os_join_writer(void) {
    (void)WaitForSingleObject(writer_handle, INFINITE);
    (void)CloseHandle(writer_handle);
}

void neap_os_sleep_ms(unsigned ms) {
    Sleep(ms);
}

uintptr_t neap_os_plain_thread_id(void) {
    return GetCurrentThreadId();
}

void neap_os_watch_process(void (*at_exit)(void), void (*in_child)(void)) {
    (void)in_child;
    (void)atexit(at_exit);
}

// ---- Stacks and modules ----------------------------------------------------------------------------------

// NOLINTNEXTLINE(readability-redundant-declaration): Wine's headers lack it
extern NTSYSAPI USHORT NTAPI RtlCaptureStackBackTrace(ULONG skip, ULONG most, void **addresses, ULONG *hash);

unsigned neap_os_backtrace(void **addresses, unsigned most) {
    return RtlCaptureStackBackTrace(0, most, addresses, NULL);
}

// A CodeView record is "RSDS", the GUID and the age of the PDB, and then its path.
static void read_pe_identity(const unsigned char *base, const IMAGE_NT_HEADERS *headers, os_module *found) {
    enum { GUID_AND_AGE = 20 };
    IMAGE_DATA_DIRECTORY table = headers->OptionalHeader.DataDirectory[IMAGE_DIRECTORY_ENTRY_DEBUG];
    for (size_t at = 0; at + sizeof(IMAGE_DEBUG_DIRECTORY) <= table.Size;) {
        IMAGE_DEBUG_DIRECTORY entry;
        memcpy(&entry, base + table.VirtualAddress + at, sizeof entry);
        at += sizeof entry;
        if (entry.Type == IMAGE_DEBUG_TYPE_CODEVIEW && entry.AddressOfRawData != 0 &&
            entry.SizeOfData >= 4 + GUID_AND_AGE && memcmp(base + entry.AddressOfRawData, "RSDS", 4) == 0) {
            found->build_id_size = GUID_AND_AGE;
            memcpy(found->build_id, base + entry.AddressOfRawData + 4, GUID_AND_AGE);
            return;
        }
    }
    const DWORD stamp[] = {headers->FileHeader.TimeDateStamp, headers->OptionalHeader.SizeOfImage,
                           headers->OptionalHeader.CheckSum};
    found->build_id_size = sizeof stamp;
    memcpy(found->build_id, stamp, sizeof stamp);
}

bool neap_os_find_module(uintptr_t address, os_module *found) {
    DWORD error = GetLastError();
    DWORD flags = GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT;
    HMODULE handle = NULL;
    if (GetModuleHandleExW(address ? flags | GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS : flags, (LPCWSTR)address,
                           &handle)) {
        const unsigned char *base = (const unsigned char *)handle;
        const IMAGE_NT_HEADERS *headers = (const void *)(base + ((const IMAGE_DOS_HEADER *)handle)->e_lfanew);
        uintptr_t start = (uintptr_t)base;
        *found =
            (os_module){.start = start, .end = start + headers->OptionalHeader.SizeOfImage, .bias = start};
        read_pe_identity(base, headers, found);
        WCHAR wide[sizeof found->path] = {0};
        (void)GetModuleFileNameW(handle, wide, sizeof found->path - 1);
        to_utf8(wide, found->path, sizeof found->path);
    }
    SetLastError(error);
    return handle != NULL;
}

static volatile LONG unloaded_dlls;

static void NTAPI count_unloaded_dll(ULONG reason, const void *dll, void *user) {
    enum { DLL_WAS_UNLOADED = 2 };
    (void)dll, (void)user;
    if (reason == DLL_WAS_UNLOADED)
        (void)InterlockedIncrement(&unloaded_dlls);
}

// These two are documented, but have no header and no import library.
typedef LONG NTAPI dll_listen(ULONG flags, void(NTAPI *tell)(ULONG, const void *, void *), void *user,
                              void **cookie);
typedef LONG NTAPI dll_unlisten(void *cookie);

void neap_os_count_unloads(bool is_on) {
    static void *cookie;
    void (*function)(void) = (void (*)(void))GetProcAddress(
        GetModuleHandleA("ntdll.dll"), is_on ? "LdrRegisterDllNotification" : "LdrUnregisterDllNotification");
    if (function && is_on) {
        (void)((dll_listen *)function)(0, count_unloaded_dll, NULL, &cookie);
    } else if (function && cookie) {
        (void)((dll_unlisten *)function)(cookie);
        cookie = NULL;
    }
}

uint64_t neap_os_unloads(void) {
    return (uint64_t)unloaded_dlls;
}
#endif
