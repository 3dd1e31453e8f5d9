// What neap::malloc asks of an operating system, beyond os.h. These files are no part of libneap.
//
// Every call leaves errno alone. Addresses and sizes are multiples of the page size.
#ifndef NEAP_SRC_OS_FOR_MALLOC_H
#define NEAP_SRC_OS_FOR_MALLOC_H

#include "../os.h"

// ---- Memory ----------------------------------------------------------------------------------------------

uint64_t neap_os_physical_bytes(void);

/// How many bytes of addresses the process may map; UINT64_MAX if it has no such limit.
uint64_t neap_os_address_limit(void);

/// Addresses for a heap to grow into. Where the system allows, they are not reserved, but lie far from all
/// that it would hand out. Then only the mapped part counts against RLIMIT_AS.
typedef struct {
    unsigned char *base; ///< a multiple of HUGE_PAGE_SIZE; NULL if there are none to be had
    bool is_reserved;
} os_range;

os_range neap_os_find_range(size_t size);

/// Makes a part of a range usable for good. It holds zeros, and is not resident.
bool neap_os_map_in_range(os_range range, size_t offset, size_t size);

/// A mapping of its own, which holds zeros and is not resident; NULL if the system refuses.
void *neap_os_map(size_t size, size_t align);
void neap_os_unmap(void *pages, size_t size);

/// Resizes a mapping without a copy, and may move it. NULL, with the mapping whole, if the system cannot.
void *neap_os_remap(void *pages, size_t old_size, size_t new_size);

void neap_os_prefer_huge_pages(void *pages, size_t size);
void neap_os_avoid_huge_pages(void *pages, size_t size);

/// Makes pages resident and keeps their contents, also while other threads use them.
bool neap_os_prefault(void *pages, size_t size);

/// Gives the memory of pages back, after which they hold zeros. If it returns false, nothing has changed.
bool neap_os_wipe(void *pages, size_t size);

/// Frees a block that none of neap's allocators gave out. False if no other allocator should have.
bool neap_os_free_foreign(void *block);

// ---- Threads and processes -------------------------------------------------------------------------------

/// Starts a thread that nobody joins, that takes no signal, and that yields to the program's own. It may call
/// malloc. Calls must not overlap.
bool neap_os_start_helper(void (*run)(void));

/// Sleeps while `*word` is 0, for that long at most. It may return early. One thread in a process may nap.
void neap_os_nap(const uint32_t *word, unsigned milliseconds);
void neap_os_end_nap(const uint32_t *word);

/// Calls `hear` if the calling thread ends while the process lives on. Each call passes the same function.
void neap_os_at_own_exit(void (*hear)(void));

/// Calls `before` ahead of each fork, and `after` behind it in both processes. It may call malloc.
void neap_os_around_fork(void (*before)(void), void (*after)(void));

uint64_t neap_os_process_id(void);

// ---- The user --------------------------------------------------------------------------------------------

/// Runs `work` so that it can read the environment, even before the C library's constructor has run.
void neap_os_with_environment(void (*work)(void));

/// An environment variable; NULL if it is not set, or if the program has more privilege than its user.
const char *neap_os_setting(const char *name);

/// Writes to standard error, and takes no lock.
void neap_os_say(const char *text);

#endif
