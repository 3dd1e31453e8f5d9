// The checker: the listener that answers core/hooks.h. It knows no allocator, only what the hooks tell it.
//
// Its state lies on OS pages of its own, so that checks take nothing from the allocator's budget, call no
// malloc, and are out of an overrun's reach. It holds no pointer into neap's code or constants, which a
// reload may take away.
#ifndef NEAP_SRC_CHECKS_CHECKER_H
#define NEAP_SRC_CHECKS_CHECKER_H

#include "../os/recorder_hook.h"
#include "ledger.h"

enum {
    ALIAS_COUNT = 65, ///< the current addresses, and those of the last 64 resets
    MESSAGE_SIZE = 1600
};

typedef struct neap_listener_ neap_checker;

/// An array that grows.
typedef struct {
    void *items;
    size_t count, bytes;
} checker_list;

typedef struct {
    const unsigned char *from, *to;
} checker_span;

typedef struct {
    struct watch_list *list;
    neap_checker *next, **link; ///< in that list
    unsigned char *first;       ///< NULL unless stale pointers are checked
    size_t stride;
    unsigned current;
    bool has_granted; ///< in the current alias
    bool was_left[ALIAS_COUNT];
    uint64_t frames[ALIAS_COUNT]; ///< that each one's blocks belong to
    alignas(8) uint64_t now;
} checker_aliases;

typedef struct {
    unsigned check;  ///< 0 if there is none
    bool is_warning; ///< after which the program goes on
    const void *address;
    char message[MESSAGE_SIZE];
} checker_note;

struct neap_listener_ {
    const neap_region_ *home; ///< where the allocator was set up
    unsigned checks;
    uint64_t requests, fail_at;
    bool is_shared, has_tool, has_roots, is_traced;
    uint32_t last_trace, stretch; ///< for traced.c
    bool frees_singly; ///< or else it frees as a stack, and only blocks with a red zone need an entry
    uint32_t is_busy, has_warned;
    uint32_t threads_in[ROLE_RELEASING + 1];
    neap_role role; ///< of the thread that is inside
    checker_note note;

    char kind[16], name[NEAP_NAME_SIZE];
    neap_misuse_handler *on_misuse;
    void *user;

    neap_ledger ledger;
    struct leak_site *sites; ///< NULL unless leaks are checked
    neap_ledger loans;
    uint32_t loans_lock;
    bool is_table;
    uint64_t last_rows;
    checker_span hidden[2]; ///< around all that was ever hidden; two, for the ends of a vast double stack
    checker_list endings[2], leases;
    uintptr_t ended_leases;
    neap_region_ twin;
    checker_aliases aliases;
};

static inline bool check_is_on(const neap_checker *checker, unsigned check) {
    return (checker->checks & check) != 0;
}

static inline bool is_known_copy(const neap_region_ *region) {
    return region != region->listener->home && check_is_on(region->listener, NEAP_CHECK_CALLS);
}

// ---- checker.c -------------------------------------------------------------------------------------------

/// Zeroed memory. Without it nothing could be vouched for, so if there is none it says so and aborts.
void *neap_checker_alloc(size_t size);

/// Appends an item of `size` bytes, and returns it. The others may move.
void *neap_checker_append(checker_list *list, size_t size);

void neap_checker_lock(uint32_t *is_busy);

// ---- blocks.c --------------------------------------------------------------------------------------------

/// Inspects every red zone, and all freed bytes.
void neap_checker_inspect(const neap_region_ *region);

// ---- bytes.c ---------------------------------------------------------------------------------------------
// Bytes that belong to no block are hidden from the program. In a region without memory these do nothing.

void neap_bytes_expose(const neap_region_ *region, uint64_t offset, uint64_t size);
void neap_bytes_expose_all(const neap_region_ *region);

/// Hides memory that was never granted. It stops at 64 MiB, since ASan's shadow is resident.
void neap_bytes_hide_unused(const neap_region_ *region, uint64_t offset, uint64_t size);

/// Exposes a block as uninitialised and fills it, after its first `kept` bytes; and arms its red zone.
void neap_bytes_grant(const neap_region_ *region, neap_block block, uint64_t kept);

/// Hides freed bytes, and fills them.
void neap_bytes_revoke(const neap_region_ *region, uint64_t offset, uint64_t size);

/// Note a write to a red zone, or to revoked bytes.
void neap_bytes_inspect_zone(const neap_region_ *region, neap_block block);
void neap_bytes_inspect_freed(const neap_region_ *region, uint64_t offset, uint64_t size);

// ---- leaks.c ---------------------------------------------------------------------------------------------

void neap_checker_begin_leaks(neap_checker *checker);

/// The number in `checker->sites` for a block that is being granted.
uint32_t neap_checker_site(neap_checker *checker, uint64_t size);

/// Notes the leaks, and frees the sites.
void neap_checker_end_leaks(const neap_region_ *region);

// ---- traced.c --------------------------------------------------------------------------------------------

bool neap_checker_is_traced(const neap_kind *kind, const neap_desc *desc);

/// For a checker that `is_traced`: reports a grant or a resize.
void neap_report_own_block(const neap_region_ *region, neap_report_kind kind, uint64_t old_offset,
                           neap_block block);

/// For any checker: reports the free of a block or of a range, which may reach past the region.
void neap_checker_trace_free(const neap_region_ *region, neap_report_kind kind, uint64_t offset,
                             uint64_t size);

// ---- loans.c ---------------------------------------------------------------------------------------------

/// Notes the blocks between these offsets that a scope has lent, and forgets them.
void neap_checker_end_loans(const neap_region_ *region, uint64_t from, uint64_t to);

// ---- marks.c ---------------------------------------------------------------------------------------------

/// For a reset: ends every mark and lease.
void neap_checker_end_marks(const neap_region_ *region);

// ---- stale.c ---------------------------------------------------------------------------------------------

void neap_checker_watch(const neap_region_ *region);
void neap_checker_unwatch(neap_checker *checker);

/// Makes sure that this copy of neap diagnoses the faults of this checker, whichever copy set it up.
void neap_checker_meet(const neap_checker *checker);

/// For a reset: moves the region's pages to fresh addresses, hidden, and makes the old ones fault. False,
/// with nothing moved, if stale pointers are not checked or nothing has been granted since the last time.
bool neap_checker_remap(neap_region_ *region);

// ---- diagnosis.c -----------------------------------------------------------------------------------------

/// Words a diagnosis, unless the note holds one. `format` says what happened, without a full stop. Safe in a
/// signal handler, as far as snprintf is.
void neap_checker_note(const neap_checker *checker, checker_note *note, unsigned check, const void *address,
                       const char *way_out, const char *format, ...) NEAP_PRINTF_(6, 7);

/// Notes misuse for the end of the current call.
#define NOTE_MISUSE(checker, ...) neap_checker_note(checker, &(checker)->note, __VA_ARGS__)

/// Gives a note to the desc's handler, or prints it and aborts. A leak or a warning does not abort, and a
/// stale pointer aborts even if the handler returns.
void neap_checker_deliver(const neap_checker *checker, const checker_note *note);

#endif
