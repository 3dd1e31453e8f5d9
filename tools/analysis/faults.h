// Where the page faults of the frames after the start-up happened.
#ifndef NEAP_TOOLS_FAULTS_H
#define NEAP_TOOLS_FAULTS_H

#include "analysis/site.h"

typedef enum {
    FAULT_BY_TOUCH,
    FAULT_IN_ALLOCATOR,
    FAULT_IN_SYSTEM_CALL, ///< the kernel counts these, and tells an ordinary user no more
    FAULT_LOST
} fault_kind;

#define NO_BLOCK_SITE UINT32_MAX

typedef struct {
    fault_kind kind;
    /// The code that touched the pages, or that called the allocator; and the site of the touched blocks. The
    /// `module` is NULL where there is none.
    call at, block;
    uint32_t site;     ///< of the blocks, for profile_site; or NO_BLOCK_SITE
    const char *label; ///< all of that in one line; interned
    uint64_t count;
    uint32_t frames; ///< in which it has any
    uint32_t rank;   ///< its index in fault_places.ranked
} fault_place;

enum { FRAME_FAULT_PLACES = 3 };

/// The places with the most faults in one frame, in order. Those that are not needed are NULL.
typedef struct {
    struct fault_share {
        const fault_place *place;
        uint64_t count;
    } top[FRAME_FAULT_PLACES];
} frame_faults;

typedef struct fault_places {
    GPtrArray *ranked; ///< of fault_place *, the most faults first
    GArray *frames;    ///< of frame_faults, for each of the profile's frames
} fault_places;

/// Takes NULL too.
void fault_places_free(fault_places *faults);

/// What to say in place of a list, for a trace without kernel events.
extern const char faults_have_no_places[];

#endif
