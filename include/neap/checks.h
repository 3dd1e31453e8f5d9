// Checks: run-time tests that make silent misuse loud. Switch them on with `desc.checks`, or without
// recompiling through the environment variable NEAP_CHECKS. Each allocator takes those that apply to it.
#ifndef NEAP_CHECKS_H
#define NEAP_CHECKS_H

#include <neap/common.h>

NEAP_BEGIN_C_

/// For neap_desc.checks. The word in NEAP_CHECKS is the name's last part.
enum {
    NEAP_CHECK_STALE = 1 << 0, ///< on OS pages, a read or write of a block from before a reset faults
    NEAP_CHECK_MARKS = 1 << 1, ///< a mark, cursor or lease that has ended; another allocator's mark or ticket
    NEAP_CHECK_FREES = 1 << 2, ///< a free of anything but a live block, and a write to a freed one
    NEAP_CHECK_OVERRUNS = 1 << 3, ///< a write past a block's end; the only check that changes offsets
    NEAP_CHECK_FILL = 1 << 4,     ///< new bytes hold NEAP_FILL_NEW, and freed ones NEAP_FILL_FREED
    NEAP_CHECK_THREADS = 1 << 5,  ///< two threads at once in an allocator that takes one
    NEAP_CHECK_LEAKS = 1 << 6,    ///< blocks still live at destroy, which is no fault in itself
    NEAP_CHECK_CALLS = 1 << 7,    ///< a copied allocator, a swapped size and alignment, a worker out of range

    NEAP_CHECK_ALL = (NEAP_CHECK_LEAKS - 1) | NEAP_CHECK_CALLS ///< all but leaks
};

enum { NEAP_FILL_NEW = 0xCD, NEAP_FILL_FREED = 0xDD, NEAP_FILL_RED_ZONE = 0xFD };

/// What a check found. The strings last until the handler returns.
struct neap_misuse {
    unsigned check;      ///< the NEAP_CHECK_ flag that found it
    const char *name;    ///< the allocator's
    const void *address; ///< of the block or the access; NULL if there is none
    const char *message; ///< two lines for people: what happened, and the way out
};

NEAP_END_C_
#endif
