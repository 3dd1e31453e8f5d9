// The advice for a whole program: its steady sites, its bursts, and the arena that many sites can share.
#ifndef NEAP_TOOLS_PLAN_H
#define NEAP_TOOLS_PLAN_H

#include "analysis/advice.h"

/// One of the game's sites. What a library allocates for itself is listed under the user's calls into it
/// instead.
typedef struct {
    const site *site; ///< for a call into a library, the busiest of the sites that it leads to
    own_call own;
    uint64_t allocs;
    bool shares_arena;
} plan_entry;

typedef struct {
    GArray *steady;   ///< of plan_entry, by `allocs`, which leaves out the bursts
    GArray *bursts;   ///< of plan_entry, by `allocs`, which is of the busiest frame; a site may be in both
    unsigned advised; ///< how many of them have advice that saves allocations
    unsigned growing;
    double saved_allocs;
    /// One frame arena for all the entries that have `shares_arena`. Its `evidence` says it all in a
    /// sentence.
    advice arena;
    unsigned arena_sites;
} program_plan;

program_plan *plan_new(const profile *run);
void plan_free(program_plan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(program_plan, plan_free)

#endif
