// What Microsoft's start-up code would bring to a program or a DLL, as far as neap and its tests need it.
#include <stdlib.h>
#include <windows.h>

int _fltused;

// The loader calls each function that the linker has sorted between these two.
#pragma section(".CRT$XLA", read)
#pragma section(".CRT$XLZ", read)
__declspec(allocate(".CRT$XLA")) const PIMAGE_TLS_CALLBACK before_callbacks = NULL;
__declspec(allocate(".CRT$XLZ")) const PIMAGE_TLS_CALLBACK after_callbacks = NULL;

ULONG _tls_index;
const IMAGE_TLS_DIRECTORY _tls_used = {.AddressOfIndex = (ULONG_PTR)&_tls_index,
                                       .AddressOfCallBacks = (ULONG_PTR)(&before_callbacks + 1)};

#ifdef NEAP_EXPORTS
BOOL WINAPI start(HINSTANCE module, DWORD reason, void *reserved) {
    (void)module, (void)reason, (void)reserved;
    return TRUE;
}
#else
int main(int argc, char **argv);
int __cdecl _configure_narrow_argv(int mode);

void start(void) {
    _configure_narrow_argv(1);
    exit(main(__argc, __argv));
}
#endif
