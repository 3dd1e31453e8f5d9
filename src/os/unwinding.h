// What neap's own unwinder asks of the system. The library that `neap record` preloads gives its own answers.
#ifndef NEAP_SRC_OS_UNWINDING_H
#define NEAP_SRC_OS_UNWINDING_H

#include <stdbool.h>
#include <stdint.h>

#ifndef NEAP_HAS_OWN_UNWINDER // that library is freestanding, and says so itself
#if defined(__linux__) && defined(__x86_64__) && defined(__LP64__) && defined(__GNUC__) &&                   \
    __STDC_HOSTED__ && !defined(NEAP_NO_OS)
#define NEAP_HAS_OWN_UNWINDER 1
#else
#define NEAP_HAS_OWN_UNWINDER 0
#endif
#endif

bool neap_os_is_readable(uintptr_t address);

/// The .eh_frame_hdr of the module that holds this address, or NULL.
const void *neap_os_unwind_index(uintptr_t address);

#endif
