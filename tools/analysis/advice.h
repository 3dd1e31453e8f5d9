// What to do about a call site, from its lifetimes and sizes. docs/advice.md lists the rules.
#ifndef NEAP_TOOLS_ADVICE_H
#define NEAP_TOOLS_ADVICE_H

#include "analysis/burst.h"
#include "analysis/call_path.h"

typedef enum {
    ADVICE_LEAVE,
    ADVICE_BURST,  ///< it has a burst, and hardly anything else
    ADVICE_GROWTH, ///< it holds ever more
    // These save allocations, and have a size.
    ADVICE_RESERVE,
    ADVICE_FRAME_ARENA,
    ADVICE_POOL,
    ADVICE_RING
} advice_kind;

enum { MAX_EXCEPTIONS = 6, ADVICE_TEXT = 500 };

#define SAY(text, ...) g_snprintf(text, ADVICE_TEXT, __VA_ARGS__)

/// The texts are sentences without their full stop.
typedef struct {
    advice_kind kind;
    uint64_t size;      ///< in bytes: of the reserve, of one arena, of a pool's item, or of the ring
    uint64_t capacity;  ///< of a pool
    unsigned in_flight; ///< of frame arenas
    bool is_reset_late; ///< its one frame arena is reset after the frees that follow the present
    own_call own;       ///< of its busiest stack
    site_burst burst;
    double saved_allocs, saved_ns; ///< in a mean frame
    char action[ADVICE_TEXT], evidence[ADVICE_TEXT];
    char saving[ADVICE_TEXT]; ///< follows "saves"; empty if it saves nothing
    unsigned exception_count;
    char exceptions[MAX_EXCEPTIONS][ADVICE_TEXT]; ///< what would make it unsafe
} advice;

advice advise(const profile *run, const site *which);

/// The same for the allocations of a library that one of the user's calls leads to.
advice advise_on_call(const profile *run, const site *which, own_call own);

static inline bool saves_allocations(const advice *given) {
    return given->kind >= ADVICE_RESERVE;
}

/// Twice `bytes`, as the library's telemetry advises, rounded up to a size that prints exactly.
uint64_t with_room(uint64_t bytes);

/// Whether a site allocates too seldom to be worth a change.
static inline bool is_rare(const profile *run, uint64_t allocs) {
    return per_frame(run, allocs) < 0.5;
}

#endif
